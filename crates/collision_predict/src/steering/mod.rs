//! Steering: a velocity for each of any number of crafts, all avoiding each other.
//!
//! `members` reads the crafts into `agent`s, and `neighbours` finds who is near whom. For each craft, `giving_way`, `braking` and
//! `obstacles` make `demands` of its velocity, a `detour` may replace the preferred one, and its `choice` settles them.
//! `crowd` runs all that, for eight crafts at a time in SIMD `lanes`, and `tick` is its system. Nothing is carried from tick to tick but the velocities themselves.

mod agent;
mod braking;
mod choice;
mod component;
mod crowd;
mod demands;
mod detour;
mod forces;
mod giving_way;
mod lanes;
mod lookout;
mod members;

mod neighbours;
mod obstacles;
mod profile;
mod saved;
mod tick;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
pub use component::{Steering, Steering2d, Steering3d};
pub(crate) use saved::SavedSteering;
pub(crate) use tick::SteeringTime;

use crate::bodies::Dimension;
use crate::motion::MovedExternally;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        tick::steer::<Vec2>.run_if(any_with_component::<Steering2d>),
        tick::steer::<Vec3>.run_if(any_with_component::<Steering3d>),
    );
    app.init_resource::<SteeringTime>()
        .init_resource::<component::Handover<Vec2>>()
        .init_resource::<component::Handover<Vec3>>()
        .register_type::<Steering2d>()
        .register_type::<Steering3d>()
        .add_systems(
            schedule,
            systems
                .chain_ignore_deferred()
                .in_set(TickSystems::Steering),
        );
}

/// Gives each craft the velocity that was chosen for it.
pub(crate) fn apply_steering<V: Dimension>(
    mut crafts: Query<(Entity, &Steering<V>, &mut V::Velocity), Without<MovedExternally>>,
) {
    for (entity, steering, mut velocity) in &mut crafts {
        if steering.is_chosen_for(entity) {
            velocity.set_if_neq(steering.answer.velocity.into());
        }
    }
}

//! Steering any number of crafts to their goals, round walls and each other.
//!
//! Give a craft a [`Steering`], and it gets a safe velocity on each tick.

// The system is in `tick.rs`. It reads each craft (`members.rs`, `agent.rs`) and finds those near it (`neighbours.rs`). Other crafts and
// walls each make demands of its velocity (`giving_way.rs`, `braking.rs`, `obstacles.rs`), and a way round a wall may replace the
// velocity that it prefers (`detour.rs`). Then `choice.rs` finds the best compromise. `crowd.rs` runs these steps for eight crafts at a
// time. Only the velocities are carried from one tick to the next.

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
pub use component::{Steering, Steering2d, Steering3d};
pub(crate) use saved::SavedSteering;

use crate::bodies::Dimension;
use crate::dimensions::{for_each_dimension, systems_of_each_dimension};
use crate::motion::MovedExternally;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    for_each_dimension!(V => app.init_resource::<component::Handover<V>>().register_type::<Steering<V>>());
    let systems =
        systems_of_each_dimension!(V => tick::steer::<V>.run_if(any_with_component::<Steering<V>>));
    app.add_systems(schedule, systems.in_set(TickSystems::Steering));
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

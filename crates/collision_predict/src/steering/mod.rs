//! Steering any number of crafts to their goals, round walls and each other.
//!
//! Give a craft a [`Steering`] with its [`DodgeLimits`](crate::DodgeLimits), and set a [goal](Steering::set_goal) or a
//! [preferred velocity](Steering::set_preferred). On each tick the plugin chooses a [velocity](Steering::velocity) for the
//! craft, which [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) or the game applies. For a single craft that must be exactly
//! safe, see [`avoidance`](crate::avoidance).

mod component;
mod saved;
mod tick;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};

use crate::census::{any_of, kinds};
use crate::components::Dimension;
use crate::components::motion::MovedExternally;
use crate::dimensions::{for_each_dimension, systems_of_each_dimension};
use crate::schedule::TickSystems;

pub use collision_predict_core::avoidance::SteeringStatus;
pub use component::{Steering, Steering2d, Steering3d};
pub(crate) use saved::SavedSteering;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    for_each_dimension!(V => app.init_resource::<component::Handover<V>>().register_type::<Steering<V>>());
    let systems =
        systems_of_each_dimension!(V => tick::steer::<V>.run_if(any_of(kinds![Steering<V>])));
    app.add_systems(schedule, systems.in_set(TickSystems::Steering));
}

/// Gives each craft the velocity that was chosen for it.
pub(crate) fn apply_steering<V: Dimension>(
    mut crafts: Query<
        (
            Entity,
            &Steering<V>,
            &mut V::Velocity,
            Option<&mut V::PreciseVelocity>,
        ),
        Without<MovedExternally>,
    >,
) {
    for (entity, steering, mut velocity, precise) in &mut crafts {
        if steering.is_chosen_for(entity) {
            velocity.set_if_neq(steering.answer.velocity.into());
            precise
                .into_iter()
                .for_each(|mut precise| **precise = steering.answer.velocity.widen());
        }
    }
}

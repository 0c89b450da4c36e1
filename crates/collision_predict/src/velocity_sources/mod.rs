//! Getting a velocity from something that the game has already.
//!
//! The plugin reads velocities only from [`Velocity2d`](crate::Velocity2d) and [`Velocity3d`](crate::Velocity3d), and there are
//! two ways to have those filled in. The [`VelocityFrom`] plugin copies each velocity from another component. The
//! [`EstimateVelocity`] component works out an entity's velocity from how it moves.

mod estimate;
mod exclusions;
mod from_component;
mod pending;
mod sampler;

use bevy_app::App;
use bevy_ecs::schedule::InternedScheduleLabel;

pub use estimate::EstimateVelocity;
pub use from_component::VelocityFrom;
pub(crate) use sampler::SavedEstimates;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    sampler::plugin(app, schedule);
    pending::PendingSources::connect(app, Some(schedule));
}

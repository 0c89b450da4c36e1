//! Getting a velocity from something that the game has already.
//!
//! [`VelocityFrom`] copies it from another component, and [`EstimateVelocity`] works it out from how the entity moves.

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

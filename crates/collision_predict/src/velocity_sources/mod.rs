//! Keeps the plugin's velocity in step with something that the game has already.

mod estimate;
mod from_component;

use bevy_ecs::prelude::*;
pub use estimate::EstimateVelocity;
pub(crate) use estimate::add_estimates;
pub use from_component::VelocityFrom;
pub(crate) use from_component::Wiring;

/// Each source writes the velocities of its own entities, so their order does not matter.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct VelocitySources;

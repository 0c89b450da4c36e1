//! What differs between bevy_rapier 0.36, for Bevy 0.19, and bevy_rapier 0.37, for Bevy 0.20. The file is compiled once for each dimension.

use super::bevy_rapier::{prelude::*, rapier::geometry::SolverFlags};

/// The flag of a contact that pushes its bodies apart.
#[cfg(not(bevy_0_20))]
pub(super) const IS_SOLID: SolverFlags = SolverFlags::COMPUTE_IMPULSES;
#[cfg(bevy_0_20)]
pub(super) const IS_SOLID: SolverFlags = SolverFlags::COMPUTE_RIGID_IMPULSES;

/// Whether rapier moves its bodies.
pub(super) fn is_running(configuration: &RapierConfiguration) -> bool {
    #[cfg(bevy_0_20)]
    if configuration.simulation_mode == SimulationMode::CollisionOnly {
        return false;
    }
    configuration.physics_pipeline_active
}

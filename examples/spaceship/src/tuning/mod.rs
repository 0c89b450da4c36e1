//! The tuning scene: one ship and its moons, with every number open to editing.
//!
//! The scenario at time zero is called the set-up. The step-by-step calculation of a prediction, as a person would do it by
//! hand for two circles on straight lines, is called the working.

mod display;
mod keys;
mod report;
mod scenario;
pub mod simulation;

use std::path::Path;

use bevy::prelude::*;

pub use self::report::write_report;
pub use self::scenario::{MoonSpec, Scenario, Solid};
pub use self::simulation::flight::Flight;

/// Adds the whole scene. The app must also call [`prepare`].
pub fn plugin(app: &mut App) {
    app.add_plugins((simulation::plugin, display::plugin, keys::plugin));
}

/// Chooses the scenario that the scene opens on, and the file that it came from.
pub fn prepare(app: &mut App, scenario: Scenario, file: Option<&Path>) {
    app.insert_resource(Flight::new(scenario))
        .insert_resource(display::Interface::new(file));
}

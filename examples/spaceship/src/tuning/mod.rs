//! The tuning scene: one ship and its moons, every number open to editing, and the working.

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

/// The whole scene. It needs [`prepare`] as well.
pub fn plugin(app: &mut App) {
    app.add_plugins((simulation::plugin, display::plugin, keys::plugin));
}

/// Chooses the scenario that the scene opens on, and the file that it came from.
pub fn prepare(app: &mut App, scenario: Scenario, file: Option<&Path>) {
    app.insert_resource(Flight::new(scenario))
        .insert_resource(display::Interface::new(file));
}

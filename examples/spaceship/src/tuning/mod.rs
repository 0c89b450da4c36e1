//! The tuning scene: one ship and its moons, every number open to editing, and the working.
//!
//! Data goes one way each frame. Panels, pointer and keys change the [`Flight`]; entities mirror
//! it; the plugin predicts from the entities; and the [`outlook::Outlook`] holds its results for
//! the panels to show. Only the inspector edits entities, and [`inspector_edits`] carries that back.

mod bodies;
mod flight;
mod inspector_edits;
mod keys;
mod outlook;
mod panels;
mod playfield;
mod report;
mod scenario;
mod sprites;
#[cfg(test)]
mod tests;
mod verdict;
mod working;

use bevy::prelude::*;
use collision_predict::prelude::*;

pub use self::flight::Flight;
pub use self::report::write_report;
pub use self::scenario::Scenario;
use crate::Scene;

/// The whole scene. It starts from the [`Flight`] resource.
pub fn plugin(app: &mut App) {
    app.add_plugins((
        simulation_plugin,
        keys::plugin,
        panels::plugin,
        sprites::plugin,
    ));
}

/// The part of the scene that needs no window.
pub fn simulation_plugin(app: &mut App) {
    app.configure_sets(
        Update,
        (
            TuningSystems::Move.before(PredictionSystems::Prepare),
            TuningSystems::Show.after(PredictionSystems::Predict),
        )
            .run_if(in_state(Scene::Tuning)),
    )
    .add_plugins((bodies::plugin, inspector_edits::plugin, outlook::plugin));
}

/// The scene's work in `Update`, on either side of the prediction.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum TuningSystems {
    /// Flies the bodies and brings their entities up to date.
    Move,
    /// Reads the predictions and dresses the entities.
    Show,
}

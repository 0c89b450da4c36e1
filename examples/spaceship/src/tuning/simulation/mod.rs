//! The part of the scene that needs no window.
//!
//! Data goes one way each frame. The panels, the pointer and the keys change the [`flight::Flight`], and the entities mirror
//! it. The plugin predicts from the entities, and [`outlook`] and [`answers`] hold its results for the display.

pub mod answers;
pub mod bodies;
pub mod course;
pub mod flight;
pub mod foresight;
pub mod leg;
mod log_book;
pub mod outlook;
#[cfg(test)]
pub mod tests;
mod undo;
pub mod verdict;
pub mod working;

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::Scene;

/// Flies the [`flight::Flight`] resource, and reads the predictions for it.
pub fn plugin(app: &mut App) {
    app.configure_sets(
        Update,
        (
            TuningSystems::Move.before(PredictionSystems::Prepare),
            TuningSystems::Show.after(PredictionSystems::Predict),
        )
            .run_if(in_state(Scene::Tuning)),
    )
    .add_plugins((answers::plugin, bodies::plugin, outlook::plugin));
}

/// The scene's work in `Update`, on either side of the prediction.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TuningSystems {
    /// Flies the bodies and brings their entities up to date.
    Move,
    /// Reads the predictions, and updates the pictures of the bodies.
    Show,
}

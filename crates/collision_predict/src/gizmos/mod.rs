//! Drawing the bodies and their predictions with Bevy's gizmos.
//!
//! Add [`PredictionGizmosPlugin`] to see each body's outline, velocity and path, and where each predicted collision happens.
//! [`PredictionGizmos`] turns each part on or off. This module needs the `gizmos` Cargo feature.

mod config;
mod draw;
mod outlines;

use bevy_app::prelude::*;
use bevy_camera::visibility::VisibilitySystems;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;

use crate::plugin::CollisionPredictPlugin;
use crate::schedule::PredictionSystems;

pub use config::PredictionGizmos;

/// Draws the latest tick with gizmos, in `PostUpdate`. [`PredictionGizmos`] has the switches.
#[derive(Clone, Copy, Debug, Default)]
pub struct PredictionGizmosPlugin;

impl PredictionGizmosPlugin {
    /// A diagnostic: how many bodies and collisions were in view on the latest frame, but were not
    /// drawn because of [`PredictionGizmos::limit`].
    pub const UNDRAWN_COUNT: DiagnosticPath = draw::UNDRAWN_COUNT;
}

impl Plugin for PredictionGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<PredictionGizmos>()
            .register_type::<PredictionGizmos>()
            .register_diagnostic(Diagnostic::new(Self::UNDRAWN_COUNT))
            .add_systems(
                PostUpdate,
                draw::draw
                    .after(PredictionSystems::Predict)
                    .after(VisibilitySystems::UpdateFrusta),
            );
    }

    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<CollisionPredictPlugin>() {
            log::warn!("PredictionGizmosPlugin has nothing to draw: add CollisionPredictPlugin.");
        }
    }
}

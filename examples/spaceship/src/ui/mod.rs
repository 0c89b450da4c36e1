//! The parts of the egui interface that every scene shares.

mod event_log;
pub mod layout;
pub mod numbers;
pub mod pages;
pub mod pen;
pub mod plot;
pub mod theme;

use bevy::prelude::*;
use bevy_egui::EguiPlugin;
use collision_predict_egui::PredictionInspectorPlugin;

/// Adds egui, with the game's look and size.
pub fn plugin(app: &mut App) {
    app.add_plugins((
        EguiPlugin::default(),
        PredictionInspectorPlugin,
        layout::plugin,
        pages::plugin,
        theme::plugin,
    ));
}

//! The parts of the egui interface that every scene shares.

pub mod layout;
pub mod numbers;
pub mod pen;
pub mod plot;
pub mod theme;

use bevy::prelude::*;
use bevy_egui::EguiPlugin;

/// Adds egui, with the game's look and size.
pub fn plugin(app: &mut App) {
    app.add_plugins((EguiPlugin::default(), layout::plugin, theme::plugin));
}

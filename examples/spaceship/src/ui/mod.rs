//! The parts of the egui interface that every scene shares.

pub mod input_guard;
pub mod theme;

use bevy::prelude::*;
use bevy_egui::{EguiPlugin, egui};

/// Adds egui, its theme and the keyboard guard.
pub fn plugin(app: &mut App) {
    app.add_plugins((EguiPlugin::default(), theme::plugin, input_guard::plugin));
}

/// A `Ui` that fills the window, for a scene to put its panels in.
pub fn root(context: &egui::Context) -> egui::Ui {
    let builder = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.viewport_rect());
    egui::Ui::new(context.clone(), "root".into(), builder)
}

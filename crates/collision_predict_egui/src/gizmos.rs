//! Switches for what the plugin draws.

use bevy_ecs::prelude::*;
use bevy_egui::egui::{DragValue, Ui};
use bevy_gizmos::config::GizmoConfigStore;
use collision_predict::prelude::*;

pub fn show(ui: &mut Ui, store: Option<&mut ResMut<GizmoConfigStore>>) {
    let Some(store) = store.filter(|store| store.get_config::<PredictionGizmos>().is_some()) else {
        ui.weak("Add PredictionGizmosPlugin to draw the predictions.");
        return;
    };
    let (config, parts) = store.config::<PredictionGizmos>();
    let before = (config.enabled, parts.clone());
    let (mut enabled, mut parts) = before.clone();
    ui.horizontal(|ui| {
        ui.checkbox(&mut enabled, "Draw");
        let label = ui.label("at most");
        ui.add(DragValue::new(&mut parts.limit).speed(10))
            .labelled_by(label.id);
        ui.label("bodies and collisions");
    });
    ui.add_enabled_ui(enabled, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut parts.circles, "Circles");
            ui.checkbox(&mut parts.velocities, "Velocities");
            ui.checkbox(&mut parts.courses, "Courses");
            ui.checkbox(&mut parts.ghosts, "Ghosts");
            ui.checkbox(&mut parts.contacts, "Contacts");
        });
    });
    if enabled != before.0 || parts != before.1 {
        let (config, stored) = store.config_mut::<PredictionGizmos>();
        (config.enabled, *stored) = (enabled, parts);
    }
}

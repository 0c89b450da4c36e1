//! Switches for what the plugin draws.

use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::prelude::*;
use bevy_egui::egui::Ui;
use bevy_gizmos::config::GizmoConfigStore;
use collision_predict::prelude::*;

use crate::{NumberField, format_count};

pub fn show(
    ui: &mut Ui,
    store: Option<&mut ResMut<GizmoConfigStore>>,
    diagnostics: Option<&DiagnosticsStore>,
) {
    let Some(store) = store.filter(|store| store.get_config::<PredictionGizmos>().is_some()) else {
        ui.weak("Add PredictionGizmosPlugin to draw the predictions.");
        return;
    };
    let (config, parts) = store.config::<PredictionGizmos>();
    let before = (config.enabled, parts.clone());
    let (mut enabled, mut parts) = before.clone();
    ui.horizontal(|ui| {
        ui.checkbox(&mut enabled, "Draw");
        ui.label("at most");
        ui.add(NumberField::live("Gizmo limit", &mut parts.limit).with_speed(10.0));
        ui.label("of each");
    });
    let undrawn = diagnostics
        .and_then(|all| all.get(&PredictionGizmosPlugin::UNDRAWN_COUNT)?.value())
        .filter(|&count| count > 0.0);
    if let Some(count) = undrawn {
        let count = format_count(count as u64);
        let warning = format!("{count} bodies and collisions in view are not drawn.");
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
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

//! Fields for the settings.

use bevy_egui::egui::{DragValue, Ui};
use collision_predict::prelude::*;

use crate::number_field::NumberField;

/// Edits what counts as a collision: the horizon, and whether touching does.
pub fn settings_editor(ui: &mut Ui, settings: &mut PredictionSettings) {
    horizon_editor(ui, "Horizon", &mut settings.horizon);
    let mut counts = settings.touching == Touching::Collides;
    if ui
        .checkbox(&mut counts, "Touching counts as a collision")
        .changed()
    {
        settings.touching = if counts {
            Touching::Collides
        } else {
            Touching::Misses
        };
    }
}

pub(crate) fn limit_editor(ui: &mut Ui, settings: &mut PredictionSettings) {
    ui.horizontal(|ui| {
        let label = ui.label("Prediction limit");
        // Typing 500000 must not truncate a tick at 5 on the way.
        let field = DragValue::new(&mut settings.max_predictions)
            .speed(1000)
            .update_while_editing(false);
        ui.add(field).labelled_by(label.id);
    });
}

/// Edits a number of seconds that may be infinite.
pub(crate) fn horizon_editor(ui: &mut Ui, name: &str, seconds: &mut f32) {
    ui.horizontal(|ui| {
        ui.label(name);
        let mut endless = *seconds == f32::INFINITY;
        if ui.checkbox(&mut endless, "Endless").changed() {
            *seconds = if endless {
                f32::INFINITY
            } else {
                PredictionSettings::default().horizon
            };
        }
        if !endless {
            let name = format!("{name} seconds");
            ui.add(
                NumberField::new(&name, seconds)
                    .non_negative()
                    .with_speed(0.05),
            );
            ui.label("s");
        }
    });
}

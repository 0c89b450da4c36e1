//! Fields for the settings.

use bevy_egui::egui::Ui;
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
        ui.label("Keep at most");
        let limit = &mut settings.max_predictions;
        ui.add(NumberField::live("Prediction limit", limit).with_speed(1000.0));
        ui.label("predictions");
    });
}

pub(crate) fn curve_editor(ui: &mut Ui, settings: &mut PredictionSettings) {
    let rows = [
        (
            "Endless curves end after",
            "Curve horizon",
            &mut settings.curve_horizon,
            0.2,
        ),
        (
            "The game moves in steps of",
            "Integration step",
            &mut settings.integration_step,
            0.0002,
        ),
    ];
    for (label, name, seconds, speed) in rows {
        ui.horizontal(|ui| {
            ui.label(label);
            ui.add(
                NumberField::live(name, seconds)
                    .non_negative()
                    .with_speed(speed),
            );
            ui.label("s");
        });
    }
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
                NumberField::live(&name, seconds)
                    .non_negative()
                    .with_speed(0.05),
            );
            ui.label("s");
        }
    });
}

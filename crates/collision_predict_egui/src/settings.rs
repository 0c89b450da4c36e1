//! Fields for the settings.

use bevy_egui::egui::Ui;
use collision_predict::prelude::*;

use crate::number_field::NumberField;

/// The seconds that the curve horizon is set to when the user turns "No limit" off.
const FIRST_CURVE_HORIZON: f32 = 60.0;

/// Edits the horizon, and whether touching counts as a collision.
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
    ui.horizontal(|ui| {
        ui.label("Follow at most");
        ui.add(NumberField::live("Contact limit", &mut settings.max_contacts).with_speed(0.2));
        ui.label("contacts of a craft");
    });
    let mut is_watching = settings.scope == PredictionScope::Watched;
    if ui
        .checkbox(&mut is_watching, "Report only watched bodies")
        .changed()
    {
        settings.scope = if is_watching {
            PredictionScope::Watched
        } else {
            PredictionScope::All
        };
    }
}

pub(crate) fn curve_editor(ui: &mut Ui, settings: &mut PredictionSettings) {
    endless_editor(
        ui,
        ["Curve horizon", "No limit"],
        &mut settings.curve_horizon,
        FIRST_CURVE_HORIZON,
    );
    ui.horizontal(|ui| {
        ui.label("The game moves in steps of");
        let step = NumberField::live("Integration step", &mut settings.integration_step);
        ui.add(step.non_negative().with_speed(0.0002))
            .on_hover_text("At 0, the plugin learns the step.");
        ui.label("s");
    });
}

/// Edits a number of seconds that may be infinite.
pub(crate) fn horizon_editor(ui: &mut Ui, name: &str, seconds: &mut f32) {
    endless_editor(
        ui,
        [name, "Endless"],
        seconds,
        PredictionSettings::default().horizon,
    );
}

/// Edits a number of seconds, with a checkbox labelled `switch` that makes it infinite. Clearing the checkbox sets it to
/// `finite`.
fn endless_editor(ui: &mut Ui, [name, switch]: [&str; 2], seconds: &mut f32, finite: f32) {
    ui.horizontal(|ui| {
        ui.label(name);
        let mut endless = *seconds == f32::INFINITY;
        if ui.checkbox(&mut endless, switch).changed() {
            *seconds = if endless { f32::INFINITY } else { finite };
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

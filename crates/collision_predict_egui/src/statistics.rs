//! What the latest tick held, and what it cost.

use bevy_diagnostic::{Diagnostic, DiagnosticsStore};
use bevy_egui::egui::Ui;
use collision_predict::prelude::*;

pub fn show(ui: &mut Ui, store: Option<&DiagnosticsStore>, truncated: bool) {
    let find = |path| store.and_then(|store| store.get(&path));
    let bodies = find(PredictionDiagnostics::BODY_COUNT).and_then(Diagnostic::value);
    let collisions = find(PredictionDiagnostics::COLLISION_COUNT).and_then(Diagnostic::value);
    let time = find(PredictionDiagnostics::TICK_TIME).and_then(Diagnostic::average);
    if let (Some(bodies), Some(collisions), Some(time)) = (bodies, collisions, time) {
        ui.label(format!(
            "Bodies: {bodies}    Collisions: {collisions}    Tick: {time:.2} ms"
        ));
    } else {
        ui.weak("No tick has been measured yet.");
    }
    if truncated {
        let warning = "The tick stopped at the prediction limit, so any pair may be missing.";
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
}

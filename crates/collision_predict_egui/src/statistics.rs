//! Shows the latest tick's body and collision counts, and how long a tick takes.

use core::time::Duration;

use bevy_diagnostic::{Diagnostic, DiagnosticsStore};
use bevy_egui::egui::Ui;
use collision_predict::prelude::*;

use crate::format_count;

/// The tick time is averaged over this period: long enough to steady the figure, and short enough to follow a change of scene.
const AVERAGED_OVER: Duration = Duration::from_millis(500);

pub fn show(ui: &mut Ui, store: Option<&DiagnosticsStore>, truncated: bool) {
    let find = |path| store.and_then(|store| store.get(&path));
    let bodies = find(PredictionDiagnostics::BODY_COUNT).and_then(Diagnostic::value);
    let collisions = find(PredictionDiagnostics::COLLISION_COUNT).and_then(Diagnostic::value);
    let time = find(PredictionDiagnostics::TICK_TIME).and_then(recent_mean);
    if let (Some(bodies), Some(collisions), Some(time)) = (bodies, collisions, time) {
        let [bodies, collisions] = [bodies, collisions].map(|count| format_count(count as u64));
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

/// The mean over the last `AVERAGED_OVER`. Bevy's own average covers a fixed number of measurements, so at a low frame rate it
/// reaches many seconds back.
fn recent_mean(diagnostic: &Diagnostic) -> Option<f64> {
    let latest = diagnostic.measurement()?.time;
    let (sum, count) = diagnostic
        .measurements()
        .filter(|measurement| latest.duration_since(measurement.time) <= AVERAGED_OVER)
        .fold((0.0, 0.0), |(sum, count), next| {
            (sum + next.value, count + 1.0)
        });
    Some(sum / count)
}

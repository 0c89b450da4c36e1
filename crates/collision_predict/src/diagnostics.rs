//! What the plugin tells Bevy's diagnostics.

use bevy_app::App;
use bevy_diagnostic::{
    Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore, RegisterDiagnostic,
};
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;

/// The paths of the diagnostics that are measured on every tick.
///
/// ```
/// # use bevy::{diagnostic::DiagnosticsStore, prelude::*};
/// # use collision_predict::prelude::*;
/// fn milliseconds(store: &DiagnosticsStore) -> Option<f64> {
///     store.get(&PredictionDiagnostics::TICK_TIME)?.smoothed()
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PredictionDiagnostics;

impl PredictionDiagnostics {
    /// The number of valid, enabled bodies.
    pub const BODY_COUNT: DiagnosticPath =
        DiagnosticPath::const_new("collision_predict/body_count");
    /// The number of predicted collisions.
    pub const COLLISION_COUNT: DiagnosticPath =
        DiagnosticPath::const_new("collision_predict/collision_count");
    /// The milliseconds from reading the components to writing the messages.
    pub const TICK_TIME: DiagnosticPath = DiagnosticPath::const_new("collision_predict/tick_time");
}

/// This tick's totals, over both dimensions.
#[derive(Resource, Default)]
pub(crate) struct Tally {
    pub bodies: usize,
    pub collisions: usize,
    milliseconds: f64,
}

impl Tally {
    pub fn add_time_since(&mut self, start: Instant) {
        self.milliseconds += start.elapsed().as_secs_f64() * 1e3;
    }
}

pub(crate) fn register(app: &mut App) {
    app.init_resource::<Tally>()
        .register_diagnostic(Diagnostic::new(PredictionDiagnostics::BODY_COUNT))
        .register_diagnostic(Diagnostic::new(PredictionDiagnostics::COLLISION_COUNT))
        .register_diagnostic(Diagnostic::new(PredictionDiagnostics::TICK_TIME).with_suffix("ms"));
}

pub(crate) fn publish_diagnostics(mut tally: ResMut<Tally>, mut store: ResMut<DiagnosticsStore>) {
    let (
        Tally {
            bodies,
            collisions,
            milliseconds,
        },
        time,
    ) = (core::mem::take(&mut *tally), Instant::now());
    for (path, value) in [
        (PredictionDiagnostics::BODY_COUNT, bodies as f64),
        (PredictionDiagnostics::COLLISION_COUNT, collisions as f64),
        (PredictionDiagnostics::TICK_TIME, milliseconds),
    ] {
        if let Some(diagnostic) = store
            .get_mut(&path)
            .filter(|diagnostic| diagnostic.is_enabled)
        {
            diagnostic.add_measurement(DiagnosticMeasurement { time, value });
        }
    }
}

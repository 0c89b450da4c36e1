//! Watching what the plugin costs, through Bevy's diagnostics.
//!
//! On every tick the plugin measures its time, and counts its bodies and collisions. [`PredictionDiagnostics`] has the path of
//! each measurement. Look them up in Bevy's `DiagnosticsStore`, or print them with its `LogDiagnosticsPlugin`.

use core::time::Duration;

use bevy_app::App;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use collision_predict_core::geometry::PredictionVector;

use crate::latest::{HAS_CLOCK, LatestTick, LatestTicks};
use crate::schedule::TickSystems;

/// The paths of the diagnostics that are measured on every tick.
///
/// On the web they need Bevy's `web` feature, without which there is no clock.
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
    /// The milliseconds spent choosing a velocity for every [`Steering`](crate::Steering). They are not included in
    /// [`TICK_TIME`](Self::TICK_TIME).
    pub const STEERING_TIME: DiagnosticPath =
        DiagnosticPath::const_new("collision_predict/steering_time");
}

/// How long steering has taken in this tick.
#[derive(Resource, Default)]
pub(crate) struct SteeringTime(pub Duration);

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<SteeringTime>()
        .register_diagnostic(Diagnostic::new(PredictionDiagnostics::BODY_COUNT))
        .register_diagnostic(Diagnostic::new(PredictionDiagnostics::COLLISION_COUNT))
        .register_diagnostic(Diagnostic::new(PredictionDiagnostics::TICK_TIME).with_suffix("ms"))
        .register_diagnostic(
            Diagnostic::new(PredictionDiagnostics::STEERING_TIME).with_suffix("ms"),
        );
    // Bevy stamps each measurement with the time, so nothing can be measured without a clock.
    if HAS_CLOCK {
        app.add_systems(schedule, measure.in_set(TickSystems::Diagnostics));
    }
}

fn measure(mut diagnostics: Diagnostics, latest: LatestTicks, mut steering: ResMut<SteeringTime>) {
    let steering = core::mem::take(&mut steering.0).as_secs_f64() * 1e3;
    diagnostics.add_measurement(&PredictionDiagnostics::STEERING_TIME, || steering);
    let paths = [
        PredictionDiagnostics::BODY_COUNT,
        PredictionDiagnostics::COLLISION_COUNT,
        PredictionDiagnostics::TICK_TIME,
    ];
    for ((path, flat), solid) in paths
        .iter()
        .zip(statistics(latest.circles))
        .zip(statistics(latest.spheres))
    {
        diagnostics.add_measurement(path, || flat + solid);
    }
}

/// The body count, collision count and milliseconds of one dimension, or zeros if its tick was skipped.
fn statistics<V: PredictionVector>(latest: Option<Res<LatestTick<V>>>) -> [f64; 3] {
    let Some(latest) = latest.filter(|latest| latest.is_changed()) else {
        return [0.0; 3];
    };
    let (bodies, collisions) = (
        latest.bodies().len(),
        latest.predictor.results().collisions.iter().len(),
    );
    [
        bodies as f64,
        collisions as f64,
        latest.duration.as_secs_f64() * 1e3,
    ]
}

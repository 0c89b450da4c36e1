//! Watching what the plugin costs, through Bevy's diagnostics.

use core::time::Duration;

use bevy_app::App;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};

use crate::geometry::PredictionVector;
use crate::pipeline::{HAS_CLOCK, LatestTick};
use crate::predictions::Predictions;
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
    /// The milliseconds that choosing the velocity of every [`Steering`](crate::Steering) took. They come on
    /// top of [`TICK_TIME`](Self::TICK_TIME).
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
    // Bevy stamps each measurement with the time.
    if HAS_CLOCK {
        app.add_systems(schedule, measure.in_set(TickSystems::Diagnostics));
    }
}

type Tick<'w, V> = (Res<'w, LatestTick<V>>, Res<'w, Predictions<V>>);

fn measure(
    mut diagnostics: Diagnostics,
    circles: Tick<Vec2>,
    spheres: Tick<Vec3>,
    mut steering: ResMut<SteeringTime>,
) {
    let steering = core::mem::take(&mut steering.0).as_secs_f64() * 1e3;
    diagnostics.add_measurement(&PredictionDiagnostics::STEERING_TIME, || steering);
    let paths = [
        PredictionDiagnostics::BODY_COUNT,
        PredictionDiagnostics::COLLISION_COUNT,
        PredictionDiagnostics::TICK_TIME,
    ];
    for ((path, flat), solid) in paths
        .iter()
        .zip(statistics(circles))
        .zip(statistics(spheres))
    {
        diagnostics.add_measurement(path, || flat + solid);
    }
}

/// The bodies, collisions and milliseconds of one dimension, or zeros if it was skipped.
fn statistics<V: PredictionVector>((latest, predictions): Tick<V>) -> [f64; 3] {
    if !latest.is_changed() {
        return [0.0; 3];
    }
    let (bodies, collisions) = (latest.bodies.len(), predictions.collisions().len());
    [
        bodies as f64,
        collisions as f64,
        latest.duration.as_secs_f64() * 1e3,
    ]
}

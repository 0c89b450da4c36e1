//! The last few seconds of measurements, for the plots.

use std::collections::VecDeque;

use bevy::diagnostic::{Diagnostic, DiagnosticsStore};
use bevy::prelude::*;
use collision_predict::prelude::*;

use super::clock::Clock;
use super::collisions::Collisions;
use super::{SwarmSystems, add_scene_resource};

/// How many seconds of flight are kept.
pub const SPAN: f64 = 15.0;
/// The seconds of flight from one sample to the next.
const INTERVAL: f64 = 0.1;
/// Collisions come at random, so their rate is taken over this many seconds.
const RATE_WINDOW: f64 = 0.5;

/// Records the [`History`].
pub fn plugin(app: &mut App) {
    add_scene_resource::<History>(app);
    app.add_systems(Update, record.in_set(SwarmSystems::Show));
}

/// The averages over one interval.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    /// The seconds of flight at the end of the interval.
    pub time: f64,
    /// The time that prediction took per tick, in milliseconds.
    pub milliseconds: f64,
    /// The time that steering took per tick, in milliseconds.
    pub dodging: f64,
    /// The share of the bodies that changed velocity on a tick.
    pub turned: f64,
    /// Pairs due to meet within the horizon.
    pub predicted: f64,
    /// Actual collisions for each second of flight.
    pub actual_rate: f64,
    /// Actual collisions since the scene began.
    pub actual_total: u64,
}

/// The recent samples, and the running sums for the next sample.
#[derive(Resource, Default)]
pub struct History {
    /// The samples, oldest first.
    pub samples: VecDeque<Sample>,
    /// While the scene is paused, the measurements of the latest tick.
    pub paused: Option<Sample>,
    pending: Sample,
    pending_ticks: u32,
}

impl History {
    /// The newest sample, or zeros before the first.
    pub fn latest(&self) -> Sample {
        self.samples.back().copied().unwrap_or_default()
    }

    fn add_tick(&mut self, tick: Sample) {
        self.pending.time += tick.time;
        self.pending.milliseconds += tick.milliseconds;
        self.pending.dodging += tick.dodging;
        self.pending.turned += tick.turned;
        self.pending.predicted += tick.predicted;
        self.pending.actual_total += tick.actual_total;
        self.pending_ticks += 1;
        if self.pending.time - self.latest().time >= INTERVAL {
            self.finish_sample();
        }
    }

    fn finish_sample(&mut self) {
        let Sample {
            time, actual_total, ..
        } = self.pending;
        let ticks = f64::from(std::mem::take(&mut self.pending_ticks));
        let mut samples = self.samples.iter().copied();
        let earlier = samples.rfind(|sample| time - sample.time >= RATE_WINDOW);
        let earlier = earlier.unwrap_or_default();
        self.samples.push_back(Sample {
            time,
            milliseconds: std::mem::take(&mut self.pending.milliseconds) / ticks,
            dodging: std::mem::take(&mut self.pending.dodging) / ticks,
            turned: std::mem::take(&mut self.pending.turned) / ticks,
            predicted: std::mem::take(&mut self.pending.predicted) / ticks,
            actual_rate: (actual_total - earlier.actual_total) as f64 / (time - earlier.time),
            actual_total,
        });
        self.samples.retain(|sample| time - sample.time <= SPAN);
    }
}

fn record(
    clock: Res<Clock>,
    collisions: Res<Collisions>,
    diagnostics: Res<DiagnosticsStore>,
    mut history: ResMut<History>,
) {
    let is_paused = clock.tick == 0.0;
    // While paused no ticks are averaged here, so Bevy's own average steadies the figures.
    let read = if is_paused {
        Diagnostic::smoothed
    } else {
        Diagnostic::value
    };
    let milliseconds = |path| diagnostics.get(&path).and_then(read).unwrap_or(0.0);
    let tick = Sample {
        time: clock.tick.into(),
        milliseconds: milliseconds(PredictionDiagnostics::TICK_TIME),
        dodging: milliseconds(PredictionDiagnostics::STEERING_TIME),
        turned: collisions.turned,
        predicted: collisions.predicted as f64,
        actual_rate: 0.0,
        actual_total: collisions.actual as u64,
    };
    history.paused = is_paused.then_some(tick);
    if !is_paused {
        history.add_tick(tick);
    }
}

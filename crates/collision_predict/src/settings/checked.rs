//! The settings as one tick uses them: validated, and with the length of the tick.

use bevy_ecs::prelude::*;
use bevy_time::Time;

use super::prediction_settings::PredictionSettings;
use crate::components::NearMissMargin;
use crate::geometry::Touching;
use crate::warnings::{EntityWarnings, WarnedAbout};

/// The game moves bodies in `f32`, so a pass may seem a little longer ago than the tick.
const LOOK_BACK_TICKS: f32 = 1.25;

#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct CheckedSettings {
    /// For bodies without a `LookAhead`. Zero or more.
    pub horizon: f32,
    pub touching: Touching,
    pub max_predictions: usize,
    /// The seconds since the last tick, or zero without a clock.
    pub tick: f32,
    /// How far back to look for near misses. Zero if nothing has a margin.
    pub look_back: f32,
}

pub(super) fn check_settings(
    settings: Option<Res<PredictionSettings>>,
    time: Option<Res<Time>>,
    margins: Query<(Entity, &NearMissMargin)>,
    mut checked: ResMut<CheckedSettings>,
    mut warned_horizon: Local<WarnedAbout<()>>,
    mut warnings: Local<EntityWarnings>,
) {
    let default = PredictionSettings::default();
    let &PredictionSettings {
        mut horizon,
        touching,
        max_predictions,
    } = settings.as_deref().unwrap_or(&default);
    if horizon >= 0.0 {
        *warned_horizon = WarnedAbout::default();
    } else {
        if warned_horizon.is_new(()) {
            log::warn!(
                "PredictionSettings::horizon is {horizon}, but must be zero or more. Using {} seconds.",
                default.horizon
            );
        }
        horizon = default.horizon;
    }

    for (entity, &NearMissMargin(margin)) in &margins {
        if margin < 0.0 || margin.is_nan() {
            warnings.report(
                entity,
                format_args!("has a NearMissMargin of {margin}, which counts as none"),
            );
        }
    }
    warnings.end_tick();

    let tick = time.map_or(0.0, |time| time.delta_secs());
    let look_back = if margins.is_empty() {
        0.0
    } else {
        (tick * LOOK_BACK_TICKS).max(f32::MIN_POSITIVE)
    };
    *checked = CheckedSettings {
        horizon,
        touching,
        max_predictions,
        tick,
        look_back,
    };
}

//! The settings as one tick uses them: validated, and with the length of the tick.

use bevy_ecs::prelude::*;
use bevy_time::Time;

use super::plane::PredictionPlane;
use super::prediction_settings::{DEFAULT_LIMIT, PredictionSettings};
use crate::components::NearMissMargin;
use crate::disabled::EvenDisabled;
use crate::geometry::Touching;
use crate::warnings::{WarnedAbout, Warnings};

#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct CheckedSettings {
    /// For bodies without a `LookAhead`. Zero or more.
    pub horizon: f32,
    pub touching: Touching,
    pub max_predictions: usize,
    /// The seconds since the last tick, or zero without a clock.
    pub tick: f32,
    pub plane: PredictionPlane,
    /// Whether anything has a margin, without which no body's last step is needed.
    pub has_margins: bool,
}

impl CheckedSettings {
    /// The most pairs that give no prediction that a tick may test, or keep track of, beyond a few for
    /// each body. A low limit on predictions says nothing about those.
    pub fn spare_pairs(&self) -> usize {
        self.max_predictions.max(DEFAULT_LIMIT)
    }
}

pub(super) fn check_settings(
    settings: Option<Res<PredictionSettings>>,
    time: Option<Res<Time>>,
    margins: EvenDisabled<(Entity, &NearMissMargin)>,
    mut checked: ResMut<CheckedSettings>,
    mut warned_horizon: Local<WarnedAbout<()>>,
    mut warnings: Local<Warnings>,
) {
    let default = PredictionSettings::default();
    let &PredictionSettings {
        mut horizon,
        touching,
        max_predictions,
        plane,
    } = settings.as_deref().unwrap_or(&default);
    if horizon < 0.0 || horizon.is_nan() {
        if warned_horizon.is_new(()) {
            log::warn!(
                "PredictionSettings::horizon is {horizon}, but must be zero or more. Using {} seconds.",
                default.horizon
            );
        }
        horizon = default.horizon;
    }

    for (entity, &NearMissMargin(margin)) in margins.iter() {
        if margin < 0.0 || margin.is_nan() {
            warnings.report(
                entity,
                "margin",
                format_args!("has a NearMissMargin of {margin}, which counts as none"),
            );
        }
    }
    warnings.end_tick();

    let tick = time.map_or(0.0, |time| time.delta_secs());
    *checked = CheckedSettings {
        horizon,
        touching,
        max_predictions,
        tick,
        plane,
        has_margins: !margins.is_empty(),
    };
}

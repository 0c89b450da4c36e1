//! The settings as one tick uses them: validated, and with the length of the tick.

use bevy_ecs::prelude::*;
use bevy_time::Time;

use super::plane::PredictionPlane;
use super::prediction_settings::{DEFAULT_LIMIT, PredictionSettings};
use crate::components::NearMissMargin;
use crate::disabled::EvenDisabled;
use crate::geometry::{Touching, is_length};
use crate::warnings::Warnings;

#[derive(Resource, Clone, Copy, PartialEq)]
pub(crate) struct CheckedSettings {
    /// For bodies without a `LookAhead`. Zero or more.
    pub horizon: f32,
    pub touching: Touching,
    pub max_predictions: usize,
    /// The seconds since the last tick, or zero without a clock.
    pub tick: f32,
    pub plane: PredictionPlane,
    pub integration_step: f32,
    pub curve_horizon: f32,
    /// Whether anything has a margin, without which no body's last step is needed.
    pub has_margins: bool,
}

impl Default for CheckedSettings {
    fn default() -> Self {
        Self::quietly(None)
    }
}

impl CheckedSettings {
    /// With no tick and no margins.
    pub fn quietly(settings: Option<&PredictionSettings>) -> Self {
        Self::new(settings, |_| false)
    }

    /// `should_warn` takes the name of a bad value.
    fn new(
        settings: Option<&PredictionSettings>,
        mut should_warn: impl FnMut(&'static str) -> bool,
    ) -> Self {
        let default = PredictionSettings::default();
        let settings = settings.unwrap_or(&default);
        let mut checked = |name, field: fn(&PredictionSettings) -> f32, may_be_endless: bool| {
            let (value, default) = (field(settings), field(&default));
            if is_length(value) || (may_be_endless && value == f32::INFINITY) {
                return value;
            }
            if should_warn(name) {
                let finite = if may_be_endless { "" } else { "finite, and " };
                log::warn!(
                    "PredictionSettings::{name} is {value}, but must be {finite}zero or more. Using {default} seconds."
                );
            }
            default
        };
        Self {
            horizon: checked("horizon", |of| of.horizon, true),
            integration_step: checked("integration_step", |of| of.integration_step, false),
            curve_horizon: checked("curve_horizon", |of| of.curve_horizon, false),
            touching: settings.touching,
            max_predictions: settings.max_predictions,
            plane: settings.plane,
            tick: 0.0,
            has_margins: false,
        }
    }

    /// How far a pair with this horizon is followed if either is on a curve.
    #[inline]
    pub fn on_curves(&self, horizon: f32) -> f32 {
        if horizon == f32::INFINITY {
            self.curve_horizon
        } else {
            horizon
        }
    }

    /// Whether a question about an empty scene would get the same answer.
    pub fn bends_like(&self, other: &Self) -> bool {
        (self.integration_step, self.curve_horizon) == (other.integration_step, other.curve_horizon)
    }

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
    mut bad_settings: Local<Warnings<()>>,
    mut warnings: Local<Warnings>,
) {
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
        tick,
        has_margins: !margins.is_empty(),
        ..CheckedSettings::new(settings.as_deref(), |name| bad_settings.is_new((), name))
    };
}

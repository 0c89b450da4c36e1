//! The settings as one tick uses them: validated, and with the length of the tick.

use bevy_ecs::prelude::*;
use bevy_time::Time;

use super::plane::PredictionPlane;
use super::prediction_settings::{DEFAULT_LIMIT, PredictionSettings};
use crate::components::NearMissMargin;
use crate::disabled::EvenDisabled;
use crate::geometry::{Touching, is_length};
use crate::warnings::Warnings;

/// In seconds: Bevy's fixed step, which stands in while no time passes.
pub(crate) const USUAL_TICK: f64 = 1.0 / 64.0;
/// In seconds: further than a player plans. An endless horizon sees at least this far along any curve, and steering sees no further.
const USUAL_CURVE_HORIZON: f32 = 60.0;
/// The seconds that stand for ever on a curve: 32 years, by when an `f32` counts time in whole minutes.
pub(crate) const FOR_EVER: f32 = 1e9;
/// A tick may have this many predictions, and this many more for each body, before it counts as a pile. The first take a few
/// milliseconds, and the second is ten times what a dense crowd has.
const PILE: [usize; 2] = [50_000, 32];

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
            curve_horizon: checked("curve_horizon", |of| of.curve_horizon, true),
            touching: settings.touching,
            max_predictions: settings.max_predictions,
            plane: settings.plane,
            tick: 0.0,
            has_margins: false,
        }
    }

    /// The same horizon, unless it is endless. Then it is the time for which every curve is followed.
    #[inline]
    pub fn on_curves(&self, horizon: f32) -> f32 {
        match (horizon, self.curve_horizon) {
            (f32::INFINITY, f32::INFINITY) => USUAL_CURVE_HORIZON,
            (f32::INFINITY, set) => set,
            _ => horizon,
        }
    }

    /// Whether this horizon follows each curve as far as that can be followed, beyond [`on_curves`](Self::on_curves).
    #[inline]
    pub fn is_endless(&self, horizon: f32) -> bool {
        horizon.min(self.curve_horizon) == f32::INFINITY
    }

    /// The most predictions that a tick of so many `bodies` may have.
    pub fn most_predictions(&self, bodies: usize) -> usize {
        match self.max_predictions {
            most @ ..=DEFAULT_LIMIT => most.min(PILE[0] + PILE[1] * bodies),
            raised => raised,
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

/// The time from now `until` then, as one span. If that is for ever, it is cut into spans that each grow by one factor, so that
/// the near future is not lost in the far.
pub(crate) fn widening_spans(until: f64) -> impl Iterator<Item = [f64; 2]> {
    /// This gives nine spans.
    const GROWTH: f64 = 8.0;
    let first = if until < FOR_EVER.into() {
        until
    } else {
        USUAL_CURVE_HORIZON.into()
    };
    core::iter::successors(Some([0.0, first]), move |&[_, end]| {
        (end < until).then(|| [end, until.min(GROWTH * end)])
    })
}

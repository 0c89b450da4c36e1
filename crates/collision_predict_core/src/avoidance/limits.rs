//! What a craft can do to avoid things.

use crate::geometry::{Envelope, PredictionVector, is_length};
use crate::world::queries::ForecastArgument;

/// What a craft can do, and how much room it wants. It is the plugin's `DodgeLimits`.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The greatest speed.
    pub max_speed: f32,
    /// The gap to keep from other bodies.
    pub margin: f32,
    /// The greatest change from the craft's present velocity.
    pub max_change: f32,
    /// How many seconds ahead to be safe, in place of each pair's horizon.
    pub horizon: Option<f32>,
}

impl Limits {
    /// The velocities that the craft can reach from its `present` one.
    pub(crate) fn envelope<V: PredictionVector>(&self, present: V) -> Envelope<V::Wide> {
        Envelope {
            max_speed: self.max_speed.into(),
            present: present.widen(),
            max_change: self.max_change.into(),
        }
    }

    /// The name and the value of the first invalid field, if there is one.
    #[inline]
    pub(crate) fn fault(&self) -> Option<(ForecastArgument, f32)> {
        let may_be_infinite = [
            (ForecastArgument::MaxSpeed, self.max_speed),
            (ForecastArgument::MaxChange, self.max_change),
            (ForecastArgument::Horizon, self.horizon.unwrap_or(0.0)),
        ];
        let bad = may_be_infinite
            .into_iter()
            .find(|&(_, value)| value < 0.0 || value.is_nan());
        bad.or((!is_length(self.margin)).then_some((ForecastArgument::Margin, self.margin)))
    }
}

//! What a craft can do to avoid things.

use bevy_reflect::Reflect;

use crate::geometry::is_length;

/// What a craft can do in a [dodge](crate::Forecast::dodge) or in [`Steering`](crate::Steering), and how much room it wants.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "collision_predict::forecast::dodge"]
#[non_exhaustive]
pub struct DodgeLimits {
    /// The greatest speed. It may be infinite.
    pub max_speed: f32,
    /// The gap to keep from other bodies: zero by default.
    pub margin: f32,
    /// The greatest change from the craft's velocity on the latest tick: infinite by default.
    pub max_change: f32,
    /// How many seconds ahead to be safe, which may be infinite. By default it is each pair's horizon.
    #[reflect(default)]
    pub horizon: Option<f32>,
}

impl DodgeLimits {
    /// Any velocity up to `max_speed`.
    pub const fn new(max_speed: f32) -> Self {
        Self {
            max_speed,
            margin: 0.0,
            max_change: f32::INFINITY,
            horizon: None,
        }
    }

    /// Sets [`max_speed`](Self::max_speed).
    #[must_use]
    pub const fn with_max_speed(self, max_speed: f32) -> Self {
        Self { max_speed, ..self }
    }

    /// Sets [`margin`](Self::margin).
    #[must_use]
    pub const fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets [`max_change`](Self::max_change), for a craft with limited thrust.
    #[must_use]
    pub const fn with_max_change(self, max_change: f32) -> Self {
        Self { max_change, ..self }
    }

    /// Sets [`horizon`](Self::horizon).
    #[must_use]
    pub const fn with_horizon(self, seconds: f32) -> Self {
        Self {
            horizon: Some(seconds),
            ..self
        }
    }

    /// The name and the value of a field that is bad, if any is.
    #[inline]
    pub(crate) fn fault(&self) -> Option<(&'static str, f32)> {
        let endless = [
            ("max_speed", self.max_speed),
            ("max_change", self.max_change),
            ("horizon", self.horizon.unwrap_or(0.0)),
        ];
        let bad = endless
            .into_iter()
            .find(|&(_, value)| value < 0.0 || value.is_nan());
        bad.or((!is_length(self.margin)).then_some(("margin", self.margin)))
    }
}

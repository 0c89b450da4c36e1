//! What a craft can do to avoid things.

use bevy_reflect::{
    Reflect, TypeRegistry,
    serde::{ReflectDeserializeWithRegistry, ReflectSerializeWithRegistry, SerializeWithRegistry},
};
use serde::{Serializer, ser::SerializeStruct};

use crate::forecast::ForecastArgument;
use crate::geometry::{Envelope, PredictionVector, is_length};

/// What a craft can do in a [dodge](crate::Forecast::dodge) or in [`Steering`](crate::Steering), and how much room it wants.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "collision_predict::forecast::dodge"]
#[reflect(SerializeWithRegistry, DeserializeWithRegistry)]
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

    /// The velocities that are within reach from the `present` one.
    pub(crate) fn envelope<V: PredictionVector>(&self, present: V) -> Envelope<V::Wide> {
        Envelope {
            max_speed: self.max_speed.into(),
            present: present.widen(),
            max_change: self.max_change.into(),
        }
    }

    /// The name and the value of a field that is bad, if any is.
    #[inline]
    pub(crate) fn fault(&self) -> Option<(ForecastArgument, f32)> {
        let endless = [
            (ForecastArgument::MaxSpeed, self.max_speed),
            (ForecastArgument::MaxChange, self.max_change),
            (ForecastArgument::Horizon, self.horizon.unwrap_or(0.0)),
        ];
        let bad = endless
            .into_iter()
            .find(|&(_, value)| value < 0.0 || value.is_nan());
        bad.or((!is_length(self.margin)).then_some((ForecastArgument::Margin, self.margin)))
    }
}

/// The form that reflection gives any struct. Only an endless horizon differs, since JSON would save that just as it saves none.
impl SerializeWithRegistry for DodgeLimits {
    fn serialize<S: Serializer>(&self, serializer: S, _: &TypeRegistry) -> Result<S::Ok, S::Error> {
        let is_text = serializer.is_human_readable();
        let mut fields = serializer.serialize_struct("DodgeLimits", 4)?;
        fields.serialize_field("max_speed", &self.max_speed)?;
        fields.serialize_field("margin", &self.margin)?;
        fields.serialize_field("max_change", &self.max_change)?;
        match self.horizon {
            Some(f32::INFINITY) if is_text => fields.serialize_field("horizon", &Some("inf"))?,
            horizon => fields.serialize_field("horizon", &horizon)?,
        }
        fields.end()
    }
}

crate::serde_float::may_be_endless!(DodgeLimits);

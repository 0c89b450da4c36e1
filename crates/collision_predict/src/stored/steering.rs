//! The form of `Steering`, and the reading of what was saved before it had a version. A craft's progress is not saved, since the
//! craft finds its way again on its first tick.

use collision_predict_core::{
    avoidance::{Choice, Wanted},
    geometry::PredictionVector,
    support::serde_float,
};
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, value::MapAccessDeserializer};
use serde::{Deserialize, Serialize};

use super::forms::{Form, bare, version_as_nan, version_in_nan};
use super::migrations::{Migrate, next};
use crate::avoidance::DodgeLimits;

#[derive(Serialize, Deserialize)]
pub(super) struct Steering<V: PredictionVector> {
    /// Old data starts with limits, so the version takes the place of a top speed.
    #[serde(
        skip_deserializing,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare"
    )]
    version: Option<DodgeLimits>,
    limits: DodgeLimits,
    #[serde(with = "serde_float")]
    priority: f32,
    wanted: Wanted<V>,
    answer: Choice<V>,
    #[serde(default)]
    arrival_radius: Option<f32>,
    #[serde(default)]
    holds_ground: bool,
    #[serde(default)]
    up: Option<bevy_math::Dir3>,
}

impl<V: PredictionVector + Serialize + DeserializeOwned> Form for Steering<V> {
    type Value = crate::steering::Steering<V>;
    type First = DodgeLimits;
    const NAME: &str = "Steering";
    const VERSION: u8 = 1;

    fn new(value: &Self::Value, is_text: bool) -> Self {
        Self {
            version: version_as_nan(Self::VERSION, is_text).map(DodgeLimits::new),
            limits: value.limits,
            priority: value.priority,
            wanted: value.wanted,
            answer: value.answer,
            // JSON would write infinity as it writes `None`.
            arrival_radius: value.arrival_radius.map(|radius| {
                if radius == f32::INFINITY {
                    f32::MAX
                } else {
                    radius
                }
            }),
            holds_ground: value.holds_ground,
            up: value.up,
        }
    }

    fn into_value(self) -> Self::Value {
        let mut value = Self::Value::new(self.limits).with_priority(self.priority);
        (value.wanted, value.answer) = (self.wanted, self.answer);
        (value.arrival_radius, value.holds_ground, value.up) =
            (self.arrival_radius, self.holds_ground, self.up);
        value
    }

    fn version_in(first: DodgeLimits) -> Option<u8> {
        version_in_nan(first.max_speed)
    }
}

impl<V: PredictionVector + Serialize + DeserializeOwned> Migrate for Steering<V> {
    fn from_unversioned<'de, A: SeqAccess<'de>>(
        limits: DodgeLimits,
        mut fields: A,
    ) -> Result<Self::Value, A::Error> {
        let fields = &mut fields;
        let form = Self {
            version: None,
            limits,
            priority: next(fields)?,
            wanted: next(fields)?,
            answer: next(fields)?,
            arrival_radius: None,
            holds_ground: false,
            up: None,
        };
        Ok(form.into_value())
    }

    fn from_named_fields<'de, A: MapAccess<'de>>(fields: A) -> Result<Self::Value, A::Error> {
        Self::deserialize(MapAccessDeserializer::new(fields)).map(Self::into_value)
    }
}

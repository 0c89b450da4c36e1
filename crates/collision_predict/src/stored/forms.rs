//! The present form of each type.
//!
//! Data from the first releases has no version. To tell the two apart, a version is written as a value that the first field of
//! that old data could never have.

use bevy_ecs::entity::Entity;
use bevy_math::Vec3;
use collision_predict_core::{
    geometry::{Approach, Impact, PredictionPlane, PredictionVector, Touching},
    support::serde_float,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[cfg(feature = "avoidance")]
use crate::avoidance::DodgeLimits;
use crate::predictions::PredictedCollision;
use crate::settings::{PredictionScope, PredictionSettings};

/// Where old data starts with an `f32`, the version is the low byte of a NaN with these bits. No arithmetic gives such a NaN.
const VERSION_NAN: u32 = 0x7fc0_d100;

/// The struct that a public type is saved as.
pub(super) trait Form: Serialize + DeserializeOwned {
    /// The public type that this is the form of.
    type Value;
    /// The type of the first field in a release that wrote no version.
    type First: Copy + DeserializeOwned;
    const NAME: &str;
    const VERSION: u8;

    /// The form of a `value`. In text it has no version.
    fn new(value: &Self::Value, is_text: bool) -> Self;
    fn into_value(self) -> Self::Value;
    /// The version that the `first` field holds, or `None` if the data has no version and that field is an ordinary value.
    fn version_in(first: Self::First) -> Option<u8>;
}

pub(super) fn version_as_nan(version: u8, is_text: bool) -> Option<f32> {
    (!is_text).then(|| f32::from_bits(VERSION_NAN | u32::from(version)))
}

pub(super) fn version_in_nan(first: f32) -> Option<u8> {
    (first.to_bits() & !0xff == VERSION_NAN).then_some(first.to_bits() as u8)
}

/// Where old data starts with an entity, the version takes the place of the generation, beside an index that no entity has.
fn version_as_entity(version: u8, is_text: bool) -> Option<u64> {
    (!is_text).then_some(u64::from(version) << 32)
}

fn version_in_entity(first: u64) -> Option<u8> {
    (first as u32 == 0).then_some((first >> 32) as u8)
}

/// Writes the value inside an `Option`, without the tag that says that it is `Some`.
pub(super) fn bare<T: Serialize, S: serde::Serializer>(
    value: &Option<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => value.serialize(serializer),
        None => serializer.serialize_none(),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "PredictionSettings", default)]
pub(super) struct Settings {
    #[serde(
        skip_deserializing,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare"
    )]
    version: Option<f32>,
    #[serde(with = "serde_float")]
    horizon: f32,
    touching: Touching,
    max_predictions: usize,
    plane: PredictionPlane,
    #[serde(with = "serde_float")]
    integration_step: f32,
    #[serde(with = "serde_float")]
    curve_horizon: f32,
    max_contacts: usize,
    scope: PredictionScope,
    wrap: [bevy_math::Vec3; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(&PredictionSettings::default(), true)
    }
}

impl Form for Settings {
    type Value = PredictionSettings;
    type First = f32;
    const NAME: &str = "PredictionSettings";
    const VERSION: u8 = 4;

    fn new(value: &PredictionSettings, is_text: bool) -> Self {
        let PredictionSettings {
            horizon,
            touching,
            max_predictions,
            plane,
            integration_step,
            curve_horizon,
            max_contacts,
            scope,
            wrap,
        } = *value;
        let version = version_as_nan(Self::VERSION, is_text);
        Self {
            version,
            horizon,
            touching,
            max_predictions,
            plane,
            integration_step,
            curve_horizon,
            max_contacts,
            scope,
            wrap,
        }
    }

    fn into_value(self) -> PredictionSettings {
        let Self {
            horizon,
            touching,
            max_predictions,
            plane,
            integration_step,
            curve_horizon,
            max_contacts,
            scope,
            wrap,
            ..
        } = self;
        PredictionSettings {
            horizon,
            touching,
            max_predictions,
            plane,
            integration_step,
            curve_horizon,
            max_contacts,
            scope,
            wrap,
        }
    }

    fn version_in(first: f32) -> Option<u8> {
        version_in_nan(first)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Threat {
    /// In place of an entity's bits, the version is the high half of a number whose low half is zero. No entity has such bits.
    #[serde(
        skip_deserializing,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare"
    )]
    version: Option<u64>,
    other: Entity,
    own: Entity,
    #[serde(with = "serde_float")]
    time: f32,
    #[serde(with = "serde_float")]
    clearance: f32,
    #[serde(with = "serde_float")]
    closing_speed: f32,
    #[serde(default)]
    point: Vec3,
    #[serde(default)]
    direction: Vec3,
    #[serde(default)]
    contacts_before: u32,
}

impl Form for Threat {
    type Value = crate::threats::Threat;
    type First = u64;
    const NAME: &str = "Threat";
    const VERSION: u8 = 2;

    fn new(value: &Self::Value, is_text: bool) -> Self {
        Self {
            version: version_as_entity(Self::VERSION, is_text),
            other: value.other,
            own: value.own,
            time: value.time,
            clearance: value.clearance,
            closing_speed: value.closing_speed,
            point: value.point(),
            direction: value.direction(),
            contacts_before: value.contacts_before,
        }
    }

    fn into_value(self) -> Self::Value {
        let mut threat = Self::Value::new(
            self.other,
            self.own,
            self.time,
            self.clearance,
            self.closing_speed,
        );
        threat.contacts_before = self.contacts_before;
        threat.with_contact(self.point, self.direction)
    }

    fn version_in(first: u64) -> Option<u8> {
        version_in_entity(first)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Threats {
    #[serde(
        skip_deserializing,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare"
    )]
    version: Option<f32>,
    #[serde(with = "serde_float")]
    hold: f32,
    list: Vec<crate::threats::Threat>,
    #[serde(default)]
    ignored_layers: u32,
}

impl Form for Threats {
    type Value = crate::threats::Threats;
    type First = f32;
    const NAME: &str = "Threats";
    const VERSION: u8 = 1;

    fn new(value: &Self::Value, is_text: bool) -> Self {
        Self {
            version: version_as_nan(Self::VERSION, is_text),
            hold: value.hold,
            list: value.list.clone(),
            ignored_layers: value.ignored_layers,
        }
    }

    fn into_value(self) -> Self::Value {
        let mut threats = Self::Value::from_layers(!self.ignored_layers).with_hold(self.hold);
        threats.list = self.list;
        threats
    }

    fn version_in(first: f32) -> Option<u8> {
        version_in_nan(first)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "PredictedCollision")]
pub(super) struct Collision<V: PredictionVector> {
    #[serde(
        skip_deserializing,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare"
    )]
    version: Option<u64>,
    a: Entity,
    b: Entity,
    impact: Impact<V>,
    approach: Approach,
    #[serde(default)]
    contacts_before: u32,
}

impl<V: PredictionVector + Serialize + DeserializeOwned> Form for Collision<V> {
    type Value = PredictedCollision<V>;
    type First = u64;
    const NAME: &str = "PredictedCollision";
    const VERSION: u8 = 1;

    fn new(value: &Self::Value, is_text: bool) -> Self {
        let PredictedCollision {
            a,
            b,
            impact,
            approach,
            contacts_before,
        } = *value;
        Self {
            version: version_as_entity(Self::VERSION, is_text),
            a,
            b,
            impact,
            approach,
            contacts_before,
        }
    }

    fn into_value(self) -> Self::Value {
        PredictedCollision::new(self.a, self.b, self.impact, self.approach)
            .with_contacts_before(self.contacts_before)
    }

    fn version_in(first: u64) -> Option<u8> {
        version_in_entity(first)
    }
}

#[cfg(feature = "avoidance")]
#[derive(Serialize, Deserialize)]
#[serde(rename = "DodgeLimits")]
pub(super) struct Limits {
    #[serde(
        skip_deserializing,
        skip_serializing_if = "Option::is_none",
        serialize_with = "bare"
    )]
    version: Option<f32>,
    #[serde(with = "serde_float")]
    max_speed: f32,
    margin: f32,
    #[serde(with = "serde_float")]
    max_change: f32,
    /// JSON writes both infinity and `None` as `null`. So text formats leave out a horizon that is not set, and binary formats
    /// write an `Option`.
    #[serde(default, skip_serializing_if = "Horizon::is_left_out")]
    horizon: Horizon,
}

/// A horizon that may not be set, and whether it is being written as text.
#[cfg(feature = "avoidance")]
#[derive(Default)]
struct Horizon(Option<f32>, bool);

#[cfg(feature = "avoidance")]
impl Horizon {
    fn is_left_out(&self) -> bool {
        self.0.is_none() && self.1
    }
}

#[cfg(feature = "avoidance")]
impl Serialize for Horizon {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self(Some(seconds), true) => serde_float::serialize(&seconds, serializer),
            Self(seconds, _) => seconds.serialize(serializer),
        }
    }
}

#[cfg(feature = "avoidance")]
impl<'de> Deserialize<'de> for Horizon {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match deserializer.is_human_readable() {
            true => Self(Some(serde_float::deserialize(deserializer)?), true),
            false => Self(Option::deserialize(deserializer)?, false),
        })
    }
}

#[cfg(feature = "avoidance")]
impl Form for Limits {
    type Value = DodgeLimits;
    type First = f32;
    const NAME: &str = "DodgeLimits";
    const VERSION: u8 = 1;

    fn new(value: &DodgeLimits, is_text: bool) -> Self {
        let DodgeLimits {
            max_speed,
            margin,
            max_change,
            horizon,
        } = *value;
        let version = version_as_nan(Self::VERSION, is_text);
        Self {
            version,
            max_speed,
            margin,
            max_change,
            horizon: Horizon(horizon, is_text),
        }
    }

    fn into_value(self) -> DodgeLimits {
        let Self {
            max_speed,
            margin,
            max_change,
            horizon,
            ..
        } = self;
        DodgeLimits {
            max_speed,
            margin,
            max_change,
            horizon: horizon.0,
        }
    }

    fn version_in(first: f32) -> Option<u8> {
        version_in_nan(first)
    }
}

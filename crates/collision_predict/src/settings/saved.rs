//! The `serde` form of the settings.
//!
//! A binary format such as postcard has no field names, so what was saved with three fields cannot be
//! read as four. There the plane rides on the variants of `touching`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::plane::PredictionPlane;
use super::prediction_settings::PredictionSettings;
use crate::geometry::Touching;

#[derive(Serialize, Deserialize)]
#[serde(
    remote = "PredictionSettings",
    rename = "PredictionSettings",
    default = "PredictionSettings::default"
)]
struct Text {
    #[serde(with = "crate::serde_float")]
    horizon: f32,
    touching: Touching,
    max_predictions: usize,
    plane: PredictionPlane,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "PredictionSettings", default)]
struct Binary {
    horizon: f32,
    touching: TouchingAndPlane,
    max_predictions: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Touching")]
enum TouchingAndPlane {
    Collides,
    Misses,
    CollidesInXz,
    MissesInXz,
}

impl Default for Binary {
    fn default() -> Self {
        Self::from(&PredictionSettings::default())
    }
}

impl From<&PredictionSettings> for Binary {
    fn from(settings: &PredictionSettings) -> Self {
        Self {
            horizon: settings.horizon,
            touching: match (settings.touching, settings.plane) {
                (Touching::Collides, PredictionPlane::Xy) => TouchingAndPlane::Collides,
                (Touching::Misses, PredictionPlane::Xy) => TouchingAndPlane::Misses,
                (Touching::Collides, PredictionPlane::Xz) => TouchingAndPlane::CollidesInXz,
                (Touching::Misses, PredictionPlane::Xz) => TouchingAndPlane::MissesInXz,
            },
            max_predictions: settings.max_predictions,
        }
    }
}

impl Serialize for PredictionSettings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => Text::serialize(self, serializer),
            false => Binary::from(self).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for PredictionSettings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Text::deserialize(deserializer);
        }
        let saved = Binary::deserialize(deserializer)?;
        let (touching, plane) = match saved.touching {
            TouchingAndPlane::Collides => (Touching::Collides, PredictionPlane::Xy),
            TouchingAndPlane::Misses => (Touching::Misses, PredictionPlane::Xy),
            TouchingAndPlane::CollidesInXz => (Touching::Collides, PredictionPlane::Xz),
            TouchingAndPlane::MissesInXz => (Touching::Misses, PredictionPlane::Xz),
        };
        Ok(Self {
            horizon: saved.horizon,
            touching,
            max_predictions: saved.max_predictions,
            plane,
        })
    }
}

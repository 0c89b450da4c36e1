//! The `serde` form of the settings.
//!
//! A binary format such as postcard has no field names, so what was saved with three fields cannot be
//! read as more. There the later fields ride on the variants of `touching`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::plane::PredictionPlane;
use super::prediction_settings::{PredictionSettings, default_curve_horizon};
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
    #[serde(with = "crate::serde_float")]
    integration_step: f32,
    #[serde(with = "crate::serde_float")]
    curve_horizon: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "PredictionSettings", default)]
struct Binary {
    horizon: f32,
    touching: TouchingAndMore,
    max_predictions: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Touching")]
enum TouchingAndMore {
    Collides,
    Misses,
    CollidesInXz,
    MissesInXz,
    /// With the integration step and the curve horizon.
    WithCurves(Touching, PredictionPlane, [f32; 2]),
}

/// What the settings that say nothing of curves stand for.
const NO_CURVES: [f32; 2] = [0.0, default_curve_horizon()];

impl Default for Binary {
    fn default() -> Self {
        Self::from(&PredictionSettings::default())
    }
}

impl From<&PredictionSettings> for Binary {
    fn from(settings: &PredictionSettings) -> Self {
        let curves = [settings.integration_step, settings.curve_horizon];
        Self {
            horizon: settings.horizon,
            touching: match (settings.touching, settings.plane) {
                (touching, plane) if curves != NO_CURVES => {
                    TouchingAndMore::WithCurves(touching, plane, curves)
                }
                (Touching::Collides, PredictionPlane::Xy) => TouchingAndMore::Collides,
                (Touching::Misses, PredictionPlane::Xy) => TouchingAndMore::Misses,
                (Touching::Collides, PredictionPlane::Xz) => TouchingAndMore::CollidesInXz,
                (Touching::Misses, PredictionPlane::Xz) => TouchingAndMore::MissesInXz,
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
        let (touching, plane, [integration_step, curve_horizon]) = match saved.touching {
            TouchingAndMore::Collides => (Touching::Collides, PredictionPlane::Xy, NO_CURVES),
            TouchingAndMore::Misses => (Touching::Misses, PredictionPlane::Xy, NO_CURVES),
            TouchingAndMore::CollidesInXz => (Touching::Collides, PredictionPlane::Xz, NO_CURVES),
            TouchingAndMore::MissesInXz => (Touching::Misses, PredictionPlane::Xz, NO_CURVES),
            TouchingAndMore::WithCurves(touching, plane, curves) => (touching, plane, curves),
        };
        Ok(Self {
            horizon: saved.horizon,
            touching,
            max_predictions: saved.max_predictions,
            plane,
            integration_step,
            curve_horizon,
        })
    }
}

//! Reads the binary forms of earlier versions, and those that had no version. What a user has saved must load for ever, so
//! nothing here may be removed.

use bevy_ecs::entity::Entity;
use collision_predict_core::geometry::{PredictionPlane, PredictionVector, Touching};
use serde::de::{
    self, DeserializeOwned, MapAccess, SeqAccess,
    value::{MapAccessDeserializer, SeqAccessDeserializer},
};
use serde::{Deserialize, Serialize};

use super::forms::{self, Form};
#[cfg(feature = "avoidance")]
use crate::avoidance::DodgeLimits;
use crate::predictions::PredictedCollision;
use crate::settings::{PredictionScope, PredictionSettings};
use crate::threats::{Threat, Threats};

/// A form that can also read the binary data of earlier releases.
pub(super) trait Migrate: Form {
    /// Reads the fields that follow the `first`, in a format that does not name them.
    fn from_unversioned<'de, A: SeqAccess<'de>>(
        first: Self::First,
        fields: A,
    ) -> Result<Self::Value, A::Error>;

    /// Reads the fields that follow the number of an earlier version. A form whose version has been raised must say how.
    fn from_earlier<'de, A: SeqAccess<'de>>(_: u8, fields: A) -> Result<Self::Value, A::Error> {
        Self::deserialize(SeqAccessDeserializer::new(fields)).map(Self::into_value)
    }

    /// Reads any version in a binary format that names its fields.
    fn from_named_fields<'de, A: MapAccess<'de>>(fields: A) -> Result<Self::Value, A::Error>;
}

pub(super) fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
    fields: &mut A,
) -> Result<T, A::Error> {
    fields
        .next_element()?
        .ok_or_else(|| de::Error::custom("a field is missing"))
}

/// The second field of unversioned settings, which have only three fields. Its further variants hold the plane and the settings
/// for curves.
#[derive(Deserialize, Default)]
#[serde(rename = "Touching")]
enum TouchingAndMore {
    #[default]
    Collides,
    Misses,
    CollidesInXz,
    MissesInXz,
    /// The numbers are the integration step and the curve horizon.
    WithCurves(Touching, PredictionPlane, [f32; 2]),
}

impl TouchingAndMore {
    fn applied_to(self, settings: PredictionSettings) -> PredictionSettings {
        match self {
            Self::Collides => settings.with_touching(Touching::Collides),
            Self::Misses => settings.with_touching(Touching::Misses),
            Self::CollidesInXz => {
                Self::Collides.applied_to(settings.with_plane(PredictionPlane::Xz))
            }
            Self::MissesInXz => Self::Misses.applied_to(settings.with_plane(PredictionPlane::Xz)),
            Self::WithCurves(touching, plane, [integration_step, curve_horizon]) => {
                PredictionSettings {
                    touching,
                    plane,
                    integration_step,
                    curve_horizon,
                    ..settings
                }
            }
        }
    }
}

impl Migrate for forms::Settings {
    fn from_earlier<'de, A: SeqAccess<'de>>(
        version: u8,
        mut fields: A,
    ) -> Result<PredictionSettings, A::Error> {
        let fields = &mut fields;
        Ok(PredictionSettings {
            horizon: next(fields)?,
            touching: next(fields)?,
            max_predictions: next(fields)?,
            plane: next(fields)?,
            integration_step: next(fields)?,
            curve_horizon: next(fields)?,
            max_contacts: if version > 1 {
                next(fields)?
            } else {
                PredictionSettings::default().max_contacts
            },
            scope: if version > 2 {
                next(fields)?
            } else {
                PredictionScope::default()
            },
            ..PredictionSettings::default()
        })
    }

    fn from_unversioned<'de, A: SeqAccess<'de>>(
        horizon: f32,
        mut fields: A,
    ) -> Result<PredictionSettings, A::Error> {
        let (touching, max_predictions): (TouchingAndMore, _) =
            (next(&mut fields)?, next(&mut fields)?);
        Ok(touching.applied_to(PredictionSettings {
            horizon,
            max_predictions,
            ..PredictionSettings::default()
        }))
    }

    fn from_named_fields<'de, A: MapAccess<'de>>(
        fields: A,
    ) -> Result<PredictionSettings, A::Error> {
        #[derive(Deserialize)]
        struct Named {
            horizon: Option<f32>,
            #[serde(default)]
            touching: TouchingAndMore,
            max_predictions: Option<usize>,
            plane: Option<PredictionPlane>,
            integration_step: Option<f32>,
            curve_horizon: Option<f32>,
            max_contacts: Option<usize>,
            scope: Option<PredictionScope>,
            wrap: Option<[bevy_math::Vec3; 2]>,
        }
        let (named, default) = (
            Named::deserialize(MapAccessDeserializer::new(fields))?,
            PredictionSettings::default(),
        );
        Ok(named.touching.applied_to(PredictionSettings {
            horizon: named.horizon.unwrap_or(default.horizon),
            max_predictions: named.max_predictions.unwrap_or(default.max_predictions),
            plane: named.plane.unwrap_or(default.plane),
            integration_step: named.integration_step.unwrap_or(default.integration_step),
            curve_horizon: named.curve_horizon.unwrap_or(default.curve_horizon),
            max_contacts: named.max_contacts.unwrap_or(default.max_contacts),
            scope: named.scope.unwrap_or(default.scope),
            wrap: named.wrap.unwrap_or(default.wrap),
            ..default
        }))
    }
}

fn entity<E: de::Error>(bits: u64) -> Result<Entity, E> {
    Entity::try_from_bits(bits).ok_or_else(|| E::custom("an entity is not valid"))
}

/// An unversioned list takes threats from every layer.
impl Migrate for forms::Threats {
    fn from_unversioned<'de, A: SeqAccess<'de>>(
        hold: f32,
        mut fields: A,
    ) -> Result<Threats, A::Error> {
        let mut threats = Threats::default().with_hold(hold);
        threats.list = next(&mut fields)?;
        Ok(threats)
    }

    fn from_named_fields<'de, A: MapAccess<'de>>(fields: A) -> Result<Threats, A::Error> {
        Self::deserialize(MapAccessDeserializer::new(fields)).map(Self::into_value)
    }
}

/// An unversioned collision has no count of contacts.
impl<V: PredictionVector + Serialize + DeserializeOwned> Migrate for forms::Collision<V> {
    fn from_unversioned<'de, A: SeqAccess<'de>>(
        a: u64,
        mut fields: A,
    ) -> Result<PredictedCollision<V>, A::Error> {
        let fields = &mut fields;
        Ok(PredictedCollision::new(
            entity(a)?,
            next(fields)?,
            next(fields)?,
            next(fields)?,
        ))
    }

    fn from_named_fields<'de, A: MapAccess<'de>>(
        fields: A,
    ) -> Result<PredictedCollision<V>, A::Error> {
        Self::deserialize(MapAccessDeserializer::new(fields)).map(Self::into_value)
    }
}

/// An unversioned threat has no point and no direction.
impl Migrate for forms::Threat {
    fn from_earlier<'de, A: SeqAccess<'de>>(_: u8, mut fields: A) -> Result<Threat, A::Error> {
        let fields = &mut fields;
        let threat = Threat::new(
            next(fields)?,
            next(fields)?,
            next(fields)?,
            next(fields)?,
            next(fields)?,
        );
        Ok(threat.with_contact(next(fields)?, next(fields)?))
    }

    fn from_unversioned<'de, A: SeqAccess<'de>>(
        other: u64,
        mut fields: A,
    ) -> Result<Threat, A::Error> {
        let other = entity(other)?;
        let fields = &mut fields;
        Ok(Threat::new(
            other,
            next(fields)?,
            next(fields)?,
            next(fields)?,
            next(fields)?,
        ))
    }

    fn from_named_fields<'de, A: MapAccess<'de>>(fields: A) -> Result<Threat, A::Error> {
        Self::deserialize(MapAccessDeserializer::new(fields)).map(Self::into_value)
    }
}

/// Unversioned limits have three fields. If they also have a horizon, this NaN takes the place of the top speed, and the
/// horizon and the top speed follow at the end.
#[cfg(feature = "avoidance")]
const HAS_HORIZON: u32 = 0x7fc0_d0d6;

#[cfg(feature = "avoidance")]
impl Migrate for forms::Limits {
    fn from_unversioned<'de, A: SeqAccess<'de>>(
        max_speed: f32,
        mut fields: A,
    ) -> Result<DodgeLimits, A::Error> {
        let fields = &mut fields;
        let limits = DodgeLimits::new(max_speed)
            .with_margin(next(fields)?)
            .with_max_change(next(fields)?);
        Ok(match max_speed.to_bits() {
            HAS_HORIZON => limits
                .with_horizon(next(fields)?)
                .with_max_speed(next(fields)?),
            _ => limits,
        })
    }

    fn from_named_fields<'de, A: MapAccess<'de>>(fields: A) -> Result<DodgeLimits, A::Error> {
        #[derive(Deserialize)]
        struct Named {
            max_speed: f32,
            margin: f32,
            max_change: f32,
            horizon: Option<f32>,
            top_speed: Option<f32>,
        }
        let Named {
            max_speed,
            margin,
            max_change,
            horizon,
            top_speed,
        } = Named::deserialize(MapAccessDeserializer::new(fields))?;
        Ok(DodgeLimits {
            max_speed: top_speed.unwrap_or(max_speed),
            margin,
            max_change,
            horizon,
        })
    }
}

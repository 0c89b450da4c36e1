//! The hits and the errors that a forecast returns.

#![expect(deprecated, reason = "saved errors must go on loading")]

use core::fmt;

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_reflect::Reflect;
use collision_predict_core::{
    geometry::{Impact, PredictionVector},
    support::id::Id,
    world::{Collision, ForecastArgument, QueryError},
};

use crate::ids::entity_of;

/// A collision that would happen.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::forecast::results"]
pub struct ForecastHit<V: PredictionVector = Vec2> {
    /// The body that would be hit.
    pub other: Entity,
    /// The body of the craft that would hit `other`. `None` for a cast or a new [`Probe`](crate::Probe), which has no entity.
    pub own: Option<Entity>,
    /// The first contact, with the normal pointing at `other`.
    pub impact: Impact<V>,
}

impl<V: PredictionVector> ForecastHit<V> {
    /// A hit with the given values, for your own tests.
    pub const fn new(other: Entity, own: Option<Entity>, impact: Impact<V>) -> Self {
        Self { other, own, impact }
    }
}

/// Why a forecast has no answer. It never means that the way is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::forecast::results"]
pub enum ForecastError {
    /// On the latest tick this entity was neither a valid body nor a craft with one.
    NotABody(Entity),
    /// Exists only so that errors saved by earlier releases still load. Questions give [`Invalid`](Self::Invalid) instead.
    #[deprecated = "match `ForecastError::Invalid(_)`"]
    InvalidInput,
    /// Every velocity within the limits collides.
    NoSafeVelocity,
    /// So many bodies are in the way that the search for an answer was given up.
    TooCrowded,
    /// A curve or a pile takes too much work to follow as far as the question looks, or a craft makes more than
    /// [`max_contacts`](crate::PredictionSettings::max_contacts) contacts before then.
    CutShort,
    /// This argument has a value that it may not have.
    Invalid(ForecastArgument),
}

impl fmt::Display for ForecastError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotABody(entity) => write!(
                formatter,
                "entity {entity} was not a body on the latest tick: it has no bounding shape, or is new, disabled, invalid or gone"
            ),
            Self::InvalidInput => formatter.write_str("an argument is NaN, infinite or negative"),
            Self::Invalid(argument) => write!(formatter, "the {}", argument.fault().join(" ")),
            Self::TooCrowded => {
                formatter.write_str("too many bodies are in the way to search among")
            }
            Self::CutShort => formatter.write_str(
                "a path takes too much work, or has too many contacts, to follow that far",
            ),
            Self::NoSafeVelocity => {
                formatter.write_str("every velocity within the limits collides")
            }
        }
    }
}

impl core::error::Error for ForecastError {}

/// Converts an error of the core to the public type.
pub(crate) fn forecast_error(error: QueryError) -> ForecastError {
    match error {
        QueryError::NotABody(id) => ForecastError::NotABody(entity_of(id)),
        QueryError::NoSafeVelocity => ForecastError::NoSafeVelocity,
        QueryError::TooCrowded => ForecastError::TooCrowded,
        QueryError::CutShort => ForecastError::CutShort,
        QueryError::Invalid(argument) => ForecastError::Invalid(argument),
    }
}

/// Converts the core's collisions to the public type.
pub(super) fn forecast_hits<V: PredictionVector>(hits: Vec<Collision<V>>) -> Vec<ForecastHit<V>> {
    hits.into_iter()
        .map(|hit| forecast_hit(hit.ids, hit.impact))
        .collect()
}

pub(super) fn forecast_hit<V: PredictionVector>(
    [own, other]: [Id; 2],
    impact: Impact<V>,
) -> ForecastHit<V> {
    ForecastHit::new(
        entity_of(other),
        (own != Id::NONE).then(|| entity_of(own)),
        impact,
    )
}

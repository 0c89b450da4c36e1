//! What a forecast answers.

use core::fmt;

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_reflect::Reflect;

use crate::geometry::{Impact, PredictionVector};
use crate::narrow_phase::CutShort;

/// A collision that would happen.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ForecastHit<V: PredictionVector = Vec2> {
    /// The body that would be hit.
    pub other: Entity,
    /// Which body of the craft would hit it. `None` for a cast.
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
pub enum ForecastError {
    /// On the latest tick this entity was neither a valid body nor a craft with one.
    NotABody(Entity),
    /// An argument is NaN, or infinite or negative where it may not be.
    InvalidInput,
    /// Every velocity within the limits collides.
    NoSafeVelocity,
    /// So many bodies are in the way that the search for an answer was given up.
    TooCrowded,
    /// A curve takes too much work to follow as far as the question looks.
    CutShort,
}

impl fmt::Display for ForecastError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotABody(entity) => write!(
                formatter,
                "entity {entity} was not a body on the latest tick: it has no bounding shape, or is new, disabled, invalid or gone"
            ),
            Self::InvalidInput => formatter.write_str("an argument is NaN, infinite or negative"),
            Self::TooCrowded => {
                formatter.write_str("too many bodies are in the way to search among")
            }
            Self::CutShort => formatter.write_str("a curve takes too much work to follow that far"),
            Self::NoSafeVelocity => {
                formatter.write_str("every velocity within the limits collides")
            }
        }
    }
}

impl core::error::Error for ForecastError {}

impl From<CutShort> for ForecastError {
    fn from(_: CutShort) -> Self {
        Self::CutShort
    }
}

pub(super) fn require(valid: bool) -> Result<(), ForecastError> {
    valid.then_some(()).ok_or(ForecastError::InvalidInput)
}

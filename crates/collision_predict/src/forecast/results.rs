//! What a forecast answers.

#![expect(deprecated, reason = "saved errors must go on loading")]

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
    /// What [`Invalid`](Self::Invalid) was saved as before it named the argument. No question gives it.
    #[deprecated = "match `ForecastError::Invalid(_)`"]
    InvalidInput,
    /// Every velocity within the limits collides.
    NoSafeVelocity,
    /// So many bodies are in the way that the search for an answer was given up.
    TooCrowded,
    /// A curve takes too much work to follow as far as the question looks.
    CutShort,
    /// This argument has a value that it may not have.
    Invalid(ForecastArgument),
}

/// A value that is given to a question, by itself or in a [`Probe`](crate::Probe) or [`DodgeLimits`](crate::DodgeLimits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::forecast"]
pub enum ForecastArgument {
    /// A position must be finite.
    Position,
    /// A velocity must be finite.
    Velocity,
    /// An acceleration must be finite.
    Acceleration,
    /// A drag must be zero or more, and may not stop a craft within one integration step.
    Drag,
    /// A planned path must have finite points, times that rise, and a finite speed of zero or more.
    Path,
    /// A radius must be finite, and zero or more.
    Radius,
    /// A shape must have no [fault](crate::BoundingShape2d::fault).
    Shape,
    /// A horizon must be zero or more.
    Horizon,
    /// A margin must be finite, and zero or more.
    Margin,
    /// The time that a probe starts in must be finite, and zero or more.
    Start,
    /// A speed must be finite, and zero or more.
    Speed,
    /// The preferred velocity of a dodge must be finite.
    Preferred,
    /// A top speed must be zero or more.
    MaxSpeed,
    /// A greatest change of velocity must be zero or more.
    MaxChange,
    /// A shot that is aimed may not be attracted, or have a planned path.
    Shot,
}

impl ForecastArgument {
    /// Its name in the API, and what is wrong with it.
    pub(crate) const fn fault(self) -> [&'static str; 2] {
        const NOT_FINITE: &str = "is NaN or infinite";
        const NO_LENGTH: &str = "is NaN, infinite or negative";
        const NEGATIVE: &str = "is NaN or negative";
        match self {
            Self::Position => ["position", NOT_FINITE],
            Self::Velocity => ["velocity", NOT_FINITE],
            Self::Acceleration => ["acceleration", NOT_FINITE],
            Self::Drag => [
                "drag",
                "is NaN or negative, or stops the craft within one integration step",
            ],
            Self::Path => [
                "planned path",
                "has a point that is not finite, a bad speed, or times that do not rise",
            ],
            Self::Radius => ["radius", NO_LENGTH],
            Self::Shape => ["shape", "is not valid, and its `fault` method says why"],
            Self::Horizon => ["horizon", NEGATIVE],
            Self::Margin => ["margin", NO_LENGTH],
            Self::Start => ["start time", NO_LENGTH],
            Self::Speed => ["speed", NO_LENGTH],
            Self::Preferred => ["preferred velocity", NOT_FINITE],
            Self::MaxSpeed => ["max_speed", NEGATIVE],
            Self::MaxChange => ["max_change", NEGATIVE],
            Self::Shot => [
                "shot",
                "is attracted or has a planned path, and so cannot be aimed",
            ],
        }
    }

    /// Gives this error unless the argument `is_valid`.
    pub(crate) fn require(self, is_valid: bool) -> Result<(), ForecastError> {
        is_valid.then_some(()).ok_or(ForecastError::Invalid(self))
    }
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

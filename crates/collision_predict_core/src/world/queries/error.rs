//! Why a question has no answer.

use bevy_reflect::Reflect;

use crate::solve::CutShort;
use crate::support::id::Id;

/// The answer to a question, or why there is none.
pub type Answer<T> = Result<T, QueryError>;

/// Why a question has no answer. Each variant becomes the plugin's `ForecastError` of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryError {
    /// This id names neither a body nor a craft with one.
    NotABody(Id),
    /// Every velocity within the limits collides.
    NoSafeVelocity,
    /// So many bodies are in the way that the search was given up.
    TooCrowded,
    /// A curve takes too much work to follow.
    CutShort,
    /// This argument has a value that it may not have.
    Invalid(ForecastArgument),
}

/// A value that is given to a question, by itself or in a `Probe` or `DodgeLimits`.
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
    /// A shape must be valid. Its `fault` method tells what is wrong with it.
    Shape,
    /// A horizon must be zero or more.
    Horizon,
    /// A margin must be finite, and zero or more.
    Margin,
    /// The delay before a probe starts must be finite, and zero or more.
    Start,
    /// A speed must be finite, and zero or more.
    Speed,
    /// The preferred velocity of a dodge must be finite.
    Preferred,
    /// A top speed must be zero or more.
    MaxSpeed,
    /// A greatest change of velocity must be zero or more.
    MaxChange,
    /// A shot that is aimed may not have a planned path.
    Shot,
    /// A restitution, a friction and a spin must be finite, the first two zero or more, and a mass finite and above zero.
    Bounces,
    /// The steepest slope of a walk must be finite, and zero or more.
    Walks,
    /// A deceleration must be finite, and zero or more.
    Deceleration,
    /// A thrust must be finite, its time zero or more, and a brake finite and zero or more.
    Burns,
}

impl ForecastArgument {
    /// The argument's name in the API, and what is wrong with its value.
    #[doc(hidden)]
    pub const fn fault(self) -> [&'static str; 2] {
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
            Self::Bounces => [
                "bounce",
                "has a restitution, a friction, a mass or a spin that is not valid",
            ],
            Self::Burns => ["burn", "has a thrust, a time or a brake that is not valid"],
            Self::Walks => ["max_slope", NO_LENGTH],
            Self::Deceleration => ["deceleration", NO_LENGTH],
            Self::Shot => ["shot", "has a planned path, and so cannot be aimed"],
        }
    }

    /// Gives this error unless the argument `is_valid`.
    pub(crate) fn require(self, is_valid: bool) -> Result<(), QueryError> {
        is_valid.then_some(()).ok_or(QueryError::Invalid(self))
    }
}

impl From<CutShort> for QueryError {
    fn from(_: CutShort) -> Self {
        Self::CutShort
    }
}

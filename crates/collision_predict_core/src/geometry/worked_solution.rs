//! The pencil-and-paper method, with every step kept so that it can be shown.

use core::fmt;

use bevy_math::DVec2;
use bevy_reflect::Reflect;

use super::body::Body;
use super::encounter::Encounter;

/// The steps from a ship's course to its clearance from a moon.
///
/// The ship at S flies at (i, j) relative to the moon at M. Its course S + λ(i, j) meets the
/// perpendicular M + θn where iλ − nᵢθ = Mx − Sx and jλ − nⱼθ = My − Sy. Taking i times the second
/// from j times the first leaves `theta_coefficient` × θ = `constant`.
///
/// The course is an endless line: if [`lambda`](Self::lambda) is negative the meeting is in the
/// past. [`first_impact`](super::first_impact) looks only forward.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::geometry::worked_solution"]
pub struct WorkedSolution {
    /// n = (−j, i).
    pub perpendicular: DVec2,
    /// M − S: the right-hand sides of the two equations.
    pub offset: DVec2,
    /// i nⱼ − j nᵢ, which is i² + j².
    pub theta_coefficient: f64,
    /// j (Mx − Sx) − i (My − Sy).
    pub constant: f64,
    /// θ: the multiple of n that leads from the moon to the ship's course.
    pub theta: f64,
    /// λ: the seconds until the ship is at the foot of the perpendicular.
    pub lambda: f64,
    /// |θn|: the least distance between the centres.
    pub distance: f64,
    /// The distance minus both radii. Its sign is exact.
    pub clearance: f64,
}

impl WorkedSolution {
    /// A solution with the given values, for your own tests.
    pub const fn new(
        perpendicular: DVec2,
        offset: DVec2,
        theta_coefficient: f64,
        constant: f64,
        theta: f64,
        lambda: f64,
        distance: f64,
        clearance: f64,
    ) -> Self {
        Self {
            perpendicular,
            offset,
            theta_coefficient,
            constant,
            theta,
            lambda,
            distance,
            clearance,
        }
    }
}

/// Why there is no [`WorkedSolution`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::geometry::worked_solution"]
pub enum NoCourse {
    /// The ship does not move relative to the moon, so finding θ would divide by zero.
    NoRelativeVelocity,
    /// One of the bodies is not [valid](Body::is_valid).
    InvalidBody,
}

impl fmt::Display for NoCourse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoRelativeVelocity => "the relative velocity is zero, so there is no course",
            Self::InvalidBody => "a body has a NaN or infinite value, or a negative radius",
        })
    }
}

impl core::error::Error for NoCourse {}

/// Works out how closely the ship's course passes the moon, step by step.
///
/// ```
/// # use bevy_math::Vec2;
/// # use collision_predict_core::geometry::*;
/// let ship = Body::new(Vec2::ZERO, Vec2::new(3.0, 4.0), 2.0);
/// let moon = Body::new(Vec2::new(10.0, 5.0), Vec2::ZERO, 3.0);
/// let working = worked_solution(ship, moon)?;
/// assert_eq!((working.theta, working.distance, working.clearance), (1.0, 5.0, 0.0));
/// # Ok::<(), NoCourse>(())
/// ```
pub fn worked_solution(ship: Body, moon: Body) -> Result<WorkedSolution, NoCourse> {
    if !(ship.is_valid() && moon.is_valid()) {
        return Err(NoCourse::InvalidBody);
    }
    let encounter = Encounter::new(&ship, &moon);
    let theta_coefficient = encounter.speed_squared;
    if theta_coefficient == 0.0 {
        return Err(NoCourse::NoRelativeVelocity);
    }
    // The encounter has the moon's velocity relative to the ship; the method has the reverse.
    // Subtracting from zero, unlike negating, never gives a −0 to print.
    let constant = 0.0 - encounter.terms.cross[0];
    let (distance, clearance) = encounter.course_distance_and_clearance();
    Ok(WorkedSolution {
        perpendicular: DVec2::ZERO - encounter.velocity.perp(),
        offset: encounter.offset,
        theta_coefficient,
        constant,
        theta: constant / theta_coefficient,
        lambda: encounter.terms.closing / theta_coefficient + 0.0,
        distance,
        clearance,
    })
}

//! The closest approach of two bodies.

use bevy_reflect::{Reflect, serde::ReflectDeserializeWithRegistry};

use super::body::Body;
use super::encounter::Encounter;
use super::vector::PredictionVector;

/// The moment at which two bodies are nearest. It never lies in the past. For two balls that fly straight, it may lie beyond the horizon.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[reflect(DeserializeWithRegistry)]
#[type_path = "collision_predict::geometry::approach"]
pub struct Approach {
    /// Seconds from now. Zero if the bodies are parting or keep their distance.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::serde_float"))]
    pub time: f32,
    /// The distance between the centres at `time`. For a shape, it is measured to the surface without its rounding.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::serde_float"))]
    pub distance: f32,
    /// The distance between the edges at `time`. It is negative for an overlap, and zero only for an exact touch.
    #[cfg_attr(feature = "serde", serde(with = "crate::support::serde_float"))]
    pub clearance: f32,
}

crate::may_be_endless!(Approach);

impl Approach {
    /// An approach with the given values, for your own tests.
    pub const fn new(time: f32, distance: f32, clearance: f32) -> Self {
        Self {
            time,
            distance,
            clearance,
        }
    }
}

/// When and how closely `a` and `b` pass. Every field is NaN if either is not
/// [valid](Body::is_valid).
///
/// ```
/// # use bevy_math::Vec2;
/// # use collision_predict_core::geometry::*;
/// let ship = Body::new(Vec2::ZERO, Vec2::new(10.0, 0.0), 1.0);
/// let moon = Body::new(Vec2::new(50.0, 7.0), Vec2::ZERO, 4.0);
/// assert_eq!(closest_approach(ship, moon), Approach::new(5.0, 7.0, 2.0));
/// ```
pub fn closest_approach<V: PredictionVector>(a: Body<V>, b: Body<V>) -> Approach {
    if a.is_valid() && b.is_valid() {
        Encounter::new(&a, &b).approach()
    } else {
        Approach::new(f32::NAN, f32::NAN, f32::NAN)
    }
}

impl<V: PredictionVector> Encounter<'_, V> {
    /// The closest approach from now on.
    #[inline(always)]
    pub(crate) fn approach(&self) -> Approach {
        if self.terms.closing > 0.0 {
            return self.approach_ahead();
        }
        let distance = self.distance_now();
        Approach::new(
            0.0,
            distance as f32,
            narrow_keeping_sign(self.clearance(distance, self.terms.excess)),
        )
    }

    /// The closest approach of bodies that are getting nearer, which therefore lies in the future.
    #[inline(always)]
    pub(super) fn approach_ahead(&self) -> Approach {
        let time = self.terms.closing / self.speed_squared;
        let (distance, clearance) = self.course_distance_and_clearance();
        Approach::new(time as f32, distance as f32, narrow_keeping_sign(clearance))
    }
}

/// Rounds a clearance to `f32`. One that would underflow becomes the smallest `f32` of its sign, so that it never reads as a
/// touch.
#[inline(always)]
fn narrow_keeping_sign(value: f64) -> f32 {
    let narrow = value as f32;
    if narrow == 0.0 && value != 0.0 {
        f32::from_bits(1).copysign(narrow)
    } else {
        narrow
    }
}

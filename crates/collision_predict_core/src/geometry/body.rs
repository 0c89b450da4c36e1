//! A moving circle or sphere as plain numbers.

use bevy_math::Vec2;
use bevy_reflect::Reflect;

use super::vector::PredictionVector;

/// A circle (or, with `Vec3`, a sphere) that moves at a constant velocity. It is the input of the functions that need no `App`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "collision_predict::geometry::body"]
pub struct Body<V: PredictionVector = Vec2> {
    /// The centre, in world space.
    pub position: V,
    /// The velocity, in world units per second.
    pub velocity: V,
    /// The radius. Zero makes the body a point.
    pub radius: f32,
}

impl<V: PredictionVector> Body<V> {
    /// A body at `position`, moving at `velocity`.
    pub const fn new(position: V, velocity: V, radius: f32) -> Self {
        Self {
            position,
            velocity,
            radius,
        }
    }

    /// Where the centre is predicted to be after `time` seconds.
    pub fn position_at(self, time: f32) -> V {
        let mut position = self.position;
        // Axes with no velocity are skipped, because 0 × ∞ would be NaN at an infinite time.
        for axis in (0..V::AXES).filter(|&axis| self.velocity[axis] != 0.0) {
            position[axis] += self.velocity[axis] * time;
        }
        position
    }

    /// Whether every number is finite and the radius is not negative.
    #[inline]
    pub fn is_valid(self) -> bool {
        self.position.all_finite() & self.velocity.all_finite() & is_length(self.radius)
    }
}

/// Whether `value` is finite and not negative.
#[inline]
pub fn is_length(value: f32) -> bool {
    (0.0..=f32::MAX).contains(&value)
}

//! The mapping between 2D vectors and the 3D world.

use bevy_math::{DVec3, Vec2, Vec3};
use bevy_reflect::prelude::*;

use super::vector::PredictionVector;

/// The plane of the world that circles, their velocities and their results are in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default)]
#[non_exhaustive]
#[type_path = "collision_predict::settings::plane"]
pub enum PredictionPlane {
    /// A 2D game's screen. The world's z is ignored.
    #[default]
    Xy,
    /// A 3D game's ground. `Vec2(x, y)` is the world's (x, z), and positive angles turn from +x to +z.
    /// The world's y is ignored.
    Xz,
}

impl PredictionPlane {
    /// The point of the plane that lies directly under or over a world position.
    pub fn project(self, world: Vec3) -> Vec2 {
        self.arrange::<Vec2>(world).truncate()
    }

    /// Converts a point or a vector of the plane to world space, at this `height` above the plane.
    pub fn to_world(self, flat: Vec2, height: f32) -> Vec3 {
        self.arrange::<Vec2>(flat.extend(height))
    }

    /// Reorders the axes of a world vector so that the axes that `V` uses come first. Applying it again restores the order.
    #[inline(always)]
    #[doc(hidden)]
    pub fn arrange<V: PredictionVector>(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Xz if V::AXES == 2 => Vec3::new(vector.x, vector.z, vector.y),
            _ => vector,
        }
    }

    /// [`arrange`](Self::arrange) for an `f64` vector.
    #[inline(always)]
    #[doc(hidden)]
    pub fn arrange_wide<V: PredictionVector>(self, vector: DVec3) -> DVec3 {
        match self {
            Self::Xz if V::AXES == 2 => DVec3::new(vector.x, vector.z, vector.y),
            _ => vector,
        }
    }

    /// Converts an angular velocity to world space. A 2D angular velocity is given in the z component.
    #[doc(hidden)]
    pub fn spin_in_world<V: PredictionVector>(self, spin: DVec3) -> DVec3 {
        match self {
            Self::Xz if V::AXES == 2 => DVec3::NEG_Y * spin.z,
            _ => spin,
        }
    }

    /// Converts a 2D or 3D vector to world space. A 2D vector gets a height of zero.
    #[inline(always)]
    #[doc(hidden)]
    pub fn lift<V: PredictionVector>(self, vector: V) -> Vec3 {
        self.arrange::<V>(vector.to_world())
    }
}

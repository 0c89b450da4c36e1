//! Where in the world 2D bodies live.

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
    /// The point of the plane that a world position lies over.
    pub fn project(self, world: Vec3) -> Vec2 {
        self.arrange::<Vec2>(world).truncate()
    }

    /// A point or a vector of the plane in the world, at this `height` off the plane.
    pub fn to_world(self, flat: Vec2, height: f32) -> Vec3 {
        self.arrange::<Vec2>(flat.extend(height))
    }

    /// Reorders a vector of the world so that the axes that `V` has come first, or back again.
    #[inline(always)]
    #[doc(hidden)]
    pub fn arrange<V: PredictionVector>(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Xz if V::AXES == 2 => Vec3::new(vector.x, vector.z, vector.y),
            _ => vector,
        }
    }

    /// The same in `f64`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn arrange_wide<V: PredictionVector>(self, vector: DVec3) -> DVec3 {
        match self {
            Self::Xz if V::AXES == 2 => DVec3::new(vector.x, vector.z, vector.y),
            _ => vector,
        }
    }

    /// The axis of a spin of either dimension in the world. That of a 2D spin is given as the third.
    #[doc(hidden)]
    pub fn spin_in_world<V: PredictionVector>(self, spin: DVec3) -> DVec3 {
        match self {
            Self::Xz if V::AXES == 2 => DVec3::NEG_Y * spin.z,
            _ => spin,
        }
    }

    /// A vector of either dimension in the world.
    #[inline(always)]
    #[doc(hidden)]
    pub fn lift<V: PredictionVector>(self, vector: V) -> Vec3 {
        self.arrange::<V>(vector.to_world())
    }
}

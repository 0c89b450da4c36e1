//! Ties each vector type to its components, so that the systems are written once.

use core::ops::DerefMut;

use bevy_ecs::{component::Mutable, prelude::*};
use bevy_math::{Vec2, Vec3};

use crate::components::{BoundingCircle2d, BoundingSphere3d, Velocity2d, Velocity3d};
use crate::geometry::PredictionVector;

/// No path outside the crate leads here.
pub trait Dimension: PredictionVector {
    type Shape: Component;
    type Velocity: Component<Mutability = Mutable>
        + DerefMut<Target = Self>
        + From<Self>
        + PartialEq;

    fn radius(shape: &Self::Shape) -> f32;
}

impl Dimension for Vec2 {
    type Shape = BoundingCircle2d;
    type Velocity = Velocity2d;

    #[inline]
    fn radius(shape: &BoundingCircle2d) -> f32 {
        shape.radius
    }
}

impl Dimension for Vec3 {
    type Shape = BoundingSphere3d;
    type Velocity = Velocity3d;

    #[inline]
    fn radius(shape: &BoundingSphere3d) -> f32 {
        shape.radius
    }
}

//! Ties each vector type to its components, so that the systems are written once.

use core::ops::{Deref, DerefMut};

use bevy_ecs::{component::Mutable, prelude::*};
use bevy_math::{Vec2, Vec3};
use collision_predict_core::{
    geometry::PredictionVector, predictor::Predictor, shape::Shape, support::parallel::Workers,
};

use super::bodies::{BoundingCircle2d, BoundingSphere3d, Velocity2d, Velocity3d};
use super::large_worlds::{PreciseVelocity2d, PreciseVelocity3d};
use super::motion::{Acceleration2d, Acceleration3d, Spin2d, Spin3d};
use super::shapes::{BoundingShape2d, BoundingShape3d};

/// A query filter for the entities that have a ball or a shape in this dimension.
pub(crate) type IsBody<V> = Or<(With<<V as Dimension>::Ball>, With<<V as Dimension>::Shape>)>;

/// The components that go with a vector type. The trait is `pub` because public bounds use it, but games cannot name it.
pub trait Dimension: PredictionVector {
    type Ball: Component;
    type Shape: Component;
    type Velocity: Component<Mutability = Mutable>
        + DerefMut<Target = Self>
        + From<Self>
        + PartialEq;
    type Acceleration: Component + Deref<Target = Self>;
    type Spin: Component;
    type PreciseVelocity: Component<Mutability = Mutable> + DerefMut<Target = Self::Wide>;

    /// The velocity of the other dimension. It is read only to warn of a mix-up.
    type WrongVelocity: Component;
    /// The names of the ball, its velocity and the wrong one, for warnings.
    const NAMES: [&str; 3];

    /// A predictor with no bodies. This may be called only if the dimension's feature is on.
    fn predictor(workers: Workers) -> Box<dyn Predictor<Self>>;
    fn radius(ball: &Self::Ball) -> f32;
    fn shape(shape: &Self::Shape) -> &Shape;
    /// The angular velocity: the axis times the rate. In 2D the axis is always z here, whichever plane the circles are in.
    fn spin(spin: &Self::Spin) -> Vec3;
}

impl Dimension for Vec2 {
    type Ball = BoundingCircle2d;
    type Shape = BoundingShape2d;
    type Velocity = Velocity2d;
    type Acceleration = Acceleration2d;
    type Spin = Spin2d;
    type PreciseVelocity = PreciseVelocity2d;
    type WrongVelocity = Velocity3d;
    const NAMES: [&str; 3] = ["BoundingCircle2d", "Velocity2d", "Velocity3d"];

    fn predictor(workers: Workers) -> Box<dyn Predictor<Self>> {
        #[cfg(feature = "2d")]
        return collision_predict_core::predictor::new_2d(workers);
        #[cfg(not(feature = "2d"))]
        unreachable!("no system is added for a dimension that is off")
    }

    #[inline]
    fn radius(ball: &BoundingCircle2d) -> f32 {
        ball.radius
    }

    #[inline]
    fn shape(shape: &BoundingShape2d) -> &Shape {
        &shape.0
    }

    fn spin(spin: &Spin2d) -> Vec3 {
        Vec3::new(0.0, 0.0, spin.0)
    }
}

impl Dimension for Vec3 {
    type Ball = BoundingSphere3d;
    type Shape = BoundingShape3d;
    type Velocity = Velocity3d;
    type Acceleration = Acceleration3d;
    type Spin = Spin3d;
    type PreciseVelocity = PreciseVelocity3d;
    type WrongVelocity = Velocity2d;
    const NAMES: [&str; 3] = ["BoundingSphere3d", "Velocity3d", "Velocity2d"];

    fn predictor(workers: Workers) -> Box<dyn Predictor<Self>> {
        #[cfg(feature = "3d")]
        return collision_predict_core::predictor::new_3d(workers);
        #[cfg(not(feature = "3d"))]
        unreachable!("no system is added for a dimension that is off")
    }

    #[inline]
    fn radius(ball: &BoundingSphere3d) -> f32 {
        ball.radius
    }

    #[inline]
    fn shape(shape: &BoundingShape3d) -> &Shape {
        &shape.0
    }

    fn spin(spin: &Spin3d) -> Vec3 {
        spin.0
    }
}

//! Ties each dimension to its components. The rest of the crate works in 3D, where a 2D body has z = 0 and spins about z.

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::mirrorable::Mirrorable;

/// A vector of either dimension, or the spin of a 2D body.
pub trait ToWorld: Copy {
    /// The same in 3D.
    fn in_3d(self) -> Vec3;
}

impl ToWorld for f32 {
    fn in_3d(self) -> Vec3 {
        Vec3::new(0.0, 0.0, self)
    }
}

impl ToWorld for Vec2 {
    fn in_3d(self) -> Vec3 {
        self.extend(0.0)
    }
}

impl ToWorld for Vec3 {
    fn in_3d(self) -> Vec3 {
        self
    }
}

/// `Vec2` or `Vec3`.
pub trait Space: Components {}

impl<V: Components> Space for V {}

/// The plugin's components for one dimension, and their constructors. The trait is not exported.
pub trait Components: PredictionVector + ToWorld {
    const IS_FLAT: bool;
    type Ball: Mirrorable;
    type Shape: Mirrorable;
    type Velocity: Mirrorable + From<Self> + core::ops::Deref<Target = Self>;
    type Acceleration: Mirrorable;
    type Spin: Mirrorable;

    fn of(vector: Vec3) -> Self;
    fn ball(radius: f32) -> Self::Ball;
    fn acceleration(acceleration: Vec3) -> Self::Acceleration;
    fn spin(spin: Vec3) -> Self::Spin;
    fn hull(points: &[Vec3]) -> Self::Shape;
    fn polyline(points: &[Vec3]) -> Self::Shape;
    /// In 2D, the triangles are solid.
    fn mesh(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Self::Shape;
    fn half_space(normal: Vec3) -> Self::Shape;
    fn compound(parts: impl Iterator<Item = (Vec3, Self::Shape)>) -> Self::Shape;
    fn rounded(shape: Self::Shape, radius: f32) -> Self::Shape;
}

impl Components for Vec2 {
    const IS_FLAT: bool = true;
    type Ball = BoundingCircle2d;
    type Shape = BoundingShape2d;
    type Velocity = Velocity2d;
    type Acceleration = Acceleration2d;
    type Spin = Spin2d;

    fn of(vector: Vec3) -> Self {
        vector.xy()
    }

    fn ball(radius: f32) -> Self::Ball {
        BoundingCircle2d::new(radius)
    }

    fn acceleration(acceleration: Vec3) -> Self::Acceleration {
        Acceleration2d(acceleration.xy())
    }

    fn spin(spin: Vec3) -> Self::Spin {
        Spin2d(spin.z)
    }

    fn hull(points: &[Vec3]) -> Self::Shape {
        BoundingShape2d::convex(points.iter().map(|point| point.xy()))
    }

    fn polyline(points: &[Vec3]) -> Self::Shape {
        BoundingShape2d::polyline(points.iter().map(|point| point.xy()))
    }

    fn mesh(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Self::Shape {
        let corners = triangles
            .iter()
            .map(|triangle| triangle.map(|index| vertices[index as usize]));
        Self::compound(corners.map(|corners| (Vec3::ZERO, Self::hull(&corners))))
    }

    fn half_space(normal: Vec3) -> Self::Shape {
        BoundingShape2d::half_plane(normal.xy())
    }

    fn compound(parts: impl Iterator<Item = (Vec3, Self::Shape)>) -> Self::Shape {
        BoundingShape2d::compound(parts.map(|(offset, part)| (offset.xy().into(), part)))
    }

    fn rounded(shape: Self::Shape, radius: f32) -> Self::Shape {
        shape.rounded(radius)
    }
}

impl Components for Vec3 {
    const IS_FLAT: bool = false;
    type Ball = BoundingSphere3d;
    type Shape = BoundingShape3d;
    type Velocity = Velocity3d;
    type Acceleration = Acceleration3d;
    type Spin = Spin3d;

    fn of(vector: Vec3) -> Self {
        vector
    }

    fn ball(radius: f32) -> Self::Ball {
        BoundingSphere3d::new(radius)
    }

    fn acceleration(acceleration: Vec3) -> Self::Acceleration {
        Acceleration3d(acceleration)
    }

    fn spin(spin: Vec3) -> Self::Spin {
        Spin3d(spin)
    }

    fn hull(points: &[Vec3]) -> Self::Shape {
        BoundingShape3d::convex(points.iter().copied())
    }

    fn polyline(points: &[Vec3]) -> Self::Shape {
        Self::compound(points.windows(2).map(|ends| (Vec3::ZERO, Self::hull(ends))))
    }

    fn mesh(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Self::Shape {
        BoundingShape3d::mesh(vertices, triangles.iter().copied())
    }

    fn half_space(normal: Vec3) -> Self::Shape {
        BoundingShape3d::half_space(normal)
    }

    fn compound(parts: impl Iterator<Item = (Vec3, Self::Shape)>) -> Self::Shape {
        BoundingShape3d::compound(parts.map(|(offset, part)| (offset.into(), part)))
    }

    fn rounded(shape: Self::Shape, radius: f32) -> Self::Shape {
        shape.rounded(radius)
    }
}

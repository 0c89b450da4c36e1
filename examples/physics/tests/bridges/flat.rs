//! The 2D types and helpers for the tests that run in both dimensions.

use bevy::prelude::*;
pub use collision_predict::{
    Acceleration2d as Acceleration, BoundingCircle2d as Ball, BoundingShape2d as Shape,
    Velocity2d as OurVelocity,
};

pub type Vector = Vec2;

pub fn vector(vector: Vec3) -> Vector {
    vector.xy()
}

pub fn in_3d(vector: Vector) -> Vec3 {
    vector.extend(0.0)
}

pub fn angular(spin: Vec3) -> f32 {
    spin.z
}

pub fn rotation(turn: Vec3) -> Quat {
    Quat::from_scaled_axis(turn * Vec3::Z)
}

/// Builds the shape of a `Form::Level`, with whichever `parry` crate is in scope.
macro_rules! level {
    ($wall:expr) => {{ parry::shape::SharedShape::polyline($crate::thing::profile($wall), None) }};
}

/// Lists one named shape of each kind, from whichever `parry` crate is in scope.
macro_rules! every_shape {
    () => {{
        use parry::{math::Pose, shape::SharedShape};
        let points = vec![
            vec2(-1.0, -0.6),
            vec2(1.2, -0.3),
            vec2(0.7, 0.9),
            vec2(-0.4, 0.5),
        ];
        let (turned, cuboid) = (
            Pose::new(vec2(1.0, 0.3), 0.6),
            SharedShape::cuboid(0.8, 0.3),
        );
        let cells = [ivec2(0, 0), ivec2(1, 0), ivec2(-1, -1), ivec2(1, 1)];
        vec![
            ("rounded box", SharedShape::round_cuboid(0.8, 0.3, 0.2)),
            (
                "height field",
                SharedShape::heightfield(vec![0.0, 0.7, -0.3, 0.4], vec2(3.0, 1.0)),
            ),
            ("voxels", SharedShape::voxels(vec2(0.5, 0.7), &cells)),
            ("ball", SharedShape::ball(0.9)),
            ("box", cuboid.clone()),
            ("capsule", SharedShape::capsule(points[0], points[2], 0.4)),
            (
                "triangle",
                SharedShape::triangle(points[0], points[1], points[2]),
            ),
            ("hull", SharedShape::convex_hull(&points).unwrap()),
            (
                "rounded hull",
                SharedShape::round_convex_hull(&points, 0.2).unwrap(),
            ),
            (
                "polyline",
                SharedShape::polyline(points.clone(), Some(vec![[0, 1], [1, 2], [3, 0]])),
            ),
            (
                "mesh",
                SharedShape::trimesh(points.clone(), vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
            ),
            ("half-space", SharedShape::halfspace(points[2].normalize())),
            (
                "compound",
                SharedShape::compound(vec![
                    (turned, cuboid),
                    (turned.inverse(), SharedShape::ball(0.5)),
                ]),
            ),
        ]
    }};
}

/// The locks that keep one of avian's characters on its feet.
macro_rules! upright {
    () => {
        LockedAxes::ROTATION_LOCKED
    };
}

/// The builder of one of rapier's hinges about z.
macro_rules! hinge {
    () => {
        RevoluteJointBuilder::new()
    };
}

pub(crate) use {every_shape, hinge, level, upright};

/// The steering of a craft that moves over the plane of a town, and the turn from that plane, which is x and y, to the world.
pub fn on_streets(
    limits: collision_predict::DodgeLimits,
) -> (collision_predict::Steering<Vector>, Quat) {
    (collision_predict::Steering::new(limits), Quat::IDENTITY)
}

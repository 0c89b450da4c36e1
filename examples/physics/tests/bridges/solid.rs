//! The 3D types and helpers for the tests that run in both dimensions.

use bevy::prelude::*;
pub use collision_predict::{
    Acceleration3d as Acceleration, BoundingShape3d as Shape, BoundingSphere3d as Ball,
    Velocity3d as OurVelocity,
};

pub type Vector = Vec3;

pub fn vector(vector: Vec3) -> Vector {
    vector
}

pub fn in_3d(vector: Vector) -> Vec3 {
    vector
}

pub fn angular(spin: Vec3) -> Vec3 {
    spin
}

pub fn rotation(turn: Vec3) -> Quat {
    Quat::from_scaled_axis(turn)
}

/// Builds the shape of a `Form::Level`, with whichever `parry` crate is in scope.
macro_rules! level {
    ($wall:expr) => {{
        let profile = $crate::thing::profile($wall);
        let vertices = profile
            .iter()
            .flat_map(|point| [point.extend(-9.0), point.extend(11.0)]);
        let strips = (0..profile.len() as u32 - 1).map(|strip| 2 * strip);
        let triangles = strips.flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]);
        let flags = parry::shape::TriMeshFlags::FIX_INTERNAL_EDGES;
        parry::shape::SharedShape::trimesh_with_flags(
            vertices.collect(),
            triangles.collect(),
            flags,
        )
        .unwrap()
    }};
}

/// Lists one named shape of each kind, from whichever `parry` crate is in scope.
macro_rules! every_shape {
    () => {{
        use parry::{math::Pose, shape::SharedShape};
        let points = vec![
            vec3(-1.0, -0.6, 0.8),
            vec3(1.2, -0.3, 0.7),
            vec3(0.7, 0.9, -0.2),
            vec3(-0.4, 0.1, -0.9),
        ];
        let (turned, cuboid) = (
            Pose::new(vec3(1.0, 0.3, -0.2), vec3(0.3, 0.6, 0.1)),
            SharedShape::cuboid(0.8, 0.3, 0.6),
        );
        let cells = [
            ivec3(0, 0, 0),
            ivec3(1, 0, 0),
            ivec3(-1, -1, 0),
            ivec3(1, 1, -1),
        ];
        let heights = parry::utils::Array2::new(2, 3, vec![0.0, 0.7, -0.3, 0.4, 0.2, 0.0]);
        vec![
            ("rounded box", SharedShape::round_cuboid(0.8, 0.3, 0.6, 0.2)),
            (
                "height field",
                SharedShape::heightfield(heights, vec3(3.0, 1.0, 2.0)),
            ),
            ("voxels", SharedShape::voxels(vec3(0.5, 0.7, 0.6), &cells)),
            ("cylinder", SharedShape::cylinder(0.9, 0.6)),
            (
                "rounded cylinder",
                SharedShape::round_cylinder(0.9, 0.6, 0.1),
            ),
            ("cone", SharedShape::cone(0.9, 0.7)),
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
        LockedAxes::new().lock_rotation_x().lock_rotation_z()
    };
}

/// The builder of one of rapier's hinges about z.
macro_rules! hinge {
    () => {
        RevoluteJointBuilder::new(Vec3::Z)
    };
}

pub(crate) use {every_shape, hinge, level, upright};

/// The steering of a craft that moves over the plane of a town, and the turn from that plane, which is x and y, to the world.
pub fn on_streets(
    limits: collision_predict::DodgeLimits,
) -> (collision_predict::Steering<Vector>, Quat) {
    (
        collision_predict::Steering::new(limits).on_ground(Dir3::Y),
        Quat::from_rotation_arc(Vec3::Z, Vec3::Y),
    )
}

//! Converts Bevy's geometric primitives to shapes.

use core::f64::consts::TAU;

#[cfg(not(bevy_0_20))]
use bevy_math::primitives::*;
use bevy_math::{Vec2, Vec3};
#[cfg(bevy_0_20)]
use bevy_shape::*;

use super::shapes::{BoundingShape2d, BoundingShape3d};

macro_rules! shapes_from {
    ($shape:ty: $($primitive:ty => $convert:expr,)*) => {$(
        impl From<$primitive> for $shape {
            fn from(primitive: $primitive) -> Self {
                let convert: fn($primitive) -> Self = $convert;
                convert(primitive)
            }
        }
    )*};
}

shapes_from! { BoundingShape2d:
    Circle => |it| Self::default().rounded(it.radius),
    Capsule2d => |it| Self::capsule(Vec2::Y * -it.half_length, Vec2::Y * it.half_length, it.radius),
    Segment2d => |it| Self::convex(it.vertices),
    Triangle2d => |it| Self::convex(it.vertices),
    Rectangle => |it| Self::rectangle(it.size()),
    Rhombus => |it| Self::convex([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| way * it.half_diagonals)),
    RegularPolygon => |it| Self::convex((0..it.sides).map(|corner| {
        // `libm` gives the same bits on every platform, which the standard library's sine does not.
        let (sin, cos) = libm::sincos(TAU * f64::from(corner) / f64::from(it.sides));
        Vec2::new(-sin as f32, cos as f32) * it.circumradius()
    })),
    ConvexPolygon => |it| Self::convex(it.vertices().iter().copied()),
    Polygon => |it| Self::polygon(it.vertices),
    Polyline2d => |it| Self::polyline(it.vertices),
    Plane2d => |it| Self::half_plane(*it.normal),
}

shapes_from! { BoundingShape3d:
    Sphere => |it| Self::default().rounded(it.radius),
    Capsule3d => |it| Self::capsule(Vec3::Y * -it.half_length, Vec3::Y * it.half_length, it.radius),
    Segment3d => |it| Self::convex(it.vertices),
    Triangle3d => |it| Self::convex(it.vertices),
    Cuboid => |it| Self::cuboid(it.size()),
    Tetrahedron => |it| Self::convex(it.vertices),
    InfinitePlane3d => |it| Self::half_space(*it.normal),
    Plane3d => |it| {
        let (turn, Vec2 { x, y }) = (bevy_math::DQuat::from_rotation_arc(Vec3::Y.into(), it.normal.as_dvec3().normalize()), it.half_size);
        Self::convex([[x, y], [-x, y], [-x, -y], [x, -y]].map(|[x, z]| (turn * Vec3::new(x, 0.0, z).as_dvec3()).as_vec3()))
    },
    Polyline3d => |it| {
        let last = it.vertices.len().saturating_sub(1) as u32;
        Self::mesh(it.vertices, (0..last.max(1)).map(|from| [from, (from + 1).min(last), (from + 1).min(last)]))
    },
}

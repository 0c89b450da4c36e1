//! Bodies that are not round: walls, levels and long ships.
//!
//! Use a [`BoundingShape2d`] or a [`BoundingShape3d`] in place of a circle or a sphere. Make one with a constructor such as
//! [`BoundingShape2d::polygon`] or [`BoundingShape3d::mesh`], or convert one of Bevy's primitives with `from`. Shapes work with
//! every kind of motion, and with every question to a [`Forecast`](crate::Forecast).

use core::fmt;

use bevy_ecs::prelude::*;
use bevy_math::{DAffine3, DMat3, DVec2, IVec2, Isometry2d, Isometry3d, Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
pub use collision_predict_core::shape::ShapePiece;
use collision_predict_core::shape::{Shape, load_shape, rotation_matrix, save_shape};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A body of any shape in 2D: a wall, a level or a long ship. It pairs with circles and with other shapes, on any motion.
///
/// The whole world transform applies to the shape. Its [rounding](Self::rounded) stays circular, and is multiplied by the
/// largest scale. If the entity also has a [`BoundingCircle2d`](crate::BoundingCircle2d), the circle is ignored. Clones share
/// their data. The default is a point.
///
/// A shape of many pieces is one body, so a seam between two pieces is never an impact. A body that touches the floor of a level
/// also gets its next impact with that level, such as the wall ahead.
///
/// Empty or NaN data leaves the body out with one warning.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// fn spawn(mut commands: Commands) {
///     commands.spawn(BoundingShape2d::tiles(Vec2::splat(16.0), (0..40).map(|x| IVec2::new(x, 0))));
///     commands.spawn((BoundingShape2d::from(Capsule2d::new(4.0, 30.0)), Velocity2d(Vec2::NEG_Y), Spin2d(1.0)));
/// }
/// ```
#[derive(Component, Clone)]
#[cfg_attr(
    feature = "2d",
    derive(Reflect),
    reflect(opaque),
    reflect(Component, Default, Clone, Debug, Serialize, Deserialize),
    type_path = "collision_predict::shapes::components"
)]
#[require(Transform)]
pub struct BoundingShape2d(pub(crate) Shape);

/// The 3D counterpart of [`BoundingShape2d`]. It pairs with spheres and with other 3D shapes.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// // As a Bevy `Mesh` has them: `attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3()?` and `indices()?.iter()`.
/// let (positions, indices) = (&[[0.0, 0.0, 0.0], [9.0, 0.0, 0.0], [0.0, 0.0, 9.0]], [0, 1, 2]);
/// let level = BoundingShape3d::triangle_list(positions, indices);
/// assert_eq!(level.pieces(), 1);
/// ```
#[derive(Component, Clone)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(opaque),
    reflect(Component, Default, Clone, Debug, Serialize, Deserialize),
    type_path = "collision_predict::shapes::components"
)]
#[require(Transform)]
pub struct BoundingShape3d(pub(crate) Shape);

/// Puts 2D points at z = 0, since the core keeps all shapes in 3D coordinates.
fn lifted(points: impl IntoIterator<Item = Vec2>) -> Vec<Vec3> {
    points.into_iter().map(|point| point.extend(0.0)).collect()
}

impl BoundingShape2d {
    /// The points within `radius` of the segment from `a` to `b`. A radius of zero gives the segment itself.
    pub fn capsule(a: Vec2, b: Vec2, radius: f32) -> Self {
        Self::convex([a, b]).rounded(radius)
    }

    /// A solid rectangle of this full `size`, centred on the origin.
    pub fn rectangle(size: Vec2) -> Self {
        Self(Shape::cuboid(size.extend(0.0), 2))
    }

    /// The convex hull of one or more points, in any order. Repeats are allowed.
    pub fn convex(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self(Shape::convex(lifted(points), 2))
    }

    /// A solid polygon, which may be concave. The corners may go clockwise or anticlockwise.
    ///
    /// The outline may touch or cross itself. It is filled by the even-odd rule: a point is inside if a ray from that point
    /// crosses the outline an odd number of times.
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self(Shape::polygon(vec![lifted(points)]))
    }

    /// A [`polygon`](Self::polygon) with further rings, each in either direction. By the same rule, a ring within the solid is
    /// a hole, and a ring that is outside it or within a hole is an island.
    pub fn polygon_with_holes(
        outline: impl IntoIterator<Item = Vec2>,
        holes: impl IntoIterator<Item = impl IntoIterator<Item = Vec2>>,
    ) -> Self {
        let rings = [lifted(outline)]
            .into_iter()
            .chain(holes.into_iter().map(lifted));
        Self(Shape::polygon(rings.collect()))
    }

    /// An open chain of segments, with no inside. To close it, repeat the first point.
    pub fn polyline(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self(Shape::polyline(lifted(points)))
    }

    /// A map of solid cells. The cell (i, j) fills from (i, j) to (i + 1, j + 1), times `cell_size`.
    pub fn tiles(cell_size: Vec2, cells: impl IntoIterator<Item = IVec2>) -> Self {
        Self(Shape::tiles(cell_size, &mut cells.into_iter()))
    }

    /// Everything on one side of a boundary through the origin. The `normal` points out of the solid side.
    pub fn half_plane(normal: Vec2) -> Self {
        Self(Shape::half_space(normal.extend(0.0), 2))
    }

    /// Several shapes as one body, each with its own position and rotation.
    pub fn compound(parts: impl IntoIterator<Item = (Isometry2d, Self)>) -> Self {
        let parts = parts.into_iter().map(|(place, shape)| {
            let x = DVec2::new(place.rotation.cos.into(), place.rotation.sin.into()).normalize();
            let matrix = DMat3::from_cols(x.extend(0.0), x.perp().extend(0.0), Vec3::Z.into());
            (
                DAffine3::from_mat3_translation(matrix, place.translation.as_dvec2().extend(0.0)),
                shape.0,
            )
        });
        Self(Shape::compound(parts.collect(), 2))
    }

    /// Whether a cell is solid. `None` if this shape is not a map of [`tiles`](Self::tiles).
    pub fn tile(&self, cell: IVec2) -> Option<bool> {
        self.0.tile(cell)
    }

    /// Makes a cell solid or empty, and returns what [`tile`](Self::tile) gave before the change. Only the outline of the 32 ×
    /// 32 cells around the cell is rebuilt, however large the map is. Clones keep the old map.
    ///
    /// A map with no solid cell is left out, with one warning, until it has one again.
    pub fn set_tile(&mut self, cell: IVec2, is_solid: bool) -> Option<bool> {
        self.0.set_tile(cell, is_solid)
    }
}

impl BoundingShape3d {
    /// The points within `radius` of the segment from `a` to `b`. A radius of zero gives the segment itself.
    pub fn capsule(a: Vec3, b: Vec3, radius: f32) -> Self {
        Self::convex([a, b]).rounded(radius)
    }

    /// A solid box of this full `size`, centred on the origin.
    pub fn cuboid(size: Vec3) -> Self {
        Self(Shape::cuboid(size, 3))
    }

    /// The convex hull of one or more points, in any order. Repeats are allowed, and the hull may be flat.
    pub fn convex(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self(Shape::convex(points.into_iter().collect(), 3))
    }

    /// A surface of triangles, with no inside. Each is three indices of `vertices`.
    pub fn mesh(
        vertices: impl IntoIterator<Item = Vec3>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Self(Shape::mesh(
            vertices.into_iter().collect(),
            triangles.into_iter().collect(),
        ))
    }

    /// A [`mesh`](Self::mesh) from the positions and the indices of a Bevy `Mesh`. If the `Mesh` has no indices, pass
    /// `0..positions.len()`.
    pub fn triangle_list(positions: &[[f32; 3]], indices: impl IntoIterator<Item = usize>) -> Self {
        let mut indices: Vec<_> = indices
            .into_iter()
            .map(|index| index.try_into().unwrap_or(u32::MAX - 1))
            .collect();
        indices.resize(indices.len().next_multiple_of(3), u32::MAX);
        Self::mesh(
            positions.iter().copied().map(Vec3::from),
            indices.as_chunks().0.iter().copied(),
        )
    }

    /// Everything on one side of a boundary through the origin. The `normal` points out of the solid side.
    pub fn half_space(normal: Vec3) -> Self {
        Self(Shape::half_space(normal, 3))
    }

    /// Several shapes as one body, each with its own position and rotation.
    pub fn compound(parts: impl IntoIterator<Item = (Isometry3d, Self)>) -> Self {
        let parts = parts.into_iter().map(|(place, shape)| {
            let matrix = rotation_matrix(place.rotation);
            (
                DAffine3::from_mat3_translation(matrix, place.translation.as_dvec3()),
                shape.0,
            )
        });
        Self(Shape::compound(parts.collect(), 3))
    }
}

macro_rules! in_both_dimensions {
    ($($shape:ident: $vector:ty),*) => {$(
        impl $shape {
            /// Widens the shape by `radius` in every direction, on top of any rounding that it already has.
            #[must_use]
            pub fn rounded(self, radius: f32) -> Self {
                Self(self.0.rounded(radius))
            }

            /// The radius of the shape's rounding. For a capsule, this is the capsule's radius.
            pub const fn radius(&self) -> f32 {
                self.0.radius
            }

            /// The radius of the shape's rounding, for editing.
            pub const fn radius_mut(&mut self) -> &mut f32 {
                &mut self.0.radius
            }

            /// How many convex hulls, edges, triangles and half-spaces the shape is made of.
            pub fn pieces(&self) -> usize {
                self.0.pieces()
            }

            /// The reason why a body with this shape would be left out, or `None` if the shape is valid.
            pub fn fault(&self) -> Option<String> {
                self.0.fault()
            }
        }

        impl Default for $shape {
            fn default() -> Self {
                Self::convex([Default::default()])
            }
        }

        impl Serialize for $shape {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                save_shape::<$vector, S>(&self.0, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $shape {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                load_shape::<$vector, D>(deserializer).map(Self)
            }
        }

        impl fmt::Debug for $shape {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut shown = formatter.debug_struct(stringify!($shape));
                shown.field("pieces", &self.pieces()).field("radius", &self.radius()).finish_non_exhaustive()
            }
        }
    )*};
}

in_both_dimensions!(BoundingShape2d: Vec2, BoundingShape3d: Vec3);

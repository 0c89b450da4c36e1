//! The ways to make a [`Shape`]. The docs of the plugin's `BoundingShape2d` and `BoundingShape3d` describe each in full.
//!
//! `axes` is the number of dimensions, 2 or 3. In 2D, the z of every point is zero.

use bevy_math::{DAffine3, IVec2, Vec2, Vec3};

use super::geometry::{Data, Part, Shape};
use super::polygon::Polygon;
use super::tiles::Tiles;

impl Shape {
    /// The hull of some points.
    pub fn convex(points: Vec<Vec3>, axes: usize) -> Self {
        Self::new(Data::Convex(points), axes)
    }

    /// Everything behind the plane through the origin that has this outward `normal`.
    pub fn half_space(normal: Vec3, axes: usize) -> Self {
        Self::new(Data::HalfSpace(normal), axes)
    }

    /// A solid in 2D that is bounded by these `rings`, and filled by the even-odd rule.
    pub fn polygon(rings: Vec<Vec<Vec3>>) -> Self {
        Self::new(Data::Polygon(Polygon::new(rings)), 2)
    }

    /// An open chain of segments in 2D.
    pub fn polyline(points: Vec<Vec3>) -> Self {
        Self::new(Data::Polyline(points), 2)
    }

    /// A map of solid `cells` in 2D.
    pub fn tiles(cell_size: Vec2, cells: &mut dyn Iterator<Item = IVec2>) -> Self {
        Self::new(Data::Tiles(Tiles::new(cell_size, cells)), 2)
    }

    /// A surface of triangles in 3D.
    pub fn mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::new(Data::Mesh(vertices, triangles), 3)
    }

    /// Several shapes as one, each with its pose.
    pub fn compound(parts: Vec<(DAffine3, Self)>, axes: usize) -> Self {
        let parts = parts.into_iter().map(|(pose, shape)| Part { pose, shape });
        Self::new(Data::Compound(parts.collect()), axes)
    }

    /// How many hulls, edges, triangles and half-spaces it is made of.
    pub fn pieces(&self) -> usize {
        self.geometry.pieces
    }

    /// Whether a cell is solid. `None` if the shape is not a tile map.
    pub fn tile(&self, cell: IVec2) -> Option<bool> {
        match &self.geometry.data {
            Data::Tiles(tiles) => Some(tiles.is_solid(cell)),
            _ => None,
        }
    }

    /// Makes a cell solid or empty, and returns whether it was solid before. `None` if the shape is not a tile map.
    pub fn set_tile(&mut self, cell: IVec2, is_solid: bool) -> Option<bool> {
        let was_solid = self.tile(cell)?;
        if let (Data::Tiles(tiles), true) = (&self.geometry.data, is_solid != was_solid) {
            self.geometry = Self::new(Data::Tiles(tiles.toggled(cell)), 2).geometry;
        }
        Some(was_solid)
    }
}

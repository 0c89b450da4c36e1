//! Bodies that are not round: walls, levels and long ships.
//!
//! Use a [`BoundingShape2d`] or a [`BoundingShape3d`] in place of a circle or a sphere. Shapes work with every kind of motion and question.

// This folder also cuts a shape into convex pieces, and measures between those. A piece is a half-space, or the hull of some points
// with a radius. A shape of many pieces keeps them in a tree. A solid polygon or a tile map is its outline, with a test of what lies
// inside. All of that is in three dimensions, where a 2D shape has z = 0.

mod aabb;
mod chunks;
mod components;
mod distance;
mod edge_list;
mod geometry;
mod piece;
mod placed;
mod polygon;
mod polytope;
mod primitives;
mod ray;
mod saved;
mod tiles;
mod tree;

pub(crate) use aabb::Aabb;
use bevy_app::App;
pub use components::{BoundingShape2d, BoundingShape3d};
pub(crate) use distance::{Posed, Separation};
pub(crate) use geometry::Shape;
pub(crate) use piece::Piece;
pub(crate) use placed::{Figure, Placed, rotation_matrix};
pub(crate) use polytope::hull_edges;
pub(crate) use ray::{Ray, Reach};
pub(crate) use tiles::Grid;
pub(crate) use tree::{Boxes, Tree};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<BoundingShape2d>()
        .register_type::<BoundingShape3d>();
}

//! Shapes as convex pieces, and the distances between those.
//!
//! A [`Piece`] is a half-space, or the hull of some points with a radius. A [`Shape`] of many pieces keeps them in a tree. A solid
//! polygon or a tile map is its outline, with a test of what lies inside. All of that is in three dimensions, where a 2D shape has z = 0.

mod aabb;
mod chunks;
mod constructors;
mod distance;
mod edge_list;
mod geometry;
mod piece;
mod placed;
mod polygon;
mod polytope;
mod ray;
mod saved;
mod tiles;
mod tree;

pub(crate) use aabb::Aabb;
pub(crate) use distance::{Posed, Separation};
pub use geometry::Shape;
pub use piece::Piece;
pub use placed::{Figure, Placed, rotation_matrix};
pub use polytope::hull_edges;
pub(crate) use ray::{Ray, Reach};
pub use saved::{load_shape, save_shape};
pub(crate) use tiles::Grid;
pub(crate) use tree::{Boxes, Tree};

//! Shapes as convex pieces, and the distances between pieces.
//!
//! A [`Piece`] is a convex *core* that is rounded by a radius. The core is a half-space or the hull of some points. A [`Shape`]
//! of many pieces keeps them in a bounding volume tree. The pieces of a concave polygon or a tile map are the edges of its
//! *outline*, and a separate test tells whether a point is inside that outline.
//!
//! A [`Shape`] is in its own space, a [`Placed`] adds a body's transform, and a [`Figure`] is what the solvers see. All of them
//! are in three dimensions: a 2D shape has z = 0.

mod aabb;
mod bent_ray;
mod chunks;
mod constructors;
mod cuboid;
mod distance;
mod edge_list;
mod geometry;
mod naming;
mod piece;
mod placed;
mod polygon;
mod polytope;
mod prism;
mod ray;
mod saved;
#[cfg(test)]
mod tests;
mod tiles;
mod tree;

pub(crate) use aabb::Aabb;
pub(crate) use bent_ray::BentRay;
pub(crate) use distance::{Posed, Separation};
pub use geometry::Shape;
pub use naming::ShapePiece;
pub use piece::Piece;
pub use placed::{Figure, Placed, rotation_matrix};
pub use polytope::hull_edges;
pub(crate) use ray::{Ray, SweepLimits};
pub use saved::{load_shape, save_shape};
pub(crate) use tiles::Grid;
pub(crate) use tree::{Boxes, Tree};

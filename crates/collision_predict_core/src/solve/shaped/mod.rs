//! The tests of two bodies of which at least one has a shape.
//!
//! `bodies` is the entry. A `flight` says how one moves as seen from the other. `pieces` picks the pairs of convex pieces
//! that come near, `convex` follows each of those, and `whole` puts their answers together, with what lies `inside` an
//! outline. `passage`, `steady`, `boxes` and `cells` are short cuts past those, for the plainest cases.

#[cfg(feature = "avoidance")]
mod barriers;
mod bodies;
mod boxes;
mod cells;
mod convex;
mod flight;
mod inside;
#[cfg(feature = "avoidance")]
mod nearness;
mod passage;
mod pieces;
mod steady;
mod step;
mod whole;

#[cfg(feature = "avoidance")]
pub(crate) use barriers::{KEPT, barriers};
pub(crate) use bodies::ShapedBodies;
pub(crate) use boxes::foresee_boxes;
pub(crate) use cells::foresee_cells;
pub(crate) use convex::NOISE;
#[cfg(feature = "avoidance")]
pub(crate) use nearness::near_pieces;
pub(crate) use step::ShapedStep;

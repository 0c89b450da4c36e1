//! The tests of two bodies of which at least one has a shape.
//!
//! A `flight` says how one moves as seen from the other. `pieces` picks the pairs of convex pieces that come near,
//! `convex` follows each of those, and `whole` puts their answers together. `passage`, `steady` and `boxes` are
//! short cuts past those two, for the plainest cases. `bodies` is the entry.

mod barriers;
mod bodies;
mod boxes;
mod convex;
mod flight;
mod passage;
mod pieces;
mod steady;
mod step;
mod whole;

pub(super) use barriers::barriers;
pub(super) use bodies::ShapedBodies;
pub(super) use boxes::foresee_boxes;
pub(super) use step::ShapedStep;

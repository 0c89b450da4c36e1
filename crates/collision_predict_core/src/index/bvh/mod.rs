//! A bounding volume hierarchy (BVH) of moving boxes. Each node has eight children, and the tree is rebuilt instead of edited.
//!
//! Every test rounds outward, so a search may offer a false pair but never drops a true one.

mod build_params;
mod builder;
mod fill;
mod lanes;
mod leaf;
mod moving_aabb;
mod node;
mod partition;
mod query;
mod scan;
mod self_pairs;
mod source;
mod traversal;
mod tree;
#[cfg(test)]
mod validate;

pub(super) use builder::Builder;
pub(crate) use lanes::set_bits;
pub(super) use scan::scan;
pub(super) use source::{Source, all_slots};
pub(super) use traversal::{Scratch, Sink, flush_if_full};
pub(super) use tree::{Bvh, SUBTREE};

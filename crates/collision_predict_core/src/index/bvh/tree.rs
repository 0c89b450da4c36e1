//! The tree's storage. The tree is implicit: a child is found by its index, so there are no pointers.
//!
//! A node has eight *lanes*, and each lane holds the bounding box of one child. Lane `i` of a level, counted across all its
//! nodes, bounds node `i` of the level below, or leaf `i` on the lowest level. The top level uses a single lane.

use super::build_params::BuildParams;
use super::lanes::LANES;
use super::leaf::Leaf;
use super::node::Node;
use crate::geometry::PredictionVector;
use crate::support::buffers::resize;

/// The number of proxies in a *subtree*, which is everything under one node of the second lowest level. Subtrees are the unit in
/// which work is handed to threads.
pub(in crate::index) const SUBTREE: usize = LANES * LANES * LANES;

/// A tree of proxies. [`Builder`](super::Builder) builds it.
#[derive(Default)]
pub(in crate::index) struct Bvh<V: PredictionVector> {
    pub(super) params: BuildParams<V>,
    pub(super) leaves: Vec<Leaf<V>>,
    /// The nodes of each level, lowest level first. Levels from `height` on are spare buffers.
    pub(super) levels: Vec<Vec<Node<V>>>,
    pub(super) height: usize,
}

impl<V: PredictionVector> Bvh<V> {
    /// The number of proxies, rounded up to whole leaves.
    pub fn len(&self) -> usize {
        self.leaves.len() * LANES
    }

    /// The slots of the proxies, in the tree's order.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.leaves.iter().flat_map(Leaf::occupied_slots)
    }

    pub fn subtrees(&self) -> usize {
        self.len().div_ceil(SUBTREE)
    }

    /// Resizes the tree for this many `proxies`. The tree must then be filled before it is used.
    pub(super) fn reset(&mut self, params: BuildParams<V>, proxies: usize) {
        self.params = params;
        self.height = 0;
        let mut lanes = proxies.div_ceil(LANES);
        resize(&mut self.leaves, lanes);
        while lanes > 0 {
            if self.levels.len() == self.height {
                self.levels.push(Vec::new());
            }
            resize(&mut self.levels[self.height], lanes.div_ceil(LANES));
            self.height += 1;
            lanes = if lanes == 1 { 0 } else { lanes.div_ceil(LANES) };
        }
    }

    #[inline(always)]
    pub(super) fn levels(&self) -> &[Vec<Node<V>>] {
        &self.levels[..self.height]
    }
}

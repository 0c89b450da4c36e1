//! Fills the leaves in a given order, and fits the boxes from the bottom up.

use core::ops::Range;

use fearless_simd::Level;

use super::build_params::BuildParams;
use super::lanes::LANES;
use super::leaf::Leaf;
use super::node::Node;
use super::partition::Key;
use super::tree::{Bvh, SUBTREE};
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;
use crate::support::parallel::Workers;
use crate::support::parallel::with_simd;

/// The proxies under a node of the lowest level.
const LOWEST_NODE: usize = LANES * LANES;

impl<V: PredictionVector> Bvh<V> {
    /// Fills the leaves and lowest nodes of some subtrees, in the order of `keys`.
    pub(super) fn fill_subtrees(
        &mut self,
        subtrees: Range<usize>,
        keys: &[Key<V>],
        proxy: &(impl Fn(u32) -> Proxy<V> + Sync),
        workers: Workers,
    ) {
        let Some(nodes) = self.levels.first_mut() else {
            return;
        };
        let leaves = self.leaves.chunks_mut(SUBTREE / LANES);
        let parts = leaves.zip(nodes.chunks_mut(SUBTREE / LOWEST_NODE));
        let jobs = parts
            .zip(keys.chunks(SUBTREE))
            .skip(subtrees.start)
            .take(subtrees.len());
        workers.run(subtrees.len() * SUBTREE, jobs, |((leaves, nodes), keys)| {
            fill_subtree(leaves, nodes, keys, proxy, &self.params, workers.simd);
        });
    }

    /// Fills every level above the lowest.
    pub(super) fn fill_upper_levels(&mut self, simd: Level) {
        for level in 1..self.height {
            let (below, above) = self.levels.split_at_mut(level);
            with_simd!(simd, simd => {
                for (node, children) in above[0].iter_mut().zip(below[level - 1].chunks(LANES)) {
                    node.fill(children.len(), #[inline(always)] |lane| children[lane].whole(simd));
                }
            });
        }
    }
}

/// Fills the leaves and the lowest nodes of one subtree.
fn fill_subtree<V: PredictionVector>(
    leaves: &mut [Leaf<V>],
    nodes: &mut [Node<V>],
    keys: &[Key<V>],
    proxy: &(impl Fn(u32) -> Proxy<V> + Sync),
    params: &BuildParams<V>,
    simd: Level,
) {
    let mut fetched = [(0, Proxy::default()); LOWEST_NODE];
    with_simd!(simd, simd => {
        for ((node, leaves), keys) in nodes.iter_mut().zip(leaves.chunks_mut(LANES)).zip(keys.chunks(LOWEST_NODE)) {
            // Copying all the proxies before using any lets their cache misses overlap.
            for (copy, key) in fetched.iter_mut().zip(keys) {
                *copy = (key.slot, proxy(key.slot));
            }
            for (leaf, proxies) in leaves.iter_mut().zip(fetched[..keys.len()].chunks(LANES)) {
                leaf.fill(proxies);
            }
            node.fill(leaves.len(), #[inline(always)] |lane| leaves[lane].bounds(params).whole(simd));
        }
    });
}

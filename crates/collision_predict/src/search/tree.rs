//! An eight-way tree of moving bounds.
//!
//! It needs no pointers: lane `i` of a level, counted across its nodes, bounds node `i` of the level
//! below. The lanes of level 0 are the bodies, and the top level has a single lane.

use fearless_simd::{Simd, dispatch};

use super::{
    Frame, Mover, Workers,
    bound::Bound,
    node::{LANES, Node},
    order::Order,
    resize,
};
use crate::geometry::PredictionVector;

/// The nodes that one thread fills at a time.
const NODES_PER_JOB: usize = 128;

#[derive(Default)]
pub(super) struct Tree<V: PredictionVector> {
    pub frame: Frame<V>,
    order: Order<V>,
    /// Levels from `height` on are spare buffers.
    levels: Vec<Vec<Node<V>>>,
    height: usize,
}

impl<V: PredictionVector> Tree<V> {
    pub fn build(&mut self, movers: &[Mover<V>], workers: Workers) {
        self.frame = Frame::fit(movers);
        self.order.begin(movers, &self.frame);
        while !self.order.is_done() {
            self.order.advance(workers);
        }
        self.size_levels();
        self.fill_leaves(movers, workers);
        self.fill_branches(workers);
    }

    fn size_levels(&mut self) {
        self.height = 0;
        let mut lanes = self.len();
        while lanes > 0 {
            if self.levels.len() == self.height {
                self.levels.push(Vec::new());
            }
            resize(&mut self.levels[self.height], lanes.div_ceil(LANES));
            self.height += 1;
            lanes = if lanes == 1 { 0 } else { lanes.div_ceil(LANES) };
        }
    }

    fn fill_leaves(&mut self, movers: &[Mover<V>], workers: Workers) {
        let Some(leaves) = self.levels[..self.height].first_mut() else {
            return;
        };
        let (keys, frame) = (&self.order.keys, &self.frame);
        let jobs = leaves
            .chunks_mut(NODES_PER_JOB)
            .zip(keys.chunks(NODES_PER_JOB * LANES));
        workers.run(keys.len(), jobs, |(leaves, keys)| {
            for (leaf, keys) in leaves.iter_mut().zip(keys.chunks(LANES)) {
                leaf.fill(keys.len(), |lane| {
                    Bound::around(&movers[keys[lane].slot as usize], frame)
                });
            }
        });
    }

    fn fill_branches(&mut self, workers: Workers) {
        for level in 1..self.height {
            let (below, above) = self.levels.split_at_mut(level);
            let children = &below[level - 1];
            let jobs = above[0]
                .chunks_mut(NODES_PER_JOB)
                .zip(children.chunks(NODES_PER_JOB * LANES));
            workers.run(children.len(), jobs, |(nodes, children)| {
                dispatch!(workers.simd, simd => {
                    for (node, children) in nodes.iter_mut().zip(children.chunks(LANES)) {
                        node.fill(children.len(), #[inline(always)] |lane| children[lane].whole(simd));
                    }
                });
            });
        }
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.order.keys.len()
    }

    pub fn height(&self) -> usize {
        self.height
    }

    #[inline(always)]
    pub fn level(&self, level: usize) -> &[Node<V>] {
        &self.levels[level]
    }

    /// The slot of the body in a lane of level 0.
    #[inline(always)]
    pub fn slot(&self, lane: u32) -> u32 {
        self.order.keys[lane as usize].slot
    }

    /// Leaves in `found` the lanes of `level` that overlap `probe`. `spare` is working space.
    #[inline(always)]
    pub fn descend<S: Simd>(
        &self,
        simd: S,
        probe: &Bound<V>,
        level: usize,
        found: &mut Vec<u32>,
        spare: &mut Vec<u32>,
    ) {
        found.clear();
        found.extend((self.height > level).then_some(0));
        for nodes in self.levels[..self.height].iter().skip(level).rev() {
            core::mem::swap(found, spare);
            found.clear();
            for &node in spare.iter() {
                for lane in nodes[node as usize].overlaps(simd, probe, self.frame.span) {
                    found.push(node * LANES as u32 + lane as u32);
                }
            }
        }
    }
}

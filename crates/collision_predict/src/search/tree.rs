//! An eight-way tree of moving bounds.
//!
//! It needs no pointers: lane `i` of a level, counted across its branches, bounds branch `i` of the
//! level below, or leaf `i`. The top level has a single lane.

use core::ops::Range;

use fearless_simd::{Level, dispatch};

use super::{
    Frame, LANES, Mover, Workers, branch::Branch, leaf::Leaf, order::Order, resize, split::Key,
};
use crate::geometry::PredictionVector;

/// The bodies under a lowest branch.
const TWIG: usize = LANES * LANES;

/// The bodies under a branch of the next level. Work is handed out in these.
pub(super) const BOUGH: usize = TWIG * LANES;

#[derive(Default)]
pub(super) struct Tree<V: PredictionVector> {
    pub frame: Frame<V>,
    pub leaves: Vec<Leaf<V>>,
    /// Lowest first. Levels from `height` on are spare buffers.
    levels: Vec<Vec<Branch<V>>>,
    height: usize,
}

/// The bodies to build a tree of: `slot` turns each index below `len` into a slot, and `mover` reads it.
pub(super) struct Source<S: Fn(usize) -> u32, M> {
    pub len: usize,
    pub slot: S,
    pub mover: M,
}

/// The source with every slot below `len`.
pub(super) fn all_slots<M>(len: usize, mover: M) -> Source<impl Fn(usize) -> u32, M> {
    Source {
        len,
        slot: |index| index as u32,
        mover,
    }
}

impl<V: PredictionVector> Tree<V> {
    /// Builds the tree in one go.
    pub fn build(
        &mut self,
        source: &Source<impl Fn(usize) -> u32 + Sync, impl Fn(u32) -> Mover<V> + Sync>,
        order: &mut Order<V>,
        workers: Workers,
    ) {
        let frame = Frame::fit(source);
        order.begin(source, &frame, workers);
        order.finish(workers);
        self.reset(frame, order.keys.len());
        self.fill_boughs(0..self.boughs(), &order.keys, &source.mover, workers);
        self.fill_crown(workers.simd);
    }

    /// The number of bodies, rounded up to whole leaves.
    pub fn len(&self) -> usize {
        self.leaves.len() * LANES
    }

    /// The slots of the bodies, in the tree's order.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.leaves.iter().flat_map(Leaf::occupied_slots)
    }

    /// Makes room for `bodies` bodies. All boughs and then the crown must be filled before use.
    pub fn reset(&mut self, frame: Frame<V>, bodies: usize) {
        self.frame = frame;
        self.height = 0;
        let mut lanes = bodies.div_ceil(LANES);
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

    pub fn boughs(&self) -> usize {
        self.leaves.len().div_ceil(BOUGH / LANES)
    }

    /// Fills the leaves and lowest branches of some boughs in the order of `keys`.
    pub fn fill_boughs(
        &mut self,
        boughs: Range<usize>,
        keys: &[Key<V>],
        mover: &(impl Fn(u32) -> Mover<V> + Sync),
        workers: Workers,
    ) {
        let Some(twigs) = self.levels.first_mut() else {
            return;
        };
        let parts = self
            .leaves
            .chunks_mut(BOUGH / LANES)
            .zip(twigs.chunks_mut(BOUGH / TWIG));
        let jobs = parts
            .zip(keys.chunks(BOUGH))
            .skip(boughs.start)
            .take(boughs.len());
        workers.run(boughs.len() * BOUGH, jobs, |((leaves, twigs), keys)| {
            fill_bough(leaves, twigs, keys, mover, &self.frame, workers.simd);
        });
    }

    /// Fills every level above the lowest.
    pub fn fill_crown(&mut self, simd: Level) {
        for level in 1..self.height {
            let (below, above) = self.levels.split_at_mut(level);
            dispatch!(simd, simd => {
                for (branch, children) in above[0].iter_mut().zip(below[level - 1].chunks(LANES)) {
                    branch.fill(children.len(), #[inline(always)] |lane| children[lane].whole(simd));
                }
            });
        }
    }

    #[inline(always)]
    pub fn levels(&self) -> &[Vec<Branch<V>>] {
        &self.levels[..self.height]
    }
}

fn fill_bough<V: PredictionVector>(
    leaves: &mut [Leaf<V>],
    twigs: &mut [Branch<V>],
    keys: &[Key<V>],
    mover: &(impl Fn(u32) -> Mover<V> + Sync),
    frame: &Frame<V>,
    simd: Level,
) {
    let mut fetched = [(0, Mover::default()); TWIG];
    dispatch!(simd, simd => {
        for ((twig, leaves), keys) in twigs.iter_mut().zip(leaves.chunks_mut(LANES)).zip(keys.chunks(TWIG)) {
            // See `FETCH_BATCH`.
            for (copy, key) in fetched.iter_mut().zip(keys) {
                *copy = (key.slot, mover(key.slot));
            }
            for (leaf, bodies) in leaves.iter_mut().zip(fetched[..keys.len()].chunks(LANES)) {
                leaf.fill(bodies);
            }
            twig.fill(leaves.len(), #[inline(always)] |lane| leaves[lane].bounds(frame).whole(simd));
        }
    });
}

//! Finds what a batch of probes may hit in a tree.

use core::ops::ControlFlow;

use fearless_simd::{Level, Simd, dispatch};

use super::{
    LANES, Pair,
    bound::Bound,
    crew::{Scratch, Sink, Walk, flush_if_full},
    lanes::set_bits,
    tree::Tree,
};
use crate::geometry::PredictionVector;

impl<V: PredictionVector> Scratch<V> {
    /// For each of `self.probes` and each body that it may hit, gives `pair` the probe's index and
    /// the body's slot, and passes what that makes of them to `sink`.
    pub fn query(
        &mut self,
        tree: &Tree<V>,
        simd: Level,
        pair: impl Fn(usize, u32) -> Option<Pair>,
        sink: Sink,
    ) -> ControlFlow<()> {
        let Self {
            probes,
            bounds,
            walk,
            pairs,
            ..
        } = self;
        bounds.clear();
        bounds.extend(probes.iter().map(|probe| Bound::around(probe, &tree.frame)));
        pairs.clear();
        dispatch!(simd, simd => {
            overlapping_lanes(simd, tree, bounds, 0, walk);
            let touched = walk.test(#[inline(always)] |[probe, leaf]| {
                let (probe, leaf) = (&probes[probe as usize], &tree.leaves[leaf as usize]);
                leaf.touches(simd, probe) & leaf.admits(simd, probe.filter)
            });
            for &([probe, leaf], bits) in touched {
                let slots = &tree.leaves[leaf as usize].slots;
                pairs.extend(set_bits(bits).filter_map(|lane| pair(probe as usize, slots[lane])));
                flush_if_full(pairs, sink)?;
            }
            sink(pairs)
        })
    }
}

/// Leaves open in `walk` each of `bounds`, by index, with each lane of `level` that it overlaps.
#[inline(always)]
pub(super) fn overlapping_lanes<V: PredictionVector, S: Simd>(
    simd: S,
    tree: &Tree<V>,
    bounds: &[Bound<V>],
    level: usize,
    walk: &mut Walk,
) {
    let probes = if tree.levels().len() > level {
        bounds.len() as u32
    } else {
        0
    };
    walk.start((0..probes).map(|probe| [probe, 0]));
    // The top level's one lane bounds the whole tree, and is not worth a test.
    for branches in tree.levels().iter().skip(level).rev().skip(1) {
        walk.descend(
            #[inline(always)]
            |[probe, branch]| {
                branches[branch as usize].overlaps(simd, &bounds[probe as usize], tree.frame.span)
            },
            |[probe, branch], lane| [probe, branch * LANES as u32 + lane],
        );
    }
}

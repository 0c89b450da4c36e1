//! Finds the pairs within a tree, by walking down it two nodes at a time.
//!
//! A pair of branches gives 8 × 8 bits: a row for each lane of one, a column for each of the other.

use core::ops::ControlFlow;

use fearless_simd::{Level, Simd, dispatch};

use super::{
    LANES, Pair,
    crew::{Scratch, Sink, flush_if_full},
    lanes::set_bits,
    query::overlapping_lanes,
    tree::{BOUGH, Tree},
};
use crate::geometry::PredictionVector;

/// The level whose lanes are boughs.
const BOUGH_LEVEL: usize = 2;

const BOUGH_LEAVES: usize = BOUGH / LANES;

/// When a branch is paired with itself, these bits count each pair of lanes once.
const UPPER_TRIANGLE: u64 = 0x80c0_e0f0_f8fc_feff;

impl<V: PredictionVector> Scratch<V> {
    /// Finds the pairs within one bough, and between it and all later ones.
    pub fn join(
        &mut self,
        tree: &Tree<V>,
        bough: usize,
        simd: Level,
        sink: Sink,
    ) -> ControlFlow<()> {
        let Self {
            bodies,
            walk,
            partners,
            pairs,
            ..
        } = self;
        let top = BOUGH_LEVEL.min(tree.levels().len() - 1);
        let whole = tree.levels()[top][bough / LANES].lane(bough % LANES);
        pairs.clear();
        dispatch!(simd, simd => {
            bodies.clear();
            for leaf in tree.leaves.iter().skip(bough * BOUGH_LEAVES).take(BOUGH_LEAVES) {
                bodies.push(leaf.bounds(&tree.frame));
            }
            overlapping_lanes(simd, tree, &[whole], top, walk);
            partners.clear();
            partners.extend(walk.open.iter().map(|&[_, other]| [bough as u32, other]).filter(|[a, b]| a <= b));

            // A few at a time, so that the walk stays small however many partners there are.
            for partners in partners.chunks(LANES) {
                walk.start(partners.iter().copied());
                for level in (0..top).rev() {
                    walk.descend(
                        #[inline(always)]
                        |branches| overlapping_children(simd, tree, level, branches),
                        |[a, b], bit| [a * LANES as u32 + bit / LANES as u32, b * LANES as u32 + bit % LANES as u32],
                    );
                }
                // Of two leaves that overlap, few bodies of the one reach into the other.
                walk.descend(
                    #[inline(always)]
                    |[a, b]| {
                        let other = tree.levels()[0][b as usize / LANES].lane(b as usize % LANES);
                        bodies[a as usize % BOUGH_LEAVES].overlaps(simd, &other, tree.frame.span)
                    },
                    |[a, b], lane| [a * LANES as u32 + lane, b],
                );
                for &([body, leaf], bits) in walk.test(#[inline(always)] |pair| touching_bodies(simd, tree, pair)) {
                    let (own, lane, leaf) = (&tree.leaves[body as usize / LANES], body as usize % LANES, &tree.leaves[leaf as usize]);
                    for other in set_bits(bits & leaf.admits(simd, own.filter(lane))) {
                        pairs.push([own.slots[lane], leaf.slots[other]]);
                    }
                    flush_if_full(pairs, sink)?;
                }
            }
            sink(pairs)
        })
    }
}

#[inline(always)]
fn overlapping_children<V: PredictionVector, S: Simd>(
    simd: S,
    tree: &Tree<V>,
    level: usize,
    [a, b]: Pair,
) -> u64 {
    let (branches, parents, span) = (
        &tree.levels()[level],
        &tree.levels()[level + 1],
        tree.frame.span,
    );
    let (rows, columns) = (&branches[a as usize], &branches[b as usize]);
    let all_columns = parents[b as usize / LANES].lane(b as usize % LANES);
    let mut bits = 0;
    for row in set_bits(rows.overlaps(simd, &all_columns, span)) {
        bits |= columns.overlaps(simd, &rows.lane(row % LANES), span) << (row * LANES);
    }
    bits & if a == b { UPPER_TRIANGLE } else { u64::MAX }
}

/// The bodies of a leaf that one body may touch. In its own leaf, only the later ones.
#[inline(always)]
fn touching_bodies<V: PredictionVector, S: Simd>(
    simd: S,
    tree: &Tree<V>,
    [body, leaf]: Pair,
) -> u64 {
    let (own, lane) = (body as usize / LANES, body as usize % LANES);
    let wanted = if own == leaf as usize {
        !1 << lane
    } else {
        u64::MAX
    };
    tree.leaves[leaf as usize].touches_lane(simd, &tree.leaves[own], lane) & wanted
}

//! Finds the pairs within a tree, by walking down it two nodes at a time.
//!
//! A pair of nodes gives 8 × 8 bits: a row for each lane of one, a column for each of the other.

use core::ops::ControlFlow;

use fearless_simd::{Level, Simd, dispatch};

use super::{
    LANES, Pair,
    crew::{Scratch, Sink, flush_if_full},
    lanes::set_bits,
    query::overlapping_lanes,
    tree::Tree,
};
use crate::geometry::PredictionVector;

/// The level whose lanes are boughs.
const BOUGH_LEVEL: usize = 2;

/// When a node is paired with itself, these bits count each pair of lanes once.
const ABOVE_DIAGONAL: u64 = 0x0080_c0e0_f0f8_fcfe;
const DIAGONAL: u64 = 0x8040_2010_0804_0201;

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
            walk,
            partners,
            pairs,
            ..
        } = self;
        let top = BOUGH_LEVEL.min(tree.levels().len() - 1);
        let whole = tree.levels()[top][bough / LANES].lane(bough % LANES);
        pairs.clear();
        dispatch!(simd, simd => {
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
                for &([a, b], bits) in walk.test(#[inline(always)] |leaves| touching_bodies(simd, tree, leaves)) {
                    let (rows, columns) = (&tree.leaves[a as usize], &tree.leaves[b as usize]);
                    for bit in set_bits(bits) {
                        let (row, column) = (bit / LANES % LANES, bit % LANES);
                        if rows.filter(row).admits(columns.filter(column)) {
                            pairs.push([rows.slots[row], columns.slots[column]]);
                        }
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
    bits & if a == b {
        ABOVE_DIAGONAL | DIAGONAL
    } else {
        u64::MAX
    }
}

#[inline(always)]
fn touching_bodies<V: PredictionVector, S: Simd>(simd: S, tree: &Tree<V>, [a, b]: Pair) -> u64 {
    let (rows, columns) = (&tree.leaves[a as usize], &tree.leaves[b as usize]);
    columns.touches_leaf(simd, rows) & if a == b { ABOVE_DIAGONAL } else { u64::MAX }
}

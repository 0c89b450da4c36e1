//! Finds the pairs within a tree, by descending it two nodes at a time (a self-join).
//!
//! Testing a pair of nodes gives 8 × 8 bits, with a row for each lane of the first node and a column for each lane of the second.

use core::ops::ControlFlow;

use fearless_simd::{Level, Simd};

use super::lanes::{LANES, set_bits};
use super::traversal::{IndexPair, Scratch, Sink, flush_if_full, overlapping_lanes};
use super::tree::{Bvh, SUBTREE};
use crate::geometry::PredictionVector;
use crate::support::parallel::with_simd;

/// The level on which each lane bounds one subtree.
const SUBTREE_LEVEL: usize = 2;

const SUBTREE_LEAVES: usize = SUBTREE / LANES;

/// When a node is paired with itself, these bits count each pair of lanes once.
const UPPER_TRIANGLE: u64 = 0x80c0_e0f0_f8fc_feff;

impl<V: PredictionVector> Bvh<V> {
    /// Finds the pairs within one subtree, and between that subtree and half of the others. The half is chosen by parity, so that
    /// each pair of subtrees is searched once and all subtrees get about the same work.
    ///
    /// That work is further divided into `parts`, and this call does only the one numbered `part`.
    pub fn self_pairs(
        &self,
        subtree: usize,
        [part, parts]: [usize; 2],
        scratch: &mut Scratch<V>,
        simd: Level,
        sink: Sink,
    ) -> ControlFlow<()> {
        let Scratch {
            proxy_boxes,
            traversal,
            partners,
            pairs,
            ..
        } = scratch;
        let bvh = self;
        let top = SUBTREE_LEVEL.min(bvh.levels().len() - 1);
        let whole = bvh.levels()[top][subtree / LANES].lane(subtree % LANES);
        let is_own = |&[a, b]: &IndexPair| {
            (a <= b) == (a + b).is_multiple_of(2) && b as usize / 2 % parts == part
        };
        pairs.clear();
        with_simd!(simd, simd => {
            proxy_boxes.clear();
            for leaf in bvh.leaves.iter().skip(subtree * SUBTREE_LEAVES).take(SUBTREE_LEAVES) {
                proxy_boxes.push(leaf.bounds(&bvh.params));
            }
            overlapping_lanes(simd, bvh, &[whole], None, top, usize::MAX, traversal)?;
            partners.clear();
            partners.extend(traversal.open.iter().map(|&[_, other]| [subtree as u32, other]).filter(is_own));

            // The partners are searched a few at a time, so that the traversal stays small however many there are.
            for partners in partners.chunks(LANES) {
                traversal.start(partners.iter().copied());
                for level in (0..top).rev() {
                    traversal.descend(
                        #[inline(always)]
                        |nodes| overlapping_children(simd, bvh, level, nodes),
                        |[a, b], bit| [a * LANES as u32 + bit / LANES as u32, b * LANES as u32 + bit % LANES as u32],
                    );
                }
                // When two leaves overlap, few proxies of the first overlap the box of the second. Only those proxies are kept.
                traversal.descend(
                    #[inline(always)]
                    |[a, b]| {
                        let parent = &bvh.levels()[0][b as usize / LANES];
                        proxy_boxes[a as usize % SUBTREE_LEAVES].overlaps_lane(simd, parent, b as usize % LANES, bvh.params.span)
                    },
                    |[a, b], lane| [a * LANES as u32 + lane, b],
                );
                for &([proxy, leaf], bits) in traversal.test(#[inline(always)] |pair| touching_proxies(simd, bvh, pair)) {
                    let (own, lane, leaf) = (&bvh.leaves[proxy as usize / LANES], proxy as usize % LANES, &bvh.leaves[leaf as usize]);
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

/// The 8 × 8 bits that say which lanes of node `a` overlap which lanes of node `b`, where both nodes are on `level`.
#[inline(always)]
fn overlapping_children<V: PredictionVector, S: Simd>(
    simd: S,
    bvh: &Bvh<V>,
    level: usize,
    [a, b]: IndexPair,
) -> u64 {
    let (nodes, parents, span) = (
        &bvh.levels()[level],
        &bvh.levels()[level + 1],
        bvh.params.span,
    );
    let (rows, columns) = (&nodes[a as usize], &nodes[b as usize]);
    let mut bits = 0;
    for row in
        set_bits(rows.overlaps_lane(simd, &parents[b as usize / LANES], b as usize % LANES, span))
    {
        bits |= columns.overlaps_lane(simd, rows, row % LANES, span) << (row * LANES);
    }
    bits & if a == b { UPPER_TRIANGLE } else { u64::MAX }
}

/// A bit for each proxy in `leaf` that `proxy` may touch. Within its own leaf, a proxy is paired only with later lanes.
#[inline(always)]
fn touching_proxies<V: PredictionVector, S: Simd>(
    simd: S,
    bvh: &Bvh<V>,
    [proxy, leaf]: IndexPair,
) -> u64 {
    let (own, lane) = (proxy as usize / LANES, proxy as usize % LANES);
    let wanted = if own == leaf as usize {
        !1 << lane
    } else {
        u64::MAX
    };
    bvh.leaves[leaf as usize].touches_lane(simd, &bvh.leaves[own], lane) & wanted
}

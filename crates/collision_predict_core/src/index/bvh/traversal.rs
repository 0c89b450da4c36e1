//! Breadth-first traversal, and the scratch buffers of a thread that searches a tree.

use core::ops::ControlFlow;

use fearless_simd::Simd;

use super::lanes::{LANES, set_bits};
use super::moving_aabb::MovingAabb;
use super::node::Node;
use super::tree::Bvh;
use crate::geometry::PredictionVector;
use crate::index::proxy::SlotPair;
use crate::support::buffers::prefetch;

/// Pairs go to the sink in batches of about this size: large enough for the sink to overlap the cache misses on their bodies, and
/// small enough to stay in the first-level cache.
const PAIRS_PER_FLUSH: usize = 1024;

/// A leaf is prefetched this many tests before it is tested.
const PREFETCH_AHEAD: usize = 8;

/// Two indices in a traversal. Each is the index of a node, a leaf, a proxy or a probe, depending on the stage.
pub(super) type IndexPair = [u32; 2];

/// A callback that takes pairs of slots, a batch at a time. It returns `Break` to stop the search.
pub(in crate::index) type Sink<'a> = &'a mut dyn FnMut(&[SlotPair]) -> ControlFlow<()>;

/// One thread's buffers. Aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(in crate::index) struct Scratch<V: PredictionVector> {
    pub(super) probe_boxes: Vec<MovingAabb<V>>,
    /// The boxes of the proxies in one subtree, a leaf at a time.
    pub(super) proxy_boxes: Vec<Node<V>>,
    pub(super) traversal: Traversal,
    /// The pairs of subtrees that one job searches.
    pub(super) partners: Vec<IndexPair>,
    pub pairs: Vec<SlotPair>,
}

/// A traversal of a tree, a level at a time.
#[derive(Default)]
pub(super) struct Traversal {
    /// The pairs to test next: either two nodes, or a probe and a node.
    pub open: Vec<IndexPair>,
    /// The pairs whose test set any bits, with those bits.
    tested: Vec<(IndexPair, u64)>,
}

impl Traversal {
    pub fn start(&mut self, open: impl IntoIterator<Item = IndexPair>) {
        self.open.clear();
        self.open.extend(open);
    }

    /// Tests every open pair, and returns those whose test set any bits. Nothing here branches on a result, so the processor can
    /// run far ahead.
    #[inline(always)]
    pub fn test(&mut self, test: impl Fn(IndexPair) -> u64) -> &[(IndexPair, u64)] {
        self.test_among(&[(); 0], test)
    }

    /// Like [`test`](Self::test), where the second index of each pair is an index into `items`, which are prefetched.
    #[inline(always)]
    pub fn test_among<T>(
        &mut self,
        items: &[T],
        test: impl Fn(IndexPair) -> u64,
    ) -> &[(IndexPair, u64)] {
        if self.tested.len() < self.open.len() {
            self.tested.resize(self.open.len(), Default::default());
        }
        let mut kept = 0;
        for (&pair, coming) in self.open.iter().zip(PREFETCH_AHEAD..) {
            self.open
                .get(coming)
                .inspect(|&&[_, item]| prefetch(items, item as usize));
            let bits = test(pair);
            self.tested[kept] = (pair, bits);
            kept += usize::from(bits != 0);
        }
        &self.tested[..kept]
    }

    /// Goes down one level: replaces each open pair with a `child` pair for each bit that `test` sets.
    #[inline(always)]
    pub fn descend(
        &mut self,
        test: impl Fn(IndexPair) -> u64,
        child: impl Fn(IndexPair, u32) -> IndexPair,
    ) {
        let kept = self.test(test).len();
        self.open.clear();
        for &(pair, bits) in &self.tested[..kept] {
            for bit in set_bits(bits) {
                self.open.push(child(pair, bit as u32));
            }
        }
    }
}

/// Passes the pairs to `sink` and clears them, once there are enough for a batch.
#[inline(always)]
pub(in crate::index) fn flush_if_full(pairs: &mut Vec<SlotPair>, sink: Sink) -> ControlFlow<()> {
    if pairs.len() >= PAIRS_PER_FLUSH {
        sink(pairs)?;
        pairs.clear();
    }
    ControlFlow::Continue(())
}

/// Descends the tree to `level`. Afterwards `traversal.open` holds a pair of indices for each of the `bounds` and each lane of
/// that level that it overlaps.
///
/// At most `breadth` pairs are kept on each level. Returns `Break` if that left any out.
#[inline(always)]
pub(super) fn overlapping_lanes<V: PredictionVector, S: Simd>(
    simd: S,
    bvh: &Bvh<V>,
    bounds: &[MovingAabb<V>],
    during: Option<[f32; 2]>,
    level: usize,
    breadth: usize,
    traversal: &mut Traversal,
) -> ControlFlow<()> {
    let mut flow = ControlFlow::Continue(());
    let probes = if bvh.levels().len() > level {
        bounds.len() as u32
    } else {
        0
    };
    traversal.start((0..probes).map(|probe| [probe, 0]));
    // The top level's one lane bounds the whole tree, and is not worth a test.
    for nodes in bvh.levels().iter().skip(level).rev().skip(1) {
        traversal.descend(
            #[inline(always)]
            |[probe, node]| {
                nodes[node as usize].overlaps_during(
                    simd,
                    &bounds[probe as usize],
                    bvh.params.span,
                    during,
                )
            },
            |[probe, node], lane| [probe, node * LANES as u32 + lane],
        );
        if traversal.open.len() > breadth {
            traversal.open.truncate(breadth);
            flow = ControlFlow::Break(());
        }
    }
    flow
}

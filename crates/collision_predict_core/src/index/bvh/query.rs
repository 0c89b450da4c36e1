//! Queries a tree with *probes*: proxies that are not in the tree themselves.

use core::{cell::Cell, ops::ControlFlow};

use fearless_simd::Level;

use super::lanes::set_bits;
use super::moving_aabb::MovingAabb;
use super::traversal::{Scratch, Sink, Traversal, flush_if_full, overlapping_lanes};
use super::tree::Bvh;
use crate::geometry::PredictionVector;
use crate::index::proxy::{Proxy, SlotPair};
use crate::support::parallel::with_simd;

thread_local! {
    /// Each thread reuses one traversal. Queries can come from any system, and allocating would be much of a query's cost.
    static SPARE: Cell<Traversal> = Cell::default();
}

impl<V: PredictionVector> Bvh<V> {
    /// Finds the proxies that each of the `probes` may hit. For each candidate it calls `pair` with the probe's index and the
    /// proxy's slot, and passes the pair that is returned, if any, to `sink`.
    pub fn query_many(
        &self,
        probes: &[Proxy<V>],
        scratch: &mut Scratch<V>,
        simd: Level,
        pair: impl Fn(usize, u32) -> Option<SlotPair>,
        sink: Sink,
    ) -> ControlFlow<()> {
        let Scratch {
            probe_boxes,
            traversal,
            pairs,
            ..
        } = scratch;
        probe_boxes.clear();
        probe_boxes.extend(
            probes
                .iter()
                .map(|probe| MovingAabb::around(probe, &self.params)),
        );
        pairs.clear();
        with_simd!(simd, simd => {
            overlapping_lanes(simd, self, probe_boxes, None, 0, usize::MAX, traversal)?;
            let touched = traversal.test_among(&self.leaves, #[inline(always)] |[probe, leaf]| {
                let (probe, leaf) = (&probes[probe as usize], &self.leaves[leaf as usize]);
                leaf.touches(simd, probe, None) & leaf.admits(simd, probe.filter)
            });
            for &([probe, leaf], bits) in touched {
                let slots = &self.leaves[leaf as usize].slots;
                pairs.extend(set_bits(bits).filter_map(|lane| pair(probe as usize, slots[lane])));
                flush_if_full(pairs, sink)?;
            }
            sink(pairs)
        })
    }

    /// Calls `found` with the slot of each proxy that may be hit by any probe whose path lies between those of `low` and `high`.
    /// The filter and the horizon are taken from `low`. If `during` is given, only hits between those two times count.
    ///
    /// At most `breadth` nodes are followed on each level. Returns `Break` if that left any out.
    pub fn query_between(
        &self,
        [low, high]: &[Proxy<V>; 2],
        during: Option<[f32; 2]>,
        breadth: usize,
        simd: Level,
        mut found: impl FnMut(u32),
    ) -> ControlFlow<()> {
        let around = |probe| MovingAabb::around(probe, &self.params);
        let (both, is_one) = (around(low).union(&around(high)), low.ball == high.ball);
        let mut traversal = SPARE.take();
        let flow = with_simd!(simd, simd => {
            let flow = overlapping_lanes(simd, self, &[both], during, 0, breadth, &mut traversal);
            let touched = traversal.test(#[inline(always)] |[_, leaf]| {
                let leaf = &self.leaves[leaf as usize];
                let touches = if is_one { leaf.touches(simd, low, during) } else { u64::MAX };
                touches & leaf.admits(simd, low.filter)
            });
            for &([_, leaf], bits) in touched {
                set_bits(bits).for_each(|lane| found(self.leaves[leaf as usize].slots[lane]));
            }
            flow
        });
        SPARE.set(traversal);
        flow
    }
}

//! Finds what proxies from outside a tree may hit in it.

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
    /// Questions come from any system, and allocating would be much of what one costs.
    static SPARE: Cell<Traversal> = Cell::default();
}

impl<V: PredictionVector> Bvh<V> {
    /// For each of `probes` and each proxy that it may hit, gives `pair` the probe's index and the
    /// proxy's slot, and passes what that makes of them to `sink`.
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

    /// Gives `found` the slot of each proxy that any probe between `low` and `high` may hit, between
    /// two times if there are any. The two differ only in their paths.
    /// Breaks if it had to leave out nodes beyond `breadth`.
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

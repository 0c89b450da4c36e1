//! Asks the latest tick's trees about a body that is not in them.

use fearless_simd::dispatch;

use super::{Mover, Search, bound::Bound, crew::Walk, lanes::set_bits, query::overlapping_lanes};
use crate::geometry::PredictionVector;

impl<V: PredictionVector> Search<V> {
    /// The slots of the bodies that `probe` may hit within either's horizon, each once, if its
    /// velocity may be off by up to `spread` on each axis.
    pub fn near(&self, probe: &Mover<V>, spread: f32) -> Vec<u32> {
        let (survey, age) = self.cache.latest();
        let mut corner = V::default();
        (0..V::AXES).for_each(|axis| corner[axis] = spread * (1.0 + f32::EPSILON));
        let [centre, low, high] = [V::default(), -corner, corner].map(|change| {
            let mut probe = *probe;
            probe.body.velocity = probe.body.velocity + change;
            probe.rewound(age)
        });

        let (mut slots, mut walk) = (Vec::new(), Walk::default());
        dispatch!(self.crew.workers.simd, simd => {
            for (home, tree) in survey.trees().enumerate() {
                let bound = Bound::around(&low, &tree.frame).union(&Bound::around(&high, &tree.frame));
                overlapping_lanes(simd, tree, &[bound], 0, &mut walk);
                let found = walk.test(#[inline(always)] |[_, leaf]| {
                    let leaf = &tree.leaves[leaf as usize];
                    let touches = if spread > 0.0 { u64::MAX } else { leaf.touches(simd, &centre) };
                    touches & leaf.admits(simd, probe.filter)
                });
                for &([_, leaf], bits) in found {
                    let found = set_bits(bits).map(|lane| tree.leaves[leaf as usize].slots[lane]);
                    slots.extend(found.filter(|&slot| survey.revisions.home(slot) == home));
                }
            }
        });
        slots
    }
}

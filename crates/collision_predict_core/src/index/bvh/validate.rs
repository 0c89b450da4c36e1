//! Checks the invariants of a tree, for tests.

use super::lanes::LANES;
use super::moving_aabb::MovingAabb;
use super::tree::Bvh;
use crate::geometry::PredictionVector;
use crate::index::filter::Filter;

impl<V: PredictionVector> Bvh<V> {
    /// Fails if a slot is in the tree twice, or if any bound above a proxy could hide that proxy from a search.
    pub fn validate(&self) -> Result<(), String> {
        let mut slots: Vec<_> = self.slots().collect();
        slots.sort_unstable();
        if let Some([slot, _]) = slots.array_windows().find(|[a, b]| a == b) {
            return Err(format!("slot {slot} is held twice"));
        }
        if self.levels().last().is_some_and(|top| top.len() != 1) {
            return Err("the top level has several nodes".to_owned());
        }
        for place in 0..self.len() {
            let proxy = self.leaves[place / LANES].lane(place % LANES);
            let own = MovingAabb::around(&proxy, &self.params);
            let mut lane = place;
            for (level, nodes) in self.levels().iter().enumerate() {
                lane /= LANES;
                let above = nodes[lane / LANES].lane(lane % LANES);
                if proxy.filter.is_active() && !holds(&above, &own) {
                    return Err(format!("level {level} does not hold proxy {place}"));
                }
            }
        }
        Ok(())
    }
}

/// Whether the box, the horizon and the filter of `outer` all cover those of `inner`.
fn holds<V: PredictionVector>(outer: &MovingAabb<V>, inner: &MovingAabb<V>) -> bool {
    let (ours, theirs) = (&outer.extents, &inner.extents);
    let encloses = (0..V::AXES).all(|axis| {
        let intervals = [
            (ours.start[axis], theirs.start[axis]),
            (ours.end[axis], theirs.end[axis]),
            (ours.velocity[axis], theirs.velocity[axis]),
        ];
        intervals
            .iter()
            .all(|(outer, inner)| outer.low <= inner.low && inner.high <= outer.high)
    });
    let (ours, theirs) = (outer.filter, inner.filter);
    encloses
        && outer.horizon >= inner.horizon
        && theirs.memberships & !ours.memberships == 0
        && theirs.filters & !ours.filters == 0
        && [theirs.craft, Filter::NO_CRAFT].contains(&ours.craft)
}

#[test]
fn a_box_that_is_too_small_or_a_slot_held_twice_is_found() {
    use bevy_math::Vec2;

    use super::builder::Builder;
    use super::source::all_slots;
    use crate::index::test_scenes::{ONE_THREAD, field};

    let (proxies, mut bvh) = (field::<Vec2>(700, 1), Bvh::default());
    let source = all_slots(proxies.len(), |slot: u32| proxies[slot as usize]);
    Builder::default().build(&mut bvh, &source, ONE_THREAD);
    assert_eq!(bvh.validate(), Ok(()));
    bvh.levels[1][0].extents.end[0].high[3] -= 1.0;
    assert!(bvh.validate().unwrap_err().contains("level 1"));
    bvh.leaves[0].slots[0] = bvh.leaves[9].slots[2];
    assert!(bvh.validate().unwrap_err().contains("twice"));
}

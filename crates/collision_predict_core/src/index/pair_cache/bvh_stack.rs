//! A stack of ever smaller trees, which allows updates although each tree is immutable (the logarithmic method of Bentley and
//! Saxe).
//!
//! Each tick's stale proxies go into a new tree, along with the proxies of any trees that are not much larger. So the stack stays
//! low, and each proxy takes part in only a few builds.

use crate::geometry::PredictionVector;
use crate::index::bvh::{Builder, Bvh, SUBTREE, Source};
use crate::index::proxy::Proxy;
use crate::support::buffers::resize;
use crate::support::parallel::Workers;

/// A tree is merged into the new tree unless it has more than this many times as many proxies.
const GROWTH: usize = 3;
/// A merge may hold at most the number of slots divided by this, because a larger merge would make its tick slow.
const LARGEST_PART: usize = 8;
/// A stack of this many trees ignores the limit on the size of a merge, so that the number of a tree always fits in a byte.
const TALL: usize = 32;

/// A base tree of all the proxies, and upper trees of the proxies that have been replaced since the base was built.
#[derive(Default)]
pub(in crate::index) struct BvhStack<V: PredictionVector> {
    /// Every proxy as it was when the list was built. This tree is never merged.
    pub base: Bvh<V>,
    /// The upper trees, oldest first. Those from index `depth` on are spare buffers.
    upper: Vec<Bvh<V>>,
    depth: usize,
    /// Indexed by slot: the number of the tree that has the slot's latest proxy. The base is number 0.
    homes: Vec<u8>,
    /// The slots of the tree that is being built.
    members: Vec<u32>,
}

impl<V: PredictionVector> BvhStack<V> {
    /// Removes every tree except the base.
    pub(super) fn clear_upper(&mut self) {
        self.depth = 0;
        self.homes.clear();
    }

    /// Each tree, with a function that says whether that tree has the latest proxy of a slot.
    pub fn trees(&self) -> impl Iterator<Item = (&Bvh<V>, impl Fn(u32) -> bool)> {
        let trees = [&self.base].into_iter().chain(&self.upper[..self.depth]);
        trees.zip(0..).map(move |(bvh, number)| {
            let home = move |slot: u32| self.homes.get(slot as usize).copied().unwrap_or(0);
            (bvh, move |slot| home(slot) == number)
        })
    }

    /// How many proxies the upper trees hold, counting those that have since been replaced.
    pub(super) fn upper_len(&self) -> usize {
        self.upper[..self.depth].iter().map(Bvh::len).sum()
    }

    /// Replaces the proxies of the `stale` slots, and returns the new tree that holds them. `slots` is the total number of slots.
    pub(super) fn push(
        &mut self,
        stale: &[u32],
        slots: usize,
        proxy: impl Fn(u32) -> Proxy<V> + Sync,
        builder: &mut Builder<V>,
        workers: Workers,
    ) -> &Bvh<V> {
        resize(&mut self.homes, slots);
        self.members.clear();
        self.members.extend(stale);
        stale.iter().for_each(|&slot| self.homes[slot as usize] = 0);
        while let Some(top) = self.upper[..self.depth].last()
            && top.len() <= GROWTH * self.members.len()
            && (top.len() + self.members.len() <= SUBTREE.max(slots / LARGEST_PART)
                || self.depth >= TALL)
        {
            let at_home = |&slot: &u32| usize::from(self.homes[slot as usize]) == self.depth;
            self.members.extend(top.slots().filter(at_home));
            self.depth -= 1;
        }

        if self.upper.len() == self.depth {
            self.upper.push(Bvh::default());
        }
        let source = Source {
            len: self.members.len(),
            slot: |index| self.members[index],
            proxy,
        };
        builder.build(&mut self.upper[self.depth], &source, workers);
        self.depth += 1;
        for &slot in &self.members {
            self.homes[slot as usize] = self.depth as u8;
        }
        &self.upper[self.depth - 1]
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::Vec2;

    use super::*;
    use crate::index::test_scenes::{ONE_THREAD, field};

    #[test]
    fn merges_stay_small_until_the_stack_is_tall_and_each_slot_has_one_home() {
        const SLOTS: usize = 8000;
        let proxies = field::<Vec2>(SLOTS, 6);
        let is_active = |&slot: &u32| proxies[slot as usize].filter.is_active();
        let (mut stack, mut builder) = (BvhStack::default(), Builder::default());
        for round in 0..300 {
            let stale: Vec<_> = (round % 10..SLOTS as u32).step_by(10).collect();
            let was_tall = stack.depth >= TALL;
            let newest = stack.push(
                &stale,
                SLOTS,
                |slot| proxies[slot as usize],
                &mut builder,
                ONE_THREAD,
            );
            assert!(was_tall || newest.len() <= SLOTS / LARGEST_PART);
        }
        assert!(
            (TALL - 1..2 * TALL).contains(&stack.depth),
            "{}",
            stack.depth
        );
        let mut latest: Vec<_> = stack
            .trees()
            .flat_map(|(bvh, is_latest)| bvh.slots().filter(move |&slot| is_latest(slot)))
            .collect();
        latest.sort_unstable();
        assert!(latest.into_iter().eq((0..SLOTS as u32).filter(is_active)));
    }
}

//! Lists the pairs that may meet across the edge of a world that wraps.
//!
//! The broad phase has those of the bodies that fly straight, and the cache for curves has those of the bodies that it holds. If the other
//! bodies are few, each searches for its own. Otherwise every body that crosses an edge does.

use super::curves::search_for_each;
use super::scene::Scene;
use super::sight::Sight;
use crate::geometry::PredictionVector;
use crate::index::{Proxies, SlotPair};
use crate::support::completeness::Completeness;

/// The other bodies are few if they are fewer than one in this many, which is about the share that cross an edge.
const FEW: usize = 8;

impl<V: PredictionVector> Scene<V> {
    /// Lists each pair that may meet across an edge, some of them more than once, apart from those that the broad phase's own search will find.
    pub(super) fn list_pairs_across_seams(
        &self,
        most: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> Completeness {
        let (bodies, slots) = (&self.bodies, self.bodies.records().len());
        let cache = self.curves.cache_for(&bodies.wrap);
        let others = cache.map_or(bodies.curved() + slots - bodies.usable_slots(), |cache| {
            bodies.len().saturating_sub(cache.held())
        });
        let searchers = if self.broad_phase.covers_seams(&bodies.wrap)
            && FEW * others < bodies.usable_slots()
        {
            pairs.extend(self.broad_phase.cached_pairs_across_seams(&bodies.wrap));
            pairs.extend(
                cache
                    .into_iter()
                    .flat_map(|cache| cache.due_pairs_across_seams()),
            );
            let is_other = |&slot: &u32| {
                let kind = bodies.kind(slot);
                cache.map_or(kind.is_curved() || kind.is_fixed(), |cache| {
                    !cache.holds(slot)
                }) && bodies.records()[slot as usize].filter.is_active()
            };
            &Vec::from_iter((0..slots as u32).filter(is_other).take(others))
        } else {
            &self.seams().crossers
        };
        search_for_each(searchers, self.workers(), most, pairs, &|slot, found| {
            self.add_across_seams(slot, found)
        })
    }

    /// Adds the bodies that the one in a `slot` may meet across the edge, and drops all that it may not pair with.
    pub(super) fn add_across_seams(&self, slot: u32, found: &mut Vec<u32>) {
        let (bodies, own, mut more) = (&self.bodies, self.bodies.view(slot), Vec::new());
        if bodies.wrap.is_on() {
            self.across_seams(
                own,
                (bodies.longest_horizon(), bodies.step_padding(slot).into()),
                found,
                &mut |own, found| {
                    self.near_in_place(own, Sight::Mutual, 0.0, usize::MAX, &mut more);
                    found.append(&mut more);
                    self.add_last_steps(own, slot, found);
                },
            );
        }
        found.retain(|&other| own.filter.admits(bodies.records()[other as usize].filter));
    }
}

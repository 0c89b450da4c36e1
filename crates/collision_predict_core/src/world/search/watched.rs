//! Finds the pairs of a few watched bodies, by one search for each.

use super::curves::search_for_each;
use super::scene::Scene;
use super::sight::Sight;
use crate::geometry::PredictionVector;
use crate::index::{Proxies, SlotPair};
use crate::support::completeness::Completeness;

/// A search for one body costs about as much as finding all the pairs of this many. With more watched bodies than that allows, all
/// pairs are found, and the others are dropped.
const BODIES_PER_SEARCH: usize = 16;
/// So few searches cost little in any world.
const FEW: usize = 8;

impl<V: PredictionVector> Scene<V> {
    /// Whether this tick's search starts from the watched bodies.
    pub(super) fn starts_from_watched(&self) -> bool {
        self.bodies.settings.is_watching
            && self.bodies.watched().len() <= FEW + self.bodies.unfixed() / BODIES_PER_SEARCH
    }

    /// Lists each pair of a watched body that may touch, or that may have come near in the last step, some of them more than once.
    /// Following a craft has listed the pairs of its future already. The search is cut off past `most` pairs.
    pub(super) fn list_watched_pairs(
        &self,
        most: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> Completeness {
        let bodies = &self.bodies;
        search_for_each(
            bodies.watched(),
            self.workers(),
            most,
            pairs,
            &|slot, found| {
                let own = bodies.view(slot);
                if !own.filter.is_active() {
                    return;
                } else if !own.kind.is_followed() {
                    self.near(own, Sight::Mutual, 0.0, usize::MAX, found);
                }
                if bodies.settings.tracks_steps {
                    let proxy = if own.kind.is_fixed() {
                        own.proxy()
                    } else {
                        bodies.proxy(slot)
                    };
                    _ = self.broad_phase.query(&proxy, 0.0, usize::MAX, found);
                    self.scenery
                        .query(&proxy.ball, [-bodies.look_back(), 0.0], usize::MAX, found);
                }
                found.retain(|&other| own.filter.admits(bodies.records()[other as usize].filter));
            },
        )
    }
}

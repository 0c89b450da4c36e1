//! Finds the pairs of a few bodies, by one search for each, as the watched bodies need.

use super::curves::search_for_each;
use super::scene::Scene;
use super::sight::Sight;
use crate::geometry::PredictionVector;
use crate::index::SlotPair;
use crate::support::completeness::Completeness;
use crate::world::store::BodyView;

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
                    self.near_in_place(own, Sight::Mutual, 0.0, usize::MAX, found);
                }
                self.add_last_steps(own, slot, found);
                self.add_across_seams(slot, found);
            },
        )
    }

    /// Adds the bodies that `own`, which is an image of the body in a `slot`, may have come near in the last step.
    pub(super) fn add_last_steps(&self, own: BodyView<V>, slot: u32, found: &mut Vec<u32>) {
        let bodies = &self.bodies;
        if bodies.settings.tracks_steps {
            let mut proxy = own.proxy();
            proxy.ball.radius += bodies.step_padding(slot);
            if own.is_curved() {
                proxy.horizon = 0.0;
            }
            _ = self.broad_phase.query(&proxy, 0.0, usize::MAX, found);
            self.scenery
                .query(&proxy.ball, [-bodies.look_back(), 0.0], usize::MAX, found);
        }
    }
}

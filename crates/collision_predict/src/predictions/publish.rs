//! The last step of a tick: from the core's results to the resource and the messages.

use bevy_ecs::{prelude::*, system::SystemParam};
use collision_predict_core::{
    geometry::PredictionVector,
    world::{BodyStore, Results},
};

use super::messages::{PredictedCollision, PredictedNearMiss};
use super::outbox::Outbox;
use super::resource::Predictions;
use crate::ids::entity_of;

/// The resource and the message writers that receive one dimension's results.
#[derive(SystemParam)]
pub(crate) struct Publisher<'w, 's, V: PredictionVector> {
    predictions: ResMut<'w, Predictions<V>>,
    collisions: Outbox<'w, 's, PredictedCollision<V>>,
    near_misses: Outbox<'w, 's, PredictedNearMiss>,
}

impl<V: PredictionVector> Publisher<'_, '_, V> {
    pub fn publish(&mut self, results: &Results<V>, bodies: &BodyStore<V>) {
        let predictions = &mut *self.predictions;
        let collisions = results.collisions.iter().map(|hit| {
            PredictedCollision::new(
                entity_of(hit.ids[0]),
                entity_of(hit.ids[1]),
                hit.impact,
                hit.approach,
            )
            .with_contacts_before(bodies.contacts_before(hit.ids, hit.impact.time))
        });
        let near_misses = results.near_misses.iter().map(|miss| {
            PredictedNearMiss::new(
                entity_of(miss.ids[0]),
                entity_of(miss.ids[1]),
                miss.approach,
            )
        });
        refill(&mut predictions.collisions, collisions);
        refill(&mut predictions.near_misses, near_misses);
        predictions.truncated = !results.completeness.is_whole();
        predictions.endless_horizon = results.endless_horizon;
        predictions.crafts.clone_from(&bodies.crafts);
        predictions.by_entity.take();
        self.collisions.write(&predictions.collisions);
        self.near_misses.write(&predictions.near_misses);
    }
}

/// Replaces the contents of a `list`, and frees the spare capacity that a burst of predictions left behind.
fn refill<T>(list: &mut Vec<T>, items: impl ExactSizeIterator<Item = T>) {
    /// Room for this many items takes too little memory to be worth giving back.
    const NEGLIGIBLE: usize = 4096;
    list.clear();
    list.shrink_to(NEGLIGIBLE + 4 * items.len());
    list.extend(items);
}

//! Turns what the threads found into the resource and the messages.

use bevy_ecs::{prelude::*, system::SystemParam};

use super::messages::{PredictedCollision, PredictedNearMiss};
use super::ordering::Sorter;
use super::resource::Predictions;
use crate::geometry::PredictionVector;
use crate::warnings::WarnedAbout;

/// One thread's predictions, in no particular order.
#[derive(Default)]
pub(crate) struct Unsorted<V: PredictionVector> {
    pub collisions: Vec<PredictedCollision<V>>,
    pub near_misses: Vec<PredictedNearMiss>,
}

#[derive(SystemParam)]
pub(crate) struct Publisher<'w, 's, V: PredictionVector> {
    predictions: ResMut<'w, Predictions<V>>,
    collisions: MessageWriter<'w, PredictedCollision<V>>,
    near_misses: MessageWriter<'w, PredictedNearMiss>,
    sorter: Local<'s, Sorter>,
    warned_limit: Local<'s, WarnedAbout<usize>>,
}

impl<V: PredictionVector> Publisher<'_, '_, V> {
    /// Publishes the soonest `limit` of all that is in `parts`, collisions first.
    pub fn publish(&mut self, parts: &[impl AsRef<Unsorted<V>>], limit: usize, is_truncated: bool) {
        let predictions = &mut *self.predictions;
        predictions.by_entity.take();
        predictions.truncated = is_truncated;
        self.sorter.soonest_first(
            parts,
            |part| &part.as_ref().collisions,
            |hit| (hit.impact.time, hit.a, hit.b),
            &mut predictions.collisions,
        );
        predictions.collisions.truncate(limit);
        self.collisions
            .write_batch(predictions.collisions.iter().copied());

        self.sorter.soonest_first(
            parts,
            |part| &part.as_ref().near_misses,
            |miss| (miss.approach.time, miss.a, miss.b),
            &mut predictions.near_misses,
        );
        predictions
            .near_misses
            .truncate(limit - predictions.collisions.len());
        self.near_misses
            .write_batch(predictions.near_misses.iter().copied());

        if is_truncated && self.warned_limit.is_new(limit) {
            log::warn!(
                "There are more than {limit} predictions, so some are left out. Raise \
                 PredictionSettings::max_predictions, or use PredictionLayers or a shorter horizon."
            );
        }
    }
}

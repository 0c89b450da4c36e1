//! Turns what the threads found into the resource and the messages.

use bevy_ecs::{prelude::*, system::SystemParam};
use smallvec::SmallVec;

use super::messages::{PredictedCollision, PredictedNearMiss};
use super::ordering::Sorter;
use super::outbox::Outbox;
use super::resource::Predictions;
use crate::bodies::BodyStore;
use crate::geometry::PredictionVector;

/// A truncated tick keeps at most this many predictions. They are no guide to which are the soonest,
/// and more would only slow a game that is in trouble already.
pub(crate) const KEPT_WHEN_TRUNCATED: usize = 10_000;

/// One thread's predictions, in no particular order.
#[derive(Default)]
pub(crate) struct Unsorted<V: PredictionVector> {
    pub collisions: Vec<PredictedCollision<V>>,
    pub near_misses: Vec<PredictedNearMiss>,
}

#[derive(SystemParam)]
pub(crate) struct Publisher<'w, 's, V: PredictionVector> {
    predictions: ResMut<'w, Predictions<V>>,
    collisions: Outbox<'w, 's, PredictedCollision<V>>,
    near_misses: Outbox<'w, 's, PredictedNearMiss>,
    sorter: Local<'s, Sorter>,
}

impl<V: PredictionVector> Publisher<'_, '_, V> {
    /// Gives back the memory that a burst took.
    pub fn shrink(&mut self) {
        *self.sorter = Sorter::default();
        *self.predictions = Predictions::default();
    }

    /// Publishes what is in `parts`. With a `cut`, the tick is truncated, and keeps only that many.
    /// `settle` may drop some of the sorted lists, and returns whether anything is in doubt.
    pub fn publish(
        &mut self,
        parts: &[impl AsRef<Unsorted<V>>],
        bodies: &BodyStore<V>,
        cut: Option<usize>,
        endless_horizon: Option<f32>,
        settle: impl FnOnce(&mut Vec<PredictedCollision<V>>, &mut Vec<PredictedNearMiss>) -> bool,
    ) {
        let (predictions, most) = (&mut *self.predictions, cut.unwrap_or(usize::MAX));
        predictions.by_entity.take();
        predictions.endless_horizon = endless_horizon;
        predictions.crafts.clone_from(&bodies.crafts);
        self.sorter.soonest_first(
            &firsts(parts.iter().map(|part| &part.as_ref().collisions), most),
            |hit| (hit.impact.time, [hit.a, hit.b]),
            bodies,
            &mut predictions.collisions,
        );
        predictions.collisions.truncate(most);
        self.sorter.soonest_first(
            &firsts(parts.iter().map(|part| &part.as_ref().near_misses), most),
            |miss| (miss.approach.time, [miss.a, miss.b]),
            bodies,
            &mut predictions.near_misses,
        );
        predictions
            .near_misses
            .truncate(most - predictions.collisions.len());
        predictions.truncated =
            settle(&mut predictions.collisions, &mut predictions.near_misses) || cut.is_some();
        self.collisions.write(&predictions.collisions);
        self.near_misses.write(&predictions.near_misses);
    }
}

/// At most `count` items of each part that has any.
fn firsts<'a, T>(parts: impl Iterator<Item = &'a Vec<T>>, count: usize) -> SmallVec<[&'a [T]; 8]> {
    let parts = parts.map(|items| &items[..items.len().min(count)]);
    parts.filter(|items| !items.is_empty()).collect()
}

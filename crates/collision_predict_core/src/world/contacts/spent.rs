//! Takes the crafts that are spent out of the journeys of a tick.
//!
//! Crafts are followed before the search that finds the impacts of the tick just gone. A shot that one of those has stopped is still
//! among them then, and may have turned some, or stopped a shot that would have.

use super::stage::Stage;
use super::visits::follow_linked;
use crate::geometry::PredictionVector;
use crate::world::search::Scene;
use crate::world::store::Extras;

/// If any craft is spent, follows again those that come near shots, with all that they meet. Returns whether any journey has changed.
pub(crate) fn follow_without_spent<V: PredictionVector>(scene: &mut Scene<V>) -> bool {
    let bodies = &scene.bodies;
    if bodies.spent.is_empty() {
        return false;
    }
    let may_change = |&slot: &u32| {
        let own = bodies.view(slot);
        own.stopper().is_none()
            && own
                .journey()
                .is_some_and(|journey| journey.depends_on_stops)
    };
    let seeds: Vec<_> = scene
        .journeys
        .slots
        .iter()
        .copied()
        .filter(may_change)
        .collect();
    if seeds.is_empty() {
        return false;
    }
    let stage = Stage {
        scene,
        layers: [scene.journeys.clone()].into_iter().collect(),
        until: scene.journeys.until,
    };
    let outcome = follow_linked(
        &stage,
        seeds,
        (None, None),
        (true, scene.limits().pairs + 1),
    );
    drop(stage);
    let has_changed = |(&slot, new): (&u32, &Extras<V>)| {
        let old = bodies.view(slot);
        old.stopper().is_none()
            && !old
                .journey()
                .zip(new.journey.as_deref())
                .is_some_and(|(old, new)| old.met == new.met && old.impacts == new.impacts)
    };
    let any_has_changed = outcome
        .journeys
        .slots
        .iter()
        .zip(&outcome.journeys.extras)
        .any(has_changed);
    if any_has_changed {
        scene.add_journeys(outcome.journeys, outcome.pairs);
    }
    any_has_changed
}

//! Finds the [dormant](BodyView::is_dormant) bodies that must be followed.
//!
//! A craft that is followed rouses those that it touches. A body that is immovable rouses those that are near its path.

use std::collections::BTreeSet;

use crate::geometry::{Body, PredictionVector};
use crate::world::search::{Scene, Sight};
use crate::world::store::BodyView;

/// If a simulation still touches dormant bodies after this many tries, they are all roused.
const MOST_TRIES: usize = 6;

/// Adds to some `slots` those of the dormant bodies that an immovable `body` may knock.
pub(super) fn add_knocked_by<V: PredictionVector>(
    scene: &Scene<V>,
    body: BodyView<V>,
    slots: &mut Vec<u32>,
) {
    let (bodies, mut near) = (&scene.bodies, Vec::new());
    if bodies.has_dormant() && !body.is_still() && bodies.surfaces.get(body.id).is_some() {
        scene.near(body, Sight::Mutual, 0.0, usize::MAX, &mut near);
        slots.extend(near.into_iter().filter(|&slot| {
            bodies.view(slot).is_dormant() && bodies.view(slot).is_turned_by(body)
        }));
    }
}

/// The slots of the dormant bodies that the tick's immovable bodies may knock.
pub(super) fn knocked_by_immovables<V: PredictionVector>(scene: &Scene<V>) -> Vec<u32> {
    let (bodies, mut slots) = (&scene.bodies, Vec::new());
    if bodies.has_dormant() && !bodies.settings.is_moving {
        let immovables = bodies
            .unkept_slots()
            .map(|slot| bodies.view(slot))
            .filter(|body| body.response().is_none());
        immovables.for_each(|body| add_knocked_by(scene, body, &mut slots));
    }
    with_their_heaps(scene, slots, 0)
}

/// The dormant bodies among some `touched` slots, with the rest of their crafts and all the dormant bodies that lie in a heap with
/// them. Rousing those together saves a try for each. `tries` counts the simulations so far.
pub(super) fn with_their_heaps<V: PredictionVector>(
    scene: &Scene<V>,
    mut touched: Vec<u32>,
    tries: usize,
) -> Vec<u32> {
    let (bodies, mut found) = (&scene.bodies, BTreeSet::new());
    let is_dormant = |&slot: &u32| bodies.view(slot).is_dormant();
    if tries >= MOST_TRIES && touched.iter().any(is_dormant) {
        return (0..bodies.records().len() as u32)
            .filter(is_dormant)
            .collect();
    }
    while let Some(slot) = touched.pop() {
        if is_dormant(&slot) && found.insert(slot) {
            let body = bodies.view(slot);
            touched.extend(
                bodies
                    .crafts
                    .members(body.craft())
                    .filter_map(|id| Some(bodies.slot(id)? as u32)),
            );
            scene.scenery.query(
                &Body {
                    radius: 2.0 * body.ball.radius,
                    ..body.ball
                },
                [0.0; 2],
                usize::MAX,
                &mut touched,
            );
        }
    }
    found.into_iter().collect()
}

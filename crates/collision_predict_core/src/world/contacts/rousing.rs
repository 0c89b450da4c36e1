//! Finds the [dormant](BodyView::is_dormant) bodies that must be followed.
//!
//! A craft that is followed rouses those that it touches. A body that is immovable rouses those that are near its path.

use std::collections::BTreeSet;

use crate::geometry::{Body, PredictionVector};
use crate::world::search::Scene;
use crate::world::store::BodyView;

/// If a simulation still touches dormant bodies after this many tries, each further try doubles the gaps that a heap may have.
const PATIENT_TRIES: usize = 4;

/// Adds to some `slots` those of the dormant bodies that an immovable `body` may knock by the time `until`.
pub(super) fn add_knocked_by<V: PredictionVector>(
    scene: &Scene<V>,
    body: BodyView<V>,
    until: f32,
    slots: &mut Vec<u32>,
) {
    let (bodies, mut near) = (&scene.bodies, Vec::new());
    if body.may_knock_dormant() {
        scene.query_fixed_until(body, until, 0.0, usize::MAX, &mut near);
        slots.extend(near.into_iter().filter(|&slot| {
            bodies.view(slot).is_dormant() && bodies.view(slot).is_turned_by(body)
        }));
    }
}

/// The slots of the dormant bodies that the immovable bodies `among` some slots may knock by the time `until`.
pub(super) fn knocked_by_immovables<V: PredictionVector>(
    scene: &Scene<V>,
    among: impl Iterator<Item = u32>,
    until: f32,
) -> Vec<u32> {
    let (bodies, mut slots) = (&scene.bodies, Vec::new());
    if bodies.has_dormant() && !bodies.settings.is_moving {
        let immovables = among
            .map(|slot| bodies.view(slot))
            .filter(|body| body.response().is_none());
        immovables.for_each(|body| add_knocked_by(scene, body, until, &mut slots));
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
    let radii = libm::exp2f(1.0 + tries.saturating_sub(PATIENT_TRIES) as f32);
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
                    radius: radii * body.ball.radius,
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

//! Tells whether a miss that is hours ahead is too close to call.

use crate::geometry::{Approach, PredictionVector, WideVector};
use crate::solve::Budget;
use crate::support::id::Id;
use crate::world::pairs;
use crate::world::search::{LONG_LOOK, Scene};
use crate::world::store::BodyView;

/// An orbit that is integrated again from a later state moves by up to this share of how far it goes. The first is for a state in
/// `f32`, and the second for a precise one. For two crafts in low orbits, six hours ahead, they come to 320 m and 10 m.
const DRIFT: [f64; 2] = [1e-6, 3e-8];

/// Whether any body that a `host` stands for passes the body `other` so closely, and so far ahead, that the error of their orbits could
/// make it a hit.
pub(crate) fn may_graze<V: PredictionVector>(scene: &Scene<V>, [host, other]: [Id; 2]) -> bool {
    let bodies = &scene.bodies;
    let Some(other) = bodies.get(other).filter(|_| bodies.attracted() > 0) else {
        return false;
    };
    let mut own = bodies.covered_by(host);
    own.any(|own| {
        own.horizon > LONG_LOOK && own.pairs_with(other) && is_too_close_to_call([own, other])
    })
}

fn is_too_close_to_call<V: PredictionVector>(pair: [BodyView<V>; 2]) -> bool {
    let attracted = pair
        .iter()
        .filter(|body| body.course().is_some_and(|course| course.is_attracted));
    let Some(drift) = attracted
        .map(|body| DRIFT[usize::from(body.is_precise())])
        .reduce(f64::max)
    else {
        return false;
    };
    let speeds: f64 = pair
        .iter()
        .map(|body| body.ball.velocity.widen().length())
        .sum();
    pairs::approach(pair, pair[0].horizon, &mut Budget::for_question()).is_ok_and(
        |Approach {
             time, clearance, ..
         }| {
            time > LONG_LOOK && f64::from(clearance.abs()) <= drift * speeds * f64::from(time)
        },
    )
}

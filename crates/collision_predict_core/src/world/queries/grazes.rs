//! Tells whether a miss that is hours ahead is too close to call.

use crate::geometry::{PredictionVector, WideVector};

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
    let is_attracted = |body: &BodyView<V>| body.course().is_some_and(|course| course.is_attracted);
    bodies
        .covered_by(host)
        .filter(|own| own.horizon > LONG_LOOK && own.pairs_with(other))
        .any(|own| {
            let pair = [own, other];
            let nearest = || pairs::approach(pair, own.horizon, &mut Budget::for_question()).ok();
            pair.iter()
                .any(is_attracted)
                .then(nearest)
                .flatten()
                .is_some_and(|approach| {
                    let (time, is_precise) = (
                        f64::from(approach.time),
                        pair.iter()
                            .filter(|it| is_attracted(it))
                            .all(|it| it.is_precise()),
                    );
                    let travelled = time
                        * (own.ball.velocity.widen().length()
                            + other.ball.velocity.widen().length());
                    approach.time > LONG_LOOK
                        && f64::from(approach.clearance.abs())
                            <= DRIFT[usize::from(is_precise)] * travelled
                })
        })
}

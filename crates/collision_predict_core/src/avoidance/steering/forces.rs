//! How thrust, drag and gravity affect a craft that steers.
//!
//! A craft that can cancel its forces flies as it chooses, in straight lines. A craft that cannot is *overpowered*, and must
//! dodge along its true curve. Neither counts as clear while its gravity or its thrust would carry it into something.

use crate::support::id::Id;

use crate::avoidance::blocking::blocks_at;
use crate::geometry::{PredictionVector, WideVector};
use crate::solve::Budget;
use crate::world::search::Scene;
use crate::world::search::Sight;
use crate::world::store::BodyView;
use crate::world::timeline::Timeline;

/// Whether forces may change the velocity of a body's craft by more than `max_change` in a `tick`.
pub(super) fn is_overpowered<V: PredictionVector>(
    own: BodyView<V>,
    max_change: f64,
    tick: f64,
) -> bool {
    own.course()
        .filter(|_| max_change.is_finite())
        .is_some_and(|course| {
            let pull = if course.is_attracted {
                own.store.gravity.strongest_pull(course.craft)
            } else {
                0.0
            };
            let drag = f64::from(course.drag) * course.velocity.widen().length();
            (course.acceleration.widen().length() + pull + drag) * tick > max_change
        })
}

/// Whether a craft that falls, thrusts or `is_overpowered` would hit anything within its horizon, if it set out at a `velocity`
/// and steered no more. Bodies in `steered` slots give way, so they do not count. A test that is cut short counts as a hit.
pub(super) fn would_crash<V: PredictionVector>(
    scene: &Scene<V>,
    (craft, is_overpowered): (Id, bool),
    (velocity, horizon): (V, f32),
    steered: impl Fn(u32) -> bool,
) -> bool {
    let (bodies, mut slots) = (&scene.bodies, Vec::new());
    let falls = |own: &BodyView<V>| {
        own.course()
            .is_some_and(|it| is_overpowered || it.is_attracted || it.acceleration != V::default())
    };
    bodies.covered_by(craft).filter(falls).any(|own| {
        let (mut timeline, mut budget) =
            (Timeline::new(scene, Some(craft)), Budget::for_question());
        own.coasting(velocity, |own| {
            scene.near(own, Sight::Own, 0.0, usize::MAX, &mut slots);
            let others = slots
                .iter()
                .filter(|&&slot| !steered(slot))
                .map(|&slot| bodies.view(slot));
            others.filter(|&other| own.pairs_with(other)).any(|other| {
                let horizon = timeline.lasts_until(other, None, horizon.min(own.horizon));
                !matches!(
                    blocks_at([own, other], [horizon, 0.0], &mut budget),
                    Ok(None)
                )
            })
        })
    })
}

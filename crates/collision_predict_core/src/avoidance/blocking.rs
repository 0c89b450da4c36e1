//! Tests whether a body blocks one given velocity. The test is exact on any path, whereas velocity obstacles err on the safe
//! side.

use super::tangents::nearnesses;
use crate::geometry::{PredictionVector, WideVector};
use crate::solve::{Budget, CutShort, KEPT};
use crate::world::images::{needs_placing, soonest_time};
use crate::world::pairs::{first_touch, followed, impacts, meet_in_journey, with_pair};
use crate::world::queries::{Answer, Trial};
use crate::world::store::{BodyView, OrderKey};

/// A body that rests on a level may sink in by this share of its radius, which is more than the rounding error on a slope.
const SINKAGE: f64 = 1e-3;

/// The time at which `own` first comes within `margin` of `other`, if that is within `horizon` seconds. If they are that near
/// already, it is the time at which they first draw nearer. Leaving an overlap counts as safe.
pub(crate) fn blocks_at<V: PredictionVector>(
    pair @ [own, other]: [BodyView<V>; 2],
    [horizon, margin]: [f32; 2],
    budget: &mut Budget,
) -> Result<Option<f32>, CutShort> {
    if meet_in_journey(pair) {
        return first_touch(pair, [0.0, horizon], budget);
    } else if needs_placing(pair) {
        return soonest_time(pair, [followed(pair, horizon), margin], &mut |pair| {
            blocks_at(pair, [horizon, margin], budget)
        });
    }
    let (mut gap, mut is_closing) = (f64::INFINITY, false);
    nearnesses(pair, margin.into(), budget, &mut |near| {
        gap = gap.min(near.gap);
        is_closing |= near.normal.dot(near.velocity) < 0.0;
    })?;
    let (radius, is_bent) = (f64::from(own.ball.radius), own.is_bent() || other.is_bent());
    if is_closing {
        Ok(Some(0.0))
    } else if gap > 0.0 {
        own.widened(margin.min((KEPT * gap) as f32), |own| {
            first_touch([own, other], [0.0, horizon], budget)
        })
    } else if other.figure().is_convex() && !is_bent {
        Ok(None)
    } else {
        // Touching the floor of a level must not hide its walls, nor a later fall back onto that floor.
        let depth = SINKAGE * radius - gap;
        let sinks = match is_buried(own, gap) {
            true => None,
            false => with_pair(pair, followed(pair, horizon), |pair| {
                pair.as_shapes(budget, |pair| pair.sinking(depth))
            })?,
        };
        if sinks.is_some() {
            return Ok(sinks);
        }
        Ok(impacts(pair, horizon, budget)?
            .map(|(impact, _)| impact.time)
            .find(|&time| time > 0.0))
    }
}

/// Whether `own`, with this negative `gap`, is so deep in another body that it can only leave.
pub(crate) fn is_buried<V: PredictionVector>(own: BodyView<V>, gap: f64) -> bool {
    -gap > f64::from(own.ball.radius) / 2.0
}

/// A body that rules a velocity out.
#[derive(Clone, Copy)]
pub(super) struct Blocker {
    /// The time from [`blocks_at`].
    pub time: f32,
    pub slot: u32,
    pub is_convex: bool,
    /// Breaks a tie between equal times, in the same way on every peer.
    rank: (OrderKey, u32),
}

/// Redirects the `trial` to a `velocity`, and finds a body that blocks it with this `margin`. The `likely` blocker is tried
/// first, which is much quicker than a search. If that body does not block, the answer is the body that blocks soonest.
pub(super) fn find_blocker<V: PredictionVector>(
    trial: &mut Trial<V>,
    (velocity, margin): (V, f32),
    likely: Option<Blocker>,
) -> Answer<Option<Blocker>> {
    trial.redirect(velocity, margin);
    let (mut budget, mut soonest) = (Budget::for_question(), None::<Blocker>);
    let mut test =
        |pair @ [_, other]: [BodyView<V>; 2], horizon: f32, soonest: &mut Option<Blocker>| {
            if let Some(time) = blocks_at(pair, [horizon, margin], &mut budget)?
                && let Some(slot) = other.store.slot(other.id)
            {
                let (rank, is_convex) = (other.store.rank(other.id), other.figure().is_convex());
                let blocker = Blocker {
                    time,
                    slot: slot as u32,
                    is_convex,
                    rank,
                };
                *soonest = soonest
                    .filter(|old| (old.time, old.rank) <= (time, rank))
                    .or(Some(blocker));
            }
            Ok(())
        };
    if let Some(likely) = likely {
        trial.each_pair_with(likely.slot, &mut |pair, horizon| {
            test(pair, horizon, &mut soonest)
        })?;
    }
    if soonest.is_none() {
        trial.each_pair(0.0, &mut |pair, horizon| test(pair, horizon, &mut soonest))?;
    }
    Ok(soonest)
}

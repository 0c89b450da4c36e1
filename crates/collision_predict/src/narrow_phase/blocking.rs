//! Whether one body rules out the very velocity that another has. It is exact on any paths, where obstacles are only cautious.

use super::curved::CurvedPair;
use super::pair::{Budget, followed, impact};
use super::shaped::{KEPT, ShapedBodies};
use super::sweep::CutShort;
use super::tangents::nearnesses;
use crate::bodies::BodyView;
use crate::geometry::{PredictionVector, WideVector};
use crate::settings::{CheckedSettings, FOR_EVER};

/// What rests on a level may sink in by this share of its radius, which is more than the rounding of a slope.
const SINKAGE: f64 = 1e-3;

/// When `own` first comes within `margin` of `other`, within `horizon` seconds. If they are that near now, it is when they
/// first draw nearer. To leave an overlap counts as safe.
pub(crate) fn blocks_at<V: PredictionVector>(
    pair @ [own, other]: [BodyView<V>; 2],
    [horizon, margin]: [f32; 2],
    settings: &CheckedSettings,
    budget: &mut Budget,
) -> Result<Option<f32>, CutShort> {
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
            first_touch([own, other], [0.0, horizon], settings, budget)
        })
    } else if (other.figure().is_convex() && !is_bent) || is_buried(own, gap) {
        Ok(None)
    } else {
        // The floor of a level must not hide its walls, nor the fall back onto itself.
        let (depth, followed) = (SINKAGE * radius - gap, followed(own, other, horizon));
        budget.spend(|work| ShapedBodies::with(pair, followed, work, |pair| pair.sinking(depth)))
    }
}

/// Whether a body with this `gap` is so deep in another that its only way is out. The other then blocks nothing later on.
pub(crate) fn is_buried<V: PredictionVector>(own: BodyView<V>, gap: f64) -> bool {
    -gap > f64::from(own.ball.radius) / 2.0
}

/// When they first touch between a time and the `horizon`, without the work of following the contact to its end.
pub(crate) fn first_touch<V: PredictionVector>(
    pair @ [a, b]: [BodyView<V>; 2],
    [from, horizon]: [f32; 2],
    settings: &CheckedSettings,
    budget: &mut Budget,
) -> Result<Option<f32>, CutShort> {
    let (has_shape, touching) = (a.shape.or(b.shape).is_some(), settings.touching);
    if !has_shape && from == 0.0 {
        return Ok(impact(pair, horizon, settings, budget)?.map(|(impact, _)| impact.time));
    }
    let followed @ (until, _) = followed(a, b, horizon);
    budget.spend(|work| match has_shape {
        true => ShapedBodies::with(pair, followed, work, |pair| {
            pair.first_touch(from, touching)
        }),
        false => CurvedPair::with(a, b, until.min(FOR_EVER), |pair| {
            pair.first_touch(from, touching, work)
        }),
    })
}

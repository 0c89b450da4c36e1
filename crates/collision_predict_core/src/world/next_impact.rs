//! Finds the impact that a touch would hide: the wall of the level that a body stands on, or the planet that it falls back to.

use core::cell::Cell;

use smallvec::SmallVec;

use super::store::BodyView;
use crate::geometry::{Approach, Impact, PredictionVector, WideVector};
use crate::solve::{Budget, CutShort, Meeting, Shelter, Tolerance};

/// A piece that stands out from a touching one by less than this share of the thinner body is a seam.
const SEAM: f64 = 1e-3;
/// Pieces that are apart by less than this share of their coordinates may be touching, in `f32`.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// A piece is hit only if it is met at a steeper angle than this many radians.
const SHALLOWEST: f64 = 1e-4;

/// The first impact of a `pair` that touches now, before the time `until` and while the bodies are still in that touch. It is with a
/// piece that stands out from those that touch now.
pub(super) fn during_touch<V: PredictionVector>(
    pair @ [a, b]: [BodyView<V>; 2],
    until: f32,
    budget: &mut Budget,
) -> Result<Option<(Impact<V>, Approach)>, CutShort> {
    let (paths, until) = (pair.map(|body| body.path(until.into())), f64::from(until));
    let thinner = if a.thickness() < b.thickness() { a } else { b };
    let rounding = ROUNDING * thinner.ball.position.widen().largest();
    let tolerance = Tolerance {
        touch: 0.0,
        seam: (SEAM * thinner.thickness()).max(rounding),
    };
    let from = paths[0].start.max(paths[1].start);
    let found = budget.spend(|work| {
        Meeting::with(
            [a.party(&paths[0]), b.party(&paths[1])],
            [from, until],
            Cell::from_mut(work),
            |meeting| {
                let (mut shelters, mut closing) =
                    (SmallVec::<[Shelter; 4]>::new(), SmallVec::<[_; 1]>::new());
                meeting.each_touch(rounding, tolerance, &mut |pieces, near| match -near
                    .velocity
                    .dot(near.normal)
                    > SHALLOWEST * near.velocity.length()
                {
                    true => closing.push((pieces.map(Clone::clone), near)),
                    false => shelters.push(Shelter {
                        normal: near.normal,
                        gap: near.gap,
                        until,
                    }),
                })?;
                let is_exposed = |pieces| {
                    shelters.iter().all(|shelter| {
                        meeting.gap_along(pieces, shelter.normal) < shelter.gap - tolerance.seam
                    })
                };
                // A body that is deep inside an outline can only come out.
                if meeting.is_buried() && thinner.thickness() > 0.0 {
                    return Ok(None);
                }
                match closing.iter().find(|(pieces, _)| is_exposed(pieces)) {
                    Some(&(_, near)) => Ok(Some((from, near))),
                    None if shelters.is_empty() => Ok(None),
                    None => meeting.next_contact(
                        [from, until],
                        (tolerance, tolerance.seam),
                        &shelters,
                        None,
                    ),
                }
            },
        )
    })?;
    Ok(found
        .filter(|(_, near)| -near.velocity.dot(near.normal) > SHALLOWEST * near.velocity.length())
        .map(|(time, near)| {
            let point = a.centre() + paths[0].state(time).position + V::Wide::from_3d(near.point);
            let (normal, speed) = (
                V::narrow(V::Wide::from_3d(near.normal + 0.0)),
                -near.velocity.dot(near.normal),
            );
            // Even an impact that is due at once comes after the touch, so that the order of the two is certain.
            let time = (time as f32).max(f32::MIN_POSITIVE);
            (
                Impact::new(time, f32::INFINITY, V::narrow(point), normal, speed as f32),
                Approach::new(time, near.radii as f32, 0.0),
            )
        }))
}

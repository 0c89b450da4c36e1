//! Finds when a slide leaves the face that it is on, and the faces that lie in the same plane.

use bevy_math::DVec3;

use super::flight::{Curve, Parabolic, time_to_close};
use super::meeting::{Meeting, Proximity, Tolerance};
use crate::shape::Piece;
use crate::solve::budget::CutShort;

/// A slide has left a face when it is past the edge by this share of the tolerance.
const OVERSHOOT: f64 = 0.25;
/// The search for the end of a face takes two or three steps. If it has taken this many, the time that it has reached will do.
const MOST_STEPS_BACK: usize = 32;
/// One slide is followed over at most this many pieces of one plane. Something may be in its way, which would waste the rest.
const MOST_FACES: usize = 16;
/// Two normals that differ by less than this many radians may belong to one plane.
pub(crate) const COPLANAR: f64 = 1e-3;

impl Meeting<'_> {
    /// The time up to which one piece slides over a flat part of the other, if they lie as in `start` at the start. It is no later
    /// than `until`. The slide must keep to much the same direction.
    pub fn end_of_face(
        &self,
        [a, b]: &[Piece; 2],
        start: &Proximity,
        until: f64,
        tolerance: Tolerance,
    ) -> Result<f64, CutShort> {
        self.slide_over([a, b], start, [self.from, until], tolerance)
    }

    /// Carries on a slide that has come to the end of a face at the time `from`, over the other pieces that lie in the same plane.
    /// Returns when it leaves them, or `until`.
    pub fn end_of_plane(
        &self,
        start: &Proximity,
        [mut from, until]: [f64; 2],
        tolerance: Tolerance,
    ) -> Result<f64, CutShort> {
        for _ in (0..MOST_FACES).filter(|_| !self.pair.is_convex()) {
            let mut end = Ok(from);
            self.each_touch_at(from, tolerance.touch, tolerance, &mut |pieces, near| {
                if near.normal.abs_diff_eq(start.normal, COPLANAR)
                    && end.is_ok_and(|end| end < until)
                {
                    let own = self.slide_over(pieces, start, [from, until], tolerance);
                    end = end.and_then(|end| Ok(end.max(own?)));
                }
            })?;
            if end? == until {
                return end;
            } else if self.travel(end?) <= self.travel(from) + 2.0 * tolerance.touch {
                break;
            }
            from = end?;
        }
        Ok(from)
    }

    fn slide_over(
        &self,
        pieces: [&Piece; 2],
        start: &Proximity,
        [from, until]: [f64; 2],
        tolerance: Tolerance,
    ) -> Result<f64, CutShort> {
        let mut time = until;
        let strayed = |now: &Proximity| {
            (
                now.normal.reject_from_normalized(start.normal) * (now.gap + now.radii).abs(),
                now.gap - start.gap,
            )
        };
        let is_on_face = |now: &Proximity| {
            let (overshoot, risen) = strayed(now);
            overshoot.length() <= OVERSHOOT * tolerance.touch && risen.abs() <= tolerance.touch
        };
        if let Some(seconds) = self
            .parabola
            .and_then(|parabola| time_to_edge(parabola, pieces, start.normal, from, tolerance))
        {
            let end = until.min(from + seconds);
            if end == from || is_on_face(&self.proximity(pieces, end)?) {
                return Ok(end);
            }
        }
        for _ in 0..MOST_STEPS_BACK {
            let now = self.proximity(pieces, time)?;
            if is_on_face(&now) {
                // A slide that curves may leave the face and come back. It stays between its ends and the point where its tangents meet.
                let [first, last] = [from, time].map(|time| self.pair.flight.state(time));
                let corner = first.position + first.velocity * ((time - from) / 2.0);
                let (chord, way) = (last.position - first.position, corner - first.position);
                if way.cross(chord).length() <= tolerance.seam * chord.length() {
                    return Ok(time);
                }
                if is_on_face(&self.proximity_at(pieces, corner, time)?) {
                    return Ok(time);
                }
                time = from.midpoint(time);
                continue;
            }
            let (overshoot, risen) = strayed(&now);
            let past_edge = overshoot.length();
            // Both measures are convex along a line, so a step of Newton's method on either cannot go back too far.
            let steps = [
                past_edge * past_edge / overshoot.dot(now.velocity),
                risen / now.normal.dot(now.velocity),
            ];
            let back = steps
                .into_iter()
                .filter(|step| step.is_finite())
                .fold(0.0, f64::max);
            time = match time - back {
                next if back > 0.0 && next > from => next,
                // The slide may be gathering speed or losing it, and then the steps are only a guide.
                _ if now.velocity.length() * (time - from) > 4.0 * past_edge.max(risen.abs())
                    || start.velocity.length() * (time - from) > past_edge + tolerance.seam =>
                {
                    from.midpoint(time)
                }
                _ => break,
            };
        }
        Ok(from)
    }
}

/// A closed form for a ball, or one end of a capsule, that slides on a triangle: the seconds from some `time` on until its point of
/// contact is just over an edge. `None` for any other `pieces`, or if the `normal` is not that of the triangle.
fn time_to_edge(
    parabola: &Parabolic,
    [ours, theirs]: [&Piece; 2],
    normal: DVec3,
    time: f64,
    tolerance: Tolerance,
) -> Option<f64> {
    let &[a, b, c] = &theirs.points[..] else {
        return None;
    };
    let lowest = match ours.points[..] {
        [only] if ours.plane().is_none() => only,
        [one, other] if (one - other).dot(normal) > tolerance.seam => one,
        [one, other] if (other - one).dot(normal) > tolerance.seam => other,
        _ => return None,
    };
    let face = (b - a).cross(c - a);
    if face.cross(normal).length_squared() >= COPLANAR * COPLANAR * face.length_squared() {
        return None;
    }
    let (state, axis) = (parabola.state(time), normal * face.dot(normal).signum());
    let to_cross = |from: DVec3, to: DVec3| {
        let inward = axis.cross(to - from);
        let room = (lowest - state.position - from).dot(inward)
            + OVERSHOOT / 2.0 * tolerance.touch * inward.length();
        time_to_close(
            room.max(0.0),
            state.velocity.dot(inward),
            -parabola.acceleration.dot(inward),
        )
    };
    Some(to_cross(a, b).min(to_cross(b, c)).min(to_cross(c, a)))
}

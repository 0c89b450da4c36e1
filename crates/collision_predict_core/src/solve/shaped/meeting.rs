//! What following a contact needs to know of two bodies: where they touch now, when they next do, and when a slide leaves its face.
//!
//! Unlike the search for a first contact, these searches can start while the bodies touch.

use core::cell::Cell;

use bevy_math::DVec3;

use super::convex::{ConvexPair, Sample};
use super::flight::{CentrePath, Flight};
use super::pieces::ShapePair;
use crate::geometry::WideVector;
use crate::motion::{Path, Relative, Spin, State};
use crate::shape::{Figure, Piece, SweepLimits};
use crate::solve::budget::CutShort;

/// The time of a contact is found to within this share of the tolerance, in distance.
const PRECISION: f64 = 1e-4;
/// A slide has left a face when it is past the edge by this share of the tolerance.
const OVERSHOOT: f64 = 0.25;
/// The search for the end of a face takes two or three steps. If it has taken this many, the time that it has reached will do.
const MOST_STEPS_BACK: usize = 32;

/// One of the two bodies of a [`Meeting`].
#[derive(Clone, Copy)]
pub(crate) struct Party<'a, W> {
    pub figure: Figure<'a>,
    /// Where its centre is in the world, before it has moved along its path.
    pub centre: W,
    pub path: &'a Path<W>,
    pub turn: Option<&'a Spin>,
}

/// How two pieces lie at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proximity {
    /// The distance between their surfaces, which is negative if they overlap.
    pub gap: f64,
    /// The unit vector from the first piece to the second.
    pub normal: DVec3,
    /// The middle of the gap, relative to the first body's centre.
    pub point: DVec3,
    /// The velocity of the second piece there, relative to the first.
    pub velocity: DVec3,
    /// The sum of the radii by which the pieces are rounded.
    pub radii: f64,
}

/// The lengths by which a search decides what touches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    /// A gap that is within this length of the [rest gap](Self::rest_gap) is a touch. It is more than the rounding of an `f32`.
    pub touch: f64,
    /// A step in a surface that is lower than this is a seam, and stops nothing.
    pub seam: f64,
}

impl Tolerance {
    /// The gap at which pieces with these `radii` rest on each other. Sharp pieces are kept slightly apart, so that there is a
    /// direction between them, and so that rounding cannot put a point on the wrong side of a line.
    pub fn rest_gap(self, radii: f64) -> f64 {
        (2.0 * self.touch - radii).max(0.0)
    }
}

/// The plane of a present contact. A piece that is wholly behind that plane cannot be hit for some time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shelter {
    /// From the first body to the second.
    pub normal: DVec3,
    /// The gap of the contact.
    pub gap: f64,
    pub until: f64,
}

/// Two bodies on their paths, from some time on.
pub(crate) struct Meeting<'a> {
    pair: ShapePair<'a>,
    from: f64,
}

impl Meeting<'_> {
    /// Sets two bodies up for questions about a `span` of time, and passes them to `ask`.
    pub fn with<W: WideVector, T>(
        [a, b]: [Party<W>; 2],
        [from, until]: [f64; 2],
        work: &Cell<usize>,
        ask: impl FnOnce(&Meeting) -> T,
    ) -> T {
        let relative = Relative::new(a.path, b.path, b.centre - a.centre);
        let leg = relative.leg(from, until);
        let State { position, velocity } = leg.state(from);
        let centre_path = match from == until || (leg.until == until && leg.is_straight()) {
            true => CentrePath::Line(State::new(
                (position - velocity * from).to_3d(),
                velocity.to_3d(),
            )),
            false => CentrePath::Curve(&relative),
        };
        let turns = [a.turn, b.turn];
        let apart = relative.offset.taxicab() + position.taxicab() + velocity.taxicab() * from;
        let pair = ShapePair {
            figures: [a.figure, b.figure],
            flight: Flight { centre_path, turns },
            axes: W::DIMENSIONS,
            work,
            apart,
        };
        ask(&Meeting { pair, from })
    }

    /// Whether either body is inside the outline of the other at the start.
    pub fn is_buried(&self) -> bool {
        self.pair.is_enclosed(self.from)
    }

    /// Gives `visit` each pair of pieces that is within `range` of its rest gap at the start.
    pub fn each_touch(
        &self,
        range: f64,
        tolerance: Tolerance,
        visit: &mut dyn FnMut([&Piece; 2], Proximity),
    ) -> Result<(), CutShort> {
        let reach = SweepLimits::soonest(range + tolerance.rest_gap(0.0));
        self.pair.each_pair([self.from; 2], &reach, &mut |pair, _| {
            let sample = pair.sample(self.from)?;
            if sample.gap <= tolerance.rest_gap(pair.radii) + range {
                visit(pair.pieces, proximity(&pair, sample));
            }
            Ok(())
        })
    }

    /// How two `pieces` lie at some `time`.
    pub fn measure(&self, [a, b]: &[Piece; 2], time: f64) -> Result<Proximity, CutShort> {
        let pair = self.pair.convex([a, b]);
        Ok(proximity(&pair, pair.sample(time)?))
    }

    /// How far the second body has moved relative to the first by some `time`.
    pub fn travel(&self, time: f64) -> f64 {
        self.pair
            .flight
            .state(time)
            .position
            .distance(self.pair.flight.state(self.from).position)
    }

    /// The gap between two `pieces` at the start, measured along a `normal`.
    pub fn gap_along(&self, [a, b]: &[Piece; 2], normal: DVec3) -> f64 {
        self.pair.convex([a, b]).gap_along(self.from, normal)
    }

    /// The first time in a span at which two pieces come together, and how they lie then. The `shelters` are the planes of the
    /// contacts at the start of the meeting, which may be before the span. Pieces that touch then meet again when they have sunk by a
    /// further `sinkage`.
    pub fn next_contact(
        &self,
        span: [f64; 2],
        (tolerance, sinkage): (Tolerance, f64),
        shelters: &[Shelter],
    ) -> Result<Option<(f64, Proximity)>, CutShort> {
        let (reach, mut first) = (SweepLimits::soonest(tolerance.rest_gap(0.0)), None);
        let trend = Trend::of(&self.pair, span);
        self.pair
            .each_pair(span, &reach, &mut |pair, [mut start, end]| {
                let end = end.min(reach.until.get());
                for shelter in shelters {
                    if shelter.until > start
                        && pair.gap_along(self.from, shelter.normal) >= shelter.gap - tolerance.seam
                    {
                        start = shelter.until;
                    }
                }
                if let Some(trend) = trend.as_ref().filter(|_| start <= end) {
                    start = trend.reaches_plane(&pair, start, tolerance);
                }
                if start > end || start >= span[1] || start >= reach.until.get() {
                    return Ok(());
                }
                let sample = pair.deepened(pair.sample(start)?).0;
                let mut level = tolerance.rest_gap(pair.radii);
                if sample.gap <= level + tolerance.touch
                    && (start == self.from || sample.closing_speed() <= 0.0)
                {
                    level = level.min(sample.gap - sinkage);
                }
                if let Some(found) =
                    advance(&pair, sample, end, level, PRECISION * tolerance.touch)?
                    && found.time < reach.until.get()
                {
                    reach.until.set(found.time);
                    first = Some((found.time, proximity(&pair, found)));
                }
                Ok(())
            })?;
        Ok(first)
    }

    /// The time up to which one piece slides over a flat part of the other, if they lie as in `start` at the start. It is no later
    /// than `until`. The slide must keep to much the same direction.
    pub fn end_of_face(
        &self,
        [a, b]: &[Piece; 2],
        start: &Proximity,
        until: f64,
        tolerance: Tolerance,
    ) -> Result<f64, CutShort> {
        let (pair, mut time) = (self.pair.convex([a, b]), until);
        for _ in 0..MOST_STEPS_BACK {
            let now = proximity(&pair, pair.sample(time)?);
            let overshoot =
                now.normal.reject_from_normalized(start.normal) * (now.gap + now.radii).abs();
            let (past_edge, risen) = (overshoot.length(), now.gap - start.gap);
            if past_edge <= OVERSHOOT * tolerance.touch && risen.abs() <= tolerance.touch {
                return Ok(time);
            }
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
                next if back > 0.0 && next > self.from => next,
                // The slide may be gathering speed or losing it, and then the steps are only a guide.
                _ if now.velocity.length() * (time - self.from)
                    > 4.0 * past_edge.max(risen.abs())
                    || start.velocity.length() * (time - self.from)
                        > past_edge + tolerance.seam =>
                {
                    self.from.midpoint(time)
                }
                _ => break,
            };
        }
        Ok(self.from)
    }
}

/// A bound on the relative motion of two bodies that do not turn. With it, most of the triangles near a path are ruled out by their
/// planes alone, which makes a bouncing ball a quarter quicker.
struct Trend {
    from: f64,
    start: State<DVec3>,
    /// The least and the greatest acceleration along each axis.
    accelerations: [DVec3; 2],
}

impl Trend {
    /// `None` if the pair has no mesh, or if its motion is not smooth for the whole `span`.
    fn of(pair: &ShapePair, [from, until]: [f64; 2]) -> Option<Self> {
        let flight = &pair.flight;
        if pair.axes == 2
            || pair.is_convex()
            || flight.turns.iter().any(Option::is_some)
            || flight.smooth_until(from) < until
        {
            return None;
        }
        let least = |sign: f64| {
            let [x, y, z] =
                DVec3::AXES.map(|axis| flight.least_acceleration(from, until, axis * sign));
            Some(DVec3::new(x?, y?, z?) * sign)
        };
        Some(Self {
            from,
            start: flight.state(from),
            accelerations: [least(1.0)?, least(-1.0)?],
        })
    }

    /// A time from `start` on before which a `pair` of pieces cannot meet, if either is a triangle.
    fn reaches_plane(&self, pair: &ConvexPair, start: f64, tolerance: Tolerance) -> f64 {
        let face = |piece: &&Piece| match piece.points[..] {
            [a, b, c] => (b - a).cross(c - a).try_normalize(),
            _ => None,
        };
        let Some(normal) = pair
            .pieces
            .iter()
            .find_map(face)
            .filter(|_| pair.pieces.iter().all(|piece| piece.plane().is_none()))
        else {
            return start;
        };
        let (elapsed, [low, high]) = (start - self.from, self.accelerations);
        let after = |normal: DVec3| {
            let furthest = |piece: &Piece, way: DVec3| {
                piece
                    .points
                    .iter()
                    .map(|point| point.dot(way))
                    .fold(f64::MIN, f64::max)
            };
            let bend = (normal * low).min(normal * high).element_sum();
            let parting = self.start.velocity.dot(normal) + bend * elapsed;
            let apart =
                self.start.position.dot(normal) + (parting - bend * elapsed / 2.0) * elapsed;
            let room = apart
                - furthest(pair.pieces[0], normal)
                - furthest(pair.pieces[1], -normal)
                - pair.radii
                - tolerance.rest_gap(pair.radii);
            // A body that has just bounced off this plane is leaving it, though rounding may put it a little way in.
            (room > if parting > 0.0 { -tolerance.touch } else { 0.0 })
                .then(|| time_to_close(room.max(0.0), -parting, bend))
        };
        start + after(normal).or_else(|| after(-normal)).unwrap_or(0.0)
    }
}

/// The seconds in which a gap of this much `room` closes, from a `closing` speed and with a constant acceleration `bend` that
/// widens it.
fn time_to_close(room: f64, closing: f64, bend: f64) -> f64 {
    let root = (closing * closing - 2.0 * bend * room).sqrt();
    match closing > 0.0 {
        _ if root.is_nan() => f64::INFINITY,
        true => 2.0 * room / (closing + root),
        false if bend < 0.0 => (closing - root) / bend,
        false => f64::INFINITY,
    }
}

fn proximity(pair: &ConvexPair, sample: Sample) -> Proximity {
    let Sample {
        cores,
        gap,
        velocity,
        ..
    } = pair.deepened(sample).0;
    let to_middle = if cores.distance > 0.0 {
        pair.pieces[0].radius + gap / 2.0
    } else {
        0.0
    };
    Proximity {
        gap,
        normal: cores.normal,
        point: cores.points[0] + cores.normal * to_middle,
        velocity,
        radii: pair.radii,
    }
}

/// The first sample from this one on, and no later than `until`, whose gap is within `precision` of a `level`.
///
/// This is conservative advancement. The gap along the present normal is at least a parabola in time, and each step goes to the
/// root of that parabola. So a body in free fall reaches a flat face in one step.
fn advance(
    pair: &ConvexPair,
    mut sample: Sample,
    until: f64,
    level: f64,
    precision: f64,
) -> Result<Option<Sample>, CutShort> {
    loop {
        let (room, time) = (sample.gap - level, sample.time);
        if room <= precision + sample.noise {
            return Ok(Some(sample));
        } else if time >= until {
            return Ok(None);
        }
        let end = until.min(pair.flight.smooth_until(time));
        let Some(bend) = pair
            .flight
            .least_acceleration(time, end, sample.cores.normal)
        else {
            return pair.entry(sample, until, level);
        };
        let step = time_to_close(room, sample.closing_speed(), bend);
        let next = end.min(time + step);
        if next == until && step > until - time {
            return Ok(None);
        } else if next == time {
            return Ok(Some(sample));
        }
        sample = pair.deepened(pair.sample(next)?).0;
    }
}

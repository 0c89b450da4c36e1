//! What following a contact needs to know of two bodies: where they touch now, and when they next do.
//!
//! Unlike the search for a first contact, these searches can start while the bodies touch.

use super::nearby::Nearby;
use core::cell::{Cell, RefCell};

use bevy_math::DVec3;

use super::convex::{Sample, spend};
use super::flight::{CentrePath, Curve, Flight, Moment, Parabolic, time_to_close};
use super::pieces::ShapePair;
use super::triangles::BallAndTriangle;
use crate::geometry::WideVector;
use crate::motion::{Path, Relative, Spin, State};
use crate::shape::{BentRay, Figure, Piece, SweepLimits};
use crate::solve::budget::CutShort;

/// The time of a contact is found to within this share of the tolerance, in distance.
const PRECISION: f64 = 1e-4;

/// One of the two bodies of a [`Meeting`].
#[derive(Clone, Copy)]
pub(crate) struct Party<'a, W> {
    pub figure: Figure<'a>,
    /// Where its centre is in the world, before it has moved along its path.
    pub centre: W,
    pub path: &'a Path<W>,
    pub turn: Option<&'a Spin>,
    /// Where it keeps what its sweeps find, if it does.
    pub nearby: Option<&'a RefCell<Nearby>>,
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

/// Which contacts hold between two bodies, if one of them is solid only from one side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OneWay {
    /// The usual normal of a contact that holds, from the first body to the second.
    pub normal: DVec3,
    /// Pieces that overlap by more than this are passing through each other.
    pub depth: f64,
    /// The cosine of the widest angle from the usual normal at which a contact holds.
    pub steepest: f64,
}

impl OneWay {
    /// The rule for a contact with this usual `normal`, which holds to this `depth` and within 60°. That is the angle in avian's example
    /// of a one-way platform.
    pub fn new(normal: DVec3, depth: f64) -> Self {
        Self {
            normal,
            depth,
            steepest: 0.5,
        }
    }

    /// Whether a contact with this `normal` and this `gap` holds.
    pub fn holds(self, normal: DVec3, gap: f64) -> bool {
        normal.dot(self.normal) >= self.steepest && gap >= -self.depth
    }
}

type PairVisitor<'a> = &'a mut dyn FnMut([&Piece; 2], [f64; 2]) -> Result<(), CutShort>;

/// Two bodies on their paths, from some time on.
pub(crate) struct Meeting<'a> {
    pub(super) pair: ShapePair<'a>,
    pub(super) from: f64,
    /// The relative motion, if its acceleration is constant and neither body turns.
    pub(super) parabola: Option<&'a Parabolic>,
    /// What the first body keeps of its sweeps, if it is convex and on a parabola, and the second has many pieces.
    nearby: Option<&'a RefCell<Nearby>>,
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
        let (State { position, velocity }, acceleration) = relative.start_of(from, until);
        let start = State::new(position.to_3d(), velocity.to_3d());
        let acceleration = match from == until {
            true => Some(DVec3::ZERO),
            false => acceleration.map(W::to_3d),
        };
        let parabola = acceleration.map(|acceleration| Parabolic {
            from,
            start,
            acceleration,
        });
        let centre_path = match &parabola {
            _ if acceleration == Some(DVec3::ZERO) => CentrePath::Line(State::new(
                start.position - start.velocity * from,
                start.velocity,
            )),
            Some(parabola) => CentrePath::Curve(parabola),
            None => CentrePath::Curve(&relative),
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
        let parabola = parabola.as_ref().filter(|_| a.turn.or(b.turn).is_none());
        let nearby = a
            .nearby
            .filter(|_| parabola.is_some() && a.figure.is_convex() && !b.figure.is_convex());
        ask(&Meeting {
            pair,
            from,
            parabola,
            nearby,
        })
    }

    /// Whether either body is inside the outline of the other at the start.
    pub fn is_buried(&self) -> bool {
        self.pair.is_enclosed(self.from)
    }

    /// Gives `visit` each pair of pieces that may come within the gap of `reach` during a span, with the part of the span in which
    /// they may.
    fn each_pair(
        &self,
        span @ [from, until]: [f64; 2],
        reach: &SweepLimits,

        visit: PairVisitor,
    ) -> Result<(), CutShort> {
        let figures = self.pair.figures;
        let host = usize::from(figures[0].is_convex());
        let guest = figures[1 - host]
            .only_piece()
            .filter(|piece| piece.plane().is_none() && !figures[host].is_convex());
        let (Some(guest), Some(parabola)) = (guest, self.parabola) else {
            return self
                .pair
                .each_pair(span, reach, &mut |pair, span| visit(pair.pieces, span));
        };
        // A parabola is swept in parts, each of which strays from its chord by no more than the guest's size or half a piece's.
        let (radius, sign) = (figures[1 - host].radius, if host == 0 { 1.0 } else { -1.0 });
        let grain = figures[host].radius / (figures[host].pieces() as f64).sqrt();
        let seconds = 4.0 * (radius.max(grain / 2.0) / parabola.acceleration.length()).sqrt();
        let (low, high) = guest.points.iter().fold(
            (DVec3::INFINITY, DVec3::NEG_INFINITY),
            |(low, high), &point| (low.min(point), high.max(point)),
        );
        let mut start = from;
        loop {
            spend(self.pair.work, 1)?;
            let (state, end) = (parabola.state(start), until.min(start + seconds));
            let ray = BentRay {
                origin: state.position * sign + low.midpoint(high),
                velocity: state.velocity * sign,
                acceleration: parabola.acceleration * sign,
                half_size: (high - low) / 2.0,
                radius: guest.radius,
                span: [start, end],
                reach,
            };
            figures[host].sweep_bent(&ray, &mut |piece, span| {
                visit(
                    if host == 0 {
                        [piece, &guest]
                    } else {
                        [&guest, piece]
                    },
                    span,
                )
            })?;
            if end >= until.min(reach.until.get()) {
                return Ok(());
            }
            start = end;
        }
    }

    /// Gives `visit` each pair of pieces that is within `range` of its rest gap at the start.
    pub fn each_touch(
        &self,
        range: f64,
        tolerance: Tolerance,
        visit: &mut dyn FnMut([&Piece; 2], Proximity),
    ) -> Result<(), CutShort> {
        self.each_touch_at(self.from, range, tolerance, visit)
    }

    pub(super) fn each_touch_at(
        &self,
        time: f64,
        range: f64,
        tolerance: Tolerance,
        visit: &mut dyn FnMut([&Piece; 2], Proximity),
    ) -> Result<(), CutShort> {
        let gap = range + tolerance.rest_gap(0.0);
        let offer: PairVisitor = &mut |pieces, _| {
            let near = self.proximity(pieces, time)?;
            if near.gap <= tolerance.rest_gap(near.radii) + range {
                visit(pieces, near);
            }
            Ok(())
        };
        let [ours, theirs] = self.pair.figures;
        if let Some(nearby) = self.nearby
            && let Some(mut pieces) =
                nearby
                    .borrow()
                    .within(gap, theirs, self.pair.flight.state(time).position)
            && let Some(own) = ours.only_piece()
        {
            return pieces.try_for_each(|piece| offer([&own, piece], [time; 2]));
        }
        self.each_pair([time; 2], &SweepLimits::soonest(gap), offer)
    }

    /// How two `pieces` lie at some `time`.
    pub fn measure(&self, [a, b]: &[Piece; 2], time: f64) -> Result<Proximity, CutShort> {
        self.proximity([a, b], time)
    }

    #[inline(always)]
    pub(super) fn proximity(&self, pieces: [&Piece; 2], time: f64) -> Result<Proximity, CutShort> {
        Ok(proximity(pieces, &self.sample(pieces, time)?))
    }

    /// Measures two `pieces` at some `time`, with the depth of any overlap.
    #[inline(always)]
    fn sample(&self, pieces: [&Piece; 2], time: f64) -> Result<Sample, CutShort> {
        match self
            .parabola
            .and_then(|parabola| self.quick_sample(pieces, time, parabola.state(time)))
        {
            Some(sample) => spend(self.pair.work, 1).map(|()| sample),
            None => self.pair.convex(pieces).deep_sample(time),
        }
    }

    /// The sample of two `pieces` that do not turn and have this relative `state`, if there is a closed form for it.
    #[inline(always)]
    fn quick_sample(&self, pieces: [&Piece; 2], time: f64, state: State<DVec3>) -> Option<Sample> {
        let apart = self.pair.apart + state.position.abs().element_sum();
        let (cores, noise) = BallAndTriangle::new(pieces, state.position)?.separation(apart)?;
        Some(Sample {
            time,
            cores,
            gap: cores.distance - (pieces[0].radius + pieces[1].radius),
            velocity: state.velocity,
            noise,
        })
    }

    /// How two `pieces` would lie at the start, if the second had this `shift`.
    pub fn measure_shifted(
        &self,
        [a, b]: &[Piece; 2],
        shift: DVec3,
    ) -> Result<Proximity, CutShort> {
        self.proximity_at(
            [a, b],
            self.pair.flight.state(self.from).position + shift,
            self.from,
        )
    }

    /// How two `pieces` would lie at some `time`, if the second body's centre stood still at this `place`.
    pub(super) fn proximity_at(
        &self,
        pieces: [&Piece; 2],
        place: DVec3,
        time: f64,
    ) -> Result<Proximity, CutShort> {
        let state = State::new(place, DVec3::ZERO);
        if let Some(sample) = self
            .parabola
            .and_then(|_| self.quick_sample(pieces, time, state))
        {
            return spend(self.pair.work, 1).map(|()| proximity(pieces, &sample));
        }
        let flight = &Flight {
            centre_path: CentrePath::Line(state),
            ..self.pair.flight
        };
        let sample = self
            .pair
            .convex(pieces)
            .in_flight(flight)
            .deep_sample(time)?;
        Ok(proximity(pieces, &sample))
    }

    /// Whether a contact holds, if the pair is `one_way` and its pieces are this `near` at some `time`. The inner side of an outline is
    /// no top, whichever way it faces.
    pub fn holds(&self, one_way: OneWay, near: &Proximity, time: f64) -> bool {
        let moment = self.pair.flight.at(time);
        let is_inner = |side: usize| {
            let (figure, outward) = (self.pair.figures[side], near.normal * [1.0, -1.0][side]);
            let beside = near.point - moment.state.position * side as f64
                + outward * (one_way.depth / 16.0 - near.gap.min(0.0) / 2.0);
            figure.has_outline() && figure.encloses(moment.unturned(side, beside))
        };
        one_way.holds(near.normal, near.gap) && !is_inner(0) && !is_inner(1)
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
        gap_along(&self.pair.flight.at(self.from), [a, b], normal)
    }

    /// The first time in a span at which two pieces come together, and how they lie then. The `shelters` are the planes of the
    /// contacts at the start of the meeting, which may be before the span. Pieces that touch then meet again when they have sunk by a
    /// further `sinkage`. If the pair is `one_way`, only a contact that holds counts.
    pub fn next_contact(
        &self,
        span: [f64; 2],
        (tolerance, sinkage): (Tolerance, f64),
        shelters: &[Shelter],
        one_way: Option<OneWay>,
    ) -> Result<Option<(f64, Proximity)>, CutShort> {
        // The sweep is wide enough to find all that the next event counts as touching.
        let gap = tolerance.rest_gap(0.0) + 2.0 * tolerance.seam;
        let (reach, mut first) = (SweepLimits::soonest(gap), None);
        let mut nearby = self.nearby.map(RefCell::borrow_mut);
        if let Some(nearby) = &mut nearby {
            nearby.begin();
        }
        let at_start = self.pair.flight.at(self.from);
        let mut test = |pieces: [&Piece; 2], [mut start, end]: [f64; 2]| {
            let end = end.min(reach.until.get());
            for shelter in shelters {
                if shelter.until > start
                    && gap_along(&at_start, pieces, shelter.normal) >= shelter.gap - tolerance.seam
                {
                    start = shelter.until;
                }
            }
            if let Some(parabola) = self.parabola.filter(|_| start < end) {
                start += time_to_plane(parabola, pieces, start, tolerance);
            }
            if start > end || start >= span[1] || start >= reach.until.get() {
                return Ok(());
            }
            let rest_gap = tolerance.rest_gap(pieces[0].radius + pieces[1].radius);
            let passes = |sample: &Sample| {
                one_way.is_some_and(|it| !self.holds(it, &proximity(pieces, sample), sample.time))
            };
            let level = |sample: &Sample| {
                let is_touching = sample.gap <= rest_gap + tolerance.touch;
                match is_touching && (sample.time == self.from || sample.closing_speed() <= 0.0) {
                    true if !passes(sample) => rest_gap.min(sample.gap - sinkage),
                    true => sample.gap,
                    false => rest_gap,
                }
            };
            while let Some(found) =
                self.advance(pieces, [start, end], level, PRECISION * tolerance.touch)?
            {
                if passes(&found)
                    && let Some(clear) = self.pair.convex(pieces).clear_again(
                        found,
                        end,
                        rest_gap + tolerance.touch,
                    )?
                {
                    start = clear.time;
                    continue;
                } else if found.time < reach.until.get() && !passes(&found) {
                    reach.until.set(found.time);
                    first = Some((found.time, proximity(pieces, &found)));
                }
                break;
            }
            Ok(())
        };
        self.each_pair(span, &reach, &mut |pieces, window| {
            test(pieces, window)?;
            if let Some(nearby) = &mut nearby
                && window[0] <= reach.until.get()
            {
                nearby.add(pieces[1], window);
            }
            Ok(())
        })?;
        if let Some(nearby) = &mut nearby {
            let end = span[1].min(reach.until.get());
            nearby.finish(
                self.pair.figures[1],
                (end, self.pair.flight.state(end).position),
                gap,
            );
        }
        Ok(first)
    }

    /// The first sample of two `pieces` in a span whose gap is within `precision` of a level. `level_for` chooses that from the first sample.
    ///
    /// This is conservative advancement. The gap along the present normal is at least a parabola in time, and each step goes to the
    /// root of that parabola. So a body in free fall reaches a flat face in one step.
    #[inline(always)]
    fn advance(
        &self,
        pieces: [&Piece; 2],
        [mut time, until]: [f64; 2],
        level_for: impl Fn(&Sample) -> f64,
        precision: f64,
    ) -> Result<Option<Sample>, CutShort> {
        let (flight, mut level) = (&self.pair.flight, None);
        loop {
            let sample = self.sample(pieces, time)?;
            let level = *level.get_or_insert_with(|| level_for(&sample));
            let (room, normal) = (sample.gap - level, sample.cores.normal);
            if room <= precision + sample.noise {
                return Ok(Some(sample));
            } else if time >= until {
                return Ok(None);
            }
            let (end, bend) = match self.parabola {
                Some(parabola) => (until, Some(parabola.acceleration.dot(normal))),
                None => {
                    let end = until.min(flight.smooth_until(time));
                    (end, flight.least_acceleration(time, end, normal))
                }
            };
            let Some(bend) = bend else {
                let pair = self.pair.convex(pieces);
                return Ok(pair
                    .entry(sample, until, level)?
                    .map(|found| pair.deepened(found).0));
            };
            let step = time_to_close(room, sample.closing_speed(), bend);
            let next = end.min(time + step);
            if next == until && step > until - time {
                return Ok(None);
            } else if next == time {
                return Ok(Some(sample));
            }
            time = next;
        }
    }
}

/// The seconds from some `time` on before which two `pieces` cannot meet, because either is a triangle and the other has not reached
/// its plane. Most triangles near a path are ruled out by this alone.
#[inline(always)]
fn time_to_plane(
    parabola: &Parabolic,
    pieces @ [ours, theirs]: [&Piece; 2],
    time: f64,
    tolerance: Tolerance,
) -> f64 {
    let ((&[a, b, c], _) | (_, &[a, b, c])) = (&ours.points[..], &theirs.points[..]) else {
        return 0.0;
    };
    let (state, face) = (parabola.state(time), (b - a).cross(c - a));
    let side = face
        .dot(state.position + theirs.points[0] - ours.points[0])
        .signum();
    let Some(normal) = (face * side).try_normalize() else {
        return 0.0;
    };
    let gap = gap_along(
        &Moment {
            state,
            turns: [None, None],
        },
        pieces,
        normal,
    );
    let (room, parting) = (
        gap - tolerance.rest_gap(ours.radius + theirs.radius),
        state.velocity.dot(normal),
    );
    // A body that has just bounced off this plane is leaving it, though rounding may put it a little way in.
    if room <= if parting > 0.0 { -tolerance.touch } else { 0.0 } {
        return 0.0;
    }
    time_to_close(room.max(0.0), -parting, parabola.acceleration.dot(normal))
}

#[inline(always)]
fn proximity([ours, theirs]: [&Piece; 2], sample: &Sample) -> Proximity {
    let Sample {
        cores,
        gap,
        velocity,
        ..
    } = *sample;
    let to_middle = if cores.distance > 0.0 {
        ours.radius + gap / 2.0
    } else {
        0.0
    };
    Proximity {
        gap,
        normal: cores.normal,
        point: cores.points[0] + cores.normal * to_middle,
        velocity,
        radii: ours.radius + theirs.radius,
    }
}

/// The gap between two `pieces` at some `moment`, measured along a unit vector.
#[inline(always)]
fn gap_along(moment: &Moment, pieces: [&Piece; 2], normal: DVec3) -> f64 {
    match (
        &moment.turns,
        BallAndTriangle::new(pieces, moment.state.position),
    ) {
        ([None, None], Some(pair)) => {
            pair.distance_along(normal) - (pieces[0].radius + pieces[1].radius)
        }
        _ => moment.gap_along(pieces, normal),
    }
}

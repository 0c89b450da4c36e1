//! Picks the pairs of convex pieces that may come near each other.
//!
//! The *host* is the body whose tree of pieces is searched, and the *guest* is the other body. A ball around the guest, or around
//! one of its pieces, is swept through the host's tree.

use core::cell::Cell;

use bevy_math::DVec3;

use super::convex::{ConvexPair, spend};
use super::flight::{CentrePath, Flight};
use crate::motion::{Chord, State};
use crate::shape::{Figure, Piece, Ray, SweepLimits};
use crate::solve::budget::CutShort;

/// Two whole shapes and their relative motion. `whole.rs`, `inside.rs` and `steady.rs` add more methods.
pub(super) struct ShapePair<'a> {
    pub figures: [Figure<'a>; 2],
    pub flight: Flight<'a>,
    pub axes: usize,
    pub work: &'a Cell<usize>,
    /// The distance between the bodies' centres now.
    pub apart: f64,
}

impl<'a> ShapePair<'a> {
    pub fn convex<'b>(&'b self, pieces: [&'b Piece; 2]) -> ConvexPair<'b> {
        ConvexPair::new(pieces, &self.flight, self.apart, self.axes, self.work)
    }

    /// Whether each shape is a single piece.
    pub fn is_convex(&self) -> bool {
        self.figures.iter().all(|figure| figure.is_convex())
    }

    /// A quick test of whether the bounding balls come within `gap` during a span. A pair on a curve passes for any span that is
    /// not empty.
    pub fn may_come_within(&self, gap: f64, [from, until]: [f64; 2]) -> bool {
        let CentrePath::Line(State { position, velocity }) = self.flight.centre_path else {
            return from <= until;
        };
        let time = (-position.dot(velocity) / velocity.length_squared())
            .max(from)
            .min(until);
        let distance = self.figures[0].radius + self.figures[1].radius + gap;
        from <= until
            && (position + velocity * time).length() <= distance + 1e-12 * (distance + self.apart)
    }

    /// Gives `visit` each pair of pieces that may come within the gap of `reach` during a span, with the part of the span in
    /// which they may. A pair may be visited more than once, for different parts.
    pub fn each_pair(
        &self,
        span: [f64; 2],
        reach: &SweepLimits,
        visit: &mut dyn FnMut(ConvexPair, [f64; 2]) -> Result<(), CutShort>,
    ) -> Result<(), CutShort> {
        let [ours, theirs] = self.figures;
        let host =
            usize::from((!theirs.is_convex(), theirs.radius) > (!ours.is_convex(), ours.radius));
        let (guest, only_piece) = (self.figures[1 - host], self.figures[1 - host].only_piece());
        let mut visit = |outer: &Piece, inner: &Piece, span| {
            visit(
                self.convex(if host == 0 {
                    [outer, inner]
                } else {
                    [inner, outer]
                }),
                span,
            )
        };
        self.near(
            host,
            (DVec3::ZERO, guest.radius),
            span,
            reach,
            &mut |outer, span| match &only_piece {
                Some(inner) => visit(outer, inner, span),
                None => {
                    let centre = outer.centre();
                    let radius = outer
                        .plane()
                        .map_or(outer.reach_from(centre) + outer.radius, |_| f64::INFINITY);
                    self.near(
                        1 - host,
                        (centre, radius),
                        span,
                        reach,
                        &mut |inner, span| visit(outer, inner, span),
                    )
                }
            },
        )
    }

    /// Gives `visit` each piece of `host` that a `ball` fixed to the guest may come near. A curved flight is halved until its
    /// chords are tight enough to sweep.
    fn near(
        &self,
        host: usize,
        ball @ (centre, radius): (DVec3, f64),
        span @ [from, until]: [f64; 2],
        reach: &SweepLimits,
        visit: &mut dyn FnMut(&Piece, [f64; 2]) -> Result<(), CutShort>,
    ) -> Result<(), CutShort> {
        spend(self.work, 1)?;
        let figure = self.figures[host];
        if let Some(velocity) = self.flight.steady_velocity() {
            let (origin, velocity) = (
                self.flight.at(from).offset_from(host),
                if host == 0 { velocity } else { -velocity },
            );
            return figure.sweep(
                Ray::new(origin + centre, velocity, radius, span),
                reach,
                visit,
            );
        }
        // In the space of a turning host even a distant guest sweeps a wide arc, so the bounding balls are tested first.
        let (gap, stretches) = (reach.gap.get(), self.flight.stretches());
        if self.flight.turns[host].is_some() {
            let chord = self.flight.chord(from, until);
            let radii = self.figures[0].radius + self.figures[1].radius;
            let Some(shares) = chord.within((radii + gap + chord.pad) * (1.0 + 1e-9)) else {
                return Ok(());
            };
            // With one piece each there is nothing to choose between, and the solver does better with the whole span.
            if chord.pad <= radii
                && self.is_convex()
                && let Some(piece) = figure.only_piece().filter(|piece| piece.plane().is_none())
            {
                return visit(
                    &piece,
                    shares.map(|share| (from + (until - from) * share).min(until)),
                );
            }
        }
        let chord = self.chord_within(host, centre, span);
        let mut radius = radius * stretches[1 - host] * stretches[host];
        if stretches[host] > 1.0 {
            radius += gap * (stretches[host] - 1.0);
        }
        let widened = radius + gap;
        let Some(shares) = chord.within((figure.radius + widened + chord.pad) * (1.0 + 1e-9))
        else {
            return Ok(());
        };
        let [first, last] = shares.map(|share| (from + (until - from) * share).min(until));
        // About the size of a piece.
        let grain =
            figure.radius.min(self.apart + chord.furthest()) / (figure.pieces() as f64).sqrt();
        let middle = first.midpoint(last);
        if chord.pad <= widened.max(grain / 2.0) || !(first < middle && middle < last) {
            let velocity = if until > from {
                (chord.to - chord.from) / (until - from)
            } else {
                DVec3::ZERO
            };
            return figure.sweep(
                Ray::new(
                    chord.at(shares[0]),
                    velocity,
                    radius + chord.pad,
                    [first, last],
                ),
                reach,
                visit,
            );
        }
        for half in [[first, middle], [middle, last]] {
            if half[0] <= reach.until.get() {
                self.near(host, ball, half, reach, visit)?;
            }
        }
        Ok(())
    }

    /// The chord of a `point` of the guest, in the space that turns with `host`.
    fn chord_within(&self, host: usize, point: DVec3, [from, until]: [f64; 2]) -> Chord<DVec3> {
        let (chord, moments) = (
            self.flight.chord(from, until),
            [from, until].map(|time| self.flight.at(time)),
        );
        let (angles, sign) = (
            self.flight.rates().map(|rate| rate * (until - from)),
            if host == 0 { 1.0 } else { -1.0 },
        );
        let [start, end] = [(chord.from, &moments[0]), (chord.to, &moments[1])]
            .map(|(offset, moment)| offset * sign + moment.turned(1 - host, point));
        let stretches = self.flight.stretches();
        let swing = point.length()
            * (angles[1 - host] * angles[1 - host] / 8.0).min(2.0 * stretches[1 - host]);
        let furthest = start.length().max(end.length());
        let whirl = (angles[host] * (2.0 * start.distance(end) + angles[host] * furthest) / 8.0)
            .min(2.0 * furthest * stretches[host]);
        Chord {
            from: moments[0].unturned(host, start),
            to: moments[1].unturned(host, end),
            pad: (chord.pad + swing) * stretches[host] + whirl,
            bend: f64::INFINITY,
        }
    }

    /// Pairs one `piece` of the guest with each piece of `host` that may be within the gap of `reach` at this `time`.
    pub fn each_pair_with(
        &self,
        (host, piece): (usize, &Piece),
        time: f64,
        reach: &SweepLimits,
        visit: &mut dyn FnMut(ConvexPair) -> Result<(), CutShort>,
    ) -> Result<(), CutShort> {
        let centre = piece.centre();
        let ball = (centre, piece.reach_from(centre) + piece.radius);
        self.near(host, ball, [time; 2], reach, &mut |outer, _| {
            visit(self.convex(if host == 0 {
                [outer, piece]
            } else {
                [piece, outer]
            }))
        })
    }
}

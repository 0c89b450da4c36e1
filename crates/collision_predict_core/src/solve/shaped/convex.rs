//! Follows the gap between two convex pieces, by conservative advancement.
//!
//! Along any fixed direction, the gap between their furthest corners is never more than the true one. Each step
//! goes as far as that is sure to stay open. In steady flight this is Newton's method.

use core::cell::Cell;

use bevy_math::DVec3;

use super::flight::{Flight, Moment};
use crate::motion::Sag;
use crate::shape::{Piece, Posed, Separation};
use crate::solve::budget::CutShort;
use crate::solve::sweep::LAP_ERROR;

/// The rounding in a distance is below this share of the coordinates that it comes from.
pub(crate) const NOISE: f64 = 1e-14;
/// A tenth of what is promised, as a share of the gap now and the travel so far.
pub(super) const TOLERANCE: f64 = 1e-6;
/// How many steps are spent on telling a touch from a miss that is within the tolerance.
const PATIENCE: usize = 100;
/// In a stride, no point strays from its line by more than this share of the gap and the smaller piece.
const STRAY: f64 = 0.01;
/// They close if their velocities are more than this angle from square to the normal.
const LEAST_CLOSING: f64 = 1e-9;

/// The two pieces at one time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub time: f64,
    /// From the first body's centre.
    pub cores: Separation,
    /// The distance of the cores, less both radii.
    pub gap: f64,
    /// Of the nearest point of the second, as seen from that of the first.
    pub velocity: DVec3,
    /// Lengths below this are rounding.
    pub noise: f64,
}

impl Sample {
    #[inline(always)]
    pub fn closing_speed(&self) -> f64 {
        -self.cores.normal.dot(self.velocity)
    }

    #[inline(always)]
    pub fn is_closing(&self) -> bool {
        self.cores.distance > self.noise
            && self.closing_speed() > LEAST_CLOSING * self.velocity.abs().element_sum()
    }

    /// Whether they close, and are no further apart than at an `earlier` sample. If they are, the gap has dipped in between.
    fn is_still_closing(&self, earlier: &Self) -> bool {
        self.is_closing() && self.gap <= earlier.gap + 4.0 * self.noise
    }

    /// Whether their cores overlap. From there every edge is in the way out, so only this one counts.
    pub fn is_within_solid(&self) -> bool {
        self.cores.distance <= self.noise && self.gap < -self.noise
    }

    /// Whether its gap is less than that of an `earlier` sample, by more than the error of the laps between them.
    pub fn is_nearer_than(&self, earlier: &Self, flight: &Flight) -> bool {
        let between = flight.travelled(self.time) - flight.travelled(earlier.time);
        self.gap < earlier.gap - LAP_ERROR * between.max(0.0)
    }

    /// Whether they touch or overlap, but for rounding.
    #[inline(always)]
    pub fn touches(&self) -> bool {
        self.gap <= 4.0 * self.noise
    }
}

#[derive(Clone, Copy)]
pub(super) struct ConvexPair<'a> {
    pub pieces: [&'a Piece; 2],
    pub flight: &'a Flight<'a>,
    pub axes: usize,
    /// The samples that may still be taken.
    work: &'a Cell<usize>,
    /// How far each piece goes from the centre of its body.
    levers: [f64; 2],
    pub radii: f64,
    /// The size of the numbers that place them now.
    extent: f64,
}

pub(super) fn spend(work: &Cell<usize>, amount: usize) -> Result<(), CutShort> {
    let left = work.get().checked_sub(amount);
    work.set(left.unwrap_or(0));
    left.map(drop).ok_or(CutShort)
}

impl<'a> ConvexPair<'a> {
    /// `apart` is the distance of the bodies' centres now.
    #[inline]
    pub fn new(
        pieces: [&'a Piece; 2],
        flight: &'a Flight<'a>,
        apart: f64,
        axes: usize,
        work: &'a Cell<usize>,
    ) -> Self {
        let levers = [
            pieces[0].reach_from(DVec3::ZERO),
            pieces[1].reach_from(DVec3::ZERO),
        ];
        let radii = pieces[0].radius + pieces[1].radius;
        Self {
            pieces,
            flight,
            axes,
            work,
            levers,
            radii,
            extent: apart + levers[0] + levers[1] + radii,
        }
    }

    /// The same flight with other pieces, which are no larger.
    pub fn with_pieces<'b>(&self, pieces: [&'b Piece; 2]) -> ConvexPair<'b>
    where
        'a: 'b,
    {
        ConvexPair {
            pieces,
            radii: pieces[0].radius + pieces[1].radius,
            ..*self
        }
    }

    /// About the rounding in a distance now.
    pub fn noise(&self) -> f64 {
        NOISE * self.extent
    }

    #[inline(always)]
    fn posed<'b>(&'b self, moment: &'b Moment) -> [Posed<'b>; 2] {
        let posed = |body: usize, shift| Posed {
            piece: self.pieces[body],
            rotation: moment.turns[body].as_ref().map(|turn| &turn.map),
            shift,
        };
        [posed(0, DVec3::ZERO), posed(1, moment.state.position)]
    }

    pub fn sample(&self, time: f64) -> Result<Sample, CutShort> {
        spend(
            self.work,
            1 + (self.pieces[0].points.len() + self.pieces[1].points.len()) / 32,
        )?;
        let moment = self.flight.at(time);
        let noise = NOISE * (self.extent + moment.state.position.abs().max_element());
        let cores = Separation::new(self.posed(&moment), noise);
        Ok(Sample {
            time,
            cores,
            gap: cores.distance - self.radii,
            velocity: moment.velocity_between(cores.points),
            noise,
        })
    }

    /// With the depth and the normal of cores that touch or overlap, and whether they are too thin to have any.
    pub fn deepened(&self, sample: Sample) -> (Sample, bool) {
        if sample.cores.distance > sample.noise {
            return (sample, false);
        }
        let moment = self.flight.at(sample.time);
        let (cores, is_flat) = (sample.cores).with_depth(
            self.posed(&moment),
            self.axes,
            sample.noise,
            -sample.velocity,
        );
        (
            Sample {
                cores,
                gap: cores.distance - self.radii,
                ..sample
            },
            is_flat,
        )
    }

    /// About how far they have moved against each other by a sample.
    pub fn travel(&self, sample: &Sample) -> f64 {
        let ([ours, theirs], turned) = (self.flight.rates(), |rate: f64| {
            (rate * sample.time.abs()).min(1.0)
        });
        let moved = self.flight.state(sample.time).position - self.flight.state(0.0).position;
        // The levers of a large piece may be far longer than that of the point in question.
        let swung = (turned(ours) * self.levers[0] + turned(theirs) * self.levers[1])
            .min(sample.velocity.length() * sample.time.abs());
        moved.length().max(swung)
    }

    /// The first sample, from `start` toward the time `limit`, at which the gap is at most `gap`. To go back in time,
    /// the flight must be smooth.
    pub fn entry(
        &self,
        mut sample: Sample,
        limit: f64,
        gap: f64,
    ) -> Result<Option<Sample>, CutShort> {
        let way = if limit < sample.time { -1.0 } else { 1.0 };
        let (mut span, mut patience) = (f64::INFINITY, PATIENCE);
        loop {
            let (time, mut room) = (sample.time, sample.gap - gap);
            if room <= sample.noise {
                return Ok(Some(sample));
            } else if time == limit {
                return Ok(None);
            }
            let next = if let Some(velocity) = self.flight.steady_velocity() {
                let closing = -sample.cores.normal.dot(velocity) * way;
                // Any less is rounding, which an endless horizon would turn into a contact.
                if closing <= NOISE * velocity.abs().element_sum()
                    || room - sample.noise > closing * (limit - time).abs()
                {
                    return Ok(None);
                }
                time + way * (room / closing).min((limit - time).abs())
            } else {
                let tolerance = TOLERANCE * self.travel(&sample);
                if room <= tolerance {
                    patience = patience.saturating_sub(1);
                    // What is thinner than that could slip through unseen.
                    let has_body =
                        self.radii > 0.0 || self.pieces.iter().any(|piece| piece.is_solid());
                    room += if patience == 0 && has_body {
                        tolerance.min(self.size() / 4.0)
                    } else {
                        0.0
                    };
                }
                let end = if way > 0.0 {
                    limit.min(self.flight.smooth_until(time)).min(time + span)
                } else {
                    limit.max(time - span)
                };
                if end == time {
                    return Err(CutShort);
                }
                let share = self.safe_share(&sample, end, room);
                // With a bend, the share that is safe goes as the inverse square of the span.
                span = (end - time).abs()
                    * if share == 1.0 {
                        3.0
                    } else {
                        1.5 * share.sqrt().max(1e-3)
                    };
                if share == 1.0 {
                    end
                } else {
                    time + (end - time) * share
                }
            };
            if next == time && room <= 1e4 * sample.noise {
                // The clock is too coarse to get nearer.
                return Ok(Some(sample));
            }
            sample = self.sample(next)?;
        }
    }

    /// The share of the way from a sample to the time `end` in which the gap cannot shrink by `room`.
    fn safe_share(&self, sample: &Sample, end: f64, room: f64) -> f64 {
        let (moment, span) = (
            self.flight.at(end),
            [sample.time.min(end), sample.time.max(end)],
        );
        let [a, b] = self.posed(&moment);
        let (distance, sag) = match (0..2).find(|&body| self.pieces[body].plane().is_some()) {
            Some(body) if self.flight.turns[body].is_some() => (
                Separation::new([a, b], sample.noise).distance,
                self.sag_from_plane(body, span),
            ),
            _ => {
                let normal = sample.cores.normal;
                (
                    normal.dot(b.furthest(-normal).1 - a.furthest(normal).1),
                    self.sag(span, Some(normal)),
                )
            }
        };
        // The first root of: room − loss × s − bend × s(1 − s) / 2.
        let (room, bend) = (room - sag.blur, sag.bend.max(0.0));
        let slope = sample.cores.distance - distance + bend / 2.0;
        let discriminant = slope * slope - 2.0 * bend * room;
        match room > 0.0 && slope.is_finite() {
            false => 0.0,
            true if slope <= 0.0 || discriminant < 0.0 => 1.0,
            true => (2.0 * room / (slope + discriminant.sqrt())).min(1.0),
        }
    }

    /// Of any corner of the second as seen from any of the first, over a smooth span.
    fn sag(&self, [from, until]: [f64; 2], along: Option<DVec3>) -> Sag {
        let mut sag = self.flight.sag(from, until, along);
        for (turn, lever) in self.flight.turns.iter().zip(self.levers) {
            let angle = turn.map_or(0.0, |turn| turn.rate() * (until - from));
            let share = turn
                .zip(along)
                .map_or(1.0, |(turn, along)| turn.share_across(along));
            sag.bend += angle * angle * lever * share;
        }
        sag
    }

    /// The same along the normal of a half-space that turns, which adds the Coriolis and the centrifugal terms.
    fn sag_from_plane(&self, body: usize, span @ [from, until]: [f64; 2]) -> Sag {
        let (sag, chord) = (self.sag(span, None), self.flight.chord(from, until));
        let (angles, lever) = (
            self.flight.rates().map(|rate| rate * (until - from)),
            self.levers[1 - body],
        );
        let travel = (chord.to - chord.from).length() + sag.bend + angles[1 - body] * lever;
        Sag {
            bend: sag.bend
                + angles[body] * (2.0 * travel + angles[body] * (chord.furthest() + lever)),
            ..sag
        }
    }

    /// Of the smaller piece, unless that is a mere speck beside the other.
    fn size(&self) -> f64 {
        let [ours, theirs] = self.pieces.map(|piece| piece.reach_from(piece.centre()));
        ours.min(theirs).max(1e-3 * ours.max(theirs)) + self.radii
    }

    /// A time, up to `until`, by which the flight has not bent enough for the gap to dip twice.
    fn stride(&self, sample: &Sample, until: f64) -> Result<f64, CutShort> {
        let time = sample.time;
        let mut end = until.min(self.flight.smooth_until(time));
        if self.flight.steady_velocity().is_some() {
            return Ok(end);
        }
        let plane = (0..2).find(|&body| self.pieces[body].plane().is_some());
        let most = STRAY
            * (self.size() + sample.gap.abs())
                .max(STRAY * self.travel(sample))
                .max(TOLERANCE * self.extent);
        loop {
            spend(self.work, 1)?;
            let sag = plane.map_or_else(
                || self.sag([time, end], None),
                |body| self.sag_from_plane(body, [time, end]),
            );
            let excess = (sag.bend / 8.0 + sag.blur) / most;
            if excess <= 1.0 || excess.is_nan() {
                return if end > time { Ok(end) } else { Err(CutShort) };
            }
            end = time + (end - time) * (0.9 / excess.sqrt()).clamp(1e-3, 0.7);
        }
    }

    /// `until`, or in steady flight a time after which nothing new can happen.
    fn last_time(&self, sample: &Sample, until: f64) -> f64 {
        let Some(velocity) = self.flight.steady_velocity() else {
            return until;
        };
        let seconds = match self.pieces.iter().any(|piece| piece.plane().is_some()) {
            // Until the cores meet, or the pieces part.
            true if sample.closing_speed().abs() <= NOISE * velocity.abs().element_sum() => 0.0,
            true => (sample.cores.distance / sample.closing_speed())
                .max(2.0 * (sample.gap - 8.0 * sample.noise) / sample.closing_speed()),
            false => 2.0 * self.extent / velocity.length() - sample.time,
        };
        until.min(
            sample.time
                + if seconds.is_finite() {
                    seconds.max(0.0)
                } else {
                    0.0
                },
        )
    }

    /// When they first part, from a sample at which they touch. `None` if they have not by `until`.
    pub fn exit(&self, mut sample: Sample, until: f64) -> Result<Option<f64>, CutShort> {
        let until = self.last_time(&sample, until);
        while sample.time < until {
            let next = self.sample(self.stride(&sample, until)?)?;
            if !next.touches() {
                return Ok(Some(
                    self.entry(next, sample.time, 0.0)?.unwrap_or(sample).time,
                ));
            }
            sample = next;
        }
        Ok(None)
    }

    /// Where they next stop closing, at a gap of at most `gap`.
    pub fn next_dip(
        &self,
        mut sample: Sample,
        until: f64,
        gap: f64,
    ) -> Result<Option<Sample>, CutShort> {
        let until = self.last_time(&sample, until);
        while let Some(within) = self
            .entry(sample, until, gap)?
            .filter(|within| within.time < until)
        {
            sample = self.sample(self.stride(&within, until)?)?;
            if !within.is_closing() {
                continue;
            }
            // At a corner of a path the velocity is that of the next leg, which may close again after this one has parted.
            let is_corner = sample.time == self.flight.smooth_until(within.time);
            let last = match is_corner && sample.is_closing() {
                true => self.sample(sample.time - TOLERANCE * (sample.time - within.time))?,
                false => sample,
            };
            if !last.is_still_closing(&within) {
                return self.turning_point([within, last]).map(Some);
            }
        }
        Ok(None)
    }

    /// By bisection, since the gap has corners. They close at the first sample, and have not gone on closing to the second.
    fn turning_point(&self, [mut before, mut after]: [Sample; 2]) -> Result<Sample, CutShort> {
        let finest = (after.time - before.time) * f64::EPSILON;
        while after.time - before.time
            > (after.time.abs() * f64::from(f32::EPSILON) / 4.0).max(finest)
        {
            let middle = self.sample(before.time.midpoint(after.time))?;
            *(if middle.is_still_closing(&before) {
                &mut before
            } else {
                &mut after
            }) = middle;
        }
        Ok(after)
    }

    /// Where they are nearest, if their gap is at most `gap` there. It goes no deeper than the cores' touch.
    pub fn nearest(
        &self,
        mut sample: Sample,
        until: f64,
        mut gap: f64,
    ) -> Result<Option<Sample>, CutShort> {
        let (until, mut best) = (self.last_time(&sample, until), None::<Sample>);
        while gap >= -self.radii
            && let Some(within) = self.entry(sample, until, gap)?
        {
            let dip = match within.is_closing() {
                true => self
                    .next_dip(within, until, f64::INFINITY)?
                    .map_or_else(|| self.sample(until), Ok)?,
                false => within,
            };
            let mut dip = if dip.gap <= within.gap { dip } else { within };
            if dip.cores.distance <= self.slack(&dip) {
                // Thin cores cross in an instant, which bisection only comes near.
                dip = self.entry(within, dip.time, -self.radii)?.unwrap_or(dip);
            }
            best = best
                .filter(|best| !dip.is_nearer_than(best, self.flight))
                .or(Some(dip));
            if self.flight.steady_velocity().is_some() {
                break;
            }
            // `entry` may stop just short of the gap without taking a sample, so the gap must fall by itself.
            spend(self.work, 1)?;
            (sample, gap) = (within, gap.min(dip.gap) - self.slack(&dip));
        }
        Ok(best)
    }

    /// Gaps that differ by less than this from that of a sample are as good as equal.
    pub fn slack(&self, sample: &Sample) -> f64 {
        TOLERANCE * (sample.gap.abs() + self.travel(sample)) + 4.0 * sample.noise
    }
}

//! Follows the gap between two convex pieces through time, by conservative advancement.
//!
//! The gap measured along any fixed direction is never more than the true gap. So each step advances time for as long as the gap
//! along the present normal is sure to stay open. In steady flight this is Newton's method. A face that turns soon leaves any
//! fixed direction behind, so pieces that turn also try a [`leap`](ConvexPair::leap).

use core::cell::Cell;

use bevy_math::DVec3;

use super::flight::{Flight, Moment, time_to_close};
use crate::motion::Sag;
use crate::shape::{Piece, Separation};
use crate::solve::budget::CutShort;
use crate::solve::sweep::LAP_ERROR;

/// The rounding error in a distance is below this fraction of the coordinates that the distance comes from.
pub(crate) const NOISE: f64 = 1e-14;
/// The error allowed in a gap, as a fraction of the present gap plus the distance travelled. It is a tenth of the documented
/// accuracy of 1e-5.
pub(super) const TOLERANCE: f64 = 1e-6;
/// How many steps are spent on telling a touch from a miss that is within the tolerance.
const PATIENCE: usize = 100;
/// During one [stride](ConvexPair::stride), no point strays from a straight line by more than this fraction of the gap plus the
/// smaller piece's size.
const STRAY: f64 = 0.01;
/// Two pieces count as closing if their relative velocity is more than this many radians from perpendicular to the normal.
const LEAST_CLOSING: f64 = 1e-9;

/// The two pieces at one time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub time: f64,
    /// The separation of the cores, with its points relative to the first body's centre.
    pub cores: Separation,
    /// The distance of the cores, less both radii.
    pub gap: f64,
    /// The velocity of the second piece's nearest point, relative to the first piece's nearest point.
    pub velocity: DVec3,
    /// Lengths below this count as rounding error.
    pub noise: f64,
}

impl Sample {
    #[inline(always)]
    pub fn closing_speed(&self) -> f64 {
        -self.cores.normal.dot(self.velocity)
    }

    /// From the nearest point of the first core to that of the second.
    #[inline(always)]
    fn offset(&self) -> DVec3 {
        self.cores.points[1] - self.cores.points[0]
    }

    #[inline(always)]
    pub fn is_closing(&self) -> bool {
        self.cores.distance > self.noise
            && self.closing_speed() > LEAST_CLOSING * self.velocity.abs().element_sum()
    }

    /// Whether the pieces are closing and are no further apart than at an `earlier` sample. If they are further apart, the gap
    /// has dipped in between.
    fn is_still_closing(&self, earlier: &Self) -> bool {
        self.is_closing() && self.gap <= earlier.gap + 4.0 * self.noise
    }

    /// Whether the cores overlap. Any way out then crosses an edge, so avoidance uses only this sample's normal and ignores the
    /// other edges.
    pub fn is_within_solid(&self) -> bool {
        self.cores.distance <= self.noise && self.gap < -self.noise
    }

    /// Whether this gap is less than an `earlier` sample's, by more than the error that the paths build up between the two.
    pub fn is_nearer_than(&self, earlier: &Self, flight: &Flight) -> bool {
        let between = flight.travelled(self.time) - flight.travelled(earlier.time);
        self.gap < earlier.gap - LAP_ERROR * between.max(0.0)
    }

    /// Whether the pieces touch or overlap, allowing for rounding error.
    #[inline(always)]
    pub fn touches(&self) -> bool {
        self.gap <= 4.0 * self.noise
    }
}

/// One piece of each body, and how the two bodies move.
#[derive(Clone, Copy)]
pub(super) struct ConvexPair<'a> {
    pub pieces: [&'a Piece; 2],
    pub flight: &'a Flight<'a>,
    pub axes: usize,
    /// The work that is left. A sample of two small pieces costs one unit.
    work: &'a Cell<usize>,
    /// The distance from each body's centre to the furthest point of its piece's core.
    levers: [f64; 2],
    /// The sum of the pieces' radii.
    pub radii: f64,
    /// A bound on the coordinates of the pieces now, which sets the scale of the rounding error.
    extent: f64,
}

/// Takes an `amount` from the `work` that is left, and fails if there is not enough.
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

    /// The same flight with other pieces, which must be no larger than the present pieces.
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

    /// The same pieces in another `flight`.
    pub fn in_flight<'b>(&self, flight: &'b Flight<'b>) -> ConvexPair<'b>
    where
        'a: 'b,
    {
        ConvexPair { flight, ..*self }
    }

    /// Roughly the rounding error in a distance at time zero.
    pub fn noise(&self) -> f64 {
        NOISE * self.extent
    }

    /// Measures the pieces at one time. The depth of an overlap is left to [`deepened`](Self::deepened).
    pub fn sample(&self, time: f64) -> Result<Sample, CutShort> {
        spend(
            self.work,
            1 + (self.pieces[0].points.len() + self.pieces[1].points.len()) / 32,
        )?;
        // Most pairs do not turn, and the measurement is much quicker when it is compiled for that.
        Ok(match self.flight.turns {
            [None, None] => self.sample_at(
                time,
                &Moment {
                    state: self.flight.state(time),
                    turns: [None, None],
                },
            ),
            _ => self.sample_at(time, &self.flight.at(time)),
        })
    }

    #[inline(always)]
    fn sample_at(&self, time: f64, moment: &Moment) -> Sample {
        let noise = NOISE * (self.extent + moment.state.position.abs().max_element());
        let cores = Separation::new(moment.posed(self.pieces), noise);
        Sample {
            time,
            cores,
            gap: cores.distance - self.radii,
            velocity: moment.velocity_between(cores.points),
            noise,
        }
    }

    /// Measures the pieces at one time, with the depth of any overlap.
    #[inline(never)]
    pub fn deep_sample(&self, time: f64) -> Result<Sample, CutShort> {
        Ok(self.deepened(self.sample(time)?).0)
    }

    /// Adds the depth and the normal to a sample whose cores touch or overlap. Also returns whether the cores are too thin to
    /// have a depth.
    #[inline(always)]
    pub fn deepened(&self, sample: Sample) -> (Sample, bool) {
        if sample.cores.distance > sample.noise {
            (sample, false)
        } else {
            self.with_depth(sample)
        }
    }

    fn with_depth(&self, sample: Sample) -> (Sample, bool) {
        let moment = self.flight.at(sample.time);
        let (cores, is_flat) = (sample.cores).with_depth(
            moment.posed(self.pieces),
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

    /// Roughly how far the pieces have moved relative to each other by the time of a sample.
    pub fn travel(&self, sample: &Sample) -> f64 {
        let ([ours, theirs], turned) = (self.flight.rates(), |rate: f64| {
            (rate * sample.time.abs()).min(1.0)
        });
        let moved = self.flight.state(sample.time).position - self.flight.state(0.0).position;
        // A large piece's furthest corner may swing much further than its nearest point does, so that point's speed caps the
        // estimate.
        let swung = (turned(ours) * self.levers[0] + turned(theirs) * self.levers[1])
            .min(sample.velocity.length() * sample.time.abs());
        moved.length().max(swung)
    }

    /// The first sample, going from `sample` toward the time `limit`, at which the gap is at most `gap`. The search may go back
    /// in time only within one smooth leg of the flight.
    pub fn entry(
        &self,
        mut sample: Sample,
        limit: f64,
        gap: f64,
    ) -> Result<Option<Sample>, CutShort> {
        let way = if limit < sample.time { -1.0 } else { 1.0 };
        let (mut span, mut patience, mut earlier) = (f64::INFINITY, PATIENCE, None);
        // Each leap that fails doubles the number of plain steps before the next.
        let (mut wait, mut failures) = (0_u32, 0);
        let may_leap = self.flight.turns.iter().any(Option::is_some)
            && self.pieces.iter().all(|piece| piece.plane().is_none());
        loop {
            let (time, mut room) = (sample.time, sample.gap - gap);
            if room <= sample.noise {
                return Ok(Some(sample));
            } else if time == limit {
                return Ok(None);
            }
            let next = if let Some(velocity) = self.flight.steady_velocity() {
                let closing = -sample.cores.normal.dot(velocity) * way;
                // A lower closing speed is rounding error, which an infinite horizon would turn into a contact.
                if closing <= NOISE * velocity.abs().element_sum()
                    || room - sample.noise > closing * (limit - time).abs()
                {
                    return Ok(None);
                }
                if let Some(earlier) = earlier.replace(sample)
                    && let Some(found) = self.extrapolated_entry([&earlier, &sample], limit, gap)?
                {
                    return Ok(Some(found));
                }
                time + way * (room / closing).min((limit - time).abs())
            } else {
                let tolerance = TOLERANCE * self.travel(&sample);
                if room <= tolerance {
                    patience = patience.saturating_sub(1);
                    // Once patience runs out, the steps may overshoot by the tolerance. Pieces with no thickness are exempt,
                    // since they could pass through each other unseen.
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
                if may_leap && wait == 0 && sample.closing_speed() * way > 0.0 {
                    if let Some(landing) = self.leap(&sample, end, gap)? {
                        sample = landing;
                        continue;
                    }
                    (wait, failures) = (2_u32.saturating_pow(failures), failures + 1);
                }
                wait = wait.saturating_sub(1);
                let share = self.safe_share(&sample, end, room);
                // On a curve, the fraction that is safe is inversely proportional to the square of the span.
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
                // An `f64` time is too coarse to get any nearer.
                return Ok(Some(sample));
            }
            sample = self.sample(next)?;
        }
    }

    /// The [`entry`](Self::entry) in steady flight, if the same corners or edges stay nearest from two samples until then. The offset
    /// between those changes at a steady rate, so one step does what takes Newton's method dozens at a graze.
    fn extrapolated_entry(
        &self,
        [earlier, latest]: [&Sample; 2],
        limit: f64,
        gap: f64,
    ) -> Result<Option<Sample>, CutShort> {
        /// Extrapolating magnifies the rounding error of an offset by no more than this.
        const GROWTH: f64 = 64.0;
        // It stops just short, as Newton's method does, so that pieces which only graze are still closing there.
        let (offset, distance) = (latest.offset(), gap + self.radii + self.noise() / 2.0);
        let seconds = latest.time - earlier.time;
        let change = offset - earlier.offset();
        let nearest = -offset.dot(change) / change.length_squared();
        let spare = distance * distance - (offset + change * nearest).length_squared();
        let steps = nearest - (spare / change.length_squared()).sqrt();
        let time = latest.time + steps * seconds;
        if !(distance > latest.noise && steps > 0.0 && (limit - time) * seconds >= 0.0) {
            return Ok(None);
        }
        let found = self.sample(time)?;
        let is_as_expected =
            found.offset().distance(offset + change * steps) <= GROWTH * latest.noise;
        Ok((is_as_expected && (found.gap - gap).abs() <= found.noise).then_some(found))
    }

    /// Takes a step of nearly Newton's length from a sample toward the time `end`. Returns the sample there, if the two samples prove
    /// that the gap was more than `gap` in between, or if the step is within the tolerance.
    ///
    /// The proof measures the gap along a direction that goes from one sample's normal to the other's. That is less than the
    /// straight blend of their gaps by at most `loss × s(1 − s)`, at the fraction `s` of the step.
    fn leap(&self, sample: &Sample, end: f64, gap: f64) -> Result<Option<Sample>, CutShort> {
        /// A leap aims to stay this many times the rounding error clear, where there is still a normal for the proof.
        const CLEAR: f64 = 64.0;
        let (time, room, seconds) = (sample.time, sample.gap - gap, end - sample.time);
        let (start, [ours, theirs]) = (self.flight.state(time), self.flight.rates());
        let swing = ours * self.levers[0] + theirs * self.levers[1];
        let speed = start.velocity.length() + swing;
        let pull = self
            .flight
            .sag(time.min(end), time.max(end), Some(sample.cores.normal))
            .bend
            .max(0.0)
            / (seconds * seconds);
        let aim = if room > 2.0 * CLEAR * sample.noise {
            room - CLEAR * sample.noise
        } else {
            room
        };
        let step = time_to_close(
            aim,
            sample.closing_speed().abs(),
            -pull - ours.max(theirs) * speed,
        );
        let next = if step < seconds.abs() {
            time + step.copysign(seconds)
        } else {
            end
        };
        if next == time {
            return Ok(None);
        }
        let (landing, step) = (self.sample(next)?, (next - time).abs());
        let (left, turned) = (
            landing.gap - gap,
            landing.cores.normal - sample.cores.normal,
        );
        if left <= landing.noise {
            let is_short = (speed + pull * step) * step
                <= (TOLERANCE * self.travel(sample) / 16.0).max(CLEAR * CLEAR * sample.noise);
            return Ok(is_short.then_some(landing));
        }
        let (sag, moved) = (
            self.sag([time.min(next), time.max(next)], None),
            self.flight.state(next).position - start.position,
        );
        let loss = turned.dot(moved) + turned.length() * swing * step + sag.bend / 2.0;
        let is_proved = (room - sag.blur).sqrt() + (left - sag.blur).sqrt() >= loss.max(0.0).sqrt();
        Ok(is_proved.then_some(landing))
    }

    /// The fraction of the time from a sample until `end` during which the gap cannot shrink by `room`.
    fn safe_share(&self, sample: &Sample, end: f64, room: f64) -> f64 {
        // A path through contacts may jump a little at a corner, so the end of a leg is taken from just before that.
        let is_corner = end == self.flight.smooth_until(sample.time);
        let (moment, span) = (
            self.flight
                .at(if is_corner { end.next_down() } else { end }),
            [sample.time.min(end), sample.time.max(end)],
        );
        let [a, b] = moment.posed(self.pieces);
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
        // The result is the first root s of room − loss × s − bend × s(1 − s) / 2, where loss is the distance lost by `end`.
        let (room, bend) = (room - sag.blur, sag.bend.max(0.0));
        let slope = sample.cores.distance - distance + bend / 2.0;
        let discriminant = slope * slope - 2.0 * bend * room;
        match room > 0.0 && slope.is_finite() {
            false => 0.0,
            true if slope <= 0.0 || discriminant < 0.0 => 1.0,
            true => (2.0 * room / (slope + discriminant.sqrt())).min(1.0),
        }
    }

    /// The [`Sag`] of any corner of the second piece relative to any corner of the first, over a smooth span.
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

    /// The [`Sag`] along the normal of the turning half-space of `body`. The turn adds Coriolis and centrifugal terms.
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

    /// The size of the smaller core, but at least a thousandth of the larger, plus both radii.
    fn size(&self) -> f64 {
        let [ours, theirs] = self.pieces.map(|piece| piece.reach_from(piece.centre()));
        ours.min(theirs).max(1e-3 * ours.max(theirs)) + self.radii
    }

    /// The end of the next step after a sample, no later than `until`. The step bends too little for the gap to dip twice in it.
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

    /// Shortens `until`, in steady flight, to a time after which nothing new can happen.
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

    /// When the pieces first part, given a sample at which they touch. `None` if they have not parted by `until`.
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

    /// A sample soon after this one at which the gap is more than `gap`, or `None` if there is none before `until`.
    pub fn clear_again(
        &self,
        mut sample: Sample,
        until: f64,
        gap: f64,
    ) -> Result<Option<Sample>, CutShort> {
        while sample.time < until {
            sample = self.sample(self.stride(&sample, until)?)?;
            if sample.gap > gap {
                return Ok(Some(sample));
            }
        }
        Ok(None)
    }

    /// The next sample at which the pieces stop closing with a gap of at most `gap`.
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
            // At a corner of a path, a sample has the velocity of the next leg. That leg may be closing although this leg ended
            // by opening, so the test uses a sample from just before the corner.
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

    /// Finds where the pieces stop closing. They must be closing at `before`, and must have stopped closing at some time up to `after`.
    ///
    /// While the same corners or edges are nearest, the square of their distance is nearly a parabola in time. So this uses the secant
    /// method on its slope, and bisects on every third step in case the gap is not smooth.
    fn turning_point(&self, [mut before, mut after]: [Sample; 2]) -> Result<Sample, CutShort> {
        let finest = (after.time - before.time) * f64::EPSILON;
        let slope = |sample: &Sample| {
            let is_level =
                sample.closing_speed().abs() <= LEAST_CLOSING * sample.velocity.abs().element_sum();
            (!is_level).then(|| (sample.time, sample.closing_speed() * sample.cores.distance))
        };
        let mut slopes = [slope(&after), slope(&before)];
        for step in 1_u32.. {
            let precision = (after.time.abs() * f64::from(f32::EPSILON) / 4.0).max(finest);
            let middle = before.time.midpoint(after.time);
            if after.time - before.time <= precision {
                break;
            }
            // The root is passed by a little, which brings the further end of the bracket in.
            let secant = slopes[0].zip(slopes[1]).map(|((then, old), (now, new))| {
                let root = now - new * (now - then) / (new - old);
                root + (precision / 4.0).copysign(middle - root)
            });
            let is_useful =
                |&time: &f64| before.time < time && time < after.time && !step.is_multiple_of(3);
            let next = self.sample(secant.filter(is_useful).unwrap_or(middle))?;
            if let new @ Some(_) = slope(&next) {
                slopes = [slopes[1], new];
            }
            *(if next.is_still_closing(&before) {
                &mut before
            } else {
                &mut after
            }) = next;
        }
        Ok(after)
    }

    /// The sample at which the pieces are nearest, if their gap there is at most `gap`. If the cores meet, it is their first
    /// touch.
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
            let mut dip = match dip.gap <= within.gap {
                true => dip,
                // A path through contacts may jump a little at a corner, and the dip is then just before that.
                false => Some(
                    self.sample((dip.time * (1.0 - f64::from(f32::EPSILON))).max(within.time))?,
                )
                .filter(|before| before.gap < within.gap)
                .unwrap_or(within),
            };
            if dip.cores.distance <= self.slack(&dip) {
                // Thin cores cross in a single instant, which bisection can only approximate.
                dip = self.entry(within, dip.time, -self.radii)?.unwrap_or(dip);
            }
            best = best
                .filter(|best| !dip.is_nearer_than(best, self.flight))
                .or(Some(dip));
            if self.flight.steady_velocity().is_some() {
                break;
            }
            // `entry` may return its starting sample at no cost, so each round lowers `gap` and spends work to make sure that the
            // loop ends.
            spend(self.work, 1)?;
            (sample, gap) = (within, gap.min(dip.gap) - self.slack(&dip));
        }
        Ok(best)
    }

    /// A gap that differs from a sample's gap by less than this counts as equal to it.
    pub fn slack(&self, sample: &Sample) -> f64 {
        TOLERANCE * (sample.gap.abs() + self.travel(sample)) + 4.0 * sample.noise
    }
}

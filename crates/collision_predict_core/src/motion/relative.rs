//! One path as it is seen from another.

use super::ballistic::Parabola;
use super::cubic::{Chord, Cubic, Sag, State};
use super::path::{CurrentLeg, Path};
use crate::geometry::WideVector;

/// For two precise paths, only this share of the travel that they have in common adds to their tolerance. It covers the error of
/// their integration.
const SHARED_TRAVEL: f64 = 1e-3;

/// The motion of one body relative to another.
#[derive(Clone, Copy)]
pub(crate) struct Relative<'a, W> {
    /// The observer's path, and the path of the body that is observed.
    paths: [&'a Path<W>; 2],
    /// The offset from the observer to the other body, before either has moved.
    pub offset: W,
}

impl<'a, W: WideVector> Relative<'a, W> {
    #[inline(always)]
    pub fn new(from: &'a Path<W>, to: &'a Path<W>, offset: W) -> Self {
        Self {
            paths: [from, to],
            offset,
        }
    }

    /// The time from which both bodies exist.
    #[inline(always)]
    pub fn start(&self) -> f64 {
        self.paths[0].start.max(self.paths[1].start)
    }

    #[inline(always)]
    pub fn known_until(&self) -> f64 {
        self.paths[0].known_until().min(self.paths[1].known_until())
    }

    pub fn state(&self, time: f64) -> State<W> {
        self.leg(time, time).state(time)
    }

    /// About how far the two bodies have travelled by `time`, added together.
    pub fn travelled(&self, time: f64) -> f64 {
        self.leg(time, time).cubic(time, time).1
    }

    /// The relative velocity, if it never changes.
    #[inline]
    pub fn steady_velocity(&self) -> Option<W> {
        let difference = self.paths[1].parabola()? - self.paths[0].parabola()?;
        (difference.acceleration == W::default()).then_some(difference.velocity)
    }

    /// The state at the time `from`, and the acceleration if that stays the same `until` a later time.
    #[inline(always)]
    pub fn start_of(&self, from: f64, until: f64) -> (State<W>, Option<W>) {
        match (
            self.paths[0].parabola_from(from),
            self.paths[1].parabola_from(from),
        ) {
            (Some(ours), Some(theirs)) => (
                theirs.0 - ours.0 + State::new(self.offset, W::default()),
                Some(theirs.1 - ours.1),
            ),
            _ => {
                let leg = self.leg(from, until);
                (
                    leg.state(from),
                    (leg.until == until)
                        .then(|| leg.steady_acceleration())
                        .flatten(),
                )
            }
        }
    }

    /// The leg that starts at `from`. It ends at `until`, or sooner if either path begins a new leg.
    #[inline(always)]
    pub fn leg(&self, from: f64, until: f64) -> RelativeLeg<'a, W> {
        let (difference, end) = match self.paths.map(Path::parabola) {
            [Some(ours), Some(theirs)] => (Difference::Parabola(theirs - ours), f64::INFINITY),
            _ => {
                let legs = [self.paths[0].leg(from), self.paths[1].leg(from)];
                (Difference::Of(legs), legs[0].end.min(legs[1].end))
            }
        };
        RelativeLeg {
            difference,
            offset: self.offset,
            from,
            until: until.min(end),
        }
    }

    /// Cuts a span into one or more legs in which both paths are smooth. Both paths must be known for the whole span.
    #[inline(always)]
    pub fn legs(self, from: f64, until: f64) -> impl Iterator<Item = RelativeLeg<'a, W>> {
        let mut next = Some(from);
        core::iter::from_fn(move || {
            let leg = self.leg(next?, until);
            next = (leg.until < until).then_some(leg.until);
            Some(leg)
        })
    }

    /// One chord for a whole span, however many legs the span has.
    pub fn chord(&self, from: f64, until: f64) -> Chord<W> {
        let first = self.leg(from, until);
        if first.until == until {
            return first.chord(from, until).0;
        }
        let line = Chord {
            from: first.state(from).position,
            to: self.state(until).position,
            pad: 0.0,
            bend: f64::INFINITY,
        };
        // Find the bounding box of the offsets from that line to the legs' own chords.
        let (mut low, mut high, mut pad) = (W::default(), W::default(), 0.0_f64);
        for leg in self.legs(from, until) {
            let (chord, _) = leg.chord(leg.from, leg.until);
            for (point, time) in [(chord.from, leg.from), (chord.to, leg.until)] {
                let stray = point - line.at((time - from) / (until - from));
                (low, high) = (low.min(stray), high.max(stray));
            }
            pad = pad.max(chord.pad);
        }
        let middle = (low + high) * 0.5;
        Chord {
            from: line.from + middle,
            to: line.to + middle,
            pad: pad + (high - middle).length(),
            ..line
        }
    }

    /// An upper bound on the distance between the two bodies, from now to the time `until`. A chord whose pad is at most `enough`
    /// is not subdivided.
    pub fn furthest(&self, until: f64, enough: f64) -> f64 {
        /// Enough for a spin of a few turns.
        const HALVINGS: u32 = 5;
        let mut furthest = 0.0_f64;
        for (count, leg) in (1_usize..).zip(self.legs(0.0, until)) {
            // The more legs there are, the shorter they tend to be, so later legs are halved less.
            let halvings = HALVINGS.saturating_sub(count.ilog2());
            self.chords(
                [leg.from, leg.until],
                halvings,
                &|_| enough,
                &mut |chord, _| furthest = furthest.max(chord.furthest()),
            );
        }
        furthest
    }

    /// The part of a span in which the two bodies may be within `distance` of each other, or `None` if they never are. The span
    /// is subdivided up to `cuts` levels deep, which narrows the answer.
    pub fn window(&self, [from, until]: [f64; 2], distance: f64, cuts: u32) -> Option<[f64; 2]> {
        let chord = self.chord(from, until);
        let shares = chord.within(distance + chord.pad);
        let [first, last] = shares?.map(|share| (from + (until - from) * share).min(until));
        if cuts == 0 || chord.pad <= distance / 16.0 {
            return Some([first, last]);
        }
        let narrowed = |span| self.window(span, distance, cuts - 1);
        if last - first < (until - from) / 2.0 {
            return narrowed([first, last]);
        }
        match [[first, first.midpoint(last)], [first.midpoint(last), last]].map(narrowed) {
            [Some([first, _]), Some([_, last])] => Some([first, last]),
            [early, late] => early.or(late),
        }
    }

    /// Calls `visit` with consecutive chords that cover a span, each with its times. A span is halved, up to `halvings` levels
    /// deep, while its pad is above what `most_pad` gives for the time at which it starts.
    pub fn chords(
        &self,
        [from, until]: [f64; 2],
        halvings: u32,
        most_pad: &impl Fn(f64) -> f64,
        visit: &mut impl FnMut(Chord<W>, [f64; 2]),
    ) {
        let chord = self.chord(from, until);
        if halvings == 0 || chord.pad <= most_pad(from) {
            return visit(chord, [from, until]);
        }
        let middle = from.midpoint(until);
        self.chords([from, middle], halvings - 1, most_pad, visit);
        self.chords([middle, until], halvings - 1, most_pad, visit);
    }
}

/// The motion of the second body minus that of the first.
#[derive(Clone, Copy)]
enum Difference<'a, W> {
    /// The difference of two parabolas is one parabola, which takes half the work to evaluate.
    Parabola(Parabola<W>),
    Of([CurrentLeg<'a, W>; 2]),
}

/// A span of time in which the relative motion of two bodies is smooth.
#[derive(Clone, Copy)]
pub(crate) struct RelativeLeg<'a, W> {
    difference: Difference<'a, W>,
    offset: W,
    pub from: f64,
    pub until: f64,
}

impl<W: WideVector> RelativeLeg<'_, W> {
    /// The single endless leg of two parabolas that have this `difference`.
    #[inline(always)]
    pub fn of_parabolas(difference: Parabola<W>, offset: W) -> Self {
        Self {
            difference: Difference::Parabola(difference),
            offset,
            from: 0.0,
            until: f64::INFINITY,
        }
    }

    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let state = match &self.difference {
            Difference::Parabola(parabola) => parabola.state(time),
            Difference::Of(legs) => difference_of(legs, time),
        };
        State::new(state.position + self.offset, state.velocity)
    }

    /// Returns the chord for a span, and a rough lower bound on how far the two bodies together have travelled before that span.
    #[inline(always)]
    pub fn chord(&self, from: f64, until: f64) -> (Chord<W>, f64) {
        let (cubic, travelled) = self.cubic(from, until);
        (cubic.shifted(self.offset).chord(until - from), travelled)
    }

    /// Bounds how far the path lags behind uniform motion between its ends. The lag is measured `along` a unit vector, or with
    /// `None` in any direction.
    pub fn sag(&self, from: f64, until: f64, along: Option<W>) -> Sag {
        match &self.difference {
            // Using the acceleration itself avoids a cubic's rounding, which would blur a bend that is perpendicular to `along`.
            Difference::Parabola(Parabola { acceleration, .. }) => {
                let rate =
                    along.map_or_else(|| acceleration.length(), |along| acceleration.dot(along));
                Sag {
                    bend: rate * (until - from) * (until - from),
                    blur: 0.0,
                }
            }
            Difference::Of(_) => self.cubic(from, until).0.sag(until - from, along),
        }
    }

    /// A lower bound on the relative acceleration `along` a unit vector, or `None` if a fast spin leaves it with no useful bound.
    pub fn least_acceleration(&self, from: f64, until: f64, along: W) -> Option<f64> {
        let least = |leg: &CurrentLeg<W>, along: W| {
            Some(
                leg.acceleration(from)?
                    .dot(along)
                    .min(leg.acceleration(until)?.dot(along)),
            )
        };
        let exact = match &self.difference {
            Difference::Parabola(parabola) => Some(parabola.acceleration.dot(along)),
            Difference::Of([ours, theirs]) => least(ours, -along)
                .zip(least(theirs, along))
                .map(|(ours, theirs)| ours + theirs),
        };
        exact.or_else(|| {
            let sag = self.sag(from, until, Some(-along));
            (sag.blur == 0.0).then(|| -sag.bend / ((until - from) * (until - from)))
        })
    }

    /// The relative acceleration, if it stays the same on this leg.
    #[inline]
    pub fn steady_acceleration(&self) -> Option<W> {
        let legs = match &self.difference {
            Difference::Parabola(parabola) => return Some(parabola.acceleration),
            Difference::Of(legs) => legs,
        };
        let at = |time: f64| Some([legs[0].acceleration(time)?, legs[1].acceleration(time)?]);
        let (first, last) = (at(self.from)?, at(self.until)?);
        // Bodies that have the same drag and the same velocity slow down alike.
        (first == last || (first[0] == first[1] && last[0] == last[1])).then(|| first[1] - first[0])
    }

    #[inline(always)]
    fn cubic(&self, from: f64, until: f64) -> (Cubic<W>, f64) {
        match &self.difference {
            Difference::Parabola(parabola) => {
                let cubic = Cubic::hermite(parabola.state(from), parabola.state(until), 0.0, 0.0);
                (cubic, cubic.start.position.largest())
            }
            Difference::Of([ours, theirs]) => {
                let are_precise = ours.is_precise() & theirs.is_precise();
                let (ours, travelled) = ours.cubic(from, until);
                let (theirs, further) = theirs.cubic(from, until);
                let (difference, travelled) = (theirs - ours, travelled + further);
                (
                    difference,
                    if are_precise {
                        difference.start.position.largest() + SHARED_TRAVEL * travelled
                    } else {
                        travelled
                    },
                )
            }
        }
    }
}

/// The state of the second leg, as seen from the first. Every solver needs this in several places, and one copy is quicker to
/// compile.
#[inline(never)]
fn difference_of<W: WideVector>([ours, theirs]: &[CurrentLeg<W>; 2], time: f64) -> State<W> {
    theirs.state(time) - ours.state(time)
}

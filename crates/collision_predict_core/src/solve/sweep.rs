//! Follows the distance between two balls on any paths, by bisecting time.
//!
//! Over each span of time the relative path is replaced by a straight [`Chord`], with a *pad* that bounds how far the path strays
//! from it. If the padded chord misses, the span is clear. Otherwise the span is shrunk to the chord's window of contact, or is
//! halved and searched earlier half first, until the pad is within the tolerance.
//!
//! A *dip* is a local minimum of the distance. A span that can have only one dip is finished at once, by Newton's method.

use core::ops::ControlFlow::{self, Break, Continue};

use super::budget::CutShort;
use super::roots::{closing, crossing, holds_turn, polished, turning_point};
use crate::geometry::{Touching, WideVector};
use crate::motion::{Chord, Relative, RelativeLeg};

/// A span is settled when its pad is below this fraction of the present gap plus the distance travelled. It is a tenth of the
/// documented accuracy of 1e-5, which leaves the rest for the integration of the paths.
const TOLERANCE: f64 = 1e-6;
/// Two passes count as equally near if their distances differ by less than this fraction of the travel between them. It is within
/// the documented accuracy.
pub(super) const LAP_ERROR: f64 = 4.0 * TOLERANCE;
/// Distances that differ by less than this fraction are equal apart from rounding error.
const ROUNDING: f64 = 1e-12;
/// How many spans are spent on telling a touch from a miss that is within the tolerance.
const PATIENCE: usize = 200;

/// The lengths that a pair's tolerances are proportional to.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    /// The sum of the two radii.
    pub radii: f64,
    pub gap_now: f64,
}

impl Sizes {
    #[inline(always)]
    pub fn new(offset: impl WideVector, radii: f64) -> Self {
        let gap_now = (offset.length() - radii).max(0.0);
        Self { radii, gap_now }
    }

    #[inline(always)]
    pub fn rounding(self) -> f64 {
        ROUNDING * (self.radii + self.gap_now)
    }

    #[inline(always)]
    pub fn tolerance(self, travelled: f64) -> f64 {
        TOLERANCE * (self.gap_now + travelled) + self.rounding()
    }

    /// How near the centres must come for the balls to collide.
    #[inline(always)]
    pub fn contact(self, touching: Touching) -> f64 {
        match touching {
            Touching::Collides => self.radii,
            Touching::Misses => self.radii - 4.0 * self.rounding(),
        }
    }

    /// The part of a span in which the centres may be within `distance`, judging by the span's `chord`.
    #[inline(always)]
    pub fn window<W: WideVector>(
        self,
        chord: &Chord<W>,
        [from, until]: [f64; 2],
        distance: f64,
    ) -> Option<[f64; 2]> {
        let [first, last] = chord.within(distance + chord.pad.max(self.rounding()))?;
        let at = |share: f64| (from + (until - from) * share).min(until);
        Some([at(first), at(last)])
    }
}

/// Where the next span to test ends, given a span and the window of contact within it. That is the window's end if the window is
/// less than half of the span, and otherwise the window's middle.
#[inline(always)]
pub(super) fn next_cut([from, until]: [f64; 2], [first, last]: [f64; 2]) -> f64 {
    match last - first < (until - from) / 2.0 {
        true => last,
        false => first.midpoint(last),
    }
}

/// The searches for one pair of balls: for their entry, their exit and their closest approach.
pub(super) struct Sweep<'a, W> {
    relative: Relative<'a, W>,
    sizes: Sizes,
    /// How many more spans may be tested.
    work: &'a mut usize,
    /// How much of [`PATIENCE`] is left.
    patience: usize,
    /// The leg on which the entry was found and the end of its window, if the distance has only one dip in that window.
    convex: Option<(RelativeLeg<'a, W>, f64)>,
}

/// What a search for dips carries from span to span.
struct Dips<F> {
    /// Dips at a greater distance than this are skipped.
    bound: f64,
    was_closing: bool,
    /// Takes the time and the distance of a dip, and returns the next `bound`.
    visit: F,
}

impl<'a, W: WideVector> Sweep<'a, W> {
    #[inline]
    pub fn new(relative: Relative<'a, W>, radii: f64, work: &'a mut usize) -> Self {
        Self {
            relative,
            sizes: Sizes::new(relative.offset, radii),
            work,
            patience: 0,
            convex: None,
        }
    }

    /// The chord of a span, and the tolerance there.
    #[inline(always)]
    fn chord(
        &mut self,
        leg: &RelativeLeg<W>,
        from: f64,
        until: f64,
    ) -> Result<(Chord<W>, f64), CutShort> {
        *self.work = self.work.checked_sub(1).ok_or(CutShort)?;
        let (chord, travelled) = leg.chord(from, until);
        Ok((chord, self.sizes.tolerance(travelled)))
    }

    /// When the balls first touch. The result is always a true contact of the two paths and not only of a padded chord, so it
    /// cannot depend on how the broad phase padded the pair.
    pub fn entry(
        &mut self,
        [from, until]: [f64; 2],
        touching: Touching,
    ) -> Result<Option<f64>, CutShort> {
        let distance = self.sizes.contact(touching);
        self.patience = if touching == Touching::Collides {
            PATIENCE
        } else {
            0
        };
        for leg in self.relative.legs(from, until) {
            if let Some(time) = self.entry_in(&leg, leg.from, leg.until, distance)? {
                let is_exact = self.convex.is_some();
                return Ok(Some(if is_exact {
                    time
                } else {
                    polished(&leg, time, self.sizes.radii)
                }));
            }
        }
        Ok(None)
    }

    fn entry_in(
        &mut self,
        leg: &RelativeLeg<'a, W>,
        from: f64,
        until: f64,
        distance: f64,
    ) -> Result<Option<f64>, CutShort> {
        let (chord, tolerance) = self.chord(leg, from, until)?;
        let Some([first, last]) = self.sizes.window(&chord, [from, until], distance) else {
            return Ok(None);
        };
        if chord.is_convex() {
            let found = crossing(leg, [first, last], distance, self.sizes.rounding());
            self.convex = found.map(|_| (*leg, last));
            return Ok(found);
        }
        // A spin may be so fast that no span of time is short enough.
        let is_finest =
            chord.pad <= self.sizes.rounding() || !(from < until && from.next_up() < until);
        if is_finest || (chord.pad <= tolerance && chord.within(distance - chord.pad).is_some()) {
            return Ok(Some(first));
        }
        if chord.pad <= tolerance {
            let Some(left) = self.patience.checked_sub(1) else {
                return Ok(None);
            };
            self.patience = left;
        }
        let cut = next_cut([from, until], [first, last]);
        match self.entry_in(leg, first, cut, distance)? {
            None if cut < last && cut > from => self.entry_in(leg, cut, last, distance),
            None if cut < last => self.entry_in(leg, cut.next_up(), last, distance),
            found => Ok(found),
        }
    }

    /// Follows a contact that starts at the time `entry`. Returns when the balls part, and the time and the distance of their
    /// closest approach. If the work runs out, the contact is still reported, with no exit or with its entry as the approach.
    #[inline]
    pub fn rest_of_contact(&mut self, entry: f64, until: f64) -> (Option<f64>, (f64, f64)) {
        if let Some((leg, last)) = self.convex
            && let Some(exit) =
                crossing(&leg, [last, entry], self.sizes.radii, self.sizes.rounding())
                    .filter(|&exit| exit < last)
        {
            let ends = [entry, exit].map(|time| (time, closing(&leg, time)));
            let time = if holds_turn(ends) {
                turning_point(&leg, ends)
            } else {
                entry
            };
            return (Some(exit), (time, leg.state(time).position.length()));
        }
        let exit = self
            .exit([entry, until])
            .ok()
            .flatten()
            .map(|exit| exit.max(entry));
        let nearest = self.nearest([entry, exit.unwrap_or(until)]);
        (exit, nearest.unwrap_or((entry, self.sizes.radii)))
    }

    /// When the balls first part, given that they touch at the time `from`.
    fn exit(&mut self, [from, until]: [f64; 2]) -> Result<Option<f64>, CutShort> {
        for leg in self.relative.legs(from, until) {
            if let Some(time) = self.exit_in(&leg, leg.from, leg.until)? {
                return Ok(Some(polished(&leg, time, self.sizes.radii)));
            }
        }
        Ok(None)
    }

    fn exit_in(
        &mut self,
        leg: &RelativeLeg<W>,
        from: f64,
        until: f64,
    ) -> Result<Option<f64>, CutShort> {
        let (chord, tolerance) = self.chord(leg, from, until)?;
        let tolerance = tolerance + TOLERANCE * self.sizes.radii;
        // The exit is sought a little beyond the surface, because the entry is only known to be within the tolerance of it.
        let distance = self.sizes.radii + 4.0 * tolerance;
        let [maybe, surely] =
            [distance + chord.pad, distance - chord.pad].map(|radius| chord.within(radius));
        let inside_until = |window: Option<[f64; 2]>| {
            window
                .filter(|[from, _]| *from == 0.0)
                .map_or(0.0, |[_, share]| share)
        };
        let [first, last] = [surely, maybe].map(inside_until);
        if first == 1.0 {
            return Ok(None);
        }
        let [first, last] = [first, last].map(|share| (from + (until - from) * share).min(until));
        let middle = first.midpoint(until);
        if chord.pad <= tolerance || !(from < middle && middle < until) {
            return Ok(Some(first));
        }
        let cut = last.min(middle).max(from.next_up());
        match self.exit_in(leg, first.min(cut), cut)? {
            None => self.exit_in(leg, cut, until),
            found => Ok(found),
        }
    }

    /// The time and the distance at which the centres are nearest. Of equally near passes, the earliest is chosen.
    pub fn nearest(&mut self, [from, until]: [f64; 2]) -> Result<(f64, f64), CutShort> {
        let [start, end] =
            [from, until].map(|time| (time, self.relative.state(time).position.length()));
        let (mut best, slack) = (start, TOLERANCE * (self.sizes.radii + self.sizes.gap_now));
        // The error of an orbit grows lap by lap, and must not make a later pass seem nearer.
        let relative = self.relative;
        let error = |time: f64| LAP_ERROR * relative.travelled(time);
        self.dips([from, until], start.1, |time, distance| {
            if distance < best.1 - (error(time) - error(best.0)).max(0.0) {
                best = (time, distance);
            }
            Continue(best.1 - slack)
        })?;
        let is_nearer =
            end.1 < best.1 - self.sizes.rounding() - (error(until) - error(best.0)).max(0.0);
        Ok(if is_nearer { end } else { best })
    }

    /// The time and the centres' distance of the first dip at which the surfaces are within `gap`.
    pub fn first_dip(&mut self, span: [f64; 2], gap: f64) -> Result<Option<(f64, f64)>, CutShort> {
        let (mut found, bound) = (None, self.sizes.radii + gap);
        self.dips(span, bound, |time, distance| {
            if distance > bound {
                return Continue(bound);
            }
            found = Some((time, distance));
            Break(())
        })?;
        Ok(found)
    }

    /// Gives `visit` each dip in a span that may be within `bound`, in order of time.
    fn dips(
        &mut self,
        [from, until]: [f64; 2],
        bound: f64,
        visit: impl FnMut(f64, f64) -> ControlFlow<(), f64>,
    ) -> Result<(), CutShort> {
        let mut dips = Dips {
            bound,
            was_closing: false,
            visit,
        };
        for leg in self.relative.legs(from, until) {
            if self
                .dips_in(&leg, leg.from, leg.until, &mut dips)?
                .is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn dips_in(
        &mut self,
        leg: &RelativeLeg<W>,
        from: f64,
        until: f64,
        dips: &mut Dips<impl FnMut(f64, f64) -> ControlFlow<(), f64>>,
    ) -> Result<ControlFlow<()>, CutShort> {
        let (chord, tolerance) = self.chord(leg, from, until)?;
        if chord.distance() - chord.pad > dips.bound {
            dips.was_closing = false;
            return Ok(Continue(()));
        }
        let middle = from.midpoint(until);
        if !(chord.is_convex() || chord.pad <= tolerance + TOLERANCE * self.sizes.radii)
            && from < middle
            && middle < until
        {
            return match self.dips_in(leg, from, middle, dips)? {
                Continue(()) => self.dips_in(leg, middle, until, dips),
                stop => Ok(stop),
            };
        }

        let [start, end] = [from, until].map(|time| closing(leg, time));
        let time = match (dips.was_closing, start > 0.0, end > 0.0) {
            // The balls stopped closing abruptly, at a corner of a path.
            (true, false, _) => Some(from),
            (_, true, false) => Some(turning_point(leg, [(from, start), (until, end)])),
            _ => None,
        };
        dips.was_closing = end > 0.0;
        let Some(time) = time else {
            return Ok(Continue(()));
        };
        let flow = (dips.visit)(time, leg.state(time).position.length());
        Ok(flow.map_continue(|bound| dips.bound = bound))
    }
}

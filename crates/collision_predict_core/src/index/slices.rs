//! Finds the pairs among curved paths, by cutting time into slices.
//!
//! Within a slice, each curve is replaced by its chord: a straight proxy whose radius is padded to enclose the curve. Each slice
//! is searched on its own. Shorter slices need less padding and so give fewer false pairs, but there are more of them to search.
//! The length of a slice is adapted to the number of pairs in the slice before, which affects only speed.

use core::ops::ControlFlow;

use super::jobs::{Jobs, SearchLimits};
use super::proxy::{Proxy, SlotPair};
use super::proxy_set::{ProxySet, Searcher};
use crate::geometry::PredictionVector;
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;
use crate::support::sampling::stride;

/// The most slices up to the finite horizons. A slice takes about 40 bytes for each curve, and 50 more once it has a tree.
const MOST_SLICES: usize = 24;
/// The most extra slices for an infinite horizon. With this many, each ends at about 1.3 times the time at which it starts.
const MOST_FAR_SLICES: usize = 64;
/// The false pairs for each curve that a slice aims for. A false pair costs about as much as one curve in one slice.
const FALSE_PAIRS_WANTED: f64 = 0.75;
/// A slice with more pairs than this for each curve is redone at a quarter of the length, if its chords are mostly padding.
const FAR_TOO_MANY: usize = 16;

#[derive(Default)]
struct Slice<V: PredictionVector> {
    /// The times at which the slice starts and ends. The chords count time from the start.
    span: [f64; 2],
    chords: ProxySet<V>,
}

/// The broad phase for curved paths.
pub(crate) struct Slices<V: PredictionVector> {
    /// The slices, in order of time. Those from index `used` on are spare buffers.
    slices: Vec<Slice<V>>,
    used: usize,
    /// The length to try for the first slice, as learned from the previous rebuild.
    first_length: f64,
    searcher: Searcher<V>,
    jobs: Jobs<V>,
    /// The pairs that each thread has found in the present slice.
    found: Vec<Vec<SlotPair>>,
}

impl<V: PredictionVector> Slices<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            slices: Vec::new(),
            used: 0,
            first_length: f64::INFINITY,
            searcher: Searcher::default(),
            jobs: Jobs::new(workers),
            found: Vec::new(),
        }
    }

    /// Slices and searches this many `curves`. The slices are evenly spaced up to the time `near`, and grow geometrically from
    /// there to `far`. `chord` gives a curve's proxy for a span of time, and how much of that proxy's radius is padding.
    ///
    /// Adds the pairs that may touch to `pairs`, as indices of curves, and some of them more than once. The search is cut off
    /// past `most_pairs`, but every slice is still built, so later queries miss nothing.
    pub fn rebuild(
        &mut self,
        curves: usize,
        [near, far]: [f64; 2],
        chord: impl Fn(usize, [f64; 2]) -> (Proxy<V>, f32) + Sync,
        most_pairs: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> Completeness {
        let (mut from, mut length, mut is_whole) = (0.0, self.first_length, true);
        self.used = 0;
        while curves > 0 && (from < far || self.used == 0) {
            // Beyond `near`, the length of a slice is measured as `near` × ln(end / start).
            let (until, whole, most) = match from < near || self.used == 0 {
                true => (near, near - from, MOST_SLICES - self.used),
                false => (
                    far,
                    near * (far / from).ln(),
                    MOST_SLICES + MOST_FAR_SLICES - self.used,
                ),
            };
            // The remaining time is divided evenly. Up to a fifth of a slice is spread over the others instead of adding one
            // more.
            let most = most as f64;
            let count = (whole / length - 0.2).ceil().max(1.0).min(most);
            let end = match count > 1.0 {
                true if until == near => from + whole / count,
                true => from * (whole / count / near).exp(),
                false => until,
            };
            let padding = self.build(curves, [from, end], &chord);

            let room = most_pairs.saturating_sub(pairs.len());
            let could_shorten = padding > 0.5 && count < most && FAR_TOO_MANY * curves < room;
            let limit = if could_shorten {
                FAR_TOO_MANY * curves
            } else {
                room
            };
            let found = if is_whole {
                self.search(limit)
            } else {
                ControlFlow::Break(())
            };
            if is_whole && found.is_break() && could_shorten {
                length = whole / count / 4.0;
                continue;
            }
            match found {
                // The number of false pairs grows as about the fourth power of the length.
                ControlFlow::Continue(found) => {
                    let excess = found as f64 * padding / (FALSE_PAIRS_WANTED * curves as f64);
                    length = whole / count / excess.sqrt().sqrt().clamp(0.25, 2.0);
                }
                ControlFlow::Break(()) => is_whole = false,
            }
            self.found.iter_mut().for_each(|found| pairs.append(found));
            if self.used == 0 && length > 0.0 {
                self.first_length = length;
            }
            (from, self.used) = (end, self.used + 1);
        }
        if is_whole {
            Completeness::Whole
        } else {
            Completeness::CutOff
        }
    }

    /// Builds the next slice, and returns what share of its chords' radii is padding.
    fn build(
        &mut self,
        curves: usize,
        span: [f64; 2],
        chord: &(impl Fn(usize, [f64; 2]) -> (Proxy<V>, f32) + Sync),
    ) -> f64 {
        if self.slices.len() == self.used {
            self.slices.push(Slice::default());
        }
        let slice = &mut self.slices[self.used];
        slice.span = span;
        let proxy = |index: u32| chord(index as usize, span).0;
        (slice.chords).fill(curves, proxy, &mut self.searcher, self.jobs.workers);

        let (mut padding, mut radii) = (0.0, f64::MIN_POSITIVE);
        for index in (0..curves).step_by(stride(curves)) {
            let (proxy, pad) = chord(index, span);
            padding += f64::from(pad.min(proxy.ball.radius));
            radii += f64::from(proxy.ball.radius);
        }
        padding / radii
    }

    /// Finds the pairs of the next slice, and returns how many there are.
    fn search(&mut self, limit: usize) -> ControlFlow<(), usize> {
        self.found.iter_mut().for_each(Vec::clear);
        self.slices[self.used].chords.self_pairs(
            &mut self.searcher,
            &mut self.jobs,
            &mut self.found,
            SearchLimits {
                results: 0,
                pairs: limit,
            },
            &|found, pairs| {
                found.extend(pairs);
                0
            },
        )
    }

    /// The span of each slice, in order.
    pub fn spans(&self) -> impl Iterator<Item = [f64; 2]> {
        self.slices[..self.used].iter().map(|slice| slice.span)
    }

    /// Calls `found` with the index of each curve that `probe` may hit in one slice. The probe and `during` count time from the
    /// start of that slice. Returns `Break` if the limit on `breadth` left any nodes out.
    pub fn query(
        &self,
        slice: usize,
        probe: &Proxy<V>,
        during: [f32; 2],
        breadth: usize,
        found: &mut dyn FnMut(u32),
    ) -> ControlFlow<()> {
        let (chords, simd) = (&self.slices[slice].chords, self.jobs.workers.simd);
        chords.query(&[*probe; 2], Some(during), breadth, simd, found)
    }
}

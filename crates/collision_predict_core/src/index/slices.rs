//! Finds the pairs among curves, by cutting time into slices.
//!
//! Within a slice each curve is a padded chord, and the chords are searched on their own. A shorter slice
//! has thinner chords, and so fewer false pairs, but costs another search. Its length is steered by how
//! many pairs the slice before gave, which affects speed alone.

use core::ops::ControlFlow;

use super::jobs::{Jobs, SearchLimits};
use super::proxy::{Proxy, SlotPair};
use super::proxy_set::{ProxySet, Searcher};
use crate::geometry::PredictionVector;
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;
use crate::support::sampling::stride;

/// Each takes some 40 bytes for each curve, and 50 more once it has been queried.
const MOST_SLICES: usize = 24;
/// With so many more for an endless horizon, each ends about 1.3 times as late as it starts.
const MOST_FAR_SLICES: usize = 64;
/// A false pair costs about what a curve's place in a slice does, so a slice aims at this many for each.
const FALSE_PAIRS_WANTED: f64 = 0.75;
/// With more pairs than this for each curve, a slice is begun again at a quarter of the length, if that could help.
const FAR_TOO_MANY: usize = 16;

#[derive(Default)]
struct Slice<V: PredictionVector> {
    /// The chords' own time counts from the first of these.
    span: [f64; 2],
    chords: ProxySet<V>,
}

pub(crate) struct Slices<V: PredictionVector> {
    /// Those from `used` on are spare buffers.
    slices: Vec<Slice<V>>,
    used: usize,
    /// What the first slice should have been on the last tick.
    first_length: f64,
    searcher: Searcher<V>,
    jobs: Jobs<V>,
    /// For each thread.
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

    /// Slices the time until `near` evenly, and from there until `far` by even factors, for this many `curves`. `chord` gives the proxy of a curve
    /// for a span, and its padding.
    ///
    /// Adds the indices of the pairs that may touch to `pairs`, some more than once. It is cut off past
    /// the `most_pairs`. Queries are whole even then.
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
            // Beyond `near`, a slice's length counts as the logarithm of its factor, times `near`.
            let (until, whole, most) = match from < near || self.used == 0 {
                true => (near, near - from, MOST_SLICES - self.used),
                false => (
                    far,
                    near * (far / from).ln(),
                    MOST_SLICES + MOST_FAR_SLICES - self.used,
                ),
            };
            // What is left is shared evenly, and a slice may run a fifth over to spare another.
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
                // False pairs go as about the fourth power of the length.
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

    /// Gives `found` the index of each curve that `probe` may hit in one slice, between two of that slice's
    /// own times. Breaks if it left out nodes beyond `breadth`.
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

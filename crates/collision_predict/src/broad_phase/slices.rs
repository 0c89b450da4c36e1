//! Finds the pairs among curves, by cutting time into slices.
//!
//! Within a slice each curve is a padded chord, and the chords make a tree of their own. A shorter slice
//! has thinner chords, and so fewer false pairs, but costs another tree. Its length is steered by how
//! many pairs the slice before gave, which affects speed alone.

use core::ops::ControlFlow;

use super::bvh::{Builder, Bvh, all_slots};
use super::jobs::{Jobs, Limits};
use super::proxy::{Proxy, SlotPair};
use crate::buffers::resize;
use crate::geometry::PredictionVector;
use crate::parallel::Workers;

/// Each takes some 60 bytes for each curve.
const MOST_SLICES: usize = 24;
/// A false pair costs about what a curve's place in a tree does, so a slice aims at this many for each.
const FALSE_PAIRS_WANTED: f64 = 0.75;
/// With more pairs than this for each curve, a slice is begun again at a quarter of the length, if that could help.
const FAR_TOO_MANY: usize = 16;
/// The curves whose chords one thread makes at a time, and the pairs that it tests.
const JOB: usize = 512;

#[derive(Default)]
struct Slice<V: PredictionVector> {
    /// The tree's own time counts from the first of these.
    span: [f64; 2],
    bvh: Bvh<V>,
}

pub(crate) struct Slices<V: PredictionVector> {
    /// Those from `used` on are spare buffers.
    slices: Vec<Slice<V>>,
    used: usize,
    /// What the first slice should have been on the last tick.
    first_length: f64,
    /// Each with how much of its radius is padding.
    chords: Vec<(Proxy<V>, f32)>,
    builder: Builder<V>,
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
            chords: Vec::new(),
            builder: Builder::default(),
            jobs: Jobs::new(workers),
            found: Vec::new(),
        }
    }

    /// Slices the time from now `until` then, for this many `curves`. `chord` gives the proxy of a curve
    /// for a span, and its padding.
    ///
    /// Adds the indices of the pairs that may touch to `pairs`, some more than once. Returns `false` if it
    /// left any out, for being more than `most_pairs`. Queries are whole even then.
    pub fn rebuild(
        &mut self,
        curves: usize,
        until: f64,
        chord: impl Fn(usize, [f64; 2]) -> (Proxy<V>, f32) + Sync,
        most_pairs: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> bool {
        let (mut from, mut length, mut is_whole) = (0.0, self.first_length, true);
        self.used = 0;
        while curves > 0 && (from < until || self.used == 0) {
            // What is left is shared evenly, and a slice may run a fifth over to spare another.
            let most = (MOST_SLICES - self.used) as f64;
            let count = ((until - from) / length - 0.2).ceil().max(1.0).min(most);
            let end = if count > 1.0 {
                from + (until - from) / count
            } else {
                until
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
                length = (end - from) / 4.0;
                continue;
            }
            match found {
                // False pairs go as about the fourth power of the length.
                ControlFlow::Continue(found) => {
                    let excess = found as f64 * padding / (FALSE_PAIRS_WANTED * curves as f64);
                    length = (end - from) / excess.sqrt().sqrt().clamp(0.25, 2.0);
                }
                ControlFlow::Break(()) => is_whole = false,
            }
            self.found.iter_mut().for_each(|found| pairs.append(found));
            if self.used == 0 && length > 0.0 {
                self.first_length = length;
            }
            (from, self.used) = (end, self.used + 1);
        }
        is_whole
    }

    /// Builds the next slice, and returns what share of its chords' radii is padding.
    fn build(
        &mut self,
        curves: usize,
        span: [f64; 2],
        chord: &(impl Fn(usize, [f64; 2]) -> (Proxy<V>, f32) + Sync),
    ) -> f64 {
        let workers = self.jobs.workers;
        resize(&mut self.chords, curves);
        let jobs = self.chords.chunks_mut(JOB).zip((0..).step_by(JOB));
        workers.run(curves, jobs, |(chords, first)| {
            (chords.iter_mut().zip(first..)).for_each(|(own, index)| *own = chord(index, span));
        });
        if self.slices.len() == self.used {
            self.slices.push(Slice::default());
        }
        let slice = &mut self.slices[self.used];
        slice.span = span;
        let source = all_slots(curves, |index: u32| self.chords[index as usize].0);
        self.builder.build(&mut slice.bvh, &source, workers);

        let (mut padding, mut radii) = (0.0, f64::MIN_POSITIVE);
        for &(proxy, pad) in &self.chords {
            padding += f64::from(pad.min(proxy.ball.radius));
            radii += f64::from(proxy.ball.radius);
        }
        padding / radii
    }

    /// Finds the pairs of the next slice, and returns how many there are.
    fn search(&mut self, limit: usize) -> ControlFlow<(), usize> {
        let bvh = &self.slices[self.used].bvh;
        self.found.iter_mut().for_each(Vec::clear);
        self.jobs.run(
            0..bvh.subtrees(),
            &mut self.found,
            Limits {
                results: 0,
                pairs: limit,
            },
            |subtree, scratch, simd, sink| bvh.self_pairs(subtree, scratch, simd, sink),
            |found, pairs| {
                found.extend(pairs);
                0
            },
        )
    }

    /// Offers `pairs` to `test`, as [`BroadPhase::find_pairs`](super::BroadPhase::find_pairs) does.
    pub fn offer<O: Default + Send>(
        &mut self,
        pairs: &[SlotPair],
        outputs: &mut Vec<O>,
        results: usize,
        test: impl Fn(&mut O, &[SlotPair]) -> usize + Sync,
    ) -> bool {
        let limits = Limits {
            results,
            pairs: usize::MAX,
        };
        let jobs = 0..pairs.len().div_ceil(JOB);
        let job = |index: usize| pairs.chunks(JOB).nth(index).unwrap_or_default();
        let flow = self.jobs.run(
            jobs,
            outputs,
            limits,
            |index, _, _, sink| sink(job(index)),
            test,
        );
        flow.is_continue()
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
        found: impl FnMut(u32),
    ) -> ControlFlow<()> {
        let (bvh, simd) = (&self.slices[slice].bvh, self.jobs.workers.simd);
        bvh.query_between(&[*probe; 2], Some(during), breadth, simd, found)
    }
}

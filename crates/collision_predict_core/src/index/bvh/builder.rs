//! The build: top-down, as a k-d split on the coordinates of both ends of each path.
//!
//! Neighbours in the resulting order start near each other and end near each other. Every cut falls on a
//! multiple of a power of eight, so the order alone is the shape of the tree, and it affects speed alone.
//! A build can stop after any share of its work, and go on in a later tick.

use core::ops::Range;

use super::build_params::{BuildParams, CLASSES};
use super::partition::{Key, Partitioner, pieces};
use super::source::Source;
use super::tree::Bvh;
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;
use crate::support::buffers::resize;
use crate::support::parallel::{Workers, next_jobs};

/// A range this short fits in the cache, and is ordered in one go.
const SHORT_RANGE: usize = 2048;

// What share of a build's time each part takes, roughly. They add up to one, as a proxy goes
// through about two long partitions.
const GROUPING_COST: f32 = 0.125;
const LONG_PARTITION_COST: f32 = 0.075;
const SHORT_RANGE_COST: f32 = 0.35;
const FILLING_COST: f32 = 0.375;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Done,
    Grouping,
    Partitioning,
    /// Holds the next subtree.
    Filling(usize),
}

/// A build in progress, and its buffers.
#[derive(Default)]
pub(in crate::index) struct Builder<V: PredictionVector> {
    stage: Stage,
    keys: Vec<Key<V>>,
    spare: Vec<Key<V>>,
    /// The ranges of `keys` that are still to be ordered, rising.
    pending: Vec<Range<usize>>,
    classes: Vec<u8>,
}

impl<V: PredictionVector> Builder<V> {
    /// Drops any build in progress, so that [`advance`](Self::advance) begins a new one.
    pub fn restart(&mut self) {
        self.stage = Stage::Grouping;
    }

    /// Builds `bvh` in one go.
    pub fn build(
        &mut self,
        bvh: &mut Bvh<V>,
        source: &Source<impl Fn(usize) -> u32 + Sync, impl Fn(u32) -> Proxy<V> + Sync>,
        workers: Workers,
    ) {
        self.restart();
        self.advance(bvh, source, f32::INFINITY, workers);
    }

    /// Does about `share` of the work. Once `bvh` is fit for use, returns how much was not needed.
    pub fn advance(
        &mut self,
        bvh: &mut Bvh<V>,
        source: &Source<impl Fn(usize) -> u32 + Sync, impl Fn(u32) -> Proxy<V> + Sync>,
        mut share: f32,
        workers: Workers,
    ) -> Option<f32> {
        while share > 0.0 && self.stage != Stage::Done {
            match self.stage {
                Stage::Grouping => {
                    let params = BuildParams::fit(source);
                    self.group(source, &params, workers);
                    bvh.reset(params, self.keys.len());
                    self.stage = Stage::Partitioning;
                    share -= GROUPING_COST;
                }
                Stage::Partitioning if self.pending.is_empty() => self.stage = Stage::Filling(0),
                Stage::Partitioning => share -= self.partition(share, workers),
                Stage::Filling(next) if next < bvh.subtrees() => {
                    let (subtrees, cost) = next_jobs(next, bvh.subtrees(), share / FILLING_COST);
                    self.stage = Stage::Filling(subtrees.end);
                    bvh.fill_subtrees(subtrees, &self.keys, &source.proxy, workers);
                    share -= cost * FILLING_COST;
                }
                Stage::Filling(_) | Stage::Done => {
                    bvh.fill_upper_levels(workers.simd);
                    self.stage = Stage::Done;
                }
            }
        }
        (self.stage == Stage::Done).then_some(share)
    }

    /// Starts over with the active proxies of `source`, grouped by class.
    fn group(
        &mut self,
        source: &Source<impl Fn(usize) -> u32 + Sync, impl Fn(u32) -> Proxy<V> + Sync>,
        params: &BuildParams<V>,
        workers: Workers,
    ) {
        const INACTIVE: u8 = CLASSES as u8;
        const JOB: usize = 4096;
        resize(&mut self.classes, source.len);
        resize(&mut self.keys, source.len);
        resize(&mut self.spare, source.len);
        let jobs = self
            .keys
            .chunks_mut(JOB)
            .zip(self.classes.chunks_mut(JOB))
            .zip((0..).step_by(JOB));
        // Making a key is a small part of a body's work, so it takes more of them to be worth a thread.
        workers.run(source.len / 4, jobs, |((keys, classes), first)| {
            for ((key, class), index) in keys.iter_mut().zip(classes).zip(first..) {
                let slot = (source.slot)(index);
                let proxy = &(source.proxy)(slot);
                *key = Key::new(slot, proxy, params);
                *class = if proxy.filter.is_active() {
                    params.class(proxy)
                } else {
                    INACTIVE
                };
            }
        });

        self.pending.clear();
        let mut total = 0;
        let mut next: [usize; CLASSES] = core::array::from_fn(|class| {
            let start = total;
            if total < source.len {
                total += count(&self.classes, class as u8);
            }
            self.pending.extend((total > start).then_some(start..total));
            start
        });
        if self.pending.len() > 1 || total < source.len {
            for (key, &class) in self.keys.iter().zip(&self.classes) {
                if let Some(next) = next.get_mut(usize::from(class)) {
                    self.spare[*next] = *key;
                    *next += 1;
                }
            }
            core::mem::swap(&mut self.keys, &mut self.spare);
            self.keys.truncate(total);
        }
    }

    /// Cuts the last of the pending ranges once each, as many as `share` pays for. Returns their cost.
    fn partition(&mut self, share: f32, workers: Workers) -> f32 {
        let (mut first, mut cost, mut proxies) = (self.pending.len(), 0.0, 0);
        while first > 0 && cost < share {
            first -= 1;
            let len = self.pending[first].len();
            let rate = if len > SHORT_RANGE {
                LONG_PARTITION_COST
            } else {
                SHORT_RANGE_COST
            };
            cost += rate * len as f32 / self.keys.len() as f32;
            proxies += len;
        }

        let taken = first..self.pending.len();
        let (mut keys, mut spare, mut passed) = (&mut self.keys[..], &mut self.spare[..], 0);
        let jobs = self.pending[first..].iter().filter_map(|range| {
            let (skip, take) = (range.start - passed, range.end - passed);
            passed = range.end;
            let (keys, spare) = (keys.split_off_mut(..take)?, spare.split_off_mut(..take)?);
            Some((&mut keys[skip..], &mut spare[skip..], range.start))
        });
        let worth = if taken.len() > 1 { proxies } else { 0 };
        workers.run(worth, jobs, |(keys, spare, start)| cut(keys, spare, start));

        for index in taken.clone() {
            let range = self.pending[index].clone();
            if range.len() > SHORT_RANGE {
                self.pending.extend(pieces(range));
            }
        }
        self.pending.drain(taken);
        cost
    }
}

/// Cuts a long range once, or finishes a short one.
fn cut<V: PredictionVector>(keys: &mut [Key<V>], spare: &mut [Key<V>], start: usize) {
    let mut partitioner = Partitioner::default();
    if keys.len() > SHORT_RANGE {
        partitioner.split(keys, spare, start);
    } else {
        partitioner.split_to_leaves(keys, spare, start);
    }
}

/// Counts in bytes, so that the compiler can do many at once.
fn count(classes: &[u8], class: u8) -> usize {
    let in_chunk = |chunk: &[u8]| {
        chunk
            .iter()
            .map(|&other| u8::from(other == class))
            .sum::<u8>()
    };
    classes
        .chunks(128)
        .map(|chunk| usize::from(in_chunk(chunk)))
        .sum()
}

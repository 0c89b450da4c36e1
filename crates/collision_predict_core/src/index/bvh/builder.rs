//! Builds a tree from the top down, with k-d splits on the coordinates of both ends of each path.
//!
//! Proxies that are neighbours in the resulting order start near each other and end near each other. The tree is implicit, so
//! that order is all that the build chooses, and it affects only speed. A build can stop after any share of its work, and
//! continue on a later tick.

use core::ops::Range;

use super::build_params::{BuildParams, CLASSES};
use super::partition::{Key, Partitioner, parts};
use super::source::Source;
use super::tree::Bvh;
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;
use crate::support::buffers::resize;
use crate::support::parallel::{Workers, next_jobs};

/// A range of up to this many keys fits in the processor's cache, and is split all the way to its leaves in one job.
const SHORT_RANGE: usize = 2048;

// The rough share of a build's time that each stage takes. A proxy goes through about two long partitions, so the shares add up
// to one.
const GROUPING_COST: f32 = 0.125;
const LONG_PARTITION_COST: f32 = 0.075;
const SHORT_RANGE_COST: f32 = 0.35;
const FILLING_COST: f32 = 0.375;

/// What a build does next.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Done,
    Grouping,
    Partitioning,
    /// Filling the leaves and nodes. The number is the next subtree to fill.
    Filling(usize),
}

/// A build in progress, and its buffers.
#[derive(Default)]
pub(in crate::index) struct Builder<V: PredictionVector> {
    stage: Stage,
    keys: Vec<Key<V>>,
    spare: Vec<Key<V>>,
    /// The ranges of `keys` that are still to be split, in ascending order.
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

    /// Does about `share` of a whole build. Returns `None` until `bvh` is complete, and then the part of `share` that was left
    /// over.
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

    /// Makes a key for each active proxy of `source`, groups the keys by class, and makes each class a pending range.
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
        // Making a key takes about a quarter of the usual work for a body, so more keys are needed to be worth a thread.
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

    /// Splits as many pending ranges as `share` pays for, starting from the last. Returns their cost, as a share of a whole
    /// build.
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
                self.pending.extend(parts(range));
            }
        }
        self.pending.drain(taken);
        cost
    }
}

/// Splits a long range once, or a short range all the way to its leaves.
fn cut<V: PredictionVector>(keys: &mut [Key<V>], spare: &mut [Key<V>], start: usize) {
    let mut partitioner = Partitioner::default();
    if keys.len() > SHORT_RANGE {
        partitioner.split(keys, spare, start);
    } else {
        partitioner.split_to_leaves(keys, spare, start);
    }
}

/// The number of times that `class` occurs. Each chunk is summed in a `u8`, which the compiler vectorises well.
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

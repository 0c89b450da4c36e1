//! Many bodies: which pairs are worth the exact test. Knows nothing of the ECS.
//!
//! The search may offer a pair that does not collide, but never leaves out one that does. While
//! most bodies fly straight it offers what the [`Cache`] holds. Otherwise it builds a [`Tree`] of
//! the bodies, and offers the pairs in that.

mod bound;
mod branch;
mod cache;
mod crew;
mod frame;
mod join;
mod lanes;
mod leaf;
mod lookup;
mod mover;
mod order;
mod pace;
mod query;
mod renewal;
mod revisions;
mod split;
mod survey;
mod tracks;
mod tree;
mod workers;

use cache::Cache;
use crew::Crew;
use frame::Frame;
pub(crate) use frame::median;
use lanes::LANES;
pub(crate) use mover::{Filter, Mover};
pub(crate) use tracks::Watch;
use tree::Tree;
pub(crate) use workers::Workers;

use crate::geometry::PredictionVector;

/// Two indices, in no particular order.
pub(crate) type Pair = [u32; 2];

/// Scattered bodies are copied out this many at a time before any is used. The processor then
/// waits for many cache misses at once, and not for each in turn.
const FETCH_BATCH: usize = 128;

/// What has happened to the slots since the last search.
#[derive(Default)]
pub(crate) struct Changes {
    /// Each slot that differs in anything but its position.
    pub altered: Vec<u32>,
    /// Each other slot that [`Search::watch`] has lost.
    pub drifted: Vec<u32>,
}

const CANDIDATES_PER_JOB: usize = 1024;

pub(crate) struct Search<V: PredictionVector> {
    cache: Cache<V>,
    crew: Crew<V>,
}

impl<V: PredictionVector> Search<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            cache: Cache::default(),
            crew: Crew::new(workers),
        }
    }

    pub fn workers(&self) -> Workers {
        self.crew.workers
    }

    /// Where bodies should be in the coming tick. Checking them as they are read, while they are at
    /// hand, saves a pass over all of them.
    pub fn watch(&self) -> Watch<'_, V> {
        self.cache.watch()
    }

    /// Offers `judge` every pair of slots that may touch, margins included, from `past` seconds ago
    /// to its horizon. Each comes once, with one of `outputs` for each thread.
    ///
    /// `judge` returns how many results it made. Past `limit` of them, this stops and returns `false`.
    pub fn run<O: Default + Send>(
        &mut self,
        movers: &[Mover<V>],
        changes: &Changes,
        past: f32,
        outputs: &mut Vec<O>,
        limit: usize,
        judge: impl Fn(&mut O, &[Pair]) -> usize + Sync,
    ) -> bool {
        let Self { cache, crew } = self;
        if let Some((candidates, age)) = cache.update(movers, changes, past, crew) {
            let jobs = candidates.len().div_ceil(CANDIDATES_PER_JOB);
            let flow = crew.run(
                jobs,
                outputs,
                limit,
                |job, scratch, _, sink| {
                    let candidates = candidates
                        .chunks(CANDIDATES_PER_JOB)
                        .nth(job)
                        .unwrap_or_default();
                    scratch.pairs.resize(candidates.len(), Pair::default());
                    let mut due = 0;
                    for candidate in candidates {
                        scratch.pairs[due] = candidate.pair;
                        due += usize::from(candidate.is_due(age, past));
                    }
                    sink(&scratch.pairs[..due])
                },
                judge,
            );
            return flow.is_continue();
        }

        let tree: &Tree<V> = cache.build_for_one_tick(movers, crew.workers);
        let flow = crew.run(
            tree.boughs(),
            outputs,
            limit,
            |bough, scratch, simd, sink| scratch.join(tree, bough, simd, sink),
            judge,
        );
        cache.expect_pairs(flow.continue_value(), movers.len());
        flow.is_continue()
    }
}

/// Resizes a buffer with little to spare, where doubling would waste much of the memory.
pub(crate) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 16 - buffer.len());
    }
    buffer.resize(len, T::default());
}

//! The two things that the broad phase does: find every pair, and answer a query.

use super::bvh::Scratch;
use super::jobs::Jobs;
use super::pair_cache::{EscapeCheck, PairCache};
use super::proxy::{Changes, Proxies, Proxy, SlotPair};
use crate::geometry::PredictionVector;
use crate::parallel::Workers;

/// About as much work as a subtree's search.
const CACHED_PAIRS_PER_JOB: usize = 1024;

pub(crate) struct BroadPhase<V: PredictionVector> {
    pub(super) cache: PairCache<V>,
    jobs: Jobs<V>,
}

impl<V: PredictionVector> BroadPhase<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            cache: PairCache::default(),
            jobs: Jobs::new(workers),
        }
    }

    pub fn workers(&self) -> Workers {
        self.jobs.workers
    }

    /// Where proxies should be in the coming tick. Checking them as they are read, while they are at
    /// hand, saves a pass over all of them.
    pub fn escape_check(&self) -> EscapeCheck<'_, V> {
        self.cache.escape_check()
    }

    /// Offers `test` every pair of proxies that may touch, from `look_back` seconds ago to its horizon.
    /// Each comes once, with one of `outputs` for each thread.
    ///
    /// `test` returns how many results it made. Past `limit` of them, this stops and returns `false`.
    pub fn find_pairs<O: Default + Send>(
        &mut self,
        proxies: &impl Proxies<V>,
        changes: &Changes,
        look_back: f32,
        outputs: &mut Vec<O>,
        limit: usize,
        test: impl Fn(&mut O, &[SlotPair]) -> usize + Sync,
    ) -> bool {
        let Self { cache, jobs } = self;
        if let Some((cached, age)) = cache.update(proxies, changes, look_back, jobs) {
            let flow = jobs.run(
                0..cached.len().div_ceil(CACHED_PAIRS_PER_JOB),
                outputs,
                limit,
                |job, scratch, _, sink| {
                    let cached = cached
                        .chunks(CACHED_PAIRS_PER_JOB)
                        .nth(job)
                        .unwrap_or_default();
                    scratch.pairs.resize(cached.len(), SlotPair::default());
                    let mut due = 0;
                    for pair in cached {
                        scratch.pairs[due] = pair.slots;
                        due += usize::from(pair.is_due(age, look_back));
                    }
                    sink(&scratch.pairs[..due])
                },
                test,
            );
            return flow.is_continue();
        }

        let bvh = cache.build_for_one_tick(proxies, look_back, jobs.workers);
        let flow = jobs.run(
            0..bvh.subtrees(),
            outputs,
            limit,
            |subtree, scratch, simd, sink| bvh.self_pairs(subtree, scratch, simd, sink),
            test,
        );
        cache.searched(flow.continue_value(), proxies.slots());
        flow.is_continue()
    }

    /// The slots of the latest tick's proxies that `probe` may hit within either's horizon, each once,
    /// if its velocity may be off by up to `spread` on each axis.
    pub fn query(&self, probe: &Proxy<V>, spread: f32) -> Vec<u32> {
        let (trees, age) = self.cache.latest();
        let mut corner = V::default();
        (0..V::AXES).for_each(|axis| corner[axis] = spread * (1.0 + f32::EPSILON));
        let extremes = [-corner, corner].map(|change| {
            let mut probe = *probe;
            probe.ball.velocity = probe.ball.velocity + change;
            probe.rewound(age)
        });

        let (mut slots, mut scratch) = (Vec::new(), Scratch::default());
        for (bvh, is_latest) in trees.trees() {
            bvh.query_between(&extremes, &mut scratch, self.jobs.workers.simd, |slot| {
                slots.extend(is_latest(slot).then_some(slot));
            });
        }
        slots
    }
}

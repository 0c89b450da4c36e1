//! The two things that the broad phase does: find every pair, and answer a query.

use core::ops::ControlFlow;

use super::jobs::{Buffers, Consume, Jobs, SearchLimits};
use super::pair_cache::{EscapeCheck, PairCache};
use super::proxy::{Changes, Proxies, Proxy, SlotPair, rounded_outward};
use super::proxy_set::{ProxySet, Searcher};
use crate::geometry::PredictionVector;
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;

/// About as much work as a subtree's search.
const CACHED_PAIRS_PER_JOB: usize = 1024;
/// Listed pairs have a curve or a shape, and take longer.
const LISTED_PAIRS_PER_JOB: usize = 512;

pub(crate) struct BroadPhase<V: PredictionVector> {
    pub(super) cache: PairCache<V>,
    /// The proxies while the cache is off, as they were when the look-back began.
    fresh: ProxySet<V>,
    searcher: Searcher<V>,
    jobs: Jobs<V>,
    look_back: f32,
    slots: usize,
}

impl<V: PredictionVector> BroadPhase<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            cache: PairCache::default(),
            fresh: ProxySet::default(),
            searcher: Searcher::default(),
            jobs: Jobs::new(workers),
            look_back: 0.0,
            slots: 0,
        }
    }

    pub fn workers(&self) -> Workers {
        self.jobs.workers
    }

    pub fn counters(&self) -> super::pair_cache::Counters {
        self.cache.counters
    }

    pub fn threads_in_latest_search(&self) -> usize {
        self.jobs.threads
    }

    /// Where proxies should be in the coming tick. Checking them as they are read, while they are at
    /// hand, saves a pass over all of them.
    pub fn escape_check(&self) -> EscapeCheck<'_, V> {
        self.cache.escape_check()
    }

    /// Takes in a tick's proxies. Pairs are then sought from `look_back` seconds ago.
    pub fn update(&mut self, proxies: &impl Proxies<V>, changes: &Changes, look_back: f32) {
        (self.look_back, self.slots) = (look_back, proxies.usable_slots());
        self.cache
            .update(proxies, changes, look_back, &mut self.jobs);
        if self.cache.pairs().is_none() {
            self.take_afresh(proxies);
        } else if !self.fresh.proxies().is_empty() {
            (self.fresh, self.searcher) = Default::default();
        }
    }

    /// Takes in proxies that have nothing to do with the last ones.
    pub fn replace(&mut self, proxies: &impl Proxies<V>) {
        (self.look_back, self.slots) = (0.0, proxies.usable_slots());
        self.cache.switch_off();
        self.take_afresh(proxies);
    }

    fn take_afresh(&mut self, proxies: &impl Proxies<V>) {
        let look_back = self.look_back;
        let proxy = |slot| {
            let now = proxies.proxy(slot);
            if look_back > 0.0 {
                now.rewound(look_back)
            } else {
                now
            }
        };
        (self.fresh).fill(
            proxies.slots(),
            proxy,
            &mut self.searcher,
            self.jobs.workers,
        );
    }

    /// How many seconds before the latest tick the proxies in the trees set out.
    fn age(&self) -> f32 {
        self.cache.latest().map_or(self.look_back, |(_, age)| age)
    }

    /// Offers `test` every pair of proxies that may touch within its horizon. Each comes once, with one
    /// of `outputs` for each thread.
    ///
    /// `test` returns how many results it made. Past the `limits`, it is cut off.
    pub fn find_pairs<O: Default + Send>(
        &mut self,
        outputs: &mut Vec<O>,
        limits: SearchLimits,
        test: Consume<O>,
    ) -> Completeness {
        let age = self.age();
        let Self {
            cache,
            fresh,
            searcher,
            jobs,
            look_back,
            slots,
        } = self;
        let look_back = *look_back;
        if let Some(cached) = cache.pairs() {
            let flow = jobs.run(
                0..cached.len().div_ceil(CACHED_PAIRS_PER_JOB),
                outputs,
                limits,
                &|job, Buffers { bvh: scratch, .. }, _, sink| {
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
            return flow.into();
        }

        let flow = fresh.self_pairs(searcher, jobs, outputs, limits, test);
        cache.searched(flow.continue_value(), *slots, fresh.cost(searcher));
        flow.into()
    }

    /// Offers `test` a list of `pairs` in the same way. It is cut off past this many `results`.
    pub fn offer<O: Default + Send>(
        &mut self,
        pairs: &[SlotPair],
        outputs: &mut Vec<O>,
        results: usize,
        test: Consume<O>,
    ) -> Completeness {
        if pairs.is_empty() {
            return Completeness::Whole;
        }
        let (jobs, limits) = (
            0..pairs.len().div_ceil(LISTED_PAIRS_PER_JOB),
            SearchLimits {
                results,
                pairs: usize::MAX,
            },
        );
        let job = |index: usize| {
            pairs
                .chunks(LISTED_PAIRS_PER_JOB)
                .nth(index)
                .unwrap_or_default()
        };
        self.jobs
            .run(
                jobs,
                outputs,
                limits,
                &|index, _, _, sink| sink(job(index)),
                test,
            )
            .into()
    }

    /// Adds the slots of the latest tick's proxies that `probe` may hit within either's horizon, each once,
    /// if its velocity may be off by up to `spread` on each axis.
    ///
    /// It follows at most `breadth` nodes on each level. If that leaves any out, it says `Break`.
    pub fn query(
        &self,
        probe: &Proxy<V>,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        let age = self.age();
        let mut corner = V::default();
        (0..V::AXES).for_each(|axis| corner[axis] = spread * (1.0 + f32::EPSILON));
        let extremes = [-corner, corner].map(|change| {
            let mut probe = *probe;
            probe.ball.velocity = probe.ball.velocity + change;
            probe.rewound(age)
        });
        self.query_trees(&extremes, None, breadth, slots)
    }

    /// As [`query`](Self::query), for a probe that counts only between two times.
    pub fn query_during(
        &self,
        probe: &Proxy<V>,
        during: [f32; 2],
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        let age = self.age();
        let during = rounded_outward(during.map(|time| f64::from(time) + f64::from(age)));
        self.query_trees(&[probe.rewound(age); 2], Some(during), breadth, slots)
    }

    fn query_trees(
        &self,
        probes: &[Proxy<V>; 2],
        during: Option<[f32; 2]>,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        let simd = self.jobs.workers.simd;
        let Some((trees, _)) = self.cache.latest() else {
            return (self.fresh).query(probes, during, breadth, simd, &mut |slot| slots.push(slot));
        };
        trees.trees().try_for_each(|(bvh, is_latest)| {
            bvh.query_between(probes, during, breadth, simd, &mut |slot| {
                slots.extend(is_latest(slot).then_some(slot));
            })
        })
    }
}

//! The entry points of the broad phase: find every pair, and find what one probe may hit.

use core::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::ghosts::Ghosts;
use super::jobs::{Buffers, Consume, Jobs, SearchLimits};
use super::pair_cache::{EscapeCheck, PairCache};
use super::proxy::{Changes, Proxies, Proxy, SlotPair, rounded_outward};
use super::proxy_set::{ProxySet, Searcher};
use crate::geometry::{PredictionVector, Wrap};
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;

/// Testing this many cached pairs is about as much work as searching one subtree.
const CACHED_PAIRS_PER_JOB: usize = 1024;
/// The pairs that are given to [`BroadPhase::offer`] have a curve or a shape, so each takes longer to test.
const LISTED_PAIRS_PER_JOB: usize = 512;

/// The broad phase for proxies at constant velocity. It uses the pair cache when that is on, and otherwise searches from scratch.
pub(crate) struct BroadPhase<V: PredictionVector> {
    pub(super) cache: PairCache<V>,
    /// The proxies while the cache is off, rewound by `look_back`.
    uncached: ProxySet<V>,
    /// The slot of each of those, if most slots are not usable. Otherwise it is `None`, and a proxy's index is its slot.
    members: Option<Vec<u32>>,
    /// The ghosts that follow those proxies, if the world wraps.
    ghosts: Option<Ghosts<V>>,
    /// The pairs that the ghosts have shown to meet across an edge.
    across: Mutex<Vec<SlotPair>>,
    searcher: Searcher<V>,
    jobs: Jobs<V>,
    /// How many seconds before the latest tick the search starts.
    look_back: f32,
    /// The [usable slots](Proxies::usable_slots) on the latest tick.
    slots: usize,
}

impl<V: PredictionVector> BroadPhase<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            cache: PairCache::default(),
            uncached: ProxySet::default(),
            members: None,
            ghosts: None,
            across: Mutex::default(),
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

    /// The test for proxies that have left their fat proxies by the coming tick. The caller applies it to each body as it reads
    /// the body, which saves a separate pass over all of them.
    pub fn escape_check(&self) -> EscapeCheck<'_, V> {
        self.cache.escape_check()
    }

    /// Takes in a tick's proxies. The search for pairs then starts `look_back` seconds in the past.
    pub fn update(&mut self, proxies: &impl Proxies<V>, changes: &Changes, look_back: f32) {
        (self.look_back, self.slots) = (look_back, proxies.usable_slots());
        self.cache
            .update(proxies, changes, look_back, &mut self.jobs);
        if self.cache.pairs().is_none() {
            self.fill_uncached(proxies, proxies.wrap());
        } else if !self.uncached.proxies().is_empty() {
            (self.uncached, self.ghosts, self.searcher) = Default::default();
        }
    }

    /// Like [`update`](Self::update), for proxies that are unrelated to the previous ones, or that will only be queried. It switches
    /// the cache off.
    pub fn replace(&mut self, proxies: &impl Proxies<V>, look_back: f32) {
        (self.look_back, self.slots) = (look_back, proxies.usable_slots());
        self.cache.switch_off();
        self.fill_uncached(proxies, Wrap::default());
    }

    /// The proxies get ghosts if the `wrap` is on.
    fn fill_uncached(&mut self, proxies: &impl Proxies<V>, wrap: Wrap) {
        let look_back = self.look_back;
        self.members = (2 * self.slots < proxies.slots()).then(|| {
            let mut members = Vec::with_capacity(self.slots);
            proxies.list_usable(&mut members);
            members
        });
        let members = self.members.as_deref();
        let proxy = |index: u32| {
            let now = proxies.proxy(slot_of(members, index));
            if look_back > 0.0 {
                now.rewound(look_back)
            } else {
                now
            }
        };
        let count = members.map_or(proxies.slots(), <[u32]>::len);
        let seconds = wrap
            .is_on()
            .then(|| proxies.longest_look() + look_back)
            .filter(|it| it.is_finite());
        self.ghosts = seconds.and_then(|seconds| Ghosts::new(count as u32, proxy, &wrap, seconds));
        let (set, searcher, workers) = (&mut self.uncached, &mut self.searcher, self.jobs.workers);
        match &self.ghosts {
            Some(ghosts) => set.fill(
                count + ghosts.len(),
                |index| ghosts.proxy(index).unwrap_or_else(|| proxy(index)),
                searcher,
                workers,
            ),
            None => set.fill(count, proxy, searcher, workers),
        }
    }

    /// The seconds from time zero of the stored proxies to the latest tick.
    fn age(&self) -> f32 {
        self.cache.latest().map_or(self.look_back, |(_, age)| age)
    }

    /// Passes to `test`, once each, all pairs of proxies that may touch within their horizon. Each thread writes to one of the
    /// `outputs`.
    ///
    /// `test` returns how many results it made. The search is cut off if it goes past the `limits`. Pairs that meet across an edge are not
    /// tested, but are kept for [`take_pairs_across_seams`](Self::take_pairs_across_seams).
    pub fn find_pairs<O: Default + Send>(
        &mut self,
        outputs: &mut Vec<O>,
        limits: SearchLimits,
        test: Consume<O>,
    ) -> Completeness {
        let age = self.age();
        let Self {
            cache,
            uncached,
            members,
            ghosts,
            across,
            searcher,
            jobs,
            look_back,
            slots,
        } = self;
        let (look_back, across) = (*look_back, &*across);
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

        let slot = |index: u32| slot_of(members.as_deref(), index);
        let first_ghost =
            (uncached.proxies().len() - ghosts.as_ref().map_or(0, Ghosts::len)) as u32;
        let has_ghost = |pair: &SlotPair| pair[0].max(pair[1]) >= first_ghost;
        let flow = uncached.self_pairs(searcher, jobs, outputs, limits, &|output, pairs| {
            if ghosts.is_none() && members.is_none() {
                return test(output, pairs);
            }
            let (mut real, mut found) = (Vec::with_capacity(pairs.len()), Vec::new());
            for &pair in pairs {
                match ghosts.as_ref().filter(|_| has_ghost(&pair)) {
                    Some(ghosts) => {
                        found.extend(ghosts.across(pair).map(|[a, b]| [slot(a), slot(b)]))
                    }
                    None => real.push([slot(pair[0]), slot(pair[1])]),
                }
            }
            if !found.is_empty() {
                across
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .append(&mut found);
            }
            test(output, &real)
        });
        cache.searched(flow.continue_value(), *slots, uncached.cost(searcher));
        flow.into()
    }

    /// Whether it finds the pairs that may touch across an edge of a world with this `wrap`.
    pub fn covers_seams(&self, wrap: &Wrap) -> bool {
        self.ghosts.is_some() || self.cache.seam_pairs(wrap).is_some()
    }

    /// The slots of the proxies that have ghosts. Each pair that a search finds across an edge has at least one of these.
    pub fn slots_with_ghosts(&self) -> impl Iterator<Item = u32> {
        let originals = self.ghosts.iter().flat_map(Ghosts::originals);
        originals.map(|index| slot_of(self.members.as_deref(), index))
    }

    /// Adds the pairs across an edge that the latest search has found. A pair may come twice.
    pub fn take_pairs_across_seams(&mut self, pairs: &mut Vec<SlotPair>) {
        pairs.append(
            self.across
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner),
        );
    }

    /// The pairs across an edge that the cache has. A pair may come twice.
    pub fn cached_pairs_across_seams(&self, wrap: &Wrap) -> impl Iterator<Item = SlotPair> {
        let (cached, age) = (self.cache.seam_pairs(wrap).unwrap_or_default(), self.age());
        cached
            .iter()
            .filter(move |pair| pair.is_due(age, self.look_back))
            .map(|pair| pair.slots)
    }

    /// Passes the given `pairs` to `test`, as [`find_pairs`](Self::find_pairs) does. It is cut off past this many `results`.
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

    /// Adds to `slots`, once each, the proxies that `probe` may hit within the larger of the two horizons. The probe's velocity
    /// may vary by up to `spread` on each axis.
    ///
    /// The query follows at most `breadth` nodes on each level of a tree, and returns `Break` if that left any out.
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

    /// Like [`query`](Self::query), for a probe with an exact velocity whose hits count only between two times.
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
            return (self.uncached).query(probes, during, breadth, simd, &mut |index| {
                if self
                    .ghosts
                    .as_ref()
                    .is_none_or(|ghosts| ghosts.proxy(index).is_none())
                {
                    slots.push(slot_of(self.members.as_deref(), index));
                }
            });
        };
        trees.trees().try_for_each(|(bvh, is_latest)| {
            bvh.query_between(probes, during, breadth, simd, &mut |slot| {
                slots.extend(is_latest(slot).then_some(slot));
            })
        })
    }
}

/// The slot of the uncached proxy with this `index`, given the [`members`](BroadPhase::members).
#[inline(always)]
fn slot_of(members: Option<&[u32]>, index: u32) -> u32 {
    members.map_or(index, |slots| slots[index as usize])
}

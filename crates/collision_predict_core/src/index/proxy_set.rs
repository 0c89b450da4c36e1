//! A set of proxies that is searched from scratch: with a grid or a tree for its pairs, and with a tree for queries.
//!
//! Most games make few queries or none. So the first few queries scan every proxy, and the tree is built only if more follow.

use core::ops::ControlFlow;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::OnceLock;

use fearless_simd::Level;

use super::bvh::{Builder, Bvh, all_slots, scan};
use super::grid::Grid;
use super::jobs::{Consume, Jobs, SearchLimits};
use super::proxy::Proxy;
use crate::geometry::PredictionVector;
use crate::support::buffers::resize;
use crate::support::parallel::Workers;

/// A smaller set does not use the grid. It fits under one node of a tree, which needs no tuning.
const FEWEST_FOR_GRID: usize = 64;
/// This many scans cost about what building a tree does.
const MOST_SCANS: usize = 8;
/// The share of a tree search's cost that goes into building the tree.
const BUILDING_COST: f32 = 0.45;
/// The number of proxies that a thread makes in one job.
const JOB: usize = 512;

#[derive(Default)]
pub(super) struct ProxySet<V: PredictionVector> {
    /// The proxies, indexed by slot.
    proxies: Vec<Proxy<V>>,
    /// The tree over the proxies, once something has needed it.
    bvh: OnceLock<Bvh<V>>,
    /// The number of queries since the set was filled. Anything that needs the tree raises it above [`MOST_SCANS`].
    queries: AtomicUsize,
    /// Whether the tree was needed before the set was last filled.
    was_bvh_wanted: bool,
}

/// The buffers of a search, which many sets can share.
#[derive(Default)]
pub(super) struct Searcher<V: PredictionVector> {
    grid: Grid<V>,
    builder: Builder<V>,
}

impl<V: PredictionVector> ProxySet<V> {
    /// Replaces the contents with `proxy(slot)` for each slot below `slots`.
    pub fn fill(
        &mut self,
        slots: usize,
        proxy: impl Fn(u32) -> Proxy<V> + Sync,
        searcher: &mut Searcher<V>,
        workers: Workers,
    ) {
        resize(&mut self.proxies, slots);
        let jobs = self.proxies.chunks_mut(JOB).zip((0..).step_by(JOB));
        workers.run(slots, jobs, |(proxies, first)| {
            (proxies.iter_mut().zip(first..)).for_each(|(own, slot)| *own = proxy(slot));
        });
        // A tree that was needed on two ticks in a row is built now, because here the build can use several threads.
        let is_wanted = core::mem::take(self.queries.get_mut()) > MOST_SCANS;
        let was_wanted = core::mem::replace(&mut self.was_bvh_wanted, is_wanted);
        if let Some(old) = self.bvh.take().filter(|_| is_wanted && was_wanted) {
            self.bvh = self.built(old, &mut searcher.builder, workers).into();
        }
    }

    /// The cost of the latest search, from 0 to 1, where 1 is the cost of building a tree and searching it.
    pub fn cost(&self, searcher: &Searcher<V>) -> f32 {
        (searcher.grid.cost()
            + if self.was_bvh_wanted {
                BUILDING_COST
            } else {
                0.0
            })
        .min(1.0)
    }

    /// Like [`Bvh::query_between`]. The first few queries scan every proxy instead of building the tree.
    pub fn query(
        &self,
        probes: &[Proxy<V>; 2],
        during: Option<[f32; 2]>,
        breadth: usize,
        simd: Level,
        found: &mut dyn FnMut(u32),
    ) -> ControlFlow<()> {
        // A limit on the breadth applies to a tree's nodes, so a query with a limit always uses the tree.
        let weight = if breadth == usize::MAX {
            1
        } else {
            MOST_SCANS + 1
        };
        if self.count_queries(weight) <= MOST_SCANS && self.bvh.get().is_none() {
            return scan(&self.proxies, &[*probes], during, simd, &mut |[_, slot]| {
                found(slot as u32);
                ControlFlow::Continue(())
            });
        }
        self.bvh(simd)
            .query_between(probes, during, breadth, simd, found)
    }

    /// Adds `more` to the count of queries, and returns the new count. It stops counting once it is above [`MOST_SCANS`].
    fn count_queries(&self, more: usize) -> usize {
        // Loading first keeps concurrent queries from contending for the counter.
        match self.queries.load(Relaxed) {
            ..=MOST_SCANS => self.queries.fetch_add(more, Relaxed) + more,
            many => many,
        }
    }

    pub fn proxies(&self) -> &[Proxy<V>] {
        &self.proxies
    }

    /// Builds a tree of the proxies, reusing the buffers of `bvh`.
    fn built(&self, mut bvh: Bvh<V>, builder: &mut Builder<V>, workers: Workers) -> Bvh<V> {
        let source = all_slots(self.proxies.len(), |slot: u32| self.proxies[slot as usize]);
        builder.build(&mut bvh, &source, workers);
        bvh
    }

    fn bvh(&self, simd: Level) -> &Bvh<V> {
        // The build uses only this thread. While waiting for other threads, this one could pick up a system that also makes a
        // query, and deadlock on the `OnceLock`.
        (self.bvh).get_or_init(|| {
            self.built(
                Bvh::default(),
                &mut Builder::default(),
                Workers::alone(simd),
            )
        })
    }

    /// Passes each pair that may touch to `consume` once, as [`Jobs::run`] does.
    pub fn self_pairs<O: Default + Send>(
        &self,
        Searcher { grid, builder }: &mut Searcher<V>,
        jobs: &mut Jobs<V>,
        outputs: &mut Vec<O>,
        limits: SearchLimits,
        consume: Consume<O>,
    ) -> ControlFlow<(), usize> {
        let (proxies, workers) = (self.proxies(), jobs.workers);
        let has_grid = proxies.len() >= FEWEST_FOR_GRID && grid.fill(proxies, workers);
        let bvh = (!has_grid).then(|| {
            self.count_queries(MOST_SCANS + 1);
            self.bvh
                .get_or_init(|| self.built(Bvh::default(), builder, workers))
        });
        jobs.run(
            0..bvh.map_or_else(|| grid.jobs(proxies.len()), Bvh::subtrees),
            outputs,
            limits,
            &|job, scratch, simd, sink| match bvh {
                Some(bvh) => bvh.self_pairs(job, [0, 1], &mut scratch.bvh, simd, sink),
                None => grid.self_pairs(
                    proxies,
                    job,
                    (&mut scratch.grid, &mut scratch.bvh.pairs),
                    simd,
                    sink,
                ),
            },
            consume,
        )
    }
}

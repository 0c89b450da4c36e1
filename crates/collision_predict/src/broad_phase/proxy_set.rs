//! Proxies that are searched from scratch: by the grid for their pairs, and by a tree for queries.
//!
//! Most games ask nothing, so the tree is built only once it is needed.

use core::ops::ControlFlow;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::OnceLock;

use fearless_simd::Level;

use super::bvh::{Builder, Bvh, all_slots};
use super::grid::Grid;
use super::jobs::{Jobs, Limits};
use super::proxy::{Proxy, SlotPair};
use crate::buffers::resize;
use crate::geometry::PredictionVector;
use crate::parallel::Workers;

/// Fewer than this are one node of a tree, which needs no tuning.
const FEWEST_FOR_GRID: usize = 64;
/// The proxies that one thread makes at a time.
const JOB: usize = 512;

#[derive(Default)]
pub(super) struct ProxySet<V: PredictionVector> {
    /// By slot.
    proxies: Vec<Proxy<V>>,
    bvh: OnceLock<Bvh<V>>,
    is_bvh_used: AtomicBool,
}

/// The buffers of a search, which many sets can share.
#[derive(Default)]
pub(super) struct Searcher<V: PredictionVector> {
    pub grid: Grid<V>,
    builder: Builder<V>,
}

impl<V: PredictionVector> ProxySet<V> {
    /// Takes the `proxy` of each of so many `slots`.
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
        // A tree that was used is likely to be wanted again, and only here can threads share the building.
        let old = self
            .bvh
            .take()
            .filter(|_| core::mem::take(self.is_bvh_used.get_mut()));
        if let Some(old) = old {
            self.bvh = self.built(old, &mut searcher.builder, workers).into();
        }
    }

    pub fn proxies(&self) -> &[Proxy<V>] {
        &self.proxies
    }

    fn built(&self, mut bvh: Bvh<V>, builder: &mut Builder<V>, workers: Workers) -> Bvh<V> {
        let source = all_slots(self.proxies.len(), |slot: u32| self.proxies[slot as usize]);
        builder.build(&mut bvh, &source, workers);
        bvh
    }

    pub fn bvh(&self, simd: Level) -> &Bvh<V> {
        // Reading first spares threads that ask at once from fighting over the flag.
        if !self.is_bvh_used.load(Relaxed) {
            self.is_bvh_used.store(true, Relaxed);
        }
        // While it waited for other threads, this one could take up a system that asks too, and wait for itself.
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
        Searcher { grid, .. }: &mut Searcher<V>,
        jobs: &mut Jobs<V>,
        outputs: &mut Vec<O>,
        limits: Limits,
        consume: impl Fn(&mut O, &[SlotPair]) -> usize + Sync,
    ) -> ControlFlow<(), usize> {
        let (proxies, workers) = (self.proxies(), jobs.workers);
        let has_grid = proxies.len() >= FEWEST_FOR_GRID && grid.fill(proxies, workers);
        let bvh = (!has_grid).then(|| self.bvh(workers.simd));
        jobs.run(
            0..bvh.map_or_else(|| grid.jobs(proxies.len()), Bvh::subtrees),
            outputs,
            limits,
            |job, scratch, simd, sink| match bvh {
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

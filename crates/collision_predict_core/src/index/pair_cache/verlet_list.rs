//! A Verlet list: every pair of fat proxies that meet, kept up to date as proxies move out of theirs.

use core::ops::{ControlFlow, Range};

use fearless_simd::Level;

use super::bvh_stack::BvhStack;
use super::fat_proxies::{CachedPair, FatProxies};
use crate::geometry::PredictionVector;
use crate::index::bvh::{Builder, Scratch, Sink, all_slots};
use crate::index::jobs::{Jobs, SearchLimits};
use crate::index::proxy::{Proxies, Proxy, pair_key};
use crate::support::buffers::resize;

/// The stale proxies that one thread looks up at a time: about a subtree's work.
const PROBES_PER_JOB: usize = 64;
/// The share of a list's time that goes into its tree, roughly. The rest goes into finding the pairs.
const TREE_COST: f32 = 0.25;

/// The trees offer hardly any pairs that do not meet, unless their numbers are too large or small to test.
const MOST_OFFERED: usize = 16;

/// How far the building of a list has come.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Tree,
    /// Holds the share that have been sought.
    Pairs(f32),
    Built,
}

/// A method that returns `Break` has found more pairs than its `limit`, and left the list unfit for use.
#[derive(Default)]
pub(super) struct VerletList<V: PredictionVector> {
    pub fat: FatProxies<V>,
    pub trees: BvhStack<V>,
    pub pairs: Vec<CachedPair>,
    stage: Stage,
    /// How many jobs the pairs of a subtree are shared among, so that each tick of a slow build has a few.
    parts: usize,
    /// By slot: whether it is one of the stale proxies being dealt with.
    is_stale: Vec<bool>,
    probes: Vec<u32>,
    /// For each thread.
    found: Vec<Vec<CachedPair>>,
}

impl<V: PredictionVector> VerletList<V> {
    /// Forgets all but the fat proxies. `builder` is then taken until the list is built.
    pub fn restart(&mut self, builder: &mut Builder<V>) {
        self.trees.clear_upper();
        self.pairs.clear();
        self.stage = Stage::Tree;
        builder.restart();
    }

    pub fn is_built(&self) -> bool {
        self.stage == Stage::Built
    }

    /// Does about `share` of the building, or with an infinite share all of it.
    pub fn build(
        &mut self,
        mut share: f32,
        proxies: &impl Proxies<V>,
        limit: usize,
        builder: &mut Builder<V>,
        jobs: &mut Jobs<V>,
    ) -> ControlFlow<()> {
        if self.stage == Stage::Tree {
            let source = all_slots(proxies.slots(), |slot| self.fat.get(slot, proxies));
            let base = &mut self.trees.base;
            let Some(left) = builder.advance(base, &source, share / TREE_COST, jobs.workers) else {
                return ControlFlow::Continue(());
            };
            let subtrees = base.subtrees().max(1);
            self.parts =
                ((2.0 / (share * subtrees as f32)).ceil() as usize).clamp(1, subtrees.div_ceil(2));
            (self.stage, share) = (Stage::Pairs(0.0), left * TREE_COST);
        }
        if let Stage::Pairs(before) = self.stage {
            let after = (before + share / (1.0 - TREE_COST)).min(1.0);
            self.stage = Stage::Pairs(after);
            let jobs_by = |done: f32| {
                (f64::from(done) * (self.trees.base.subtrees() * self.parts) as f64) as usize
            };
            self.find_pairs(
                jobs_by(before)..jobs_by(after),
                proxies,
                limit,
                jobs,
                |list, job, scratch, simd, sink| {
                    let (subtree, part) = (job / list.parts, [job % list.parts, list.parts]);
                    list.trees
                        .base
                        .self_pairs(subtree, part, scratch, simd, sink)
                },
            )?;
        }
        if self.stage == Stage::Pairs(1.0) {
            // Updates never need this much room.
            self.found.clear();
            // One side of each pair then comes from memory in order, and ties in time come nearly sorted.
            self.pairs.sort_unstable_by_key(|pair| pair_key(pair.slots));
            self.stage = Stage::Built;
        }
        ControlFlow::Continue(())
    }

    /// Gives the `stale` proxies new fat proxies, and new pairs.
    pub fn update(
        &mut self,
        stale: &[u32],
        proxies: &impl Proxies<V>,
        age: f32,
        limit: usize,
        builder: &mut Builder<V>,
        jobs: &mut Jobs<V>,
    ) -> ControlFlow<()> {
        if stale.is_empty() {
            return ControlFlow::Continue(());
        }
        self.is_stale.clear();
        resize(&mut self.is_stale, proxies.slots());
        for &slot in stale {
            self.fat.fit(slot, &proxies.proxy(slot), age);
            self.is_stale[slot as usize] = true;
        }
        let is_stale = |slot: u32| self.is_stale[slot as usize];
        self.pairs
            .retain(|&CachedPair { slots: [a, b], .. }| !(is_stale(a) | is_stale(b)));
        let fat = |slot| self.fat.get(slot, proxies);
        let newest = self
            .trees
            .push(stale, proxies.slots(), fat, builder, jobs.workers);

        // In the newest tree's order, one probe after another visits the same nodes.
        self.probes.clear();
        self.probes
            .extend(newest.slots().filter(|&slot| is_stale(slot)));
        let batches = 0..self.probes.len().div_ceil(PROBES_PER_JOB);
        self.find_pairs(
            batches,
            proxies,
            limit,
            jobs,
            |list, batch, scratch, simd, sink| {
                let slots = list
                    .probes
                    .chunks(PROBES_PER_JOB)
                    .nth(batch)
                    .unwrap_or_default();
                let mut probes = [Proxy::default(); PROBES_PER_JOB];
                for (probe, &slot) in probes.iter_mut().zip(slots) {
                    *probe = list.fat.get(slot, proxies);
                }
                list.trees.trees().try_for_each(|(bvh, is_latest)| {
                    let pair = |probe: usize, other: u32| {
                        // Two stale proxies each find the other, and only one of them keeps the pair.
                        let wanted = !list.is_stale[other as usize] || slots[probe] < other;
                        (wanted && is_latest(other)).then_some([slots[probe], other])
                    };
                    bvh.query_many(&probes[..slots.len()], scratch, simd, pair, sink)
                })
            },
        )
    }

    fn find_pairs(
        &mut self,
        numbers: Range<usize>,
        proxies: &impl Proxies<V>,
        limit: usize,
        jobs: &mut Jobs<V>,
        search: impl Fn(&Self, usize, &mut Scratch<V>, Level, Sink) -> ControlFlow<()> + Sync,
    ) -> ControlFlow<()> {
        let mut found = core::mem::take(&mut self.found);
        let flow = jobs.run(
            numbers,
            &mut found,
            SearchLimits {
                results: limit.saturating_sub(self.pairs.len()),
                pairs: limit.saturating_mul(MOST_OFFERED),
            },
            &|job, scratch, simd, sink| search(self, job, &mut scratch.bvh, simd, sink),
            &|found: &mut Vec<_>, pairs| {
                let before = found.len();
                self.fat.add_pairs(pairs, proxies, found);
                found.len() - before
            },
        );
        found.iter_mut().for_each(|part| self.pairs.append(part));
        self.found = found;
        flow.map_continue(drop)
    }
}

//! A Verlet list: every pair of fat proxies that meet. It is updated whenever a proxy leaves its fat proxy.

use core::ops::{ControlFlow, Range};

use fearless_simd::Level;

use super::bvh_stack::BvhStack;
use super::fat_proxies::{CachedPair, FatProxies};
use super::seam_list::SeamList;
use crate::geometry::PredictionVector;
use crate::index::bvh::{Builder, Scratch, Sink, all_slots};
use crate::index::jobs::{Jobs, SearchLimits};
use crate::index::proxy::{Proxies, Proxy, pair_key};
use crate::support::buffers::resize;

/// The number of stale proxies that a thread looks up in one job, which is about as much work as searching one subtree.
const PROBES_PER_JOB: usize = 64;
/// The rough share of a list's build time that goes into its tree. The rest goes into finding the pairs.
const TREE_COST: f32 = 0.25;

/// A search gives up after offering this many times the list's limit on pairs. The trees offer hardly any false pairs, except for
/// proxies whose numbers are too large or too small to test.
const MOST_OFFERED: usize = 16;

/// How far the building of a list has come.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Tree,
    /// Finding the pairs. The number is the share of the search that is done.
    Pairs(f32),
    Built,
}

/// The fat proxies, their trees and their pairs.
///
/// A method that returns `Break` has found more pairs than its `limit`, and has left the list unfit for use.
#[derive(Default)]
pub(super) struct VerletList<V: PredictionVector> {
    pub fat: FatProxies<V>,
    pub trees: BvhStack<V>,
    pub pairs: Vec<CachedPair>,
    pub seams: SeamList,
    stage: Stage,
    /// How many jobs each subtree's search is split into, so that even a slow build has a few jobs on each tick.
    parts: usize,
    /// Indexed by slot: whether the proxy is stale in the present update.
    is_stale: Vec<bool>,
    /// The stale slots of the present update, in the order in which they are looked up.
    probes: Vec<u32>,
    /// The pairs that each thread has found.
    found: Vec<Vec<CachedPair>>,
}

impl<V: PredictionVector> VerletList<V> {
    /// Clears everything except the fat proxies, and starts a build. Nothing else may use `builder` until the list is built.
    pub fn restart(&mut self, builder: &mut Builder<V>) {
        self.trees.clear_upper();
        self.pairs.clear();
        self.stage = Stage::Tree;
        builder.restart();
    }

    pub fn is_built(&self) -> bool {
        self.stage == Stage::Built
    }

    /// Does about `share` of a whole build. An infinite share finishes the build.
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
            // These buffers are freed, because updates never need this much room.
            self.found.clear();
            // In this order, the first body of each pair is read sequentially from memory, and hits with equal times come out
            // nearly sorted.
            self.pairs.sort_unstable_by_key(|pair| pair_key(pair.slots));
            self.seams = SeamList::new(&self.fat, &self.trees, proxies, jobs.workers.simd);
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
        for pairs in [&mut self.pairs, &mut self.seams.pairs] {
            pairs.retain(|&CachedPair { slots: [a, b], .. }| !(is_stale(a) | is_stale(b)));
        }
        let fat = |slot| self.fat.get(slot, proxies);
        let newest = self
            .trees
            .push(stale, proxies.slots(), fat, builder, jobs.workers);

        // In the newest tree's order, consecutive probes visit mostly the same nodes.
        self.probes.clear();
        self.probes
            .extend(newest.slots().filter(|&slot| is_stale(slot)));
        self.seams.add(
            stale.iter().copied(),
            &self.fat,
            &self.trees,
            proxies,
            jobs.workers.simd,
        );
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

    /// Runs `search` for each of the job `numbers`, and adds the pairs whose fat proxies meet to the list.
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

//! Carries out the policy: keeps one Verlet list in use, and builds the next beside it.

use core::ops::ControlFlow::{self, Break, Continue};

use super::bvh_stack::BvhStack;
use super::fat_proxies::{CachedPair, EscapeCheck};
use super::policy::{Policy, State};
use super::step_estimator::StepEstimator;
use super::verlet_list::VerletList;
use crate::geometry::{PredictionVector, Wrap};
use crate::index::bvh::Builder;
use crate::index::jobs::Jobs;
use crate::index::proxy::{Changes, Proxies};
use crate::support::sampling::stride;

/// Statistics on how the cache has been used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counters {
    /// Ticks that took their pairs from a list.
    pub cached_ticks: u64,
    /// Lists built within one tick.
    pub builds: u64,
    /// Lists that were built over many ticks, and then replaced the list in use.
    pub rebuilds: u64,
}

/// The Verlet list in use, the next list, and the policy that decides when to use and replace them.
#[derive(Default)]
pub(in crate::index) struct PairCache<V: PredictionVector> {
    policy: Policy,
    steps: StepEstimator<V>,
    current: VerletList<V>,
    next: VerletList<V>,
    /// Builds the base tree of a list, which may take many ticks.
    builder: Builder<V>,
    /// Builds the trees of stale proxies, each within one tick.
    small_builder: Builder<V>,
    stale: Vec<u32>,
    /// The seconds from time zero of the fat proxies in the `current` list to the latest tick.
    age: f32,
    /// The expected age on the coming tick, if the bodies are advancing in equal steps.
    expected_age: Option<f32>,
    pub counters: Counters,
}

impl<V: PredictionVector> PairCache<V> {
    /// The pairs of the list, if the cache is on.
    pub fn pairs(&self) -> Option<&[CachedPair]> {
        self.policy.is_on().then_some(&self.current.pairs)
    }

    /// The pairs of the list that meet across an edge, if it has those for this `wrap`.
    pub fn seam_pairs(&self, wrap: &Wrap) -> Option<&[CachedPair]> {
        let seams = &self.current.seams;
        (self.policy.is_on() && seams.wrap == *wrap).then_some(&seams.pairs)
    }

    /// Brings the list up to date, and switches it on or off.
    pub fn update(
        &mut self,
        proxies: &impl Proxies<V>,
        changes: &Changes,
        look_back: f32,
        jobs: &mut Jobs<V>,
    ) {
        let expected_age = self.expected_age.take();
        if !Policy::is_worth_caching(proxies.usable_slots()) {
            return self.switch_off();
        }
        self.steps.observe(proxies);
        if self.policy.is_on()
            && self
                .keep(proxies, changes, expected_age, look_back, jobs)
                .is_break()
        {
            self.switch_off();
        }
        if self
            .policy
            .try_start(share_to_search(&changes.altered, proxies) + self.steps.strayed)
            && self.build(proxies, look_back, jobs).is_break()
        {
            self.policy.overflowed();
            self.switch_off();
        }
        if !self.policy.is_on() {
            return;
        }
        self.policy.served();
        self.counters.cached_ticks += 1;
        let next_age = self.current.fat.age(&self.steps) + self.steps.elapsed;
        self.expected_age = self.steps.is_even.then_some(next_age);
    }

    /// The test for proxies that have left their fat proxies by the coming tick. Each proxy that it finds must be listed in
    /// [`Changes::escaped`], unless it is in [`Changes::altered`].
    pub fn escape_check(&self) -> EscapeCheck<'_, V> {
        let check = |age| self.current.fat.escape_check(age);
        self.expected_age.map_or_else(EscapeCheck::default, check)
    }

    /// Switches the cache off, and frees the memory of its lists.
    pub fn switch_off(&mut self) {
        self.policy.stop();
        self.expected_age = None;
        (self.current, self.next, self.builder, self.small_builder) = Default::default();
    }

    /// Records a search from scratch. See [`Policy::searched`].
    pub fn searched(&mut self, pairs: Option<usize>, slots: usize, cost: f32) {
        self.policy.searched(pairs, slots, cost);
    }

    /// If the cache is on, returns its trees and the seconds from time zero of their proxies to the latest tick.
    pub fn latest(&self) -> Option<(&BvhStack<V>, f32)> {
        self.policy
            .is_on()
            .then_some((&self.current.trees, self.age))
    }

    /// Builds a whole list in this tick.
    fn build(
        &mut self,
        proxies: &impl Proxies<V>,
        look_back: f32,
        jobs: &mut Jobs<V>,
    ) -> ControlFlow<()> {
        // The clock is reset, because one wild estimate in the past could have made it too large for a step to change.
        self.steps.now = 0.0;
        let (list, builder) = (&mut self.current, &mut self.builder);
        list.fat.fit_all(
            proxies,
            &self.steps,
            look_back,
            self.policy.first_lifespan_ticks(),
        );
        list.restart(builder);
        self.age = list.fat.age(&self.steps);
        self.counters.builds += 1;
        list.build(
            f32::INFINITY,
            proxies,
            self.policy.pair_limit(),
            builder,
            jobs,
        )
    }

    /// Updates the list in use, or returns `Break` if it should be dropped. `checked_at` is the age at which the caller looked
    /// for escaped proxies, or `None` if it did not look.
    fn keep(
        &mut self,
        proxies: &impl Proxies<V>,
        changes: &Changes,
        checked_at: Option<f32>,
        look_back: f32,
        jobs: &mut Jobs<V>,
    ) -> ControlFlow<()> {
        let (slots, most_stale) = (proxies.slots(), Policy::most_stale(proxies.usable_slots()));
        if slots < self.current.fat.len() || changes.altered.len() > most_stale {
            return Break(());
        }
        self.current.fat.forget(&changes.altered, slots);
        let is_replaced = if self.policy.state() == State::Rebuilding {
            self.advance_rebuild(proxies, &changes.altered, jobs)?
        } else {
            self.start_rebuild_if_due(proxies, look_back);
            false
        };

        let list = &mut self.current;
        let checked_at = checked_at.filter(|_| self.steps.is_even && !is_replaced);
        self.age = checked_at.unwrap_or(list.fat.age(&self.steps));
        if !(look_back..=list.fat.lifespan()).contains(&self.age) {
            return Break(());
        }
        if checked_at.is_some() {
            self.stale.clone_from(&changes.altered);
            self.stale.extend(&changes.escaped);
        } else {
            list.fat
                .find_stale(proxies, self.age, most_stale, &mut self.stale);
        }
        let stale = self.stale.len() as f32 / proxies.usable_slots() as f32;
        self.policy
            .went_stale([stale, share_to_search(&self.stale, proxies)]);
        if self.stale.len() > most_stale || self.policy.is_too_busy() {
            return Break(());
        }
        let limit = self.policy.pair_limit();
        list.update(
            &self.stale,
            proxies,
            self.age,
            limit,
            &mut self.small_builder,
            jobs,
        )
    }

    /// Starts on the next list if the list in use would otherwise expire first, or if too many of its proxies have been replaced.
    fn start_rebuild_if_due(&mut self, proxies: &impl Proxies<V>, look_back: f32) {
        let VerletList { fat, trees, .. } = &self.current;
        let ready_at = fat.age(&self.steps) + self.steps.tick * self.policy.rebuild_lead();
        if ready_at > fat.lifespan()
            || Policy::is_worn_out(trees.upper_len(), proxies.usable_slots())
        {
            self.next.fat.fit_all(
                proxies,
                &self.steps,
                look_back,
                self.policy.lifespan_ticks(),
            );
            self.next.restart(&mut self.builder);
            self.policy.start_rebuild();
        }
    }

    /// Works on the next list, and returns whether it has now taken over.
    fn advance_rebuild(
        &mut self,
        proxies: &impl Proxies<V>,
        altered: &[u32],
        jobs: &mut Jobs<V>,
    ) -> ControlFlow<(), bool> {
        let (next, limit) = (&mut self.next, self.policy.pair_limit());
        next.fat.forget(altered, proxies.slots());
        if !next.is_built() {
            next.build(
                self.policy.rebuild_share(),
                proxies,
                limit,
                &mut self.builder,
                jobs,
            )?;
            return Continue(false);
        }

        // The next list is built, but must still catch up with the proxies that went stale during the build.
        let (age, quota) = (
            next.fat.age(&self.steps),
            self.policy.catch_up_quota(proxies.usable_slots()),
        );
        next.fat.find_stale(proxies, age, quota, &mut self.stale);
        if self.stale.len() > quota {
            next.update(
                &self.stale,
                proxies,
                age,
                limit,
                &mut self.small_builder,
                jobs,
            )?;
            return Continue(false);
        }
        core::mem::swap(&mut self.current, next);
        self.policy.rebuilt(self.current.pairs.len());
        self.counters.rebuilds += 1;
        Continue(true)
    }
}

/// Estimates the share of all proxies that are `stale` and need a search. A proxy that was removed needs none.
fn share_to_search<V: PredictionVector>(stale: &[u32], proxies: &impl Proxies<V>) -> f32 {
    let step = stride(stale.len());
    let active = stale
        .iter()
        .step_by(step)
        .filter(|&&slot| proxies.proxy(slot).filter.is_active());
    (active.count() * step) as f32 / proxies.usable_slots() as f32
}

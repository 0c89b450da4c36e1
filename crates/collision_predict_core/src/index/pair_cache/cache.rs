//! Carries out the policy: keeps one Verlet list in use, and builds the next beside it.

use core::ops::ControlFlow::{self, Break, Continue};

use super::bvh_stack::BvhStack;
use super::fat_proxies::{CachedPair, EscapeCheck};
use super::policy::{Policy, State};
use super::step_estimator::StepEstimator;
use super::verlet_list::VerletList;
use crate::geometry::PredictionVector;
use crate::index::bvh::Builder;
use crate::index::jobs::Jobs;
use crate::index::proxy::{Changes, Proxies};
use crate::support::sampling::stride;

/// How often each way of working has been taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counters {
    /// Ticks that took their pairs from a list.
    pub cached_ticks: u64,
    /// Lists built within one tick.
    pub builds: u64,
    /// Lists built over many ticks, that then took over.
    pub rebuilds: u64,
}

#[derive(Default)]
pub(in crate::index) struct PairCache<V: PredictionVector> {
    policy: Policy,
    steps: StepEstimator<V>,
    current: VerletList<V>,
    next: VerletList<V>,
    /// For a whole tree, which may take many ticks.
    builder: Builder<V>,
    /// For a tree of stale proxies, within one tick.
    small_builder: Builder<V>,
    stale: Vec<u32>,
    /// How many seconds before the latest tick the proxies in the trees set out.
    age: f32,
    /// The age in the coming tick, if ticks are coming evenly.
    expected_age: Option<f32>,
    pub counters: Counters,
}

impl<V: PredictionVector> PairCache<V> {
    /// The pairs of the list, if the cache is on.
    pub fn pairs(&self) -> Option<&[CachedPair]> {
        self.policy.is_on().then_some(&self.current.pairs)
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

    /// For the coming tick. Whatever it passes over must be listed in [`Changes::escaped`].
    pub fn escape_check(&self) -> EscapeCheck<'_, V> {
        let check = |age| self.current.fat.escape_check(age);
        self.expected_age.map_or_else(EscapeCheck::default, check)
    }

    /// It gives back the memory of its lists too.
    pub fn switch_off(&mut self) {
        self.policy.stop();
        self.expected_age = None;
        (self.current, self.next, self.builder, self.small_builder) = Default::default();
    }

    /// Takes note of how many pairs a search from scratch found, if it ran to the end, and of its `cost` beside a tree's.
    pub fn searched(&mut self, pairs: Option<usize>, slots: usize, cost: f32) {
        self.policy.searched(pairs, slots, cost);
    }

    /// If the cache is on: its trees, and how many seconds before the latest tick their proxies set out.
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
        // A wild estimate in the past must not leave the clock too large to advance.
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

    /// Updates the list in use. `checked_at` is the age at which `changes.escaped` was made, if it was.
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

        // All that is left is to catch up with the proxies that went stale meanwhile.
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

/// About what share of all proxies is among the `stale` slots. One that has gone costs next to nothing.
fn share_to_search<V: PredictionVector>(stale: &[u32], proxies: &impl Proxies<V>) -> f32 {
    let step = stride(stale.len());
    let active = stale
        .iter()
        .step_by(step)
        .filter(|&&slot| proxies.proxy(slot).filter.is_active());
    (active.count() * step) as f32 / proxies.usable_slots() as f32
}

//! Tests the broad phase on its own, against a brute-force check of every pair of proxies.

use std::collections::BTreeSet;

use bevy_math::{Vec2, Vec3};
use fastrand::Rng;

use super::bvh::{Builder, Bvh, all_slots};
use super::jobs::SearchLimits;
use super::proxy::{Changes, Proxy, SlotPair};
use super::search::BroadPhase;
use super::test_scenes::{ONE_THREAD, any_vector, field, meet};
use crate::geometry::PredictionVector;

/// Proxies that fly, and the broad phase that follows them.
struct Scene<V: PredictionVector> {
    proxies: Vec<Proxy<V>>,
    broad_phase: BroadPhase<V>,
    rng: Rng,
}

impl<V: PredictionVector> Scene<V> {
    fn new(count: usize) -> Self {
        Self {
            proxies: field(count, 2),
            broad_phase: BroadPhase::new(ONE_THREAD),
            rng: Rng::with_seed(3),
        }
    }

    /// Runs one tick, in which the share `turning` of the proxies change velocity. Returns the pairs that were offered.
    fn tick(&mut self, turning: f32) -> Vec<SlotPair> {
        let (mut changes, check) = (Changes::default(), self.broad_phase.escape_check());
        for (slot, Proxy { ball, .. }) in (0..).zip(&mut self.proxies) {
            ball.position = ball.position + ball.velocity / 64.0;
            if self.rng.f32() < turning {
                ball.velocity = any_vector(&mut self.rng, 120.0);
                changes.altered.push(slot);
            } else if check.has_escaped(slot as usize, ball) {
                changes.escaped.push(slot);
            }
        }
        let mut outputs: Vec<Vec<SlotPair>> = Vec::new();
        let keep = |kept: &mut Vec<SlotPair>, pairs: &[SlotPair]| {
            kept.extend(pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
            0
        };
        let limits = SearchLimits {
            results: 0,
            pairs: usize::MAX,
        };
        self.broad_phase.update(&self.proxies, &changes, 0.0);
        assert!(
            self.broad_phase
                .find_pairs(&mut outputs, limits, &keep)
                .is_whole()
        );
        outputs.concat()
    }

    /// Runs and checks some ticks. Returns the counts of cached ticks, builds and rebuilds so far.
    fn play(&mut self, ticks: usize, turning: f32) -> [u64; 3] {
        for tick in 0..ticks {
            let offered = self.tick(turning);
            if tick % 5 == 0 {
                self.check(&offered);
            }
        }
        let counters = self.broad_phase.cache.counters;
        [counters.cached_ticks, counters.builds, counters.rebuilds]
    }

    fn check(&mut self, offered: &[SlotPair]) {
        let distinct = BTreeSet::from_iter(offered.iter().copied());
        assert_eq!(distinct.len(), offered.len(), "a pair came twice");
        let mut meeting = 0;
        for (a, first) in (0..).zip(&self.proxies) {
            for (b, _) in (0..a)
                .zip(&self.proxies)
                .filter(|(_, other)| meet(first, other))
            {
                assert!(distinct.contains(&[b, a]), "{b} and {a} were left out");
                meeting += 1;
            }
        }
        assert!(
            offered.len() <= 2 * meeting + 4,
            "{} for {meeting}",
            offered.len()
        );

        if let Some((trees, _)) = self.broad_phase.cache.latest() {
            trees
                .trees()
                .for_each(|(bvh, _)| assert_eq!(bvh.validate(), Ok(())));
        }

        // If the cache is off, the first few queries scan every proxy and the rest use a tree.
        (0..12).for_each(|_| self.check_query());
    }

    fn check_query(&mut self) {
        let mut probe = self.proxies[self.rng.usize(..self.proxies.len())];
        let mut found = Vec::new();
        assert!(
            self.broad_phase
                .query(&probe, 30.0, usize::MAX, &mut found)
                .is_continue()
        );
        probe.ball.velocity = probe.ball.velocity + any_vector(&mut self.rng, 60.0);
        found.sort_unstable();
        assert!(found.is_sorted_by(|a, b| a < b), "a slot came twice");
        for (slot, _) in (0..)
            .zip(&self.proxies)
            .filter(|(_, other)| meet(&probe, other))
        {
            assert!(found.contains(&slot), "the query left out {slot}");
        }
    }
}

#[test]
fn a_steady_scene_is_cached_from_its_second_tick_and_rebuilt_in_the_background() {
    // A list lasts 160 ticks, and the next list is started 80 ticks before it expires.
    assert_eq!(Scene::<Vec2>::new(900).play(400, 0.0), [399, 1, 5]);
    assert_eq!(Scene::<Vec3>::new(900).play(400, 0.0), [399, 1, 5]);
}

#[test]
fn turns_keep_the_cache_on_where_a_search_is_dear_and_wear_it_out_sooner() {
    let mut scene = Scene::<Vec2>::new(900);
    // With this many infinite horizons the grid declines the scene, so a search from scratch needs a tree.
    (scene.proxies.iter_mut().step_by(8)).for_each(|proxy| proxy.horizon = f32::INFINITY);
    let [cached, builds, rebuilds] = scene.play(400, 0.03);
    assert!(
        cached >= 397 && builds == 1 && rebuilds > 15,
        "{cached}, {builds}, {rebuilds}"
    );
}

#[test]
fn at_any_rate_of_turning_that_it_stays_on_for_the_next_list_is_ready_in_time() {
    for turning in [0.0005, 0.0015, 0.003, 0.005, 0.007] {
        let mut scene = Scene::<Vec2>::new(20_000);
        scene
            .proxies
            .iter_mut()
            .for_each(|proxy| proxy.horizon = 2.0);
        (0..300).for_each(|_| _ = scene.tick(turning));
        let counters = scene.broad_phase.cache.counters;
        assert!(
            counters.builds == 1 && counters.rebuilds >= 2 && counters.cached_ticks > 290,
            "{turning}: {counters:?}"
        );
    }
}

#[test]
fn the_cache_is_off_while_most_turn_and_back_on_once_they_stop() {
    let mut scene = Scene::<Vec2>::new(900);
    assert_eq!(scene.play(30, 0.0), [29, 1, 0]);
    assert_eq!(scene.play(30, 0.6), [29, 1, 0]);
    assert_eq!(scene.play(30, 0.0), [59, 2, 0]);
}

#[test]
fn it_is_off_while_a_few_more_turn_than_it_would_pay_for() {
    let mut scene = Scene::<Vec2>::new(900);
    assert_eq!(scene.play(30, 0.0), [29, 1, 0]);
    let [cached, ..] = scene.play(10, 0.1);
    assert!(cached < 35, "{cached}");
    assert_eq!(scene.play(60, 0.1)[..2], [cached, 1]);
}

#[test]
fn a_small_scene_is_never_cached() {
    for count in [1, 2, 9, 63] {
        assert_eq!(Scene::<Vec2>::new(count).play(20, 0.0), [0; 3]);
    }
}

#[test]
fn a_tree_holds_each_active_proxy_and_is_the_same_built_at_once_or_bit_by_bit() {
    for count in [0, 1, 8, 9, 64, 65, 512, 513, 4097, 40_000] {
        let proxies = field::<Vec3>(count, 4);
        let source = all_slots(count, |slot: u32| proxies[slot as usize]);
        let (mut builder, mut at_once, mut bit_by_bit) =
            (Builder::default(), Bvh::default(), Bvh::default());
        builder.build(&mut at_once, &source, ONE_THREAD);
        assert_eq!(at_once.validate(), Ok(()));
        let active = (0..count as u32).filter(|&slot| proxies[slot as usize].filter.is_active());
        assert_eq!(BTreeSet::from_iter(at_once.slots()), active.collect());

        builder.restart();
        let is_unfinished = |_: &u32| {
            builder
                .advance(&mut bit_by_bit, &source, 0.02, ONE_THREAD)
                .is_none()
        };
        let steps = (0..1000).take_while(is_unfinished).count();
        assert!(
            count < 40_000 || (25..=50).contains(&steps),
            "{steps} steps of 2%"
        );
        assert_eq!(bit_by_bit.validate(), Ok(()));
        assert!(bit_by_bit.slots().eq(at_once.slots()));
    }
}

//! Tests the grid on its own, against a brute-force check of every pair of proxies.

use core::ops::ControlFlow;
use std::collections::BTreeSet;

use bevy_math::{Vec2, Vec3};
use fearless_simd::Level;

use super::search::GridScratch;
use super::table::Grid;
use crate::geometry::{Body, PredictionVector};
use crate::index::filter::Filter;
use crate::index::proxy::{Proxy, SlotPair};
use crate::index::test_scenes::{ONE_THREAD, field, meet};

const COUNT: usize = 1500;

/// The standard test scene, after calling `change` with each slot and its proxy.
fn changed<V: PredictionVector>(change: impl Fn(usize, &mut Proxy<V>)) -> Vec<Proxy<V>> {
    let mut proxies = field(COUNT, 5);
    proxies
        .iter_mut()
        .enumerate()
        .for_each(|(slot, proxy)| change(slot, proxy));
    proxies
}

/// Asserts that the grid accepts the proxies, and offers each pair that meets exactly once. Returns the number of false pairs.
#[track_caller]
fn check<V: PredictionVector>(grid: &mut Grid<V>, proxies: &[Proxy<V>]) -> usize {
    assert!(grid.fill(proxies, ONE_THREAD), "it declined");
    let (mut offered, mut scratch, mut pairs) = (Vec::new(), GridScratch::default(), Vec::new());
    let mut keep = |pairs: &[SlotPair]| {
        offered.extend(pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]));
        ControlFlow::Continue(())
    };
    for job in 0..grid.jobs(proxies.len()) {
        let buffers = (&mut scratch, &mut pairs);
        assert!(
            grid.self_pairs(proxies, job, buffers, Level::new(), &mut keep)
                .is_continue()
        );
    }
    let distinct = BTreeSet::from_iter(offered.iter().copied());
    assert_eq!(distinct.len(), offered.len(), "a pair came twice");
    let mut meeting = 0;
    for (b, second) in (0..).zip(proxies) {
        for (a, _) in (0..b).zip(proxies).filter(|(_, first)| meet(first, second)) {
            assert!(distinct.contains(&[a, b]), "{a} and {b} were left out");
            meeting += 1;
        }
    }
    assert!(meeting > 20, "{meeting}");
    offered.len() - meeting
}

fn in_any_unit<V: PredictionVector>() {
    // The grid is reused, so each unit starts with a width that was tuned for a very different unit.
    let mut grid = Grid::<V>::default();
    for unit in [1.0, 1e-30, 1e-3, 1e30, 1e4] {
        let proxies = changed(|_, Proxy { ball, horizon, .. }: &mut Proxy<V>| {
            (*ball, *horizon) = (
                Body::new(
                    ball.position * unit,
                    ball.velocity * unit,
                    ball.radius * unit,
                ),
                2.0,
            );
        });
        assert!(check(&mut grid, &proxies) <= 2, "{unit}");
    }
}

#[test]
fn it_offers_the_pairs_that_meet_and_hardly_any_other_in_any_unit() {
    in_any_unit::<Vec2>();
    in_any_unit::<Vec3>();
}

#[test]
fn a_few_that_are_far_sighted_huge_or_far_off_are_outsiders() {
    let proxies = changed(|slot, proxy: &mut Proxy<Vec2>| match slot {
        100 | 101 => proxy.horizon = f32::INFINITY,
        102 => proxy.ball.radius = 1e6,
        103 | 104 => proxy.ball.position = Vec2::splat(1e12),
        _ => {}
    });
    let mut grid = Grid::default();
    check(&mut grid, &proxies);
    let active = (100..105).filter(|&slot| proxies[slot as usize].filter.is_active());
    assert!(
        active.clone().count() >= 4
            && active
                .into_iter()
                .all(|slot| grid.outsiders.contains(&slot))
    );
}

#[test]
fn an_outsider_is_not_offered_those_that_have_all_but_stopped() {
    let proxies = changed(|slot, proxy: &mut Proxy<Vec2>| {
        if slot % 3 == 0 {
            proxy.ball.velocity = Vec2::splat(1e-40);
        }
    });
    let mut grid = Grid::default();
    assert!(check(&mut grid, &proxies) < 100 && grid.outsiders.len() > 10);
}

#[test]
fn more_that_are_far_sighted_lengthen_every_box() {
    let proxies = changed(|slot, proxy: &mut Proxy<Vec2>| {
        proxy.horizon = if slot % 16 == 1 { 5.0 } else { 1.0 }
    });
    let mut grid = Grid::default();
    assert!(check(&mut grid, &proxies) <= 2);
    assert_eq!((grid.strips.span, grid.outsiders.len()), (5.0, 0));
}

#[test]
fn scenery_and_shots_are_not_tested_against_their_own_kind() {
    let scenery = Filter {
        memberships: 1,
        filters: 3,
        craft: Filter::SCENERY,
    };
    let shot = Filter {
        memberships: 2,
        filters: 1,
        craft: Filter::NO_CRAFT,
    };
    for filter in [scenery, shot] {
        let proxies = changed(|slot, proxy: &mut Proxy<Vec2>| {
            proxy.horizon = 2.0;
            if proxy.ball.position.x < 1000.0 || slot % 2 == 0 {
                proxy.filter = filter;
            }
        });
        let mut grid = Grid::default();
        assert!(check(&mut grid, &proxies) <= 2);
        for bin in &grid.bins {
            let is_passive =
                |row: u32| proxies[bin.sorted[row as usize].slot as usize].filter == filter;
            assert!(
                bin.sweeps
                    .iter()
                    .all(|sweep| !(is_passive(sweep.own)
                        && (sweep.first..sweep.end).any(is_passive)))
            );
        }
    }
}

#[test]
fn exact_touches_on_the_edges_of_strips_are_kept() {
    for (horizon, offset) in [(0.0, 0.0), (1.0, 0.0), (1.0, 1e5)] {
        let proxies = changed(|slot, proxy: &mut Proxy<Vec2>| {
            let (column, row) = (slot % 40, slot / 40);
            let position = Vec2::new(column as f32, row as f32) * 8.0 + offset;
            let velocity = Vec2::X * [2.0, -2.0][column % 2];
            (proxy.ball, proxy.horizon) =
                (Body::new(position, velocity, 4.0 - 2.0 * horizon), horizon);
        });
        check(&mut Grid::default(), &proxies);
    }
}

/// The scene has several bins, and some boxes that cross many strips and bins.
fn with_long_boxes<V: PredictionVector>(seed: u64) {
    let mut proxies = field::<V>(4 * COUNT, seed);
    for (slot, proxy) in proxies.iter_mut().enumerate() {
        proxy.horizon = 2.0;
        proxy.ball.velocity = proxy.ball.velocity * if slot % 50 == 0 { 12.0 } else { 1.0 };
    }
    let mut grid = Grid::default();
    assert!(check(&mut grid, &proxies) <= 8 && grid.bins.len() > 4);
}

#[test]
fn a_pair_that_shares_many_strips_and_bins_is_offered_once() {
    with_long_boxes::<Vec2>(1);
    with_long_boxes::<Vec3>(2);
}

#[test]
fn it_declines_a_pile_and_an_endless_horizon() {
    let pile = changed(|_, proxy: &mut Proxy<Vec2>| proxy.ball.position = Vec2::ZERO);
    let endless = changed(|_, proxy: &mut Proxy<Vec2>| proxy.horizon = f32::INFINITY);
    for proxies in [pile, endless] {
        assert!(!Grid::default().fill(&proxies, ONE_THREAD));
    }
}

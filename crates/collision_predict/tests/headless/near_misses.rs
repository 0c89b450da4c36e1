//! Near misses, predicted and passed.

use crate::support::{scenes::*, *};

/// A still ship at the origin with a margin of 3, in a game that moves things.
fn with_ship() -> (Game, Entity) {
    let mut game = Game::new(5.0);
    game.record::<NearMissPassed>();
    game.start_moving();
    let ship = game.spawn((bundle(unit([0.0, 0.0], [0.0, 0.0])), NearMissMargin(3.0)));
    (game, ship)
}

fn clearances(game: &mut Game, ticks: usize) -> Vec<f32> {
    game.run(ticks);
    game.take::<NearMissPassed>()
        .iter()
        .map(|pass| pass.clearance)
        .collect()
}

#[test]
fn a_pass_fires_once_at_any_speed_and_from_any_start() {
    for speed in [6400.0, 3200.0, 640.0, 64.0, 17.3] {
        for start in [-50.0, -100.0, -151.7] {
            for horizon in [0.0, 5.0] {
                let (mut game, ship) = with_ship();
                game.settings().horizon = horizon;
                let bullet = game.spawn(bundle(unit([start, 3.0], [speed, 0.0])));
                game.run((200.0 * 64.0 / speed) as usize + 3);
                assert_eq!(
                    game.take::<NearMissPassed>(),
                    [NearMissPassed::new(ship, bullet, 1.0)],
                    "{speed} from {start}"
                );
            }
        }
    }
}

#[test]
fn a_hit_and_a_wide_shot_have_not_passed() {
    let (mut game, _) = with_ship();
    for (y, speed) in [
        (1.0, 6400.0),
        (-2.0, 64.0),
        (0.0, 64.0),
        (5.1, 64.0),
        (5.1, 6400.0),
    ] {
        game.spawn(bundle(unit([-50.0, y], [speed, 0.0])));
    }
    assert_eq!(clearances(&mut game, 100), []);
}

#[test]
fn a_shot_that_turns_back_has_not_passed() {
    for (start, speed, ticks) in [(-10.0, 64.0, 8), (-250.0, 6400.0, 2)] {
        for turn_after_moving in [false, true] {
            let (mut game, _) = with_ship();
            let shot = game.spawn(bundle(unit([start, 3.0], [speed, 0.0])));
            game.run(ticks - usize::from(turn_after_moving));
            if turn_after_moving {
                // Move the shot two steps on. The next tick moves it one step back, which leaves it one step further on than now.
                game.world()
                    .get_mut::<Transform>(shot)
                    .unwrap()
                    .translation
                    .x += speed / 32.0;
            }
            game.insert(shot, Velocity2d(vec2(-speed, 0.0)));
            assert_eq!(
                clearances(&mut game, 30),
                [],
                "{speed}, {turn_after_moving}"
            );
        }
    }
}

#[test]
fn a_curving_shot_passes_once_and_again_when_it_comes_back() {
    let (mut game, _) = with_ship();
    let shot = game.spawn(bundle(unit([-1.0, 3.0], [8.0, 0.0])));
    for direction in [1.0, -1.0] {
        for tick in 0..16 {
            game.insert(
                shot,
                Velocity2d(vec2(8.0, (tick as f32 - 7.5) * 0.4) * vec2(direction, 1.0)),
            );
            game.run(1);
        }
        assert_eq!(clearances(&mut game, 0).len(), 1);
    }
}

#[test]
fn flying_in_formation_is_not_passing() {
    let (mut game, ship) = with_ship();
    let velocity = [33.3, 0.0];
    game.insert(ship, bundle(unit([0.0, 0.0], velocity)));
    game.spawn(bundle(unit([1e-5, 3.0], velocity)));
    assert_eq!(clearances(&mut game, 600), []);
}

#[test]
fn each_side_is_told_by_its_own_margin() {
    let (mut game, ship) = with_ship();
    let [_, wary] = [(3.0, 0.5), (-12.0, 10.0)].map(|(y, margin)| {
        game.spawn((
            bundle(unit([-50.0, y], [640.0, 0.0])),
            NearMissMargin(margin),
        ))
    });
    game.run(10);
    let mut told: Vec<_> = game
        .take::<NearMissPassed>()
        .iter()
        .map(|pass| (pass.entity, pass.clearance))
        .collect();
    told.sort_by(|one, other| one.1.total_cmp(&other.1));
    assert_eq!(told, [(ship, 1.0), (wary, 10.0)]);
}

#[test]
fn a_craft_is_passed_once_and_not_at_all_if_any_part_is_hit() {
    for (tail_y, expected) in [(0.5, vec![0.5]), (2.0, vec![])] {
        for tail_x in [-30.0, 30.0] {
            let (mut game, ship) = with_ship();
            game.spawn((rock(tail_x, tail_y), ChildOf(ship)));
            game.spawn(bundle(unit([-50.0, 3.0], [64.0, 0.0])));
            assert_eq!(
                clearances(&mut game, 120),
                expected,
                "tail at {tail_x}, {tail_y}"
            );
        }
    }
}

#[test]
fn a_bad_margin_warns_once_and_counts_as_none() {
    for bad in [f32::NAN, -1.0] {
        let (mut game, ship) = with_ship();
        game.insert(ship, NearMissMargin(bad));
        game.spawn(bundle(unit([-5.0, 3.0], [64.0, 0.0])));
        game.spawn(rock(0.0, -1.0));
        assert_eq!(
            (game.tick().len(), game.predictions().near_misses().len()),
            (1, 0)
        );
        assert_eq!(clearances(&mut game, 10), []);
        logs::assert_one_warning_with(&[&ship.to_string(), "NearMissMargin"]);
    }
}

#[test]
fn near_misses_count_toward_the_limit() {
    let (mut game, _) = with_ship();
    game.spawn(bundle(unit([-50.0, 3.0], [64.0, 0.0])));
    game.spawn(rock(0.0, -1.0));
    game.settings().max_predictions = 1;
    let count = game.tick().len() + game.predictions().near_misses().len();
    assert_eq!((count, game.predictions().is_truncated()), (1, true));
}

#[test]
fn a_crowd_has_exactly_the_near_misses_and_passes_that_each_pair_has() {
    const TICKS: usize = 200;
    let (mut game, mut rng) = (Game::new(2.0), Rng::with_seed(5));
    game.record::<NearMissPassed>();
    // Whole numbers keep every position exact.
    let spawn = |_| {
        let body = Body::new(
            on_grid(&mut rng, 150),
            on_grid::<Vec2>(&mut rng, 60) * [1.0, 1.0, 40.0][rng.usize(..3)],
            2.25,
        );
        let (body, margin) = (
            Resolved::spawn(&mut game, body),
            rng.bool().then(|| rng.f32() * 20.0),
        );
        if let Some(margin) = margin {
            game.insert(body.entity, NearMissMargin(margin));
        }
        (body, margin.unwrap_or(-1.0))
    };
    let bodies: Vec<_> = (0..150).map(spawn).collect();
    let pairs = || {
        bodies
            .iter()
            .enumerate()
            .flat_map(|(index, a)| bodies[index + 1..].iter().map(move |b| (a, b)))
    };
    game.start_moving();

    for tick in 1..=TICKS {
        game.tick();
        let now = |body: Body| Body {
            position: body.position_at(tick as f32 / 64.0),
            ..body
        };
        let mut expected: Vec<_> = pairs()
            .map(|(a, b)| {
                (
                    PredictedNearMiss::new(
                        a.0.entity,
                        b.0.entity,
                        closest_approach(now(a.0.body), now(b.0.body)),
                    ),
                    a.1.max(b.1),
                )
            })
            .filter(|(miss, margin)| {
                miss.approach.clearance > 0.0
                    && miss.approach.clearance <= *margin
                    && miss.approach.time > 0.0
                    && miss.approach.time <= 2.0
            })
            .map(|(miss, _)| miss)
            .collect();
        expected.sort_by(|one, other| one.approach.time.total_cmp(&other.approach.time));
        assert_same(
            game.predictions().near_misses(),
            &expected,
            &format!("tick {tick}"),
        );
        let written: Vec<_> = game
            .world()
            .resource_mut::<Messages<PredictedNearMiss>>()
            .drain()
            .collect();
        assert_same(&written, &expected, "messages");
    }

    let has_passed = |(a, b): &(&(Resolved<Vec2>, f32), &(Resolved<Vec2>, f32))| {
        let Approach {
            time, clearance, ..
        } = closest_approach(a.0.body, b.0.body);
        time > 0.0 && time <= TICKS as f32 / 64.0 && clearance > 0.0 && clearance <= a.1
    };
    let mut expected: Vec<_> = pairs()
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .filter(has_passed)
        .map(|(a, b)| (a.0.entity, b.0.entity))
        .collect();
    let mut passed: Vec<_> = game
        .take::<NearMissPassed>()
        .iter()
        .map(|pass| (pass.entity, pass.other))
        .collect();
    expected.sort();
    passed.sort();
    assert!(expected.len() > 100);
    assert_same(&passed, &expected, "passes");
}

#[test]
fn what_a_craft_bounces_off_or_walks_on_has_not_passed_it() {
    for seed in 0..20 {
        let (mut game, rng) = (Game::with_mover(1.0), &mut Rng::with_seed(seed));
        game.record::<NearMissPassed>();
        game.spawn((at(0.0, -1.0), BoundingShape2d::rectangle(vec2(200.0, 2.0))));
        let coin = game.spawn((at(4.0, 3.2), BoundingCircle2d::new(0.1)));
        let craft = game.spawn((
            bundle(Body::new(
                vec2(0.0, 1.0 + rng.f32()),
                vec2(4.0 + 9.0 * rng.f32(), -3.0 * rng.f32()),
                0.5,
            )),
            Acceleration2d(Vec2::NEG_Y * 9.8),
            NearMissMargin(3.0),
        ));
        match seed % 2 {
            0 => game.insert(craft, Bounces::new(0.6 * rng.f32())),
            _ => game.insert(craft, Walks::default()),
        }
        game.run(200);
        let passed: Vec<_> = game
            .take::<NearMissPassed>()
            .iter()
            .map(|pass| pass.other)
            .collect();
        assert!(
            !passed.is_empty() && passed.iter().all(|&other| other == coin),
            "seed {seed}: {passed:?}"
        );
    }
}

#[test]
fn a_limb_that_the_game_swings_passes_whichever_way_its_craft_drifts() {
    for eighth in 0..8_u8 {
        let (mut game, _) = with_ship();
        let drift = Vec2::from_angle(f32::from(eighth) * core::f32::consts::FRAC_PI_4) * 0.2;
        let hub = game.spawn((
            at(-40.0, 0.0).with_rotation(Quat::from_rotation_z(-0.5)),
            Velocity2d(drift),
        ));
        game.spawn((at(36.0, 0.0), BoundingCircle2d::new(1.0), ChildOf(hub)));
        let mut passes = Vec::new();
        for _ in 0..100 {
            game.world()
                .get_mut::<Transform>(hub)
                .unwrap()
                .rotate_z(0.01);
            passes.extend(clearances(&mut game, 1));
        }
        assert_eq!(passes.len(), 1, "{drift}");
        assert_within(passes[0], 2.0, 0.2);
    }
}

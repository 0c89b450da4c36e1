//! `ImpactOccurred` comes once for each contact that really begins.

use crate::support::{logs, *};

pub const TICK: f32 = 1.0 / 64.0;

pub fn game() -> Game {
    let mut game = Game::with_mover(5.0);
    game.record::<ImpactOccurred>();
    game
}

pub fn pairs(game: &mut Game) -> Vec<[Entity; 2]> {
    let events = game.take::<ImpactOccurred>();
    events.iter().map(|it| [it.entity, it.other]).collect()
}

#[test]
fn every_bullet_is_reported_once_with_where_and_when_it_hit() {
    let (mut game, mut rng) = (game(), Rng::with_seed(1));
    let lane = |lane: u16| {
        let (y, aside, x) = (
            f32::from(lane) * 50.0,
            19.0 * (rng.f32() - 0.5),
            200.0 + 100.0 * rng.f32(),
        );
        let target = game.spawn((at(x, y), BoundingCircle2d::new(8.0), ReportsImpacts));
        let bullet = game.spawn((
            moving(0.0, y + aside, [2000.0, 0.0]),
            BoundingCircle2d::new(2.0),
        ));
        let toward = vec2(-(100.0 - aside * aside).sqrt(), aside);
        (
            [target, bullet],
            (x + toward.x) / 2000.0,
            vec2(x, y) + 0.8 * toward,
            toward / 10.0,
        )
    };
    let mut lanes: Vec<_> = (0..200).map(lane).collect();
    for tick in 1..=20 {
        game.run(1);
        let events = game.take::<ImpactOccurred>();
        assert!(events.is_sorted_by(|one, next| one.seconds_ago >= next.seconds_ago));
        for event in events {
            let lane = lanes
                .iter()
                .position(|lane| lane.0 == [event.entity, event.other]);
            let (_, time, point, normal) = lanes.swap_remove(lane.unwrap());
            assert_within(tick as f32 * TICK - event.seconds_ago, time, 1e-5);
            assert_within(event.point.distance(point.extend(0.0)), 0.0, 0.02);
            assert_within(event.normal.distance(normal.extend(0.0)), 0.0, 0.002);
            assert_within(event.closing_speed, -2000.0 * normal.x, 4.0);
        }
    }
    assert_eq!(lanes, []);
}

/// Every contact that is predicted at the start must be reported on time, and the first that is reported must have been predicted.
fn random_scenes_agree_with_their_predictions<V: Space>() {
    let mut count = 0;
    for seed in 0..10 {
        let (mut game, mut rng) = (game(), Rng::with_seed(seed));
        game.settings().horizon = 1.0;
        let side = [300.0, 60.0][V::AXES - 2];
        let mut any = |size: f32| V::of((Vec3::from([(); 3].map(|()| rng.f32())) - 0.5) * size);
        for index in 0..60 {
            let place = Transform::from_translation(any(side).to_world());
            let body = game.spawn((place, ReportsImpacts));
            match index % 3 {
                0 => game.insert(body, V::hull(&[(); 5].map(|()| any(12.0).to_world()), 0.5)),
                _ => game.insert(body, V::shape(3.0)),
            }
            match index % 5 {
                0 => {}
                1 => game.insert(body, (any(side).velocity(), any(side).acceleration())),
                2 => game.insert(body, (any(side).velocity(), V::spin(Vec3::Z * 3.0))),
                _ => game.insert(body, any(4.0 * side).velocity()),
            }
        }
        let predicted = game.tick_in::<V>();
        let touched = pairs(&mut game);
        let mut firsts = std::collections::BTreeMap::new();
        for tick in 1..=64 {
            game.run(1);
            for event in game.take::<ImpactOccurred>() {
                let time = tick as f32 * TICK - event.seconds_ago;
                firsts.entry([event.entity, event.other]).or_insert(time);
            }
        }
        firsts.retain(|pair, _| !touched.contains(pair));
        for hit in predicted
            .iter()
            .filter(|hit| !touched.contains(&[hit.a, hit.b]))
        {
            let times = [[hit.a, hit.b], [hit.b, hit.a]].map(|pair| firsts.remove(&pair));
            assert_eq!(times[0], times[1]);
            assert_within(times[0].unwrap_or(f32::NAN), hit.impact.time, TICK / 4.0);
            count += 1;
        }
        assert!(
            firsts.is_empty(),
            "seed {seed}: {firsts:?} were not predicted"
        );
    }
    assert!(count > 150, "{count}");
}

#[test]
fn random_scenes_agree_with_their_predictions_in_both_dimensions() {
    random_scenes_agree_with_their_predictions::<Vec2>();
    random_scenes_agree_with_their_predictions::<Vec3>();
}

#[test]
fn a_ball_that_the_game_bounces_is_reported_and_one_that_turns_back_in_time_is_not() {
    let mut rng = Rng::with_seed(2);
    for (speed, bounces) in [30.0, 300.0, 3000.0]
        .into_iter()
        .flat_map(|it| [(it, true), (it, false)])
    {
        let mut game = Game::new(5.0);
        game.record::<ImpactOccurred>();
        let width = speed / 8.0 * (1.0 + rng.f32());
        let walls = [-1.0, 1.0].map(|side| {
            game.spawn(wall(
                [side * (width + 1.0), -9e3],
                [side * (width + 1.0), 9e3],
            ))
        });
        let ball = game.spawn((BoundingCircle2d::new(1.0), ReportsImpacts));
        let (mut position, mut velocity, mut expected) =
            (Vec2::ZERO, vec2(speed, speed / 3.0), Vec::new());
        for _ in 0..200 {
            if !bounces
                && (position + velocity * 1.3 * TICK).x.abs() > width
                && width - position.x.abs() > 0.2 * speed * TICK
            {
                velocity.x *= -1.0;
            }
            position += velocity * TICK;
            if position.x.abs() > width {
                expected.push([ball, walls[usize::from(position.x > 0.0)]]);
                (position.x, velocity.x) =
                    (2.0 * width.copysign(position.x) - position.x, -velocity.x);
            }
            game.insert(ball, moving(position.x, position.y, velocity.into()));
            game.run(1);
        }
        assert_eq!(expected.len() > 5, bounces);
        assert_eq!(pairs(&mut game), expected, "at {speed}");
    }
}

#[test]
fn a_slide_over_tiles_is_one_contact_and_a_second_landing_is_another() {
    let mut game = game();
    let level = game.spawn(floor(100));
    let ball = game.spawn((bundle(unit([2.0, 1.0], [10.0, 0.0])), ReportsImpacts));
    game.run(100);
    assert_eq!(pairs(&mut game), [[ball, level]]);
    game.insert(
        ball,
        (
            Velocity2d(vec2(10.0, 5.0)),
            Acceleration2d(Vec2::NEG_Y * 10.0),
        ),
    );
    game.run(60);
    assert_eq!(pairs(&mut game), [] as [[Entity; 2]; 0]);
    game.run(10);
    assert_eq!(pairs(&mut game), [[ball, level]]);
}

#[test]
fn each_body_of_a_craft_reports_and_layers_and_ignores_count() {
    let mut game = game();
    let [near, _] = [5.0, -5.0].map(|y| game.spawn(rock(10.0, y)));
    let ignored = game.spawn(rock(5.0, 5.0));
    let craft = game.spawn((
        moving(0.0, 0.0, [64.0, 0.0]),
        ReportsImpacts,
        Ignores(ignored),
    ));
    let wing = game.spawn((rock(0.0, 5.0), ChildOf(craft)));
    game.spawn((rock(0.0, -5.0), ChildOf(craft), PredictionLayers::new(2, 2)));
    let mut rocks = game
        .world()
        .query_filtered::<Entity, (With<BoundingCircle2d>, Without<ChildOf>)>();
    for rock in rocks.iter(game.0.world()).collect::<Vec<_>>() {
        game.insert(rock, PredictionLayers::new(1, u32::MAX));
    }
    game.run(20);
    assert_eq!(pairs(&mut game), [[wing, near]]);
}

#[test]
fn a_teleport_touches_only_what_is_at_its_end() {
    let mut game = game();
    let [_, far] = [50.0, 100.0].map(|x| game.spawn(rock(x, 0.0)));
    let ship = game.spawn((bundle(unit([0.0, 0.0], [0.0, 1.0])), ReportsImpacts));
    game.spawn(bundle(unit([0.0, 500.0], [3.0, 0.0])));
    game.run(3);
    game.insert(ship, at(99.0, 0.0));
    game.run(3);
    assert_eq!(pairs(&mut game), [[ship, far]]);
}

#[test]
fn the_marker_on_no_body_warns() {
    let mut game = game();
    game.spawn(rock(0.0, 0.0));
    let entity = game.spawn(ReportsImpacts);
    game.run(4);
    logs::assert_one_warning_with(&[&entity.to_string(), "ReportsImpacts"]);
}

#[test]
fn a_body_that_backs_off_a_little_and_comes_again_makes_a_second_contact() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..40 {
        let mut game = game();
        let (speed, gap, again) = (
            100.0 + 900.0 * rng.f32(),
            0.02 + 0.3 * rng.f32(),
            2.0 + 20.0 * rng.f32(),
        );
        game.spawn((
            at(3.0 * speed * TICK + 20.5, 0.0),
            BoundingCircle2d::new(20.0),
        ));
        let ship = game.spawn((bundle(unit([0.0, 0.0], [speed, 0.0])), ReportsImpacts));
        game.run(3);
        assert_eq!(pairs(&mut game).len(), 1);
        game.insert(
            ship,
            moving(3.0 * speed * TICK - 0.5 - gap, 0.0, [0.0, 0.0]),
        );
        game.run(1);
        game.insert(ship, Velocity2d(Vec2::X * again));
        game.run(12);
        assert_eq!(pairs(&mut game).len(), 1, "{speed} {gap} {again}");
    }
}

#[test]
fn a_body_that_is_handed_to_another_craft_touches_nothing_on_the_way() {
    let mut rng = Rng::with_seed(10);
    for round in 0..40 {
        let mut game = game();
        let (arm, leap) = (30.0 + 30.0 * rng.f32(), 8.0 + 15.0 * rng.f32());
        let [giver, taker] = [0.0, leap].map(|y| game.spawn(moving(0.0, y, [0.0, 0.0])));
        let item = game.spawn((at(arm, 0.0), BoundingCircle2d::new(1.0), ReportsImpacts));
        if round % 2 == 0 {
            game.insert(item, ChildOf(giver));
        }
        let post = game.spawn(bundle(unit([arm, leap / 2.0], [0.0, 0.0])));
        game.run(1 + rng.usize(..40));
        game.insert(item, ChildOf(taker));
        game.run(3);
        assert_eq!(pairs(&mut game), [[item, post]; 0]);
        // The same move on one craft is a swing.
        game.insert(item, at(arm, -leap));
        game.run(3);
        assert_eq!(pairs(&mut game), [[item, post]]);
    }
}

#[test]
fn a_body_that_was_stopped_short_and_has_settled_makes_a_second_contact() {
    let mut game = Game::new(5.0);
    game.record::<ImpactOccurred>();
    game.spawn(wall([31.3, -50.0], [31.3, 50.0]));
    let ship = game.spawn((BoundingCircle2d::new(1.0), ReportsImpacts));
    for (x, speed, ticks, events) in [
        (10.0, 640.0, 1, 0),
        (20.0, 640.0, 1, 0),
        (30.0, 0.0, 64, 1),
        (30.3, 19.2, 1, 1),
    ] {
        game.insert(ship, moving(x, 0.0, [speed, 0.0]));
        game.run(ticks);
        assert_eq!(pairs(&mut game).len(), events, "at {x}");
    }
}

#[test]
fn a_change_of_velocity_just_before_a_contact_is_no_contact() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..100 {
        let mut game = game();
        let (gap, speed) = (8.0 + 3.0 * rng.f32(), 450.0 + 400.0 * rng.f32());
        game.spawn(rock(12.0 + gap, 0.0));
        let ship = game.spawn((bundle(unit([0.0, 0.0], [640.0, 0.0])), ReportsImpacts));
        game.run(1);
        game.insert(ship, Velocity2d(Vec2::X * speed));
        let mut found = Vec::new();
        for tick in 1..=3 {
            game.run(1);
            let events = game.take::<ImpactOccurred>();
            found.extend(
                events
                    .iter()
                    .map(|it| [tick as f32 * TICK - it.seconds_ago, it.closing_speed]),
            );
        }
        assert_eq!(found.len(), 1);
        assert_within(found[0][0], gap / speed, 1e-5);
        assert_within(found[0][1], speed, 0.1);
    }
}

#[test]
fn a_body_that_is_handed_to_a_craft_ahead_touches_nothing_on_the_way() {
    let mut game = game();
    let [giver, taker] =
        [(0.0, 640.0), (200.0, 0.0)].map(|(x, speed)| game.spawn(moving(x, 0.0, [speed, 0.0])));
    let item = game.spawn((BoundingCircle2d::new(1.0), ReportsImpacts, ChildOf(giver)));
    game.spawn(rock(100.0, 0.0));
    game.run(2);
    game.insert(item, ChildOf(taker));
    game.run(2);
    assert_eq!(pairs(&mut game), [[item; 2]; 0]);
}

#[test]
fn a_body_whose_velocity_is_its_last_move_is_reported_when_it_is_stopped_short() {
    let mut game = Game::new(5.0);
    game.record::<ImpactOccurred>();
    let wall = game.spawn(wall([24.01, -50.0], [24.01, 50.0]));
    let ship = game.spawn((BoundingCircle2d::new(1.0), ReportsImpacts));
    for [from, to] in [
        [-10.0, 0.0],
        [0.0, 10.0],
        [10.0, 20.0],
        [20.0, 23.0],
        [23.0, 23.0],
        [23.0, 23.0],
    ] {
        game.insert(ship, moving(to, 0.0, [(to - from) / TICK, 0.0]));
        game.run(1);
    }
    assert_eq!(pairs(&mut game), [[ship, wall]]);
}

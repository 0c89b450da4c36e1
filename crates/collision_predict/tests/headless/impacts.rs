//! `ImpactOccurred` comes once for each contact that really begins.

use crate::support::{logs, *};

const TICK: f32 = 1.0 / 64.0;

fn game() -> Game {
    let mut game = Game::with_mover(5.0);
    game.record::<ImpactOccurred>();
    game
}

fn pairs(game: &mut Game) -> Vec<[Entity; 2]> {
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
fn a_shot_that_stops_hits_only_what_it_meets_first_and_a_sensor_before_that() {
    let mut game = game();
    let sensor = game.spawn((rock(105.0, 0.0), StopsNothing));
    let [first, _] = [110.0, 115.0].map(|x| game.spawn(rock(x, 0.0)));
    let shot = game.spawn((
        bundle(unit([0.0, 0.0], [3200.0, 0.0])),
        StopsAtImpact,
        ReportsImpacts,
    ));
    game.run(4);
    assert_eq!(pairs(&mut game), [[shot, sensor], [shot, first]]);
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
fn a_snapshot_holds_the_contacts_that_are_under_way() {
    let mut game = game();
    let ship = game.spawn((bundle(unit([0.0, 0.0], [8.0, 0.0])), ReportsImpacts));
    let other = game.spawn(rock(3.0, 0.0));
    let save = |game: &mut Game, ticks: usize| {
        game.run(ticks);
        (
            PredictionSnapshot::take(game.world()),
            *game.get::<Transform>(ship),
        )
    };
    let [before, during] = [2, 14].map(|ticks| save(&mut game, ticks));
    game.run(60);
    assert_eq!(pairs(&mut game), [[ship, other]]);
    for ((snapshot, transform), events) in [(during, 0), (before, 1)] {
        game.insert(ship, transform);
        snapshot.restore(game.world());
        game.run(20);
        assert_eq!(pairs(&mut game).len(), events);
    }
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
fn a_shot_whose_step_carries_it_through_a_rock_is_no_threat_to_the_ship_behind() {
    for speed in [900.0, 2500.0, 5000.0] {
        let mut game = Game::with_mover(5.0);
        game.record::<ThreatStarted>();
        game.record::<ImpactOccurred>();
        game.spawn((
            at(300.0, 0.0),
            BoundingCircle2d::new(10.0),
            Velocity2d::default(),
            Threats::default(),
        ));
        game.spawn((at(100.0, 0.0), BoundingCircle2d::new(10.0)));
        game.spawn((
            BoundingCircle2d::new(2.0),
            Velocity2d(Vec2::X * speed),
            StopsAtImpact,
            ReportsImpacts,
        ));
        assert!((0..9).any(|_| {
            game.run(1);
            !game.take::<ImpactOccurred>().is_empty()
        }));
        assert!(game.take::<ThreatStarted>().is_empty(), "{speed}");
    }
}

#[test]
fn a_shot_reports_what_it_hits_in_the_step_in_which_it_expires_and_nothing_later() {
    let (mut game, mut rng, mut expected) = (game(), Rng::with_seed(7), Vec::new());
    for lane in 0..200_u16 {
        let (y, time) = (f32::from(lane) * 50.0, 0.1 + 0.1 * rng.f32());
        let target = game.spawn((rock(2000.0 * time + 2.0, y), ReportsImpacts));
        let spare = TICK * (0.01 + rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        let shot = game.spawn((
            bundle(unit([0.0, y], [2000.0, 0.0])),
            ExpiresIn(time + spare),
        ));
        expected.extend((spare > 0.0).then_some([target, shot]));
    }
    game.world()
        .add_observer(|hit: On<ImpactOccurred>, shots: Query<&ExpiresIn>| {
            assert!(shots.contains(hit.other))
        });
    game.run(20);
    let mut found = pairs(&mut game);
    [&mut found, &mut expected]
        .into_iter()
        .for_each(|pairs| pairs.sort());
    assert_eq!(found, expected);
}

#[test]
fn a_shot_that_lives_for_less_than_a_tick_reports_what_it_hits() {
    let (mut game, mut rng, mut expected) = (game(), Rng::with_seed(8), Vec::new());
    game.run(2);
    for lane in 0..200_u16 {
        let (y, time) = (f32::from(lane) * 50.0, TICK * (0.2 + 0.3 * rng.f32()));
        let spare = TICK * (0.01 + 0.15 * rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        // Every fourth shot starts inside its target.
        let is_inside = lane % 4 == 0;
        let target = game.spawn(rock(
            if is_inside {
                1.0
            } else {
                20_000.0 * time + 2.0
            },
            y,
        ));
        game.spawn(rock(20_000.0 * time + 5.0, y));
        let shot = game.spawn((
            bundle(unit([0.0, y], [20_000.0, 0.0])),
            (ExpiresIn(time + spare), StopsAtImpact, ReportsImpacts),
        ));
        expected.extend((is_inside || spare > 0.0).then_some([shot, target]));
    }
    game.run(3);
    let mut found = pairs(&mut game);
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn the_last_step_of_a_shot_is_among_the_bodies_as_they_are_then() {
    let mut game = game();
    let shot = |y: f32, speed: f32| {
        (
            bundle(unit([0.0, y], [speed, 0.0])),
            ExpiresIn(1.9 * TICK),
            ReportsImpacts,
        )
    };
    let [spared, _, inside] =
        [(0.0, 640.0), (50.0, 640.0), (100.0, 1.0)].map(|(y, speed)| game.spawn(shot(y, speed)));
    let bouncing = game.spawn((shot(150.0, 640.0), Bounces::new(1.0)));
    let [moved, gone, around, wall] = [(17.0, 0.0), (17.0, 50.0), (1.0, 100.0), (17.0, 150.0)]
        .map(|(x, y)| game.spawn(rock(x, y)));
    game.world()
        .add_observer(|hit: On<ImpactOccurred>, shots: Query<&ExpiresIn>| {
            assert!(shots.contains(hit.entity))
        });
    game.run(1);
    assert_eq!(pairs(&mut game), [[inside, around]]);
    game.insert(moved, at(17.0, 25.0));
    game.world().despawn(gone);
    game.run(3);
    assert_eq!(pairs(&mut game), [[bouncing, wall]]);
    assert!(game.world().get_entity(spared).is_err());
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
fn a_shot_that_the_game_moves_reports_its_last_step_and_is_then_gone() {
    let mut game = game();
    let [near, _] = [15.0, 25.0].map(|x| game.spawn(rock(x, 0.0)));
    let shot = game.spawn((
        bundle(unit([0.0, 0.0], [640.0, 0.0])),
        MovedExternally,
        ExpiresIn(2.9 * TICK),
        ReportsImpacts,
    ));
    for x in [0.0, 10.0, 20.0] {
        game.insert(shot, at(x, 0.0));
        game.run(1);
    }
    assert_eq!(pairs(&mut game), [[shot, near]]);
    assert!(game.world().get_entity(shot).is_err());
}

#[test]
fn a_shot_meets_nothing_after_it_has_expired() {
    let mut game = game();
    let target = game.spawn((
        rock(10.0, 0.0),
        ReportsImpacts,
        Threats::default(),
        NearMissMargin(5.0),
    ));
    for y in [0.0, 4.0] {
        game.spawn((bundle(unit([0.0, y], [700.0, 0.0])), ExpiresIn(0.1 * TICK)));
    }
    game.record::<NearMissPassed>();
    assert_eq!(game.tick(), []);
    assert!(game.get::<Threats>(target).is_empty());
    assert_eq!(
        (pairs(&mut game), game.take::<NearMissPassed>()),
        (vec![], vec![])
    );
}

#[test]
fn a_shot_expires_while_prediction_is_paused() {
    let mut game = Game::with(5.0, |app| {
        app.add_plugins(MoveBodiesPlugin::default())
            .configure_sets(FixedLast, PredictionSystems::Predict.run_if(|| false));
    });
    let shot = game.spawn((
        bundle(unit([0.0, 0.0], [1.0, 0.0])),
        ExpiresIn(TICK),
        ReportsImpacts,
    ));
    game.run(20);
    assert!(game.world().get_entity(shot).is_err());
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
fn an_expired_volley_is_gone_for_impacts_threats_and_questions() {
    let mut game = game();
    game.record::<ThreatEnded>();
    let ship = game.spawn((
        bundle(unit([0.0, 0.0], [0.0, 0.0])),
        Threats::default().with_hold(0.0),
        ReportsImpacts,
    ));
    let volley = game.spawn((at(0.0, 0.0), ExpiresIn(2.1 * TICK)));
    game.spawn((bundle(unit([-30.0, 0.0], [640.0, 0.0])), ChildOf(volley)));
    for _ in 0..2 {
        assert_eq!(game.tick().len(), 1);
    }
    assert_eq!(game.get::<Threats>(ship).len(), 1);
    assert_eq!(game.tick(), []);
    assert_eq!(pairs(&mut game), [[ship; 2]; 0]);
    let reasons: Vec<_> = game
        .take::<ThreatEnded>()
        .iter()
        .map(|it| it.reason)
        .collect();
    assert_eq!(reasons, [ThreatEndReason::Gone]);
    assert!(
        game.ask(|forecast: &Forecast| forecast.what_if(ship, Vec2::X))
            .unwrap()
            .is_empty()
    );
    assert!(game.world().get_entity(volley).is_err());
}

#[test]
fn a_shot_whose_last_impact_renews_it_lives_on() {
    let mut game = game();
    let rocks = [5.0, 35.0].map(|x| game.spawn(rock(x, 0.0)));
    let shot = game.spawn((
        bundle(unit([0.0, 0.0], [640.0, 0.0])),
        ExpiresIn(0.9 * TICK),
        ReportsImpacts,
    ));
    game.world()
        .add_observer(|hit: On<ImpactOccurred>, mut commands: Commands| {
            _ = commands.entity(hit.entity).insert(ExpiresIn(1.0))
        });
    game.run(5);
    assert_eq!(pairs(&mut game), rocks.map(|rock| [shot, rock]));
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
fn a_spent_shot_is_gone_for_questions_and_for_the_next_lap() {
    let mut game = game();
    game.settings().wrap = [vec3(-600.0, -300.0, 0.0), vec3(600.0, 300.0, 0.0)];
    let post = game.spawn(rock(20.0, 0.0));
    let ship = game.spawn(bundle(unit([500.0, 0.0], [0.0, 0.0])));
    let shot = game.spawn((
        bundle(unit([0.0, 0.0], [3200.0, 0.0])),
        StopsAtImpact,
        ReportsImpacts,
    ));
    assert_eq!(game.tick(), []);
    assert_eq!(pairs(&mut game), [[shot, post]]);
    let snapshot = PredictionSnapshot::take(game.world());
    for _ in 0..2 {
        assert!(
            game.ask(|forecast: &Forecast| forecast.what_if(ship, Vec2::ZERO))
                .unwrap()
                .is_empty()
        );
        snapshot.restore(game.world());
    }
}

#[test]
fn a_shot_that_has_stopped_does_not_meet_one_that_bounces_later_in_the_tick() {
    let mut game = game();
    let post = game.spawn(rock(10.0, 0.0));
    let shot = |position, velocity| {
        (
            bundle(unit(position, velocity)),
            StopsAtImpact,
            ReportsImpacts,
        )
    };
    let plain = game.spawn(shot([0.0, 0.0], [3200.0, 0.0]));
    game.spawn((shot([30.0, -30.0], [0.0, 3200.0]), Bounces::new(1.0)));
    game.run(1);
    assert_eq!(pairs(&mut game), [[plain, post]]);
}

#[test]
fn a_shot_that_bounces_and_starts_inside_a_rock_reports_it_once() {
    let mut game = game();
    let rock = game.spawn(BoundingCircle2d::new(20.0));
    let shot = game.spawn((
        bundle(unit([-18.0, 0.0], [640.0, 0.0])),
        Bounces::new(1.0),
        ReportsImpacts,
    ));
    game.run(8);
    assert_eq!(pairs(&mut game), [[shot, rock]]);
}

#[test]
fn two_shots_that_stop_each_other_are_predicted_whether_or_not_one_bounces() {
    for seed in 0..300 {
        let first_times = [false, true].map(|bounces| {
            let (mut game, mut rng) = (Game::new(5.0), Rng::with_seed(seed));
            game.settings().wrap = [vec3(-220.0, -180.0, 0.0), vec3(220.0, 180.0, 0.0)];
            let mut any = |size: f32| (vec2(rng.f32(), rng.f32()) * 2.0 - 1.0) * size;
            let (point, time) = (any(170.0), 0.05 + any(0.03).x);
            let [_, second] = [any(2500.0), any(2500.0)].map(|velocity| {
                let body = unit((point - velocity * time).into(), velocity.into());
                game.spawn((bundle(body), StopsAtImpact, ExpiresIn(0.2)))
            });
            game.spawn(bundle(unit(any(170.0).into(), any(500.0).into())));
            if bounces {
                game.insert(second, Bounces::new(1.0));
            }
            game.times()
                .first()
                .copied()
                .unwrap_or_else(|| panic!("seed {seed}"))
        });
        assert_within(first_times[0], first_times[1], 1e-5);
    }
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

#[test]
fn a_spent_shot_that_ends_its_step_in_the_ship_behind_is_no_threat() {
    let mut game = game();
    game.spawn(rock(20.0, 0.0));
    let ship = game.spawn((rock(50.0, 0.0), Threats::default()));
    game.spawn((
        bundle(unit([0.0, 0.0], [3200.0, 0.0])),
        StopsAtImpact,
        ReportsImpacts,
    ));
    assert_eq!(game.tick(), []);
    assert!(game.get::<Threats>(ship).is_empty());
}

#[test]
fn a_mine_that_only_the_chord_of_a_bounce_would_cross_is_still_set_off_by_a_rock() {
    let mut game = game();
    game.spawn(wall([-200.0, 0.0], [200.0, 0.0]));
    game.spawn((
        bundle(unit([-20.0, 21.0], [2560.0, -2560.0])),
        Bounces::new(1.0),
    ));
    let target = game.spawn(bundle(unit([0.0, 53.0], [0.0, -2560.0])));
    let mine = game.spawn((
        bundle(unit([0.0, 21.0], [0.0, 0.0])),
        StopsAtImpact,
        ReportsImpacts,
    ));

    game.run(1);
    assert_eq!(pairs(&mut game), [[mine, target]]);
}

//! A shot that stops at an impact, or expires, does all that it should before then and nothing after.

use crate::impacts::{TICK, game, pairs};
use crate::support::{scenes::between, *};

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
    let mut rng = Rng::with_seed(3);
    for _ in 0..100 {
        let mut game = game();
        let rock = game.spawn(BoundingCircle2d::new(20.0));
        game.run(1);
        let (place, way) = (
            between(&mut rng, 15.0, 20.9),
            Vec2::from_angle(between(&mut rng, -3.1, 3.1)),
        );
        let velocity = way * between(&mut rng, 10.0, 3000.0);
        let shot = game.spawn((
            bundle(unit([-place, 0.0], velocity.into())),
            (Bounces::new(1.0), ReportsImpacts),
        ));
        if rng.bool() {
            game.insert(shot, ExpiresIn(between(&mut rng, 0.1, 3.0) * TICK));
        }
        game.run(8);
        assert_eq!(pairs(&mut game), [[shot, rock]], "{place} {velocity}");
    }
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

#[test]
fn a_shot_completes_a_pass_in_its_last_step_unless_it_expires_first() {
    let (mut game, mut rng, mut expected) = (game(), Rng::with_seed(12), Vec::new());
    game.record::<NearMissPassed>();
    for lane in 0..200_u16 {
        let (y, time) = (f32::from(lane) * 50.0, 0.1 + 0.1 * rng.f32());
        game.spawn((rock(2000.0 * time, y), NearMissMargin(5.0)));
        let spare = TICK * (0.01 + rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        let shot = game.spawn((
            bundle(unit([0.0, y + 4.0], [2000.0, 0.0])),
            ExpiresIn(time + spare),
        ));
        expected.extend((spare > 0.0).then_some(shot));
    }
    game.world()
        .add_observer(|pass: On<NearMissPassed>, shots: Query<&ExpiresIn>| {
            assert!(shots.contains(pass.other))
        });
    game.run(20);
    let mut found: Vec<_> = game
        .take::<NearMissPassed>()
        .iter()
        .map(|it| it.other)
        .collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn a_spent_shot_that_has_bounced_is_no_threat_to_what_its_ricochet_would_hit() {
    let mut game = game();
    let floor = game.spawn(wall([-200.0, 0.0], [200.0, 0.0]));
    let ship = game.spawn((rock(100.0, 101.0), Threats::default()));
    let shot = game.spawn((
        bundle(unit([-5.0, 6.0], [640.0, -640.0])),
        (Bounces::new(1.0), StopsAtImpact, ReportsImpacts),
    ));
    assert!(game.tick().iter().all(|it| it.other(shot) == Some(floor)));
    assert_eq!(pairs(&mut game), [[shot, floor]]);
    assert!(game.get::<Threats>(ship).is_empty());
    assert_eq!(
        game.ask(|forecast: &Forecast| forecast.what_if(ship, Vec2::ZERO)),
        Ok(vec![])
    );
}

#[test]
fn a_shot_knocks_no_ball_in_the_rest_of_the_step_in_which_it_stops() {
    for bounces in [false, true] {
        let mut game = game();
        let post = game.spawn(rock(20.0, 0.0));
        let behind = if bounces { -5.0 } else { 30.0 };
        let ball = game.spawn((bundle(unit([behind, 0.0], [0.0, 0.0])), Bounces::new(1.0)));
        let shot = game.spawn((
            bundle(unit([0.0, 0.0], [3200.0, 0.0])),
            StopsAtImpact,
            ReportsImpacts,
        ));
        if bounces {
            game.insert(shot, Bounces::new(1.0));
        }
        game.run(1);
        assert_eq!(pairs(&mut game), [[shot, post]]);
        assert_eq!(game.get::<Velocity2d>(ball).0, Vec2::ZERO);
    }
}

#[test]
fn a_tick_predicts_among_spent_shots_what_it_would_if_they_were_gone() {
    let mut turned = 0;
    for seed in 0..150 {
        let (mut game, mut rng) = (game(), Rng::with_seed(seed));
        let mut any = |size: f32| (vec2(rng.f32(), rng.f32()) * 2.0 - 1.0) * size;
        let mut bodies = Vec::new();
        for index in 0..36 {
            let (radius, speed) = [(6.0, 0.0), (5.0, 60.0), (1.0, 900.0), (1.0, 900.0)][index % 4];
            let place = vec2((index / 6) as f32, (index % 6) as f32) * 20.0 + any(3.0);
            let body = game.spawn((bundle(Body::new(place, any(speed), radius)), LookAhead(0.1)));
            let rules = (index % 4 >= 2, index % 2 == 1);
            dress(&mut game, body, rules);
            bodies.push((body, rules));
        }
        game.run(1);
        let spent: Vec<_> = game
            .take::<ImpactOccurred>()
            .iter()
            .filter(|it| it.closing_speed > 0.0)
            .map(|it| it.entity)
            .collect();

        let listed = |game: &mut Game| -> Vec<_> {
            let all = game.predictions().collisions().iter();
            all.map(|it| ([it.a, it.b], it.impact.time)).collect()
        };
        let afresh = |game: &Game, left_out: &[Entity]| {
            let (mut copy, mut originals) = (Game::new(5.0), Vec::new());
            for &(body, rules) in bodies.iter().filter(|it| !left_out.contains(&it.0)) {
                let same = copy.spawn((
                    *game.get::<Transform>(body),
                    *game.get::<Velocity2d>(body),
                    *game.get::<BoundingCircle2d>(body),
                    LookAhead(0.1),
                ));
                dress(&mut copy, same, rules);
                copy.world().entity_mut(same).remove::<ReportsImpacts>();
                originals.push((same, body));
            }
            copy.run(1);
            let original = |same| originals.iter().find(|it| it.0 == same).unwrap().1;
            let mut all = listed(&mut copy);
            all.iter_mut().for_each(|it| it.0 = it.0.map(original));
            all
        };
        let others = |mut all: Vec<([Entity; 2], f32)>| {
            all.retain(|(pair, time)| *time > 0.0 && !pair.iter().any(|it| spent.contains(it)));
            all.iter_mut().for_each(|it| it.0.sort());
            all.sort_by_key(|it| it.0);
            all
        };
        let found = listed(&mut game);
        assert!(
            found
                .iter()
                .all(|(pair, time)| *time == 0.0 || !pair.iter().any(|it| spent.contains(it))),
            "seed {seed}"
        );
        let (found, expected) = (others(found), others(afresh(&game, &spent)));
        assert_eq!(found, expected, "seed {seed}");
        turned += usize::from(expected != others(afresh(&game, &[])));
    }
    assert!(
        turned >= 10,
        "the spent shots mattered in only {turned} games"
    );

    fn dress(game: &mut Game, body: Entity, (is_shot, bounces): (bool, bool)) {
        if is_shot {
            game.insert(body, (StopsAtImpact, ReportsImpacts));
        }
        if bounces {
            game.insert(body, Bounces::new(1.0));
        }
    }
}

#[test]
fn an_attractor_that_has_expired_pulls_no_more() {
    let mut game = game();
    let target = game.spawn((rock(100.0, 0.0), ReportsImpacts));
    let ship = game.spawn((bundle(unit([0.0, 0.0], [100.0, 0.0])), Attracted));
    game.spawn((
        at(50.0, 30.0),
        Attractor::new(1e5, 1.0),
        ExpiresIn(0.5 * TICK),
    ));
    let found: Vec<_> = game.tick().iter().filter_map(|it| it.other(ship)).collect();
    assert_eq!(found, [target]);
}

#[test]
fn a_shot_that_stops_in_a_corner_gives_one_event() {
    let mut game = game();
    let corner = game.spawn(BoundingShape2d::polyline([
        vec2(0.0, 50.0),
        Vec2::ZERO,
        vec2(50.0, 0.0),
    ]));
    let shot = game.spawn((
        bundle(unit([6.0, 6.0], [-640.0, -640.0])),
        (Bounces::new(1.0), StopsAtImpact, ReportsImpacts),
    ));
    game.run(1);
    assert_eq!(pairs(&mut game), [[shot, corner]]);
}

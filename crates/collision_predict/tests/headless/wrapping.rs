//! A world that wraps round, against a plain world that holds the images of its bodies.

use crate::support::{crowds::*, scenes::*, *};

fn wrapped(mut game: Game, half: Vec3) -> Game {
    let settings = game.settings().clone().with_wrap(-half, half);
    *game.settings() = settings;
    game
}

fn screen(game: Game) -> Game {
    wrapped(game, vec3(400.0, 300.0, f32::INFINITY))
}

#[test]
fn a_pair_meets_across_the_edge_or_the_long_way_round() {
    for (speed, time, x) in [(10.0, 2.8, -381.0), (-100.0, 7.68, -379.0)] {
        for horizon in [10.0, f32::INFINITY] {
            let mut game = screen(Game::new(horizon));
            game.spawn(bundle(unit([390.0, 0.0], [speed, 0.0])));
            game.spawn(rock(-380.0, 0.0));
            let hits = game.tick();
            assert_eq!(hits.len(), 1);
            assert_near(hits[0].impact.time, time);
            assert_close(hits[0].impact.point, Vec2::X * x);
        }
    }
}

/// Spawns one of five kinds of body: scenery, a ball or a shape that flies straight, or one that curves.
fn spawn<V: Space>(game: &mut Game, (kind, body, thrust): (usize, Body<V>, V)) -> Entity {
    let entity = game.spawn(Transform::from_translation(body.position.to_world()));
    let corners = [Vec3::X, Vec3::Y, Vec3::NEG_ONE].map(|corner| corner * body.radius);
    match kind % 2 {
        0 => game.insert(entity, V::shape(body.radius)),
        _ => game.insert(entity, V::hull(&corners, 0.3)),
    }
    match kind / 2 {
        0 => {}
        1 => game.insert(entity, (body.velocity.velocity(), thrust.acceleration())),
        _ => game.insert(entity, body.velocity.velocity()),
    }
    entity
}

fn random_worlds_agree_with_their_images<V: Space>() {
    let (half, mut count) = (vec3(15.0, 11.0, f32::INFINITY), 0);
    for seed in 0..16 {
        let rng = &mut Rng::with_seed(seed);
        let any = |rng: &mut Rng| {
            (
                rng.usize(..8),
                Body::new(
                    V::of(in_cube::<Vec3>(rng, 1.0) * vec3(15.0, 11.0, 3.0)),
                    V::of(in_cube::<Vec3>(rng, 1.0) * vec3(9.0, 9.0, 1.0)),
                    between(rng, 0.3, 1.2),
                ),
                in_cube::<V>(rng, 1.0),
            )
        };
        let bodies: Vec<_> = (0..14).map(|_| any(rng)).collect();
        let mut game = wrapped(Game::new(3.0), half);
        game.settings().scope = [PredictionScope::All, PredictionScope::Watched][seed as usize % 2];
        let entities: Vec<_> = bodies.iter().map(|&body| spawn(&mut game, body)).collect();
        entities[..6]
            .iter()
            .for_each(|&entity| game.insert(entity, Watched));
        let found = game.first_contacts::<V>();
        for (index, &own) in bodies.iter().enumerate().take(6) {
            let mut plain = Game::new(3.0);
            plain.settings().scope = PredictionScope::Watched;
            let (ship, mut originals) = (spawn(&mut plain, own), std::collections::HashMap::new());
            plain.insert(ship, Watched);
            for (other, &(kind, body, thrust)) in
                bodies.iter().enumerate().filter(|it| it.0 != index)
            {
                for lap in (0..49).map(|lap| {
                    vec3(
                        (lap % 7 - 3) as f32 * 30.0,
                        (lap / 7 - 3) as f32 * 22.0,
                        0.0,
                    )
                }) {
                    originals.insert(
                        spawn(
                            &mut plain,
                            (
                                kind,
                                Body {
                                    position: body.position + V::of(lap),
                                    ..body
                                },
                                thrust,
                            ),
                        ),
                        other,
                    );
                }
            }
            let hits = plain.first_contacts::<V>();
            let asked = game
                .ask(|it: &Forecast<V>| it.hits(&it.probe(entities[index]).unwrap()))
                .unwrap();
            for other in (0..bodies.len()).filter(|&other| other != index) {
                let expected = hits
                    .iter()
                    .find(|hit| originals[&if hit.a == ship { hit.b } else { hit.a }] == other)
                    .map(|hit| hit.impact.time);
                let pair = [entities[index], entities[other]];
                let time = found
                    .iter()
                    .find(|hit| [hit.a, hit.b] == pair || [hit.b, hit.a] == pair)
                    .map(|hit| hit.impact.time);
                let answer = asked
                    .iter()
                    .find(|hit| hit.other == pair[1])
                    .map(|hit| hit.impact.time)
                    .filter(|_| own.0 > 1);
                assert!(
                    (time.unwrap_or(9.0) - expected.unwrap_or(9.0)).abs() < 2e-3,
                    "seed {seed}, {index} and {other}: {time:?} for {expected:?}"
                );
                assert!(
                    own.0 <= 1 || (answer.unwrap_or(9.0) - expected.unwrap_or(9.0)).abs() < 2e-3,
                    "seed {seed}, {index} and {other}: {answer:?}"
                );
                count += usize::from(time.is_some());
            }
        }
        assert!(
            found
                .iter()
                .all(|hit| hit.impact.point.to_world().abs().cmple(half).all())
        );
    }
    assert!(count > 30, "{count}");
}

#[test]
fn random_flat_worlds_agree_with_their_images() {
    random_worlds_agree_with_their_images::<Vec2>();
}

#[test]
fn random_solid_worlds_agree_with_their_images() {
    random_worlds_agree_with_their_images::<Vec3>();
}

#[test]
fn every_contact_of_a_game_of_asteroids_is_foreseen_and_reported_once() {
    let (mut game, rng) = (screen(Game::with_mover(3.0)), &mut Rng::with_seed(1));
    game.record::<ImpactOccurred>();
    game.record::<ThreatStarted>();
    let ship = game.spawn((
        bundle(Body::new(vec2(395.0, 0.0), vec2(3.0, 90.0), 12.0)),
        Threats::default(),
        ReportsImpacts,
    ));
    for _ in 0..40 {
        game.spawn(bundle(Body::new(
            in_cube::<Vec2>(rng, 290.0),
            in_cube(rng, 150.0),
            20.0,
        )));
    }
    game.run(200);
    let (mut due, mut contacts) = (Vec::new(), 0);
    due.extend(
        game.take::<ThreatStarted>()
            .iter()
            .map(|start| start.threat.other),
    );
    game.take::<ImpactOccurred>();
    for _ in 0..2500 {
        let before = game
            .get::<Threats>(ship)
            .iter()
            .map(|threat| (threat.other, threat.time))
            .collect::<Vec<_>>();
        game.run(1);
        let hit: Vec<_> = game
            .take::<ImpactOccurred>()
            .iter()
            .map(|impact| impact.other)
            .collect();
        assert!(hit.iter().all(|&other| {
            before
                .iter()
                .any(|&(threat, time)| threat == other && time < 0.02)
        }));
        assert!(
            before
                .iter()
                .all(|&(other, time)| !(0.001..0.015).contains(&time) || hit.contains(&other))
        );
        assert!(
            game.take::<ThreatStarted>()
                .iter()
                .all(|start| start.threat.time > 2.9 || due.contains(&start.threat.other))
        );
        due.extend(before.iter().map(|it| it.0));
        assert!(
            game.get::<Transform>(ship)
                .translation
                .abs()
                .cmple(vec3(400.0, 300.0, 0.0))
                .all()
        );
        contacts += hit.len();
    }
    assert!(contacts > 15, "{contacts}");
}

#[test]
fn a_dodge_and_the_blocked_headings_allow_for_every_lap() {
    let mut blocked = 0;
    for seed in 0..20 {
        let (mut game, rng) = (screen(Game::new(4.0)), &mut Rng::with_seed(seed));
        let ship = game.spawn(bundle(Body::new(vec2(385.0, 280.0), Vec2::ZERO, 10.0)));
        for _ in 0..14 {
            game.spawn(bundle(Body::new(
                in_cube::<Vec2>(rng, 1.0) * vec2(350.0, 250.0),
                in_cube(rng, 80.0),
                20.0,
            )));
        }
        game.run(1);
        game.ask(|forecast: &Forecast| {
            let safe = forecast
                .dodge(
                    ship,
                    vec2(100.0, 60.0),
                    DodgeLimits::new(150.0).with_margin(0.5),
                )
                .unwrap();
            assert_eq!(forecast.what_if(ship, safe), Ok(Vec::new()), "seed {seed}");
            let arcs = forecast.blocked_headings(ship, 120.0).unwrap();
            for heading in (0..60).map(|step| step as f32 / 10.0) {
                let is_hit = !forecast
                    .what_if(ship, Vec2::from_angle(heading) * 120.0)
                    .unwrap()
                    .is_empty();
                assert_eq!(
                    arcs.iter().any(|arc| arc.contains(heading)),
                    is_hit,
                    "seed {seed} at {heading}"
                );
                blocked += usize::from(is_hit);
            }
        });
    }
    assert!(blocked > 100, "{blocked}");
}

#[test]
fn a_wrap_is_a_step_for_near_misses_estimates_aims_and_paths() {
    let mut game = screen(Game::with_mover(5.0));
    game.record::<NearMissPassed>();
    let ship = game.spawn((
        bundle(unit([350.0, 0.0], [640.0, 0.0])),
        NearMissMargin(5.0),
    ));
    let post = game.spawn(rock(-398.0, 4.0));
    let lamp = game.spawn((
        ChildOf(ship),
        at(0.0, 50.0),
        BoundingCircle2d::new(1.0),
        EstimateVelocity::per_tick(),
    ));
    game.run(2);
    let (path, aims) = game.ask(|forecast: &Forecast| {
        let shot = Probe::new(Body::new(vec2(392.0, 4.0), Vec2::ZERO, 0.0), 1.0);
        (
            forecast.path(&forecast.probe(ship).unwrap()).unwrap(),
            forecast.aim(&shot, 20.0, post).unwrap(),
        )
    });
    assert_eq!((aims.len(), aims[0].direction), (1, Vec2::X));
    assert_near(aims[0].time, 0.5);
    assert_close(path.position_at(0.5), Vec2::X * -110.0);
    assert_eq!(
        path.strips_until(0.5),
        [[370.0, 400.0], [-400.0, -110.0]].map(|xs| xs.map(|x| Vec2::X * x))
    );
    for _ in 0..8 {
        game.run(1);
        assert_within(game.get::<Velocity2d>(lamp).x, 640.0, 0.1);
    }
    let passes = game.take::<NearMissPassed>();
    assert_eq!(passes.len(), 1);
    assert_near(passes[0].clearance, 2.0);
}

#[test]
fn crafts_steer_the_short_way_and_avoid_each_other_and_a_post_across_the_edge() {
    let mut crowd = Crowd::<Vec2>::new();
    crowd.game = wrapped(crowd.game, vec3(20.0, 20.0, 0.0));
    crowd.game.spawn(rock(-19.5, 6.0));
    let crafts =
        [(16.0, 0.0), (-16.0, 0.0), (16.0, 6.0)].map(|(x, y)| crowd.walk(vec2(x, y), vec2(-x, y)));
    for _ in 0..14 * 32 {
        crowd.tick();
        assert!(crowd.game.predictions().overlaps().is_empty());
    }
    for craft in crafts {
        assert_eq!(
            crowd.steering(craft).status(),
            SteeringStatus::Arrived,
            "{}",
            crowd.position(craft)
        );
    }
}

#[test]
fn bounds_that_are_the_wrong_way_round_warn_and_do_not_wrap() {
    let mut game = wrapped(Game::new(5.0), Vec3::splat(-400.0));
    game.spawn(bundle(unit([390.0, 0.0], [10.0, 0.0])));
    game.spawn(rock(-380.0, 0.0));
    assert_eq!(game.times(), [0.0; 0]);
    logs::assert_one_warning_with(&["wrap"]);
}

#[test]
fn a_ball_bounces_off_a_post_and_off_another_ball_across_the_edge() {
    for is_ball in [false, true] {
        let mut game = screen(Game::new(5.0));
        let ball = game.spawn((bundle(unit([390.0, 0.0], [10.0, 0.0])), Bounces::new(1.0)));
        let other = game.spawn(rock(-398.5, 0.0));
        if is_ball {
            game.insert(other, (Velocity2d(Vec2::NEG_X * 9.0), Bounces::new(1.0)));
        }
        game.run(1);
        let path = game
            .ask(|it: &Forecast| it.path(&it.probe(ball).unwrap()))
            .unwrap();
        assert_eq!(path.contacts().len(), 1);
        assert_near(
            path.contacts()[0].impact.time,
            if is_ball { 0.5 } else { 0.95 },
        );
        assert_close(
            path.contacts()[0].impact.point,
            Vec2::X * if is_ball { 396.0 } else { -399.5 },
        );
        assert_close(
            path.velocity_at(2.0),
            Vec2::NEG_X * if is_ball { 9.0 } else { 10.0 },
        );
    }
}

#[test]
fn balls_that_bounce_in_a_world_that_wraps_never_overlap_and_keep_their_energy() {
    for (seed, count) in [(0, 8), (1, 30), (2, 30)] {
        let (mut game, rng) = (
            wrapped(Game::with_mover(1.0), vec3(12.0, 10.0, 0.0)),
            &mut Rng::with_seed(seed),
        );
        game.spawn((at(12.0, 10.0), BoundingShape2d::rectangle(vec2(2.0, 1.0))));
        let place = |index: i32| {
            vec2(
                (index % 6) as f32 * 4.0 - 10.0,
                (index / 6) as f32 * 4.0 - 8.0,
            )
        };
        let balls: Vec<_> = (0..count)
            .map(|index| {
                game.spawn((
                    bundle(Body::new(place(index), in_cube(rng, 12.0), 1.0)),
                    Bounces::new(1.0),
                ))
            })
            .collect();
        let energy = |game: &mut Game| {
            balls
                .iter()
                .map(|&ball| game.get::<Velocity2d>(ball).length_squared())
                .sum::<f32>()
        };
        let before = energy(&mut game);
        let offset = |one: Vec2, other: Vec2| {
            ((one - other + vec2(12.0, 10.0)).rem_euclid(vec2(24.0, 20.0)) - vec2(12.0, 10.0)).abs()
        };
        for tick in 0..400 {
            game.run(1);
            let places: Vec<_> = balls
                .iter()
                .map(|&ball| game.get::<Transform>(ball).translation.truncate())
                .collect();
            for (index, &own) in places.iter().enumerate() {
                assert!(
                    (offset(own, vec2(12.0, 10.0)) - vec2(1.0, 0.5))
                        .max(Vec2::ZERO)
                        .length()
                        > 0.99,
                    "seed {seed} on tick {tick}: {own}"
                );
                assert!(
                    places[..index]
                        .iter()
                        .all(|&other| offset(own, other).length() > 1.99),
                    "seed {seed} on tick {tick}: {own}"
                );
            }
        }
        assert_within(energy(&mut game) / before, 1.0, 1e-3);
    }
}

#[test]
fn a_craft_finds_its_way_round_a_wall_across_the_edge() {
    let mut crowd = Crowd::<Vec2>::new();
    crowd.game = wrapped(crowd.game, vec3(20.0, 20.0, 0.0));
    crowd
        .game
        .spawn((at(-19.0, 0.0), BoundingShape2d::rectangle(vec2(0.5, 12.0))));
    crowd.send(
        [vec2(16.0, 0.0), vec2(-15.0, 1.0)],
        0.5,
        DodgeLimits::new(4.0),
    );
    crowd.run_until_all_arrive(6.0, "the short way is across the edge");
}

#[test]
fn a_large_field_that_wraps_agrees_with_every_lap_of_every_pair_as_it_flies() {
    // A few turns leave the cache for straight bodies on, many switch it off, and thrust brings in the cache for curves.
    for (has_curve, turns, thrust) in [
        (false, 1, 0.0),
        (true, 1, 0.0),
        (false, 200, 0.0),
        (true, 200, 0.0),
        (false, 0, 8.0),
        (false, 1, 8.0),
    ] {
        let (half, rng) = (vec2(600.0, 400.0), &mut Rng::with_seed(5));
        let mut game = wrapped(Game::with_mover(2.0), half.extend(0.0));
        let any = |rng: &mut Rng| {
            Body::new(
                in_cube::<Vec2>(rng, 1.0) * half,
                in_cube(rng, 90.0),
                between(rng, 1.0, 4.0),
            )
        };
        let mut balls: Vec<_> = (0..400).map(|_| game.spawn(bundle(any(rng)))).collect();
        let thrusts = Vec::from_iter(
            (0..=400).map(|ball| in_cube::<Vec2>(rng, thrust) * f32::from(ball % 4 > 0)),
        );
        for (&ball, &own) in balls
            .iter()
            .zip(&thrusts)
            .filter(|(_, own)| **own != Vec2::ZERO)
        {
            game.insert(ball, Acceleration2d(own));
        }
        if has_curve {
            balls.push(game.spawn((
                bundle(Body::new(half * 0.99, Vec2::ONE, 30.0)),
                Acceleration2d(Vec2::X * 1e-4),
            )));
        }
        let mut across = 0;
        for tick in 0..240 {
            for _ in 0..turns {
                game.insert(balls[rng.usize(..400)], Velocity2d(in_cube(rng, 90.0)));
            }
            let hits = game.tick();
            if tick % 40 != 39 {
                continue;
            }
            let bodies = game.ask(|it: &Forecast| {
                Vec::from_iter(balls.iter().map(|&ball| it.body(ball).unwrap()))
            });
            for (one, other) in
                (0..balls.len()).flat_map(|one| (0..one).map(move |other| (one, other)))
            {
                let lap = ((bodies[one].position - bodies[other].position) / (2.0 * half)).round()
                    * 2.0
                    * half;
                let image = Body {
                    position: bodies[other].position + lap,
                    ..bodies[other]
                };
                let (pull, horizon) = (thrusts[other] - thrusts[one], 1.99);
                // The mover's steps put a craft ahead of its parabola by this much at most.
                let slack = 0.01 + pull.length() * horizon / 128.0;
                let swept = Body {
                    radius: image.radius + pull.length() * horizon * horizon / 2.0 - 0.01,
                    ..image
                };
                let overlaps = |&time: &f32| {
                    let offset = image.position - bodies[one].position
                        + (image.velocity - bodies[one].velocity + pull * (time / 2.0)) * time;
                    offset.length() < image.radius + bodies[one].radius - slack
                };
                let first = first_impact(bodies[one], swept, horizon).and_then(|line| {
                    match pull == Vec2::ZERO {
                        true => Some(line.time),
                        false => (0..=100)
                            .map(|step| horizon * step as f32 / 100.0)
                            .find(overlaps),
                    }
                });
                if let Some(time) = first {
                    assert!(
                        hits.iter()
                            .any(|hit| hit.other(balls[one]) == Some(balls[other])
                                && hit.impact.time <= time + 1e-3),
                        "tick {tick} with {turns} turns and a thrust of {thrust}"
                    );
                    across += usize::from(lap != Vec2::ZERO);
                }
            }
            let pairs: std::collections::HashSet<_> =
                hits.iter().map(|hit| (hit.a, hit.b)).collect();
            assert_eq!(pairs.len(), hits.len());
        }
        assert!(across > 50, "{across}");
    }
}

#[test]
fn a_bounce_across_the_edge_is_predicted_as_it_is_in_a_plain_world_in_either_scope() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let ball = Body::new(
            vec2(380.0, between(rng, -25.0, 25.0)),
            Vec2::X * between(rng, 30.0, 150.0),
            5.0,
        );
        let [plain, across] =
            [(Game::new(3.0), 480.0), (screen(Game::new(3.0)), -320.0)].map(|(mut game, x)| {
                game.settings().scope =
                    [PredictionScope::All, PredictionScope::Watched][seed as usize % 2];
                game.spawn((bundle(ball), Bounces::new(0.5)));
                game.spawn((at(x, 0.0), BoundingCircle2d::new(30.0), Watched));
                game.tick()
            });
        assert_eq!((plain.len(), across.len()), (1, 1), "seed {seed}");
        assert_within(across[0].impact.time, plain[0].impact.time, 1e-3);
        assert_within(
            across[0].impact.closing_speed,
            plain[0].impact.closing_speed,
            0.05,
        );
    }
}

#[test]
fn a_fast_shot_is_aimed_in_a_small_world_and_a_planned_path_goes_on_across_the_edge() {
    let mut game = wrapped(Game::with_mover(5.0), Vec3::splat(50.0));
    let plan = PlannedPath::waypoints([vec3(60.0, 0.0, 0.0), vec3(60.0, 10.0, 0.0)], 20.0);
    let target = game.spawn((at(40.0, 0.0), BoundingSphere3d::new(1.0), plan));
    game.run(128);
    assert!(
        game.get::<Transform>(target)
            .translation
            .distance(vec3(-40.0, 10.0, 0.0))
            < 1e-3
    );
    let shot = Probe::new(Body::new(vec3(36.0, 10.0, 0.0), Vec3::ZERO, 0.1), 5.0);
    let aims = game
        .ask(|it: &Forecast3d| it.aim(&shot, 120.0, target))
        .unwrap();
    assert_within(aims[0].time, 0.2, 1e-3);
}

#[test]
fn crafts_on_the_ground_avoid_each_other_and_a_box_across_the_edge() {
    let mut crowd = Crowd::<Vec3>::among(&[]);
    crowd.game = wrapped(crowd.game, vec3(20.0, 0.0, 20.0));
    let block = crowd.build((vec2(-17.0, 6.0), Vec2::ONE, 0.0, 0.0));
    crowd.game.insert(block, Velocity3d(Vec3::NEG_X));
    for (x, y) in [(17.0, 0.0), (-17.0, 0.0), (16.0, 6.0)] {
        crowd.send([vec2(x, y), vec2(-x, y)], 0.5, DodgeLimits::new(2.0));
    }
    crowd.game.record::<ImpactOccurred>();
    crowd
        .members()
        .into_iter()
        .for_each(|craft| crowd.game.insert(craft, ReportsImpacts));
    crowd.run_until_all_arrive(10.0, "the short way is across the edge");
    let met: Vec<_> = crowd.game.take::<ImpactOccurred>();
    assert!(
        met.iter()
            .all(|impact| impact.other != block && !crowd.members().contains(&impact.other)),
        "{met:?}"
    );
}

/// The threats to a ship among balls that rattle, and its first impact with each in the next five seconds. Every ball starts a `nudge` to the side.
fn threats_and_impacts(seed: u64, nudge: f32) -> [Vec<(Entity, f32)>; 2] {
    let (mut game, rng) = (
        wrapped(Game::with_mover(5.0), vec3(12.0, 10.0, 0.0)),
        &mut Rng::with_seed(seed),
    );
    let balls = Vec::from_iter((0..24).map(|index| {
        let place = vec2(
            (index % 6) as f32 * 4.0 - 10.0 + nudge,
            (index / 6) as f32 * 4.0 - 8.0,
        );
        game.spawn((
            bundle(Body::new(place, in_cube(rng, 6.0), 1.0)),
            Bounces::new(1.0),
        ))
    }));
    game.insert(balls[0], (Threats::default(), ReportsImpacts));
    game.run(1);
    let threats = game
        .get::<Threats>(balls[0])
        .iter()
        .map(|it| (it.other, it.time))
        .collect();
    game.settings().horizon = 0.05;
    game.record::<ImpactOccurred>();
    let mut impacts = Vec::<(Entity, f32)>::new();
    for tick in 1..=320 {
        game.run(1);
        for impact in game.take::<ImpactOccurred>() {
            if impacts.iter().all(|it| it.0 != impact.other) {
                impacts.push((impact.other, tick as f32 / 64.0));
            }
        }
    }
    [threats, impacts]
}

/// Each bounce magnifies any error, so two worlds that differ only by rounding part ways in the end. Seed 29 does so within the horizon.
#[test]
fn threats_among_rattling_balls_hold_for_as_long_as_a_world_that_differs_by_rounding() {
    for seed in layouts::seeds(2).chain([29]) {
        let ([threats, impacts], [_, nudged]) = (
            threats_and_impacts(seed, 0.0),
            threats_and_impacts(seed, 1e-5),
        );
        let agreeing = |list: &[(Entity, f32)]| {
            let pairs = list.iter().zip(&impacts);
            pairs
                .take_while(|(one, other)| one.0 == other.0 && (one.1 - other.1).abs() < 0.1)
                .count()
        };
        assert!(
            agreeing(&threats) >= agreeing(&nudged).max(3),
            "seed {seed}: {threats:?} and {impacts:?}"
        );
        if agreeing(&nudged) == impacts.len() {
            assert_eq!(threats.len(), impacts.len(), "seed {seed}");
        }
    }
}

#[test]
fn a_margin_that_is_wider_than_the_world_hides_no_collision_across_the_edge() {
    for others in [0, 400] {
        let mut game = wrapped(Game::with_mover(2.0), vec3(400.0, 300.0, 0.0));
        let shot = game.spawn((
            bundle(Body::new(Vec2::X * 350.0, Vec2::X * 50.0, 2.0)),
            NearMissMargin(1e4),
        ));
        let rock = game.spawn(bundle(Body::new(Vec2::X * -380.0, Vec2::ZERO, 2.0)));
        for index in 0..others {
            game.spawn(bundle(Body::new(
                vec2(index as f32 - 200.0, 100.0),
                Vec2::Y,
                0.25,
            )));
        }
        for tick in 0..20 {
            assert!(
                game.tick().iter().any(|hit| hit.other(shot) == Some(rock)),
                "tick {tick} among {others}"
            );
        }
    }
}

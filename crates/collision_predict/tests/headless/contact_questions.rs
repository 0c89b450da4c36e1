//! Questions, events and snapshots among crafts that bounce.

use crate::support::contacts::{
    assert_at, assert_times, ball, corners, court, gravity, ground, outline, path_of, times_of,
};
use crate::support::rooms::{spawn_room, start};
use crate::support::*;

/// A room with bouncing balls, sensors, and immovable crafts that fly through it.
fn busy_room<V: Space>(game: &mut Game, seed: u64) -> Vec<Entity> {
    let mut rng = Rng::with_seed(seed);
    spawn_room::<V>(game, &mut rng);
    let spawn = |index: usize| {
        let velocity = V::of(vec3(rng.f32(), rng.f32(), rng.f32()) * 12.0 - 6.0);
        let craft = game.spawn((
            start::<V>(index, &mut rng),
            V::shape(0.8),
            velocity.velocity(),
            PredictionKey(index as u64),
        ));
        match index % 6 {
            0 => game.insert(craft, StopsNothing),
            1 => {}
            2 => game.insert(craft, (Deceleration(2.0), NearMissMargin(1.0))),
            _ => game.insert(
                craft,
                (Bounces::new(0.7), V::of(Vec3::NEG_Y * 6.0).acceleration()),
            ),
        }
        craft
    };
    (0..24).map(spawn).collect()
}

#[test]
fn questions_agree_with_the_messages() {
    fn check<V: Space>(seed: u64) -> usize {
        let mut game = Game::new(3.0);
        let crafts = busy_room::<V>(&mut game, seed);
        let all = game.tick_in::<V>();
        for &craft in crafts
            .iter()
            .filter(|_| !game.is_truncated::<V>())
            .collect::<Vec<_>>()
        {
            let mut told: Vec<_> = all
                .iter()
                .filter_map(|hit| hit.seen_from(craft))
                .map(|hit| (hit.b, hit.impact.time))
                .collect();
            let hits = game
                .ask::<V, _>(|forecast| forecast.hits(&forecast.probe(craft).unwrap()))
                .unwrap();
            let mut asked: Vec<_> = hits
                .iter()
                .map(|hit| (hit.other, hit.impact.time))
                .collect();
            [&mut told, &mut asked]
                .into_iter()
                .for_each(|hits| hits.sort_by_key(|hit| hit.0));
            assert!(
                told.len() == asked.len()
                    && told
                        .iter()
                        .zip(&asked)
                        .all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-3),
                "seed {seed}, {craft}: {told:?} and {asked:?}"
            );
        }
        if game.is_truncated::<V>() {
            0
        } else {
            all.iter().filter(|hit| hit.contacts_before > 0).count()
        }
    }
    assert!(
        (0..6)
            .map(|seed| check::<Vec2>(seed) + check::<Vec3>(seed))
            .sum::<usize>()
            > 100
    );
}

#[test]
fn a_snapshot_brings_back_the_same_contacts() {
    let mut game = Game::with_mover(2.0);
    let crafts = busy_room::<Vec2>(&mut game, 9);
    game.run(100);
    let snapshot = PredictionSnapshot::take(game.world());
    let saved: Vec<_> = crafts
        .iter()
        .map(|&craft| {
            (
                *game.get::<Transform>(craft),
                *game.get::<Velocity2d>(craft),
            )
        })
        .collect();
    let play = |game: &mut Game| {
        (
            path_of::<Vec2>(game, crafts[3]).contacts().to_vec(),
            (0..40)
                .map(|_| {
                    game.run(1);
                    game.predictions().collisions().to_vec()
                })
                .collect::<Vec<_>>(),
        )
    };
    let first = play(&mut game);
    crafts
        .iter()
        .zip(saved)
        .for_each(|(&craft, state)| game.insert(craft, state));
    snapshot.restore(game.world());

    assert!(first == play(&mut game) && !first.1[0].is_empty());
}

#[test]
fn a_probe_moves_what_it_hits_only_within_its_question() {
    let mut game = Game::new(5.0);
    let [first, second] =
        [5.0, 10.0].map(|x| game.spawn(ball([x, 0.0], [0.0, 0.0], Bounces::new(1.0))));
    assert_eq!(game.tick(), []);
    // It looks further than the tick does.
    let probe = Probe::new(unit([0.0, 0.0], [1.0, 0.0]), 9.0).with_bounces(Bounces::new(1.0));
    let path = game.ask(|forecast| forecast.path(&probe)).unwrap();
    assert_at(path.position_at(9.0), [3.0, 0.0], 1e-5);
    assert!(path.knocked().iter().map(|it| it.0).eq([first, second]));
    assert_at(path.knocked()[1].1.position_at(9.0), [13.0, 0.0], 1e-5);
    assert_at(
        path_of::<Vec2>(&mut game, second).position_at(5.0),
        [10.0, 0.0],
        0.0,
    );
    let cast = game
        .ask(|forecast| {
            forecast.cast(
                unit([0.0, 0.0], [1.0, 0.0]),
                9.0,
                PredictionLayers::default(),
            )
        })
        .unwrap();
    assert_times(
        &cast.iter().map(|hit| hit.impact.time).collect::<Vec<_>>(),
        &[3.0, 8.0],
    );
}

#[test]
fn a_paddle_can_ask_where_to_go_and_a_ship_can_dodge_a_ball_that_would_bounce_off_it() {
    let mut game = Game::new(3.0);
    game.spawn(court());
    let ball = game.spawn(ball([0.0, 0.0], [10.0, 10.0], Bounces::new(1.0)));
    let ship = game.spawn(bundle(unit([20.0, 0.0], [0.0, 0.0])));
    assert_eq!(game.tick().len(), 2);
    let hits = |game: &mut Game, velocity| {
        game.ask(|forecast| forecast.what_if(ship, velocity))
            .unwrap()
    };
    assert!(
        hits(&mut game, Vec2::ZERO)
            .iter()
            .map(|hit| hit.other)
            .eq([ball])
    );
    assert_eq!(hits(&mut game, vec2(-2.0, -2.0)), []);
    // Backing away along the ball's own line is no escape.
    assert_eq!(hits(&mut game, vec2(2.0, -2.0)).len(), 1);
    let safe = game
        .ask(|forecast| forecast.dodge(ship, Vec2::ZERO, DodgeLimits::new(5.0)))
        .unwrap();
    assert!(
        hits(&mut game, safe).is_empty() && safe.length() < 1.2,
        "{safe}"
    );
}

#[test]
fn a_character_dodges_along_the_ground() {
    let mut game = Game::new(2.0);
    game.spawn(outline(&[[-50.0, 0.0], [8.0, 0.0], [8.0, 20.0]]));
    let walker = game.spawn((
        bundle(unit([0.0, 1.0], [0.0, 0.0])),
        gravity(10.0),
        Walks::default(),
    ));
    game.tick();
    let dodge = |game: &mut Game, speed: f32| {
        game.ask(|forecast| forecast.dodge(walker, Vec2::X * speed, DodgeLimits::new(9.0)))
            .unwrap()
    };
    assert_eq!(dodge(&mut game, 3.0), Vec2::X * 3.0);
    assert_within(dodge(&mut game, 5.0).x, 3.5, 0.1);
}

#[test]
fn a_near_miss_after_a_bounce_is_predicted_and_the_floor_is_none() {
    let mut game = Game::new(3.0);
    game.spawn(ground());
    game.spawn((
        ball([0.0, 6.0], [4.0, 0.0], Bounces::new(0.0)),
        gravity(10.0),
        NearMissMargin(1.0),
    ));
    let rock = game.spawn(rock(8.0, 3.5));
    game.tick();
    let [miss] = game.predictions().near_misses() else {
        panic!("{:?}", game.predictions())
    };
    assert!(
        miss.other(rock).is_some()
            && (miss.approach.time - 2.0).abs() < 1e-3
            && (miss.approach.clearance - 0.5).abs() < 1e-4,
        "{miss:?}"
    );
}

#[test]
fn a_shot_that_a_wall_stops_turns_no_ball_behind_that_wall() {
    let mut game = Game::new(3.0);
    game.spawn(wall([5.0, -5.0], [5.0, 5.0]));
    game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), StopsAtImpact));
    let ball = game.spawn(ball([10.0, 0.0], [0.0, 0.0], Bounces::new(1.0)));
    assert_times(&game.times(), &[0.4]);
    assert_eq!(times_of(&path_of::<Vec2>(&mut game, ball)), []);
}

#[test]
fn aim_finds_bank_shots_that_come_true() {
    fn check<V: Space>(pull: f32) {
        let mut game = Game::new(5.0);
        let slab = |centre: Vec3, half: Vec3| V::hull(&corners(centre, half), 0.0);
        let ceiling = game.spawn(slab(vec3(10.0, 11.0, 0.0), vec3(90.0, 1.0, 90.0)));
        game.spawn(slab(vec3(10.0, -20.0, 0.0), vec3(0.5, 26.0, 90.0)));
        let target = game.spawn(bundle(Body::new(
            V::of(vec3(20.0, 0.0, 3.0)),
            V::of(Vec3::X),
            0.5,
        )));
        game.tick_in::<V>();
        let shot = Probe::new(Body::new(V::default(), V::default(), 0.5), 2.0)
            .with_acceleration(V::of(Vec3::NEG_Y * pull))
            .with_bounces(Bounces::new(0.9));
        let aims = game
            .ask(|forecast| forecast.aim(&shot, 25.0, target))
            .unwrap();
        assert!(!aims.is_empty());
        for aim in aims {
            let path = game
                .ask(|forecast| {
                    forecast.path(
                        &shot
                            .clone()
                            .with_velocity(aim.direction * 25.0)
                            .ignoring(target),
                    )
                })
                .unwrap();
            assert_eq!(path.contacts()[0].other, ceiling);
            assert!(
                (path.position_at(aim.time) - aim.point).to_world().length() < 2e-3,
                "{aim:?}"
            );
        }
    }
    for pull in [0.0, 5.0] {
        check::<Vec2>(pull);
        check::<Vec3>(pull);
    }
}

#[test]
fn each_bounce_of_one_tick_is_reported_with_the_tile_that_was_hit() {
    let mut game = Game::with_mover(0.0);
    game.record::<ImpactOccurred>();
    game.spawn(BoundingShape2d::tiles(
        Vec2::splat(4.0),
        [IVec2::new(-2, 0), IVec2::new(1, 0)],
    ));
    game.spawn((
        ball([0.0, 2.0], [640.0, 0.0], Bounces::new(1.0)),
        ReportsImpacts,
    ));
    game.run(1);
    let pieces: Vec<_> = game
        .take::<ImpactOccurred>()
        .iter()
        .map(|hit| hit.piece)
        .collect();
    assert_eq!(
        pieces,
        [1, -2].map(|x| Some(ShapePiece::Cell(IVec2::new(x, 0))))
    );
}

#[test]
fn the_wall_of_the_level_that_a_body_slides_on_is_reported_too() {
    let mut game = Game::new(0.0);
    game.record::<ImpactOccurred>();
    game.start_moving();
    game.spawn(outline(&[
        [-9.0, 0.0],
        [2.0, 0.0],
        [3.0, 0.0],
        [6.05, 0.0],
        [6.05, 9.0],
    ]));
    game.spawn((bundle(unit([0.0, 1.0], [10.0, 0.0])), ReportsImpacts));
    game.run(36);
    let pieces: Vec<_> = game
        .take::<ImpactOccurred>()
        .iter()
        .map(|hit| hit.piece)
        .collect();
    assert_eq!(pieces, [0, 3].map(|index| Some(ShapePiece::Segment(index))));
}

#[test]
fn an_impact_names_the_triangle_or_the_part_that_it_hits() {
    let mut game = Game::new(5.0);
    let vertices = [
        vec3(0.0, 0.0, 0.0),
        vec3(9.0, 0.0, 0.0),
        vec3(0.0, 0.0, 9.0),
        vec3(9.0, 0.0, 9.0),
    ];
    let mesh = game.spawn(BoundingShape3d::mesh(vertices, [[0, 1, 2], [1, 3, 2]]));
    let parts = [0.0, 6.0].map(|x| (vec3(x, 0.0, 0.0), Vec3::hull(&[Vec3::ZERO], 1.0 + x / 3.0)));
    let compound = game.spawn((
        Transform::from_xyz(0.0, -10.0, 7.0),
        Vec3::compound(parts.to_vec()),
    ));
    game.spawn(bundle(Body::new(
        vec3(7.0, 3.0, 7.0),
        Vec3::NEG_Y * 5.0,
        0.5,
    )));
    let hits = game.tick_in::<Vec3>();
    let pieces = [mesh, compound].into_iter().zip(&hits).map(|(body, hit)| {
        game.ask(|forecast| forecast.piece_hit(body, &hit.impact))
            .unwrap()
    });
    assert_eq!(
        pieces.collect::<Vec<_>>(),
        [Some(ShapePiece::Triangle(1)), Some(ShapePiece::Part(1))]
    );
}

#[test]
fn crafts_that_spawn_in_any_order_bounce_alike_bit_for_bit() {
    let [one, other] = [1, 2].map(|shuffle| {
        let (mut game, mut rng) = (Game::with_mover(1.0), Rng::with_seed(4));
        spawn_room::<Vec2>(&mut game, &mut rng);
        let mut crafts: Vec<_> = (0..24)
            .map(|index| {
                let velocity = vec2(rng.f32(), rng.f32()) * 12.0 - 6.0;
                let response = (
                    Bounces::new(0.6).with_friction(0.2),
                    Spin2d(0.0),
                    Acceleration2d(Vec2::NEG_Y * 10.0),
                );
                (
                    PredictionKey(index as u64),
                    start::<Vec2>(index, &mut rng),
                    BoundingCircle2d::new(0.8),
                    Velocity2d(velocity),
                    response,
                )
            })
            .collect();
        Rng::with_seed(shuffle).shuffle(&mut crafts);
        let mut crafts: Vec<_> = crafts
            .into_iter()
            .map(|craft| (craft.0.0, game.spawn(craft)))
            .collect();
        crafts.sort();
        game.run(200);
        let times: Vec<_> = game
            .predictions()
            .collisions()
            .iter()
            .map(|hit| hit.impact.time)
            .collect();
        (
            crafts
                .iter()
                .map(|&(_, craft)| *game.get::<Transform>(craft))
                .collect::<Vec<_>>(),
            times,
        )
    });
    assert!(one == other && one.1.len() > 10);
}

#[test]
fn a_sensor_is_hit_only_where_a_fast_ball_really_goes() {
    for (x, expected) in [(105.0, 0), (97.0, 40)] {
        let (mut game, mut rng) = (Game::with_mover(0.0), Rng::with_seed(6));
        game.record::<ImpactOccurred>();
        game.spawn(BoundingShape2d::polyline([
            vec2(100.0, -50.0),
            vec2(100.0, 900.0),
        ]));
        for lane in (0..40).map(|lane| 20.0 * lane as f32) {
            game.spawn((
                at(x, lane),
                BoundingCircle2d::new(1.0),
                StopsNothing,
                ReportsImpacts,
            ));
            game.spawn((
                moving(-40.0 * rng.f32(), lane, [2000.0, 0.0]),
                BoundingCircle2d::new(2.0),
                Bounces::new(1.0),
            ));
        }
        game.run(12);
        assert_eq!(game.take::<ImpactOccurred>().len(), expected);
    }
}

#[test]
fn no_bank_shot_touches_its_target_before_its_last_bounce() {
    let (mut rng, mut banks) = (Rng::with_seed(4), 0);
    for _ in 0..12 {
        let mut game = Game::new(3.0);
        game.spawn(court());
        let target = game.spawn(rock(8.0 + 10.0 * rng.f32(), 17.0 * (rng.f32() - 0.5)));
        game.run(1);
        game.ask(|forecast: &Forecast| {
            let shot = |velocity: Vec2| {
                Probe::new(unit([0.0, 0.0], velocity.into()), 3.0).with_bounces(Bounces::new(1.0))
            };
            for way in forecast.aim(&shot(Vec2::ZERO), 30.0, target).unwrap() {
                let hits = forecast.hits(&shot(way.direction * 30.0)).unwrap();
                let hit = hits.iter().find(|hit| hit.other == target).unwrap();
                // The two radii take a fifteenth of a second to cross.
                assert_within(hit.impact.time, way.time - 2.0 / 30.0, 1e-3);
                banks += usize::from(way.direction.y.abs() > 0.7);
            }
        });
    }
    assert!(banks > 12, "{banks}");
}

//! Threats, near misses and every forecast, among shapes.

use core::f32::consts::{SQRT_2, TAU};

use crate::support::{hulls::*, *};

#[test]
fn a_shot_that_stops_at_a_wall_is_no_threat_behind_it() {
    let mut game = Game::new(10.0);
    let shot = game.spawn((bundle(unit([0.0, 0.0], [4.0, 0.0])), StopsAtImpact));
    let cover = game.spawn(wall([9.0, -3.0], [9.0, 3.0]));
    let ship = game.spawn((
        BoundingShape2d::rectangle(vec2(2.0, 8.0)),
        moving(22.0, 3.0, [0.0; 2]),
        Threats::default(),
    ));
    let hits = game.tick();
    assert_eq!((hits.len(), hits[0].other(shot)), (1, Some(cover)));
    assert!(game.get::<Threats>(ship).soonest().is_none());

    game.world().despawn(cover);
    game.tick();
    let threat = game.get::<Threats>(ship).soonest().unwrap();
    assert_eq!(
        (threat.other, threat.time, threat.point()),
        (shot, 5.0, Vec3::X * 21.0)
    );
}

#[test]
fn a_pass_by_a_level_is_foreseen_and_then_reported_once() {
    for passer in [
        BoundingShape2d::default().rounded(1.0),
        BoundingShape2d::rectangle(Vec2::splat(2.0)),
    ] {
        let mut game = Game::new(10.0);
        game.record::<NearMissPassed>();
        game.spawn((BoundingShape2d::polyline(
            [
                [0.0, -9.0],
                [9.0, -4.0],
                [10.0, -1.5],
                [11.0, -4.0],
                [20.0, -9.0],
            ]
            .map(Vec2::from),
        ),));
        game.spawn((passer, moving(0.0, 0.0, [8.0, 0.0]), NearMissMargin(1.0)));
        assert_eq!(game.tick(), []);
        let [miss] = game.predictions().near_misses()[..] else {
            panic!("{:?}", game.predictions().near_misses())
        };
        assert_near(miss.approach.clearance, 0.5);
        assert!((1.12..=1.38).contains(&miss.approach.time), "{miss:?}");
        game.start_moving();
        game.run(200);
        let passes = game.take::<NearMissPassed>();
        assert_eq!(passes.len(), 1, "{passes:?}");
        assert_within(passes[0].clearance, 0.5, 1e-4);
    }
}

#[test]
fn going_through_a_wall_is_no_near_miss() {
    let mut game = Game::new(10.0);
    game.record::<NearMissPassed>();
    game.spawn(wall([10.0, -9.0], [10.0, 9.0]));
    game.spawn((
        BoundingCircle2d::new(0.0),
        moving(0.0, 0.0, [83.0, 0.0]),
        NearMissMargin(1.0),
    ));
    game.start_moving();
    game.run(30);
    assert_eq!(game.take::<NearMissPassed>().len(), 0);
}

#[test]
fn probes_have_shapes_and_see_them() {
    let mut game = Game::new(10.0);
    let posts = [-2.0, 2.0].map(|y| game.spawn(wall([10.0, y], [10.0, 3.0 * y])));
    let ship = game.spawn((
        BoundingShape2d::capsule(Vec2::NEG_X * 4.0, Vec2::X * 4.0, 1.0),
        Velocity2d(Vec2::X),
    ));
    assert_eq!(game.tick(), []);
    game.ask::<Vec2, _>(|forecast| {
        let times = |probe: Probe| {
            forecast
                .hits(&probe)
                .unwrap()
                .iter()
                .map(|hit| hit.impact.time)
                .collect::<Vec<_>>()
        };
        let own = forecast.probe(ship).unwrap();
        assert_eq!(times(own.clone()), []);
        assert_eq!(
            times(own.with_shape(BoundingShape2d::rectangle(vec2(2.0, 5.0)))),
            [9.0, 9.0]
        );
        let thrown = Probe::new(unit([5.0, 4.0], [0.0; 2]), 9.0)
            .with_acceleration(Vec2::X * 2.0)
            .with_shape(floor(1));
        assert_within(times(thrown.clone())[0], 2.0, 1e-5);
        assert_eq!(
            times(
                thrown
                    .starting_in(1.0)
                    .with_margin(3.0)
                    .ignoring(ship)
                    .ignoring(posts[0])
            )
            .len(),
            1
        );
        assert_eq!(forecast.between(ship, posts[0]).unwrap().clearance, 1.0);
        assert_eq!(
            forecast.what_if(ship, vec2(2.0, 1.0)).unwrap()[0].other,
            posts[1]
        );
        assert_eq!(
            forecast
                .cast(
                    unit([20.0, 4.0], [-3.0, 0.0]),
                    3.5,
                    PredictionLayers::default()
                )
                .unwrap()[0]
                .impact
                .time,
            3.0
        );
        let empty =
            Probe::new(unit([0.0; 2], [0.0; 2]), 1.0).with_shape(BoundingShape2d::convex([]));
        assert!(matches!(
            forecast.hits(&empty),
            Err(ForecastError::Invalid(_))
        ));
    });
}

/// A body to ask about, at the origin among seeded walls, crates, tiles and a spinning bar.
fn yard(rng: &mut Rng, is_steady: bool) -> (Game, Entity) {
    let mut game = Game::new(2.0);
    let any = |rng: &mut Rng, size: f32| any_point::<Vec2>(rng, size).truncate();
    for index in 0..8 {
        let place = Vec2::from_angle(rng.f32() * TAU) * (11.0 + 8.0 * rng.f32());
        let shape = match index % 4 {
            0 => BoundingShape2d::capsule(any(rng, 4.0), any(rng, 4.0), 0.0),
            1 => BoundingShape2d::rectangle(any(rng, 6.0).abs()).rounded(0.3),
            2 => BoundingShape2d::tiles(Vec2::ONE, (0..9).map(|_| any(rng, 3.0).as_ivec2())),
            _ => BoundingShape2d::polyline((0..4).map(|_| any(rng, 4.0))),
        };
        let body = game.spawn((
            shape,
            at(place.x, place.y).with_rotation(any_rotation::<Vec2>(rng)),
        ));
        match index {
            0 | 5 if !is_steady => game.insert(body, Spin2d(1.5)),
            1 if !is_steady => game.insert(body, Acceleration2d(any(rng, 4.0))),
            1 | 7 => game.insert(body, Velocity2d(any(rng, 5.0))),
            _ => {}
        }
    }
    game.spawn((BoundingShape2d::half_plane(Vec2::Y), at(0.0, -15.0)));
    let asker = game.spawn((BoundingCircle2d::new(1.0), Velocity2d(Vec2::ZERO)));
    if rng.bool() {
        game.insert(asker, BoundingShape2d::rectangle(vec2(3.0, 1.0)));
    }
    game.tick();
    (game, asker)
}

#[test]
fn a_spinning_shape_just_out_of_reach_blocks_nothing_however_often_one_asks() {
    let mut game = Game::new(5.0);
    let ship = game.spawn((BoundingCircle2d::new(10.0), Velocity2d(Vec2::ZERO)));
    // The square's corners pass 0.3 from the ship, and the square flies away as fast as the ship could follow.
    let square = BoundingShape2d::rectangle(Vec2::splat(20.0 * SQRT_2));
    game.spawn((square, moving(30.3, 0.0, [10.0, 0.0]), Spin2d(1.0)));
    for index in 0..100 {
        game.spawn(rock(500.0 + 10.0 * index as f32, 500.0));
    }
    // The first few questions are answered by a scan, the rest by a tree, and those of later ticks by the cache.
    for _ in 0..3 {
        game.tick();
        game.ask::<Vec2, _>(|forecast| {
            for _ in 0..12 {
                assert_eq!(forecast.blocked_headings(ship, 10.0), Ok(Vec::new()));
            }
            let faster = forecast.blocked_headings(ship, 12.0).unwrap();
            assert!(faster.iter().any(|arc| arc.contains(0.0)), "{faster:?}");
        });
    }
}

#[test]
fn blocked_headings_are_those_that_hit() {
    let mut rng = Rng::with_seed(5);
    for case in 0..16 {
        let is_steady = case % 2 == 0;
        let (mut game, asker) = yard(&mut rng, is_steady);
        game.ask::<Vec2, _>(|forecast| {
            let (arcs, mut cautious) = (forecast.blocked_headings(asker, 9.0).unwrap(), 0);
            for angle in (0..360).map(|step| (step as f32 + 0.37) * TAU / 360.0) {
                let hits = !forecast
                    .what_if(asker, Vec2::from_angle(angle) * 9.0)
                    .unwrap()
                    .is_empty();
                let is_blocked = arcs.iter().any(|arc| arc.contains(angle));
                assert!(is_blocked || !hits, "case {case} at {angle}");
                cautious += usize::from(is_blocked && !hits);
            }
            assert!(
                cautious <= if is_steady { 0 } else { 15 },
                "{cautious} in case {case}"
            );
        });
    }
}

#[test]
fn a_dodge_among_shapes_is_safe_and_no_safe_velocity_is_much_nearer() {
    let (mut rng, mut dodges) = (Rng::with_seed(6), 0);
    for case in 0..30 {
        let (mut game, asker) = yard(&mut rng, case % 2 == 0);
        let preferred = Vec2::from_angle(rng.f32() * TAU) * 9.0;
        game.ask::<Vec2, _>(|forecast| {
            let is_safe = |velocity: Vec2| forecast.what_if(asker, velocity).unwrap().is_empty();
            let velocity = forecast
                .dodge(asker, preferred, DodgeLimits::new(10.0))
                .unwrap();
            assert!(is_safe(velocity), "case {case}");
            let change = velocity.distance(preferred) - if case % 2 == 0 { 0.01 } else { 0.4 };
            dodges += usize::from(change > 0.0);
            for _ in (0..200).filter(|_| change > 0.0) {
                let nearer =
                    preferred + Vec2::from_angle(rng.f32() * TAU) * change * rng.f32().sqrt();
                assert!(
                    nearer.length() > 10.0 || !is_safe(nearer),
                    "{nearer} beats {velocity} in case {case}"
                );
            }
        });
    }
    assert!(dodges > 8, "{dodges}");
}

#[test]
fn a_dodge_along_a_wall_keeps_its_speed_past_the_seams() {
    for height in [1.0, 1.05, 1.2] {
        let mut game = Game::new(5.0);
        game.settings().touching = Touching::Misses;
        game.spawn(BoundingShape2d::polyline(
            (0..100).map(|x| vec2(x as f32, 0.0)),
        ));
        let asker = game.spawn(bundle(unit([10.0, height], [0.0; 2])));
        game.tick();
        let velocity = game
            .ask::<Vec2, _>(|forecast| {
                forecast.dodge(
                    asker,
                    vec2(4.0, -2.0),
                    DodgeLimits::new(9.0).with_margin(0.1),
                )
            })
            .unwrap();
        assert!(
            velocity.distance(Vec2::X * 4.0) < 0.05,
            "{velocity} at {height}"
        );
    }
}

#[test]
fn a_snapshot_keeps_the_shapes_that_it_saw() {
    let mut game = Game::new(10.0);
    let level = game.spawn(floor(10));
    let shot = game.spawn(bundle(unit([4.5, 3.0], [0.0, -1.0])));
    assert_eq!(game.times(), [2.0]);
    let snapshot = PredictionSnapshot::take(game.world());
    game.insert(level, floor(1));
    assert_eq!(game.times(), []);
    snapshot.restore(game.world());
    assert_eq!(
        game.ask::<Vec2, _>(|forecast| forecast.what_if(shot, Vec2::NEG_Y * 2.0))
            .unwrap()[0]
            .impact
            .time,
        1.0
    );
    game.insert(level, floor(10));
    assert_eq!(game.times(), [2.0]);
}

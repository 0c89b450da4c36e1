//! Precise positions, and an origin that moves.

use bevy_math::{DVec2, DVec3, dvec2};

use crate::support::{scenes::*, *};

pub const NEPTUNE: f64 = 4.5e12;

pub fn precise(position: DVec2, velocity: DVec2) -> impl Bundle {
    (PrecisePosition2d(position), PreciseVelocity2d(velocity))
}

#[test]
fn docking_counts_down_smoothly_at_any_distance() {
    for (x, is_shaped) in [0.0, 3.8e8, NEPTUNE]
        .into_iter()
        .flat_map(|x| [(x, false), (x, true)])
    {
        let mut game = Game::with_mover(30.0);
        game.record::<ImpactOccurred>();
        let ship = game.spawn((
            precise(dvec2(x, -x), dvec2(1000.2, 7000.0)),
            BoundingCircle2d::new(0.5),
            ReportsImpacts,
        ));
        let station = game.spawn(precise(dvec2(x + 5.0, -x), dvec2(1000.0, 7000.0)));
        if is_shaped {
            // A parent with no transform leaves its children roots.
            let fleet = game.spawn(());
            [ship, station]
                .into_iter()
                .for_each(|craft| game.insert(craft, ChildOf(fleet)));
        }
        match is_shaped {
            true => {
                _ = game.spawn((
                    ChildOf(station),
                    at(0.5, 0.0),
                    BoundingShape2d::rectangle(Vec2::splat(2.0)),
                ))
            }
            false => game.insert(station, BoundingCircle2d::new(0.5)),
        }
        // A centimetre takes a twentieth of a second.
        for tick in 1..1275 {
            assert_within(
                game.times()[0],
                20.0 - tick as f32 / 64.0,
                if x < NEPTUNE { 1e-4 } else { 0.02 },
            );
        }
        assert!(game.take::<ImpactOccurred>().is_empty());
        game.run(10);
        assert_eq!(game.take::<ImpactOccurred>().len(), 1);
        assert_eq!(
            game.get::<Transform>(ship).translation.x,
            game.get::<PrecisePosition2d>(ship).x as f32
        );
    }
}

#[test]
fn random_worlds_give_the_same_answers_far_from_the_origin() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let bodies: Vec<(Vec3, Vec3, f32, Vec3)> = (0..40)
            .map(|_| {
                (
                    in_cube(rng, 12.0),
                    in_cube(rng, 4.0),
                    between(rng, 0.5, 2.0),
                    in_cube(rng, 1.0),
                )
            })
            .collect();
        let predict = |far: Option<DVec3>| {
            let mut game = Game::new(5.0);
            game.world().insert_resource(PredictionOrigin(
                far.filter(|_| seed % 2 == 0).unwrap_or_default(),
            ));
            for (index, &(position, velocity, radius, thrust)) in bodies.iter().enumerate() {
                let body = match index % 3 {
                    0 => game.spawn(BoundingShape3d::cuboid(Vec3::splat(radius))),
                    _ => game.spawn(BoundingSphere3d::new(radius)),
                };
                match far.filter(|_| seed % 2 == 1 || index % 7 != 0) {
                    Some(far) => game.insert(body, PrecisePosition3d(far + position.as_dvec3())),
                    None => game.insert(body, Transform::from_translation(position)),
                }
                match index % 5 {
                    0 => {}
                    1 => game.insert(body, (Velocity3d(velocity), Acceleration3d(thrust))),
                    2 if far.is_some() => game.insert(body, PreciseVelocity3d(velocity.as_dvec3())),
                    _ => game.insert(body, Velocity3d(velocity)),
                }
            }
            let mut hits = game.first_contacts::<Vec3>();
            hits.sort_by_key(|hit| (hit.a, hit.b));
            hits
        };
        let (near, far) = (predict(None), predict(Some(DVec3::new(1.5e11, -3e9, 7e10))));
        assert!(
            near.len() > 3 && near.len() == far.len(),
            "seed {seed}: {} and {}",
            near.len(),
            far.len()
        );
        for (near, far) in near.iter().zip(&far) {
            assert_within(far.impact.time, near.impact.time, 2e-3);
            assert!(
                seed % 2 == 1 || far.impact.point.distance(near.impact.point) < 0.7,
                "{near:?} {far:?}"
            );
        }
    }
}

#[test]
fn a_conjunction_is_foreseen_to_a_decimetre_round_an_earth_that_orbits_the_sun() {
    const STRENGTH: f32 = 3.986e14;
    let (earth, drift, radius) = (
        DVec3::new(1.5e11, 2e9, 0.0),
        DVec3::new(-400.0, 29_780.0, 0.0),
        7e6,
    );
    let rate = (f64::from(STRENGTH) / radius / radius / radius).sqrt();
    // Two circular orbits cross on the x axis after an hour, one of them this much higher.
    for (height, is_hit) in [(3.9, true), (4.1, false)] {
        let mut game = Game::new(4000.0);
        game.spawn((
            Attractor::new(STRENGTH, 6.4e6),
            PrecisePosition3d(earth),
            PreciseVelocity3d(drift),
        ));
        let satellites =
            [(radius, DVec3::Y), (radius + height, DVec3::Z)].map(|(own, across): (f64, DVec3)| {
                let rate = rate * (radius / own).powf(1.5);
                let (sin, cos) = (-3600.0 * rate).sin_cos();
                let state = [
                    DVec3::X * cos + across * sin,
                    (across * cos - DVec3::X * sin) * rate,
                ]
                .map(|it| it * own);
                game.spawn((
                    BoundingSphere3d::new(2.0),
                    Attracted,
                    PrecisePosition3d(earth + state[0]),
                    PreciseVelocity3d(drift + state[1]),
                ))
            });
        let hits = game.tick_in::<Vec3>();
        assert_eq!(
            hits.len(),
            usize::from(is_hit),
            "{:?}",
            game.ask(|it: &Forecast3d| it.between(satellites[0], satellites[1]))
        );
        hits.iter()
            .for_each(|hit| assert_within(hit.impact.time, 3600.0, 1e-3));
    }
}

#[test]
fn moving_the_origin_on_every_tick_is_not_a_jump() {
    let mut game = Game::with_mover(5.0);
    game.record::<NearMissPassed>();
    game.record::<ThreatStarted>();
    let start = dvec2(3e9, 0.0);
    let ship = game.spawn((
        precise(start, DVec2::X * 9000.0),
        BoundingCircle2d::new(1.0),
        NearMissMargin(2.0),
        Threats::default(),
    ));
    let rocks = [dvec2(4000.0, 3.0), dvec2(20_000.0, 0.0)]
        .map(|at| game.spawn((PrecisePosition2d(start + at), BoundingCircle2d::new(1.0))));
    for _ in 0..64 {
        let origin = game.get::<PrecisePosition2d>(ship).extend(0.0);
        game.world().insert_resource(PredictionOrigin(origin));
        let hit = game.tick()[0];
        assert_within(
            hit.impact.point.x,
            game.get::<Transform>(rocks[1]).translation.x - 1.0,
            0.01,
        );
    }
    let passes = game.take::<NearMissPassed>();
    assert_eq!((passes.len(), game.take::<ThreatStarted>().len()), (1, 1));
    assert_within(passes[0].clearance, 1.0, 1e-4);
}

#[test]
fn a_precise_position_that_is_not_finite_or_not_on_a_root_warns() {
    let mut game = Game::new(5.0);
    let bad = game.spawn((precise(DVec2::NAN, DVec2::X), BoundingCircle2d::new(1.0)));
    game.run(3);
    logs::assert_one_warning_with(&["position", "NaN"]);
    game.world().despawn(bad);
    let parent = game.spawn(at(0.0, 0.0));
    game.spawn((
        ChildOf(parent),
        PrecisePosition2d(DVec2::X),
        BoundingCircle2d::new(1.0),
    ));
    game.run(200);
    logs::assert_one_warning_with(&["precise position", "parent"]);
}

#[test]
fn a_faint_thrust_adds_up_for_a_precise_position_with_a_plain_velocity() {
    let mut game = Game::with_mover(5.0);
    let ship = game.spawn((
        PrecisePosition2d(DVec2::X * 1e9),
        Velocity2d(Vec2::X * 7500.0),
        Acceleration2d(Vec2::X * 0.01),
        BoundingCircle2d::new(1.0),
    ));
    game.run(640);
    assert_within(game.get::<Velocity2d>(ship).x, 7500.1, 1e-3);
}

#[test]
fn a_velocity_is_estimated_from_a_precise_position() {
    let mut game = Game::new(5.0);
    let ship = game.spawn((
        PrecisePosition2d(DVec2::splat(1e10)),
        BoundingCircle2d::new(1.0),
        EstimateVelocity::per_tick(),
    ));
    for _ in 0..4 {
        game.world().get_mut::<PrecisePosition2d>(ship).unwrap().y += 0.25;
        game.run(1);
    }
    assert_close(game.get::<Velocity2d>(ship).0, Vec2::Y * 16.0);
}

#[test]
fn a_ball_bounces_and_rolls_alike_far_from_the_origin() {
    for seed in 0..4 {
        let play = |far: DVec2| {
            let (mut game, rng) = (Game::with_mover(4.0), &mut Rng::with_seed(seed));
            game.record::<ImpactOccurred>();
            for (place, size) in [
                (dvec2(0.0, -1.0), vec2(30.0, 2.0)),
                (dvec2(8.0, 4.0), vec2(1.0, 9.0)),
            ] {
                game.spawn((
                    PrecisePosition2d(far + place),
                    BoundingShape2d::rectangle(size),
                ));
            }
            let balls = [-3.0, 0.0, 3.0].map(|x| {
                let velocity = dvec2(between(rng, 0.0, 6.0).into(), 0.0);
                game.spawn((
                    precise(far + dvec2(x, between(rng, 1.0, 4.0).into()), velocity),
                    (
                        BoundingCircle2d::new(0.5),
                        Acceleration2d(Vec2::NEG_Y * 10.0),
                        Spin2d(0.0),
                    ),
                    (Bounces::new(0.5).with_friction(0.3), ReportsImpacts),
                ))
            });
            let times = game.times();
            game.run(192);
            assert!(!game.is_truncated::<Vec2>());
            let ends = balls.map(|ball| game.get::<PrecisePosition2d>(ball).0 - far);
            (times, ends, game.take::<ImpactOccurred>().len())
        };
        let (near, far) = (play(DVec2::ZERO), play(dvec2(3.8e8, -1.5e9)));
        assert!(
            near.0.len() >= 3 && near.0.len() == far.0.len() && near.2 == far.2,
            "{near:?} {far:?}"
        );
        near.0
            .iter()
            .zip(&far.0)
            .for_each(|(near, far)| assert_within(*far, *near, 1e-3));
        assert!(
            (0..3).all(|ball| near.1[ball].distance(far.1[ball]) < 0.01),
            "{near:?} {far:?}"
        );
    }
}

#[test]
fn the_integration_step_is_learned_from_precise_crafts() {
    const CELL: f64 = 2000.0;
    // A game may work in `f64`, or in `f32` within the cell of a grid. It may move the origin on every tick.
    for (is_in_cell, drag, origin_follows) in
        [(false, 0.0, false), (false, 0.3, true), (true, 0.0, true)]
    {
        let far = dvec2(1.5e11, 4e8);
        let fly = move |mut craft: Single<(
            &mut PrecisePosition2d,
            &mut PreciseVelocity2d,
            &Acceleration2d,
        )>,
                        mut commands: Commands,
                        time: Res<Time>| {
            let (position, velocity, thrust) = &mut *craft;
            velocity.0 = velocity.0
                + (thrust.as_dvec2() - velocity.0 * f64::from(drag)) * time.delta_secs_f64();
            position.0 += velocity.0 * time.delta_secs_f64();
            let cell = (position.0 / CELL).round() * CELL;
            if is_in_cell {
                position.0 = cell + (position.0 - cell).as_vec2().as_dvec2();
            }
            if origin_follows {
                commands.insert_resource(PredictionOrigin(
                    if is_in_cell { cell } else { position.0 }.extend(0.0),
                ));
            }
        };
        let mut game = Game::with(5.0, |app| _ = app.add_systems(FixedUpdate, fly));
        let craft = game.spawn((
            precise(far + dvec2(100.0, 300.0), dvec2(20.0, 30.0)),
            (
                BoundingCircle2d::new(0.5),
                Acceleration2d(Vec2::NEG_Y * 50.0),
                LinearDrag(drag),
            ),
        ));
        game.run(16);
        let start = game.get::<PrecisePosition2d>(craft).0;
        let floor = start.y - 150.0;
        game.spawn((
            PrecisePosition2d(dvec2(start.x, floor - 1.5)),
            BoundingShape2d::rectangle(vec2(900.0, 2.0)),
        ));
        let due = game.times()[0];
        let (mut ticks, mut before) = (0.0, 0.0);
        while game.get::<PrecisePosition2d>(craft).y > floor {
            before = game.get::<PrecisePosition2d>(craft).y;
            game.run(1);
            ticks += 1.0;
        }
        let past = (floor - game.get::<PrecisePosition2d>(craft).y)
            / (before - game.get::<PrecisePosition2d>(craft).y);
        // The true curve would be 8 ms late.
        assert_within(due, ((ticks - past) / 64.0) as f32, 1e-3);
    }
}

#[test]
fn a_precise_craft_that_bounces_is_asked_about_as_it_is_at_the_origin() {
    let answers = [DVec2::ZERO, dvec2(1.5e11 + 700.0, -3e9)].map(|far| {
        let mut game = Game::new(5.0);
        let ship = game.spawn((
            precise(far, DVec2::X * 4.0),
            BoundingCircle2d::new(0.5),
            Bounces::new(0.5),
            NearMissMargin(2.0),
        ));
        let buoy = game.spawn((
            precise(far + dvec2(6.0, 2.5), DVec2::ZERO),
            BoundingCircle2d::new(0.5),
        ));
        game.spawn((
            PrecisePosition2d(far + dvec2(14.0, 0.2)),
            BoundingShape2d::rectangle(Vec2::splat(2.0)),
        ));
        game.run(1);
        let miss = game.predictions().near_misses()[0].approach;
        let (between, dodge) = game.ask(|forecast: &Forecast| {
            (
                forecast.between(ship, buoy).unwrap(),
                forecast
                    .dodge(ship, Vec2::X * 4.0, DodgeLimits::new(4.0))
                    .unwrap(),
            )
        });
        [
            miss.clearance,
            miss.time,
            between.clearance,
            dodge.x,
            dodge.y,
        ]
    });
    assert_within(answers[0][0], 1.5, 1e-3);
    (0..5).for_each(|index| assert_within(answers[1][index], answers[0][index], 1e-3));
}

#[test]
fn a_landing_on_a_planet_is_timed_to_a_millimetre() {
    const EARTH: f64 = 6.4e6;
    let rng = &mut Rng::with_seed(1);
    for has_shape in [false, true].repeat(10) {
        let (mut game, up) = (Game::new(5.0), DVec2::from_angle(7.0 * rng.f64()));
        let (centre, height) = (DVec2::X * 1.5e11 * rng.f64(), 0.1 + rng.f64());
        game.spawn((
            PrecisePosition2d(centre),
            BoundingCircle2d::new(EARTH as f32),
        ));
        let lander = game.spawn(precise(centre + up * (EARTH + 2.0 + height), -up));
        match has_shape {
            true => game.insert(
                lander,
                BoundingShape2d::capsule(up.as_vec2() * -1.5, up.as_vec2() * 1.5, 0.5),
            ),
            false => game.insert(lander, BoundingCircle2d::new(2.0)),
        }
        game.world()
            .insert_resource(PredictionOrigin((centre + up * EARTH).extend(0.0)));
        let impact = game.tick()[0].impact;
        assert_within(impact.time, height as f32, 1e-3);
        assert_within(impact.point.length(), 0.0, 1e-3);
    }
}

#[test]
fn crafts_that_bounce_dock_slowly_at_the_speed_of_a_planet() {
    let (mut game, start) = (Game::with_mover(5.0), dvec2(1.5e11, 0.0));
    game.record::<ImpactOccurred>();
    let craft = |x: f64, speed: f64| {
        let state = precise(start + DVec2::X * x, dvec2(speed, 29_780.0));
        (state, BoundingCircle2d::new(0.5), Bounces::new(1.0))
    };
    game.spawn((craft(0.0, 0.05), ReportsImpacts));
    let station = game.spawn(craft(1.1, 0.0));
    assert_within(game.times()[0], 2.0 - 1.0 / 64.0, 0.01);
    game.run(160);
    assert_eq!(game.take::<ImpactOccurred>().len(), 1);
    assert_within(game.get::<PreciseVelocity2d>(station).x as f32, 0.05, 1e-3);
}

#[test]
fn impacts_and_bank_shots_are_timed_alike_at_the_speed_of_a_planet() {
    for seed in 0..8 {
        let (mut game, rng) = (Game::with_mover(3.0), &mut Rng::with_seed(seed));
        let (far, drift, gap) = (
            dvec2(1.5e11, 5e10) * rng.f64(),
            DVec2::Y * 30_000.0,
            5.0 + 9.0 * rng.f64(),
        );
        game.record::<ImpactOccurred>();
        let ship = game.spawn((
            precise(far, drift + DVec2::X * 12.0),
            BoundingCircle2d::new(1.0),
            ReportsImpacts,
        ));
        let target = game.spawn((
            precise(far + DVec2::X * (gap + 2.0), drift),
            BoundingCircle2d::new(1.0),
        ));
        let buoy = game.spawn((
            precise(far + dvec2(9.0, 20.0 + gap), drift),
            BoundingCircle2d::new(1.0),
        ));
        game.run(1);
        let aims = game.ask(|forecast: &Forecast| {
            let shot = forecast.probe(ship).unwrap();
            [shot.clone(), shot.with_bounces(Bounces::new(1.0))]
                .map(|shot| forecast.aim(&shot, 25.0, buoy).unwrap()[0].time)
        });
        assert_within(aims[1], aims[0], 0.01);
        let (ticks, impact) = (2..200)
            .find_map(|tick| {
                game.run(1);
                Some((tick, game.take::<ImpactOccurred>().pop()?))
            })
            .unwrap();
        assert_eq!(impact.other, target);
        assert_within(
            ticks as f32 / 64.0 - impact.seconds_ago,
            gap as f32 / 12.0,
            1e-3,
        );
    }
}

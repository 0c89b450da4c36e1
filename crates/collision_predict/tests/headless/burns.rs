//! Burns, the last moment to begin them, and shots that are aimed under gravity.

use bevy_math::DVec2;

use crate::support::{scenes::*, *};

fn last_moment(game: &mut Game, ship: Entity, burns: Burns) -> LastMoment {
    game.ask(|forecast: &Forecast| forecast.last_moment(ship, &burns))
        .unwrap()
}

#[track_caller]
fn assert_in(answer: LastMoment, expected: f32) {
    let LastMoment::In(seconds) = answer else {
        panic!("{answer:?}")
    };
    assert_within(seconds, expected, 1e-3);
}

#[test]
fn a_timed_burn_ends_and_the_craft_coasts() {
    let mut game = Game::with_mover(20.0);
    let ship = game.spawn((rock(0.0, 0.0), Burns::new().thrust(Vec2::X * 2.0, 5.0)));
    game.spawn(rock(77.0, 0.0));
    for tick in 1..600 {
        assert_within(game.times()[0], 10.0 - tick as f32 / 64.0, 1e-4);
    }
    assert!(game.get::<Burns>(ship).is_empty());
    assert_eq!(game.get::<Velocity2d>(ship).0, Vec2::X * 10.0);
}

#[test]
fn the_last_moment_to_brake_is_one_stopping_distance_from_the_rock() {
    let mut game = Game::new(3.2);
    let ship = game.spawn(bundle(unit([0.0, 0.0], [200.0, 0.0])));
    let obstacle = game.spawn(rock(602.0, 0.0));
    game.run(1);
    assert_in(last_moment(&mut game, ship, Burns::new().brake(100.0)), 2.0);
    // These put the impact off until after the horizon, but do not prevent it.
    for weak in [20.0, 33.0] {
        assert_eq!(
            last_moment(&mut game, ship, Burns::new().brake(weak)),
            LastMoment::TooLate
        );
    }
    game.insert(obstacle, at(602.0, 9.0));
    game.run(1);
    assert_eq!(
        last_moment(&mut game, ship, Burns::new().brake(100.0)),
        LastMoment::NotNeeded
    );
    let bad = game.ask(|forecast: &Forecast| forecast.last_moment(ship, &Burns::new().brake(-1.0)));
    assert_eq!(bad, Err(ForecastError::Invalid(ForecastArgument::Burns)));
}

#[test]
fn a_lander_that_brakes_at_the_last_moment_hovers_just_above_the_ground() {
    for is_attracted in [false, true] {
        let mut game = Game::with_mover(30.0);
        let moon = game.spawn((at(0.0, -1000.0), BoundingCircle2d::new(1000.0)));
        let ship = game.spawn(bundle(unit([0.0, 201.0], [3.0, 0.0])));
        if is_attracted {
            game.insert(moon, Attractor::new(2e6, 1000.0));
            game.insert(ship, Attracted);
        } else {
            game.insert(ship, Acceleration2d(Vec2::NEG_Y * 2.0));
        }
        game.tick();
        let LastMoment::In(wait) = last_moment(&mut game, ship, Burns::new().brake_and_hold(8.0))
        else {
            panic!()
        };
        game.insert(
            ship,
            Burns::<Vec2>::new().coast(wait - 1e-3).brake_and_hold(8.0),
        );
        assert!((0..1600).all(|_| game.tick().is_empty()));
        let height = game
            .get::<Transform>(ship)
            .translation
            .distance(vec3(0.0, -1000.0, 0.0))
            - 1001.0;
        assert!(
            (0.0..0.1).contains(&height) && game.get::<Velocity2d>(ship).0 == Vec2::ZERO,
            "{height}"
        );
    }
}

#[test]
fn a_lander_in_3d_that_brakes_at_the_last_moment_hovers_just_above_the_ground() {
    for seed in 0..3 {
        let (mut game, rng) = (Game::with_mover(30.0), &mut Rng::with_seed(seed));
        game.spawn((BoundingSphere3d::new(1000.0), Attractor::new(2e6, 1000.0)));
        let start = Body::new(
            in_cube::<Vec3>(rng, 1.0).normalize() * 1101.0,
            in_cube(rng, 3.0),
            1.0,
        );
        let ship = game.spawn((bundle(start), Attracted));
        game.tick_in::<Vec3>();
        let answer = game.ask(|forecast: &Forecast3d| {
            forecast.last_moment(ship, &Burns3d::new().brake_and_hold(8.0))
        });
        let Ok(LastMoment::In(wait)) = answer else {
            panic!("{answer:?}")
        };
        game.insert(ship, Burns3d::new().coast(wait - 1e-3).brake_and_hold(8.0));
        assert!((0..1000).all(|_| game.tick_in::<Vec3>().is_empty()));
        let height = game.get::<Transform>(ship).translation.length() - 1001.0;
        assert!(
            (0.0..0.1).contains(&height) && game.get::<Velocity3d>(ship).0 == Vec3::ZERO,
            "{height}"
        );
    }
}

/// Random burns under random forces, against many small steps. The craft may be attracted, and may be followed through its contacts.
#[test]
fn random_burns_go_where_small_steps_lead_and_the_mover_flies_them() {
    for seed in 0..48 {
        let rng = &mut Rng::with_seed(seed);
        let (velocity, thrust, last): (Vec2, Vec2, Vec2) =
            (in_cube(rng, 9.0), in_cube(rng, 5.0), in_cube(rng, 5.0));
        let (coast, seconds, brake) = (
            between(rng, 0.0, 1.0),
            between(rng, 0.1, 1.0),
            between(rng, 6.0, 12.0),
        );
        let (pull, drag) = (
            in_cube::<Vec2>(rng, 2.0) * f32::from(rng.bool()),
            rng.f32() * f32::from(rng.bool()),
        );
        let (is_attracted, is_followed, planet) =
            (seed % 2 == 0, seed % 3 == 0, Attractor::new(2000.0, 10.0));
        let mut game = Game::with_mover(6.0);
        game.spawn((at(60.0, 0.0), planet));
        let burns = Burns::new()
            .coast(coast)
            .thrust(thrust, seconds)
            .brake(brake)
            .thrust(last, 0.5);
        let ship = game.spawn((
            rock(0.0, 0.0),
            Velocity2d(velocity),
            Acceleration2d(pull),
            LinearDrag(drag),
            burns,
        ));
        if is_attracted {
            game.insert(ship, Attracted);
        }
        if is_followed {
            game.insert(ship, Bounces::new(0.5));
        }

        const STEP: f64 = 2e-5;
        let (mut position, mut speed, mut stopped) = (DVec2::ZERO, velocity.as_dvec2(), None);
        for time in (0..(5.0 / STEP).round() as u32).map(|step| f64::from(step) * STEP) {
            let mut push = pull.as_dvec2() - speed * f64::from(drag);
            push += (planet.pull(position.as_vec2() - Vec2::X * 60.0) * f32::from(is_attracted))
                .as_dvec2();
            match stopped {
                _ if time < coast.into() => {}
                _ if time < (coast + seconds).into() => push += thrust.as_dvec2(),
                None if speed.length() < 2.0 * f64::from(brake) * STEP => stopped = Some(time),
                None => push -= speed.normalize() * f64::from(brake),
                Some(then) if time < then + 0.5 => push += last.as_dvec2(),
                Some(_) => {}
            }
            speed += push * STEP;
            position += speed * STEP;
        }
        game.run(1);
        let path = game
            .ask(|forecast: &Forecast| forecast.path(&forecast.probe(ship).unwrap()))
            .unwrap();
        game.run(319);
        let slack = if is_followed { 0.3 } else { 5e-3 };
        for found in [
            path.position_at(5.0 - 1.0 / 64.0),
            game.get::<Transform>(ship).translation.truncate(),
        ] {
            assert!(
                found.distance(position.as_vec2()) < slack,
                "seed {seed}: {found} for {position}"
            );
        }
    }
}

#[test]
fn bad_burns_warn_and_leave_the_craft_out() {
    for burns in [
        Burns::new().coast(-1.0),
        Burns::new().thrust(Vec2::NAN, 1.0),
        Burns::new().brake(f32::INFINITY),
    ] {
        let mut game = Game::new(5.0);
        game.spawn((rock(0.0, 0.0), burns));
        game.spawn(rock(0.0, 0.0));
        assert_eq!(game.times(), [0.0; 0]);
        logs::assert_one_warning_with(&["Burns"]);
    }
}

#[test]
fn an_attracted_shot_hits_what_it_is_aimed_at() {
    fn check<V: Space>() {
        let mut ways = 0;
        for seed in 0..6 {
            let (mut game, rng) = (Game::new(6.0), &mut Rng::with_seed(seed));
            game.spawn((
                Transform::from_xyz(0.0, -60.0, 0.0),
                Attractor::new(20_000.0, 20.0),
            ));
            let target = Body::new(
                V::of(Vec3::X * 30.0) + in_cube(rng, 10.0),
                in_cube(rng, 2.0),
                0.02,
            );
            let target = game.spawn((bundle(target), Attracted));
            game.run(1);
            let shot =
                Probe::new(Body::new(V::of(Vec3::X * -30.0), V::default(), 0.0), 6.0).attracted();
            game.ask(|forecast: &Forecast<V>| {
                for aim in forecast.aim(&shot, 25.0, target).unwrap() {
                    let hits = forecast
                        .hits(&shot.clone().with_velocity(aim.direction * 25.0))
                        .unwrap();
                    assert_within(hits[0].impact.time, aim.time, 0.01);
                    ways += 1;
                }
            });
        }
        assert!(ways >= 6, "{ways}");
    }
    check::<Vec2>();
    check::<Vec3>();
}

#[test]
fn a_brake_that_is_weaker_than_gravity_is_always_too_late() {
    let mut game = Game::new(5.0);
    game.spawn((at(0.0, -1000.0), BoundingCircle2d::new(1000.0)));
    let ship = game.spawn((
        bundle(unit([0.0, 101.0], [0.0, 0.0])),
        Acceleration2d(Vec2::NEG_Y * 10.0),
    ));
    game.run(1);
    assert_eq!(
        last_moment(&mut game, ship, Burns::new().brake_and_hold(8.0)),
        LastMoment::TooLate
    );
}

#[test]
fn a_craft_that_brakes_at_exactly_the_last_moment_has_no_impact() {
    for seed in 0..12 {
        let (mut game, rng) = (Game::with_mover(10.0), &mut Rng::with_seed(seed));
        game.record::<ImpactOccurred>();
        game.spawn(BoundingShape2d::half_plane(Vec2::Y));
        let ship = game.spawn((
            bundle(unit(
                [0.0, between(rng, 60.0, 100.0)],
                [0.0, -between(rng, 20.0, 40.0)],
            )),
            ReportsImpacts,
        ));
        game.run(1);
        let LastMoment::In(wait) = last_moment(&mut game, ship, Burns::new().brake(20.0)) else {
            panic!()
        };
        game.insert(ship, Burns::<Vec2>::new().coast(wait).brake(20.0));
        game.run(450);
        assert!(
            game.take::<ImpactOccurred>().is_empty()
                && game.get::<Transform>(ship).translation.y < 1.01,
            "seed {seed}"
        );
    }
}

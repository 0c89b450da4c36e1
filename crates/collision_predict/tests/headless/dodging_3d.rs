//! Checks dodges in 3D, and dodges with a horizon of their own, against `what_if` at sampled velocities.

use crate::differential::mesh_cube;
use crate::support::{scenes::*, *};

fn is_safe<V: Space>(forecast: &Forecast<V>, ship: Entity, velocity: V) -> bool {
    let hits = forecast.what_if(ship, velocity).unwrap();
    hits.iter()
        .all(|hit| hit.impact.time == 0.0 && hit.impact.closing_speed <= 0.0)
}

#[test]
fn a_dodge_is_safe_and_no_sampled_safe_velocity_is_much_nearer() {
    let (mut rng, mut swerves, mut trapped) = (Rng::with_seed(7), 0, 0);
    for case in 0..120 {
        let mut game = Game::new([2.0, 4.0, f32::INFINITY][case % 3]);
        game.settings().curve_horizon = 5.0;
        let current = in_cube::<Vec3>(&mut rng, 6.0);
        let ship = game.spawn(bundle(Body::new(Vec3::ZERO, current, 1.0)));
        for _ in 0..rng.usize(5..40) {
            let (place, speed) = (
                in_cube::<Vec3>(&mut rng, 1.0).normalize() * between(&mut rng, 6.0, 20.0),
                [0.0, 6.0][rng.usize(..2)],
            );
            let other = game.spawn(bundle(Body::new(
                place,
                in_cube(&mut rng, speed),
                between(&mut rng, 1.0, 4.5),
            )));
            match (case % 4, rng.usize(..4)) {
                (1, 0) => game.insert(other, Acceleration3d(in_cube(&mut rng, 2.0))),
                (2, 0) => game.insert(
                    other,
                    BoundingShape3d::cuboid(in_cube::<Vec3>(&mut rng, 5.0).abs()),
                ),
                _ => {}
            }
        }
        game.run(1);
        let preferred = [current, in_cube::<Vec3>(&mut rng, 10.0)][rng.usize(..2)];
        let limits =
            DodgeLimits::new(11.0).with_max_change([f32::INFINITY, 4.0, 0.5][rng.usize(..3)]);
        let is_allowed = |velocity: Vec3| {
            let velocity = velocity.as_dvec3();
            velocity.length() <= limits.max_speed.into()
                && velocity.distance(current.as_dvec3()) <= limits.max_change.into()
        };
        game.ask(|forecast: &Forecast3d| {
            let answer = forecast.dodge(ship, preferred, limits);
            match answer {
                Ok(velocity) => assert!(
                    is_safe(forecast, ship, velocity) && is_allowed(velocity),
                    "case {case}"
                ),
                Err(error) => assert_eq!(error, ForecastError::NoSafeVelocity, "case {case}"),
            }
            swerves += usize::from(answer.is_ok() && !is_safe(forecast, ship, preferred));
            trapped += usize::from(answer.is_err());
            // A dodge leaves curved paths a little more room than they need, so those cases get more slack.
            let nearer = answer.map_or(f32::INFINITY, |velocity| {
                velocity.distance(preferred) * 0.98 - if case % 4 == 1 { 0.2 } else { 1e-4 }
            });
            for _ in 0..300 {
                let sample = if nearer < limits.max_change {
                    preferred + in_cube::<Vec3>(&mut rng, nearer)
                } else {
                    current + in_cube::<Vec3>(&mut rng, limits.max_change.min(20.0))
                };
                let is_better = sample.distance(preferred) < nearer
                    && is_allowed(sample)
                    && is_safe(forecast, ship, sample);
                assert!(!is_better, "case {case}: {sample} beats {answer:?}");
            }
        });
    }
    assert!(swerves > 30 && trapped > 2, "{swerves}, {trapped}");
}

#[test]
fn one_sphere_dead_ahead_is_passed_along_its_cone_with_the_margin() {
    let mut game = Game::new(f32::INFINITY);
    let ship = game.spawn(bundle(Body::new(Vec3::ZERO, Vec3::ZERO, 1.0)));
    game.spawn((at(10.0, 0.0), BoundingSphere3d::new(3.0)));
    game.run(1);
    game.ask(|forecast: &Forecast3d| {
        let limits = DodgeLimits::new(f32::INFINITY).with_margin(2.0);
        let velocity = forecast.dodge(ship, Vec3::X * 5.0, limits).unwrap();
        // The cone's half angle has a sine of 0.6.
        assert_within(velocity.x, 3.2, 1e-4);
        assert_within(velocity.length(), 4.0, 1e-4);
        assert_eq!(forecast.dodge(ship, Vec3::Y, limits), Ok(Vec3::Y));
        assert!(matches!(
            forecast.dodge(ship, Vec3::NAN, limits),
            Err(ForecastError::Invalid(_))
        ));
    });
}

#[test]
fn a_closed_room_slows_a_craft_and_an_overlap_is_only_left() {
    let mut game = Game::new(2.0);
    game.spawn(mesh_cube());
    let ship = game.spawn(bundle(Body::new(Vec3::ZERO, Vec3::ZERO, 1.0)));
    game.spawn((at(0.0, -1.5), BoundingSphere3d::new(1.0)));
    game.run(1);
    game.ask(|forecast: &Forecast3d| {
        let dodge = |limits| forecast.dodge(ship, vec3(8.0, -3.0, 6.0), limits).unwrap();
        assert!(
            dodge(DodgeLimits::new(20.0).with_margin(1.0)).distance(vec3(4.0, 0.0, 4.0)) < 0.02
        );
        assert!(dodge(DodgeLimits::new(20.0).with_horizon(f32::INFINITY)).length() < 1e-3);
    });
}

#[test]
fn a_horizon_of_its_own_takes_the_place_of_each_pairs() {
    fn check<V: Space>() {
        for (horizon, is_curved) in [(1.0, false), (20.0, false), (1.0, true), (20.0, true)] {
            let mut game = Game::new(horizon);
            let ship = game.spawn(bundle(Body::new(V::default(), V::default(), 1.0)));
            let other = game.spawn(bundle(Body::new(V::of(Vec3::X * 10.0), V::default(), 1.0)));
            if is_curved {
                game.insert(other, V::of(Vec3::Y * 0.01).acceleration());
            }
            game.run(1);
            game.ask(|forecast: &Forecast<V>| {
                let swerves = |limits| {
                    forecast.dodge(ship, V::of(Vec3::X), limits).unwrap() != V::of(Vec3::X)
                };
                let limits = DodgeLimits::new(2.0);
                assert_eq!(swerves(limits), horizon > 8.0);
                assert!(swerves(limits.with_horizon(9.0)) && !swerves(limits.with_horizon(7.0)));
                assert!(matches!(
                    forecast.dodge(ship, V::of(Vec3::X), limits.with_horizon(-1.0)),
                    Err(ForecastError::Invalid(_))
                ));
            });
        }
    }
    check::<Vec2>();
    check::<Vec3>();
}

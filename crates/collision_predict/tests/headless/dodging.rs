//! Checks `dodge` and `blocked_headings` against `what_if` at sampled velocities.

use core::f32::consts::{FRAC_PI_6, PI, TAU};

use crate::support::{scenes::*, *};

/// Returns a crowded game that has run long enough to use the cache, a craft of two circles in it, and that craft's velocity.
fn crowd(rng: &mut Rng, unit: f32) -> (Game, Entity, Vec2) {
    let mut game = Game::new([0.5, 3.0, 3.0, f32::INFINITY][rng.usize(..4)]);
    let velocity = in_cube::<Vec2>(rng, 40.0) * unit;
    let ship = game.spawn(bundle(Body::new(Vec2::ZERO, velocity, 4.0 * unit)));
    game.spawn((
        at(6.0 * unit, 0.0),
        BoundingCircle2d::new(2.0 * unit),
        ChildOf(ship),
    ));
    for _ in 0..rng.usize(5..120) {
        let speed = if rng.bool() { 50.0 } else { 0.0 };
        game.spawn(bundle(Body::new(
            in_cube::<Vec2>(rng, 200.0) * unit,
            in_cube::<Vec2>(rng, speed) * unit,
            between(rng, 0.0, 12.0) * unit,
        )));
    }
    game.run(3);
    (game, ship, velocity)
}

fn is_safe(forecast: &Forecast, ship: Entity, velocity: Vec2) -> bool {
    forecast
        .what_if(ship, velocity)
        .unwrap()
        .iter()
        .all(|hit| hit.impact.time == 0.0 && hit.impact.closing_speed < 0.0)
}

#[test]
fn a_dodge_is_safe_and_no_sampled_safe_velocity_is_nearer() {
    let (mut rng, mut swerves, mut trapped) = (Rng::with_seed(6), 0, 0);
    for case in 0..400 {
        let unit = [1.0, 1.0, 1e-9, 1e9][case % 4];
        let (mut game, ship, current) = crowd(&mut rng, unit);
        let preferred =
            [Vec2::ZERO, current, in_cube::<Vec2>(&mut rng, 90.0) * unit][rng.usize(..3)];
        let limits = DodgeLimits::new(70.0 * unit)
            .with_max_change([f32::INFINITY, 30.0 * unit, 5.0 * unit][rng.usize(..3)]);
        let allowed = |velocity: Vec2, slack: f32| {
            velocity.length() <= limits.max_speed * slack
                && velocity.distance(current) <= limits.max_change * slack
        };
        game.ask(|forecast: &Forecast| {
            let answer = forecast.dodge(ship, preferred, limits);
            match answer {
                Ok(velocity) => assert!(
                    is_safe(forecast, ship, velocity) && allowed(velocity, 1.000_001),
                    "case {case}"
                ),
                Err(error) => assert_eq!(error, ForecastError::NoSafeVelocity),
            }
            swerves += usize::from(answer.is_ok() && !is_safe(forecast, ship, preferred));
            trapped += usize::from(answer.is_err());
            let best = answer.map_or(f32::INFINITY, |velocity| {
                velocity.distance(preferred) - 1e-3 * unit
            });
            let (centre, reach) = if answer.is_ok() {
                (preferred, best)
            } else {
                (current, limits.max_change.min(130.0 * unit))
            };
            for sample in (0..600).map(|_| centre + in_cube::<Vec2>(&mut rng, reach)) {
                let better = sample.distance(preferred) < best && allowed(sample, 0.999);
                assert!(
                    !(better && is_safe(forecast, ship, sample)),
                    "case {case}: {sample} beats {answer:?}"
                );
            }
        });
    }
    assert!(
        swerves > 100 && trapped > 10,
        "{swerves} swerves, {trapped} trapped"
    );
}

#[test]
fn a_dodge_keeps_its_margin_and_leaves_a_safe_wish_alone() {
    let mut game = Game::new(f32::INFINITY);
    let (body, target) = (unit([0.0, 0.0], [0.0, 0.0]), unit([10.0, 0.0], [0.0, 0.0]));
    let [ship, _] = [body, target].map(|body| game.spawn(bundle(body)));
    game.tick();
    game.ask(|forecast: &Forecast| {
        let limits = DodgeLimits::new(f32::INFINITY).with_margin(3.0);
        let velocity = forecast.dodge(ship, vec2(10.0, 0.1), limits).unwrap();
        assert!(
            (3.0..3.001).contains(&closest_approach(Body { velocity, ..body }, target).clearance)
        );
        assert_eq!(forecast.dodge(ship, Vec2::Y, limits), Ok(Vec2::Y));
        assert_eq!(
            forecast.dodge(ship, Vec2::X, DodgeLimits::new(0.0)),
            Ok(Vec2::ZERO)
        );
    });
}

#[test]
fn a_dodge_moves_out_of_an_overlap() {
    for x in [0.0, 1.0, 2.0] {
        let mut game = Game::new(5.0);
        let ship = game.spawn(bundle(unit([0.0, 0.0], [0.0, 0.0])));
        game.spawn(rock(x, 0.0));
        game.tick();
        let velocity = game
            .ask(|forecast: &Forecast| forecast.dodge(ship, vec2(3.0, 4.0), DodgeLimits::new(9.0)))
            .unwrap();
        assert!(
            velocity.x < 0.0 && velocity.distance(vec2(0.0, 4.0)) < 1e-4,
            "{velocity}"
        );
    }
}

#[test]
fn blocked_headings_are_those_that_collide() {
    let (mut rng, mut blocked) = (Rng::with_seed(7), 0);
    for case in 0..120 {
        let (mut game, ship, _) = crowd(&mut rng, 1.0);
        let speed = [0.0, 10.0, 60.0, 400.0][case % 4];
        game.ask(|forecast: &Forecast| {
            let arcs = forecast.blocked_headings(ship, speed).unwrap();
            assert!(
                arcs.iter().all(|arc| (0.0..TAU).contains(&arc.start)
                    && arc.sweep > 0.0
                    && arc.sweep <= TAU)
            );
            assert!(
                arcs.array_windows()
                    .all(|[one, next]| one.start + one.sweep < next.start),
                "{arcs:?}"
            );
            for heading in (0..300).map(|_| between(&mut rng, -PI, PI)) {
                let around = [-1e-4, 0.0, 1e-4]
                    .map(|aside| arcs.iter().any(|arc| arc.contains(heading + aside)));
                let collides = !is_safe(forecast, ship, Vec2::from_angle(heading) * speed);
                assert!(
                    around.contains(&collides),
                    "case {case}: {heading} in {arcs:?}"
                );
                blocked += usize::from(collides);
            }
        });
    }
    assert!((5_000..30_000).contains(&blocked), "{blocked} blocked");
}

#[test]
fn an_arc_across_the_x_axis_is_one_arc() {
    let mut game = Game::new(5.0);
    let ship = game.spawn(bundle(unit([0.0, 0.0], [0.0, 0.0])));
    game.spawn(rock(4.0, 0.0));
    game.tick();
    let arcs = game
        .ask(|forecast: &Forecast| forecast.blocked_headings(ship, 10.0))
        .unwrap();
    assert_eq!(arcs.len(), 1);
    assert_near(arcs[0].start, TAU - FRAC_PI_6);
    assert_near(arcs[0].sweep, 2.0 * FRAC_PI_6);
}

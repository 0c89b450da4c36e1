//! An endless horizon sees at least as far as any other.

use crate::support::{mixes::any, *};

#[test]
fn closed_forms_are_followed_for_ever() {
    let mut game = Game::new(f32::INFINITY);
    let slow = game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), LinearDrag(1e-6)));
    let target = game.spawn(rock(1002.0, 0.0));
    game.spawn((rock(0.0, 50.0), Acceleration2d(vec2(2e-6, 0.0))));
    game.spawn((
        at(10_002.0, 50.0),
        BoundingShape2d::rectangle(Vec2::splat(2.0)),
    ));
    game.spawn((
        rock(0.0, 100.0),
        PlannedPath::waypoints([vec2(0.0, 200.0)], 1.0),
    ));
    game.spawn((
        bundle(unit([-5002.0, 200.0], [1.0, 0.0])),
        LinearDrag(1e-12),
    ));
    let times = game.times();
    assert_eq!(times.len(), 3);
    for (time, expected) in times.into_iter().zip([100.005, 5000.0, 1e5]) {
        assert_within(time, expected, expected * 1e-5);
    }
    assert_eq!(
        (
            game.predictions().endless_horizon(),
            game.predictions().is_truncated()
        ),
        (None, false)
    );
    game.ask::<Vec2, _>(|forecast| {
        assert_eq!(forecast.horizon_between(slow, target), Ok(f32::INFINITY));
        assert_eq!(forecast.what_if(slow, vec2(1.0, 0.0)).unwrap().len(), 1);
        let safe = forecast
            .dodge(slow, vec2(10.0, 0.0), DodgeLimits::new(20.0))
            .unwrap();
        assert_eq!(forecast.what_if(slow, safe), Ok(vec![]));
    });

    game.settings().curve_horizon = 200.0;
    assert_eq!(
        (game.times().len(), game.predictions().endless_horizon()),
        (1, Some(200.0))
    );
}

#[test]
fn an_orbit_is_followed_for_three_laps() {
    let mut game = Game::new(f32::INFINITY);
    let earth = game.spawn((
        BoundingCircle2d::new(6371.0),
        Attractor::new(398_600.0, 6371.0),
    ));
    let ship = game.spawn((
        bundle(unit([42_164.0, 0.0], [0.0, 1.5])),
        Attracted,
        Threats::default(),
    ));
    let [endless] = game.times()[..] else {
        panic!("no crash")
    };
    assert_eq!(game.get::<Threats>(ship).len(), 1);
    let lap = core::f32::consts::TAU
        * ((2.0 / 42_164.0 - 2.25 / 398_600.0_f32).powi(-3) / 398_600.0).sqrt();
    assert_within(
        game.predictions().endless_horizon().unwrap(),
        3.0 * lap,
        1.0,
    );
    assert_within(
        game.ask::<Vec2, _>(|forecast| forecast.horizon_between(ship, earth))
            .unwrap(),
        3.0 * lap,
        1.0,
    );
    game.settings().horizon = 86_400.0;
    assert_within(game.times()[0], endless, 0.1);
    assert!(endless > 10_000.0);
}

#[test]
fn a_spin_is_followed_from_when_it_first_matters() {
    let mut game = Game::new(f32::INFINITY);
    let bar = BoundingShape2d::capsule(vec2(-10.0, 0.0), vec2(10.0, 0.0), 0.5);
    game.spawn((bar.clone(), Spin2d(2.0)));
    game.spawn(rock(0.0, 11.6));
    game.spawn(bundle(unit([-5000.0, 0.0], [1.0, 0.0])));
    game.spawn((bar, moving(500.0, 900.0, [0.0, 1.0]), Spin2d(3.0)));
    game.spawn((BoundingShape2d::half_plane(Vec2::NEG_Y), at(0.0, 9000.0)));
    let times = game.times();
    assert!(
        times.len() == 2
            && (4988.0..4991.0).contains(&times[0])
            && (8089.0..8091.0).contains(&times[1]),
        "{times:?}"
    );
    assert!(!game.predictions().is_truncated());
}

#[test]
fn it_finds_all_that_a_long_horizon_does() {
    let mut found = 0;
    for seed in 0..10 {
        let (mut game, rng) = (Game::new(3000.0), &mut Rng::with_seed(seed));
        for index in 0..60 {
            let body = game.spawn(bundle(Body::new(
                any::<Vec2>(rng, 2000.0),
                any(rng, 2.0),
                30.0,
            )));
            match index % 4 {
                0 => game.insert(body, Acceleration2d(any(rng, 0.002))),
                1 => game.insert(body, LinearDrag(rng.f32() * 0.003)),
                2 => game.insert(body, BoundingShape2d::rectangle(Vec2::splat(50.0))),
                _ => {}
            }
        }
        let long = game.tick();
        game.settings().horizon = f32::INFINITY;
        let endless = game.tick();
        assert!(!game.predictions().is_truncated());
        assert_eq!(
            endless
                .iter()
                .filter(|hit| hit.impact.time <= 3000.0)
                .count(),
            long.len(),
            "seed {seed}"
        );
        for (long, endless) in long.iter().zip(&endless) {
            assert_within(endless.impact.time, long.impact.time, 0.05);
        }
        found += long.len();
    }
    assert!(found > 100, "{found}");
}

#[test]
fn of_laps_that_tie_the_soonest_counts_down() {
    for is_shape in [false, true] {
        let mut game = Game::with_mover(5.0);
        game.spawn(Attractor::new(250_000.0, 1.0));
        let ship = game.spawn((bundle(unit([100.0, 0.0], [0.0, 42.0])), Attracted));
        let buoy = game.spawn(rock(-150.0, 0.0));
        if is_shape {
            game.insert(buoy, BoundingShape2d::capsule(Vec2::NEG_X, Vec2::ZERO, 1.0));
        }
        for tick in 1..100 {
            game.run(1);
            let time = game
                .ask::<Vec2, _>(|forecast| forecast.between(ship, buoy))
                .unwrap()
                .time;
            assert_within(time, 4.26 - tick as f32 / 64.0, 0.02);
        }
    }
}

#[test]
fn motes_take_no_alarm_away() {
    let (mut game, rng) = (Game::new(5.0), &mut Rng::with_seed(1));
    for _ in 0..20 {
        let Vec2 { x, y } = any(rng, 500.0);
        game.spawn((
            at(x, y),
            BoundingCircle2d::new(30.0),
            Attractor::new(4e5, 30.0),
        ));
    }
    let mut spawn = |game: &mut Game, count: usize, layers: PredictionLayers| {
        for _ in 0..count {
            game.spawn((
                bundle(Body::new(any::<Vec2>(rng, 500.0), any(rng, 80.0), 1.0)),
                Attracted,
                layers,
            ));
        }
    };
    spawn(&mut game, 100, PredictionLayers::default());
    let alarms = game.times();
    assert!(alarms.len() > 50);
    spawn(&mut game, 5000, PredictionLayers::new(0, 0));
    assert_eq!(
        (game.times(), game.predictions().is_truncated()),
        (alarms.clone(), false)
    );
    spawn(&mut game, 2000, PredictionLayers::new(2, 4));
    assert_eq!(game.times(), alarms);
}

#[test]
fn an_orbit_round_two_stars_is_followed_for_some_laps() {
    let mut game = Game::new(f32::INFINITY);
    for x in [-50.0, 50.0] {
        game.spawn((at(x, 0.0), Attractor::new(250_000.0, 1.0)));
    }
    let ship = game.spawn((bundle(unit([0.0, 400.0], [36.0, 0.0])), Attracted));
    let buoy = game.spawn(rock(0.0, -600.0));
    game.run(1);
    assert!(!game.predictions().is_truncated());
    game.ask::<Vec2, _>(|forecast| {
        assert_within(forecast.horizon_between(ship, buoy).unwrap(), 230.0, 15.0);
        assert_within(forecast.between(ship, buoy).unwrap().clearance, 175.0, 25.0);
    });
}

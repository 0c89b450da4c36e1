//! Bad values and outsize curves give an answer, a warning or a truncated tick, and never an all-clear.

use crate::support::{logs, *};

/// A ship that would hit a rock.
fn ship_with(extra: impl Bundle) -> (Game, Entity) {
    let mut game = Game::new(5.0);
    let ship = game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), extra));
    game.spawn(rock(22.0, 0.0));
    (game, ship)
}

#[track_caller]
fn assert_left_out(extra: impl Bundle, field: &str) {
    let (mut game, ship) = ship_with(extra);
    game.settings().integration_step = 0.25;
    game.run(3);
    assert_eq!(game.times(), []);
    logs::assert_one_warning_with(&[&ship.to_string(), "left out", field]);
}

#[test]
fn a_bad_value_leaves_the_body_out_with_one_warning() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_left_out(Acceleration2d(vec2(0.0, bad)), "acceleration");
        assert_left_out(LinearDrag(bad), "LinearDrag");
        assert_left_out(Spin2d(bad), "spin");
        assert_left_out(Attractor::new(bad, 1.0), "Attractor");
        assert_left_out(Attractor::new(1.0, bad), "Attractor");
        assert_left_out(PlannedPath::waypoints([Vec2::X * bad], 1.0), "PlannedPath");
        assert_left_out(PlannedPath::waypoints([Vec2::X], bad), "PlannedPath");
        assert_left_out(PlannedPath::timed([(bad, Vec2::X)]), "PlannedPath");
        assert_left_out(
            PlannedPath::smooth([(1.0, Vec2::X, Vec2::X * bad)]),
            "PlannedPath",
        );
    }
    assert_left_out(LinearDrag(-1.0), "LinearDrag");
    assert_left_out(LinearDrag(4.0), "integration_step");
    assert_left_out(Attractor::new(1.0, -1.0), "Attractor");
    assert_left_out(
        PlannedPath::timed([(2.0, Vec2::X), (1.0, Vec2::Y)]),
        "do not rise",
    );
    assert_left_out(ExpiresIn(f32::NAN), "ExpiresIn");
    assert_left_out(ExpiresIn(-1.0), "ExpiresIn");
}

#[test]
fn a_bad_craft_warns_once_for_all_its_bodies() {
    let mut game = Game::new(5.0);
    let craft = game.spawn((
        Transform::default(),
        Velocity2d(Vec2::X),
        LinearDrag(f32::NAN),
    ));
    (0..3).for_each(|_| _ = game.spawn((rock(0.0, 0.0), ChildOf(craft))));
    game.spawn(rock(3.0, 0.0));
    game.run(3);
    assert_eq!(game.times(), []);
    logs::assert_one_warning_with(&[&craft.to_string(), "LinearDrag"]);
}

#[test]
fn a_force_without_a_velocity_warns_once() {
    let mut game = Game::new(5.0);
    let puck = game.spawn((rock(0.0, 0.0), LinearDrag(1.0)));
    game.run(5);
    logs::assert_one_warning_with(&[&puck.to_string(), "LinearDrag", "Velocity2d"]);
    let moon = game.spawn((rock(9.0, 0.0), Attracted));
    game.run(5);
    logs::assert_one_warning_with(&[&moon.to_string(), "Attracted", "Velocity2d"]);
}

#[test]
fn bad_settings_warn_once_and_give_way_to_the_defaults() {
    for bad in [f32::NAN, -1.0, f32::INFINITY] {
        let (mut game, _) = ship_with((LinearDrag(1e-9), LookAhead(f32::INFINITY)));
        game.settings().integration_step = bad;
        game.run(3);
        logs::assert_one_warning_with(&["integration_step"]);
        game.settings().curve_horizon = -bad.abs();
        game.run(3);
        logs::assert_one_warning_with(&["curve_horizon"]);
        assert_near(game.predictions().collisions()[0].impact.time, 2.0);
    }
}

#[test]
fn an_attractor_at_a_bodys_own_position_gives_an_answer_or_a_truncated_tick() {
    let (mut game, _) = ship_with((Attracted, Attractor::new(1e9, 0.0)));
    assert_near(game.times()[0], 2.0);

    let well = game.spawn(Attractor::new(1.0, 10.0));
    assert_within(game.times()[0], 2.0, 0.01);
    assert!(!game.predictions().is_truncated());

    game.insert(well, Attractor::new(1e4, 0.0));
    game.run(2);
    assert!(
        game.predictions().is_truncated(),
        "{:?}",
        game.predictions()
    );
    logs::assert_one_warning_with(&["too much work", "radius"]);
}

#[test]
fn a_thousand_attractors_give_an_answer() {
    // A ring of attractors pulls equally in every direction at its centre, so it hardly bends a short flight from there.
    let (mut game, _) = ship_with(Attracted);
    let places = (0..1000)
        .map(|index| Vec2::from_angle(index as f32 * core::f32::consts::TAU / 1000.0) * 1e4);
    let ring: Vec<_> = places
        .map(|place| game.spawn((at(place.x, place.y), Attractor::new(1e3, 1.0))))
        .collect();
    assert_within(game.times()[0], 2.0, 1e-3);
    assert!(!game.predictions().is_truncated());

    ring.into_iter()
        .for_each(|moon| game.insert(moon, (Velocity2d::default(), Attracted)));
    let times = game.times();
    assert!(game.predictions().is_truncated() || (times[0] - 2.0).abs() < 1e-3);
}

#[test]
fn a_path_of_a_hundred_thousand_points_gives_an_answer() {
    let zigzag = (1..=100_000).map(|index| {
        (
            index as f32 / 20_000.0,
            vec2(index as f32 / 4000.0, (index % 2) as f32 * 1e-3),
        )
    });
    let (mut game, _) = ship_with(PlannedPath::timed(zigzag));
    assert_within(game.times()[0], 4.0, 1e-3);
    assert!(!game.predictions().is_truncated());
}

#[test]
fn a_spin_of_1e30_hits_what_its_circle_reaches() {
    let mut game = Game::new(5.0);
    let rotor = game.spawn(Spin2d(1e30));
    game.spawn((rock(10.0, 0.0), ChildOf(rotor)));
    game.spawn(rock(0.0, 12.5));
    assert_eq!(game.times(), []);
    assert!(!game.predictions().is_truncated());
    game.spawn(bundle(unit([0.0, -32.0], [0.0, 10.0])));
    assert_within(game.times()[0], 2.0, 1e-3);
}

#[test]
fn a_million_orbits_are_cut_short_and_say_so() {
    let mut game = Game::new(6.3e6);
    game.spawn(Attractor::new(1e6, 1.0));
    let ship = game.spawn((bundle(unit([100.0, 0.0], [0.0, 100.0])), Attracted));
    let far = game.spawn(rock(0.0, 110.0));
    game.run(2);
    assert!(game.predictions().is_truncated());
    logs::assert_one_warning_with(&["too much work", "horizon"]);
    let hits = game.ask::<Vec2, _>(|forecast| forecast.hits(&forecast.probe(ship)?));
    assert_eq!(hits, Err(ForecastError::CutShort));

    // A hit in the part of the path that was followed is a complete answer, so the tick is not truncated.
    game.insert(far, at(0.0, 100.0));
    assert_within(game.times()[0], core::f32::consts::FRAC_PI_2 - 0.02, 1e-4);
    assert!(!game.predictions().is_truncated());
}

#[test]
fn a_watcher_whose_work_runs_out_is_in_doubt_and_not_clear() {
    for has_pile in [false, true] {
        let mut game = Game::new(5.0);
        game.settings().max_predictions = 10;
        game.spawn(Attractor::new(1e6, 1.0));
        let (orbit, watching) = (unit([100.0, 0.0], [0.0, 100.0]), Threats::default());
        let ship = game.spawn((bundle(orbit), Attracted, LookAhead(6.3e6), watching.clone()));
        game.spawn(rock(0.0, 110.0));
        // A pile truncates the tick, and each body that has `Threats` then makes a search of its own.
        for _ in 0..usize::from(has_pile) * 300 {
            game.spawn(bundle(unit([9000.0, 0.0], [0.0, 0.0])));
        }
        game.run(2);
        let threats = game.get::<Threats>(ship);
        assert!(
            threats.is_empty() && threats.is_truncated(),
            "{has_pile}: {threats:?}"
        );

        game.insert(ship, LookAhead(5.0));
        game.run(1);
        assert!(!game.get::<Threats>(ship).is_truncated(), "{has_pile}");
    }
}

#[test]
fn curves_are_the_same_in_any_unit() {
    for unit in [1e-12, 1e-3, 1e6, 1e11_f32] {
        let mut game = Game::new(5.0);
        game.spawn(Attractor::new(1000.0 * unit.powi(3), 10.0 * unit));
        game.spawn((
            bundle(Body::new(Vec2::X * 8.0 * unit, Vec2::ZERO, unit)),
            Attracted,
        ));
        game.spawn((at(-6.0 * unit, 0.0), BoundingCircle2d::new(unit)));
        assert_within(game.times()[0], core::f32::consts::TAU / 3.0, 1e-4);
    }
}

#[test]
fn no_mix_of_sizes_gives_nan_or_stalls() {
    let (mut rng, mut count) = (Rng::with_seed(20), 0);
    for case in 0..600 {
        let range = [1e3, 1e12, 1e38][case % 3];
        let mut size = || {
            if rng.u8(..4) == 0 {
                0.0
            } else {
                scenes::any_size(&mut rng, 1.0 / range, range)
            }
        };
        let mut game = Game::new(size());
        for index in 0..3 {
            let mut any = || vec3(size() - size(), size() - size(), 0.0);
            let craft = flights::Craft {
                position: any(),
                velocity: any(),
                acceleration: any(),
                spin: Vec3::Z * any().x,
                offset: any(),
                waypoints: (index..case % 2).map(|_| any()).collect(),
                speed: size(),
                drag: size(),
                radius: Some(size()),
                is_attracted: case % 5 > index,
                attractor: (index == 2).then(|| Attractor::new(size(), size())),
            };
            let [craft, _] = craft.spawn::<Vec2>(&mut game);
            game.insert(craft, NearMissMargin(size()));
        }
        count += game.tick().len();
        let told = format!("{:?}", game.predictions());
        assert!(!told.contains("NaN"), "case {case}: {told}");
    }
    assert!(count > 200, "{count}");
}

#[test]
fn a_contact_that_cannot_be_followed_to_its_end_is_kept_and_truncates_the_tick() {
    let mut game = Game::new(5.0);
    let rotor = game.spawn(Spin2d(5000.0));
    game.spawn((rock(1.0, 0.0), ChildOf(rotor)));
    game.spawn(BoundingCircle2d::new(5.0));
    assert_eq!(game.times(), [0.0]);
    assert!(game.predictions().is_truncated());
}

#[test]
fn a_spin_of_the_wrong_dimension_warns_once() {
    let mut game = Game::new(5.0);
    let station = game.spawn(Spin3d(Vec3::Y));
    (0..3).for_each(|_| _ = game.spawn((rock(9.0, 0.0), ChildOf(station))));
    game.run(3);
    logs::assert_one_warning_with(&[&station.to_string(), "Spin2d"]);
}

//! Curves whose answers are known, and what threats and near misses make of them.

use core::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

#[test]
fn equal_accelerations_meet_where_both_have_fallen_to() {
    let (mut game, gravity) = (Game::new(5.0), Acceleration2d(vec2(0.0, -10.0)));
    game.spawn((bundle(unit([0.0, 0.0], [10.0, 20.0])), gravity));
    game.spawn((bundle(unit([50.0, 0.0], [-10.0, 20.0])), gravity));
    let impact = game.tick()[0].impact;
    assert_near(impact.time, 2.4);
    assert!(
        impact.point.abs_diff_eq(vec2(25.0, 19.2), 1e-4),
        "{impact:?}"
    );
}

#[test]
fn thrust_from_rest_needs_no_velocity() {
    let mut game = Game::new(6.0);
    game.spawn((rock(0.0, 0.0), Acceleration2d(vec2(4.0, 0.0))));
    game.spawn(rock(52.0, 0.0));
    let PredictedCollision {
        impact, approach, ..
    } = game.tick()[0];
    assert_near(impact.time, 5.0);
    assert_near(impact.closing_speed, 20.0);
    assert_within(impact.exit_time, 27_f32.sqrt(), 1e-5);
    assert_within(approach.time, 26_f32.sqrt(), 1e-5);
    assert_within(approach.clearance, -2.0, 1e-4);
}

#[test]
fn two_orbits_meet_at_their_second_crossing() {
    let mut game = Game::new(150.0);
    game.spawn(Attractor::new(10_000.0, 0.0));
    game.spawn((bundle(unit([100.0, 0.0], [0.0, 12.0])), Attracted));
    game.spawn((
        bundle(Body::new(vec2(199.0, -15.0), vec2(0.5625, 7.0625), 10.0)),
        Attracted,
    ));
    assert_within(game.times()[0], 112.895, 1e-3);

    game.settings().horizon = f32::INFINITY;
    assert_within(game.times()[0], 112.895, 1e-3);
    game.settings().curve_horizon = 60.0;
    assert_eq!(game.times(), []);
}

#[test]
fn a_path_hits_what_lies_after_a_waypoint_and_not_what_lies_straight_on() {
    let mut game = Game::new(10.0);
    game.spawn((
        rock(0.0, 0.0),
        PlannedPath::waypoints([vec2(20.0, 0.0), vec2(20.0, 40.0)], 10.0),
    ));
    let b = game.spawn(rock(20.0, 30.0));
    game.spawn(rock(40.0, 0.0));
    let hits = game.tick();
    assert_eq!((hits.len(), hits[0].b), (1, b));
    assert_near(hits[0].impact.time, 4.8);
}

#[test]
fn a_plan_stops_or_coasts_at_its_end_and_takes_the_place_of_forces() {
    let mut game = Game::new(10.0);
    let ship = game.spawn((
        rock(0.0, 0.0),
        Acceleration2d(Vec2::Y * 50.0),
        Velocity2d(Vec2::X * 4.0),
    ));
    game.spawn(rock(22.0, 0.0));
    let timed = PlannedPath::timed([(1.0, Vec2::X * 2.0), (2.0, Vec2::X * 10.0)]);
    let smooth = PlannedPath::smooth([(2.0, Vec2::X * 10.0, Vec2::X * 5.0)]);
    for (plan, time) in [(timed, 3.25), (smooth, 4.0), (PlannedPath::default(), 5.0)] {
        game.insert(ship, plan.clone());
        assert_eq!(game.times(), []);
        game.insert(ship, plan.then(PathEnd::Coast));
        assert_near(game.times()[0], time);
    }
}

#[test]
fn a_body_falls_through_the_centre_of_an_attractor() {
    let mut game = Game::new(5.0);
    game.spawn(Attractor::new(1000.0, 10.0));
    // Inside the attractor's radius the pull is that of a spring, here with an angular frequency of one radian a second.
    game.spawn((bundle(unit([8.0, 0.0], [0.0, 0.0])), Attracted));
    game.spawn(rock(-6.0, 0.0));
    assert_within(game.times()[0], PI * 2.0 / 3.0, 1e-5);
    assert!(!game.predictions().is_truncated());
}

#[test]
fn drag_stops_a_puck_short() {
    let mut game = Game::new(f32::INFINITY);
    game.spawn((bundle(unit([0.0, 0.0], [20.0, 0.0])), LinearDrag(0.5)));
    game.spawn(rock(22.0, 0.0));
    game.spawn(rock(42.1, 0.0));
    let times = game.times();
    assert_eq!(times.len(), 1);
    assert_near(times[0], 2.0 * core::f32::consts::LN_2);
}

#[test]
fn a_station_sweeps_its_arm_and_a_turret_turns_on_top_of_that() {
    let mut game = Game::new(5.0);
    let station = game.spawn(Spin2d(0.5));
    let turret = game.spawn((at(10.0, 0.0), ChildOf(station)));
    game.spawn((at(10.0, 0.0), BoundingCircle2d::new(0.0), ChildOf(turret)));
    let target = game.spawn((at(0.0, 20.0), BoundingCircle2d::new(0.01)));
    let impact = game.tick()[0].impact;
    assert_within(impact.time, PI - 0.001, 1e-4);
    assert_within(impact.closing_speed, 10.0, 0.01);

    // A turret that spins backward as fast as its parent spins forward keeps its barrel along x.
    game.insert(turret, Spin2d(-0.5));
    assert_eq!(game.times(), []);
    game.insert(target, at(10.0, 10.0));
    assert_within(game.times()[0], PI - 0.002, 1e-4);
}

#[test]
fn on_the_ground_a_positive_spin_turns_x_toward_z_and_attractors_pull_in_both_dimensions() {
    let mut game = Game::new(2.0);
    game.settings().plane = PredictionPlane::Xz;
    let station = game.spawn(Spin2d(1.0));
    game.spawn((rock(10.0, 0.0), ChildOf(station)));
    game.spawn((
        Transform::from_xyz(0.0, 7.0, 10.0),
        BoundingCircle2d::new(1.0),
    ));
    assert_within(game.times()[0], FRAC_PI_2 - 2.0 * 0.1_f32.asin(), 1e-5);
    game.world().despawn(station);

    game.spawn((
        Transform::from_xyz(0.0, 0.0, 10.0),
        Attractor::new(1e6, 100.0),
    ));
    game.spawn((
        Transform::from_xyz(0.0, 0.0, 14.0),
        BoundingCircle2d::new(1.0),
        Velocity2d::default(),
        Attracted,
    ));
    game.spawn((
        Transform::from_xyz(0.0, 0.0, 10.0),
        BoundingSphere3d::new(1.0),
    ));
    game.spawn((
        Transform::from_xyz(0.0, 4.0, 10.0),
        BoundingSphere3d::new(1.0),
        Velocity3d::default(),
        Attracted,
    ));
    assert_within(game.times()[0], PI / 3.0, 1e-5);
    let spheres = game.world().resource::<Predictions3d>().collisions();
    assert_within(spheres[0].impact.time, PI / 3.0, 1e-5);
}

#[test]
fn an_attractor_on_a_rail_pulls_from_where_it_will_be() {
    let mut game = Game::new(5.0);
    let rail = game.spawn(Spin2d(2.0));
    game.spawn((at(3.0, 0.0), Attractor::new(1e6, 100.0), ChildOf(rail)));
    // The pull is a spring driven at twice its natural frequency. From this start, the ship stays opposite the attractor, at a
    // third of the attractor's distance from the origin.
    let ship = game.spawn((bundle(unit([-1.0, 0.0], [0.0, -2.0])), Attracted));
    game.run(1);
    let path = game
        .ask::<Vec2, _>(|forecast| forecast.path(&forecast.probe(ship)?))
        .unwrap();
    assert!(
        path.position_at(4.0)
            .abs_diff_eq(-Vec2::from_angle(8.0), 1e-4)
    );
}

#[test]
fn resting_at_a_gap_of_zero_follows_touching() {
    let mut game = Game::new(5.0);
    let wheel = game.spawn(Spin2d(1.0));
    game.spawn((rock(2.0, 0.0), ChildOf(wheel)));
    game.spawn(rock(0.0, 0.0));
    let hits = game.tick();
    assert_eq!(
        (hits[0].impact.time, hits[0].impact.exit_time),
        (0.0, f32::INFINITY)
    );
    game.settings().touching = Touching::Misses;
    assert_eq!(game.times(), []);
    assert!(!game.predictions().is_truncated());
}

#[test]
fn an_integration_step_matches_the_games_own_steps() {
    for drag in [0.0, 0.7] {
        let mut game = Game::new(3.0);
        game.settings().integration_step = 1.0 / 64.0;
        let (mut position, mut velocity, gravity) =
            (Vec2::ZERO, vec2(300.0, 900.0), vec2(0.0, -980.0));
        let shell = game.spawn((
            bundle(Body::new(position, velocity, 1.0)),
            Acceleration2d(gravity),
            LinearDrag(drag),
        ));
        game.run(1);
        let path = game
            .ask::<Vec2, _>(|forecast| forecast.path(&forecast.probe(shell)?))
            .unwrap();
        for _ in 0..192 {
            velocity += (gravity - drag * velocity) / 64.0;
            position += velocity / 64.0;
        }
        assert!(
            path.position_at(3.0).abs_diff_eq(position, 0.01),
            "{position} with drag {drag}"
        );
    }
}

#[test]
fn threats_and_near_misses_follow_the_curve() {
    let mut game = Game::with(5.0, |app| _ = app.add_plugins(MoveBodiesPlugin::default()));
    game.record::<NearMissPassed>();
    let flight = (
        bundle(unit([0.0, 0.0], [10.0, 20.0])),
        Acceleration2d(vec2(0.0, -10.0)),
    );
    let shell = game.spawn((flight, Threats::default(), NearMissMargin(2.0)));
    let (_straight_on, above, below) = (
        game.spawn(rock(20.0, 40.0)),
        game.spawn(rock(20.0, 23.0)),
        game.spawn(rock(40.0, 0.0)),
    );
    game.run(1);
    let threats: Vec<_> = game
        .get::<Threats>(shell)
        .into_iter()
        .map(|threat| threat.other)
        .collect();
    assert_eq!(threats, [below]);
    let &[miss] = game.predictions().near_misses() else {
        panic!("{:?}", game.predictions());
    };
    assert_eq!(miss.b, above);
    assert_within(miss.approach.time, 2.0 - 1.0 / 64.0, 1e-4);
    assert_within(miss.approach.clearance, 1.0, 1e-4);

    game.run(3 * 64);
    let passes = game.take::<NearMissPassed>();
    assert_eq!((passes.len(), passes[0].other), (1, above));
    assert_within(passes[0].clearance, 1.0, 1e-3);
}

#[test]
fn a_near_miss_is_the_soonest_dip_and_not_the_deepest() {
    let mut game = Game::new(10.0);
    let plan = PlannedPath::waypoints([vec2(10.0, 4.0), vec2(10.0, -3.0), vec2(-10.0, -3.0)], 10.0);
    game.spawn((rock(-10.0, 4.0), plan, NearMissMargin(3.0)));
    game.spawn(rock(0.0, 0.0));
    game.run(1);
    let approach = game.predictions().near_misses()[0].approach;
    assert_near(approach.time, 1.0);
    assert_near(approach.clearance, 2.0);
}

#[test]
fn an_endless_horizon_does_not_hide_a_longer_one_than_the_curve_horizon() {
    let mut game = Game::new(f32::INFINITY);
    game.settings().curve_horizon = 60.0;
    game.spawn((rock(0.0, 0.0), Acceleration2d(Vec2::X * 2.0)));
    let far = game.spawn(rock(6402.0, 0.0));
    assert_eq!(game.times(), []);
    game.insert(far, LookAhead(100.0));
    assert_eq!(game.times(), [80.0]);
}

#[test]
fn many_thrusting_pairs_get_what_each_gets_alone() {
    let foresee = |seeds: core::ops::Range<u64>| {
        let mut game = Game::new(4.0);
        for seed in seeds {
            let (mut rng, y) = (Rng::with_seed(seed), 1000.0 * seed as f32);
            let thrust = Acceleration2d(vec2(2.0, rng.f32() - 0.5));
            let craft = game.spawn((bundle(unit([0.0, y], [5.0, 0.0])), thrust));
            game.spawn(rock(24.0, y + 4.0 * rng.f32()));
            match seed % 3 {
                0 => game.insert(craft, NearMissMargin(3.0)),
                1 => game.insert(craft, ExpiresIn(2.0 + 2.0 * rng.f32())),
                _ => {}
            }
        }
        let hits: Vec<_> = (game.tick().iter())
            .map(|hit| (hit.impact, hit.approach))
            .collect();
        let misses: Vec<_> = (game.predictions().near_misses().iter())
            .map(|miss| miss.approach)
            .collect();
        (hits, misses)
    };
    let (mut hits, mut misses) = (Vec::new(), Vec::new());
    for (hit, miss) in (0..150).map(|seed| foresee(seed..seed + 1)) {
        hits.extend(hit);
        misses.extend(miss);
    }
    hits.sort_by(|one, other| one.0.time.total_cmp(&other.0.time));
    misses.sort_by(|one, other| one.time.total_cmp(&other.time));
    assert!(hits.len() > 30 && misses.len() > 10);
    assert_eq!(foresee(0..150), (hits, misses));
}

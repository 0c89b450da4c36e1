//! Bounces and touches whose right answers can be worked out by hand.

use core::f32::consts::FRAC_PI_6;

use crate::support::{contacts::*, *};

#[test]
fn a_ball_goes_from_wall_to_wall_of_a_court() {
    let mut game = Game::new(1.7);
    let [walls, ball] = [
        game.spawn(court()),
        game.spawn(ball([0.0, 0.0], [10.0, 25.0], Bounces::new(1.0))),
    ];
    let goal = game.spawn((rock(17.0, 0.0), StopsNothing));
    let hits = game.tick();
    let seen: Vec<_> = hits
        .iter()
        .map(|hit| (hit.other(ball).unwrap(), hit.contacts_before))
        .collect();
    assert_eq!(seen, [(walls, 0), (goal, 2)]);
    let path = path_of::<Vec2>(&mut game, ball);
    assert_times(&times_of(&path), &[0.4, 1.2]);
    assert_at(path.position_at(1.6), [16.0, 0.0], 1e-4);
    assert!(
        path.points()
            .any(|point| point.distance(vec2(4.0, 10.0)) < 1e-4)
            && !path.is_truncated()
    );
}

#[test]
fn a_ball_that_leaves_a_cushion_sees_the_other() {
    for bounces in [true, false] {
        let mut game = Game::new(1.0);
        game.spawn(court());
        let ball = game.spawn(bundle(unit([0.0, -10.0], [10.0, 25.0])));
        if bounces {
            game.insert(ball, Bounces::new(1.0));
        }
        assert_times(&game.times(), &[0.0, 0.8]);
    }
}

#[test]
fn a_cut_shot_parts_at_a_right_angle() {
    let mut game = Game::new(6.0);
    let [a, b] = [([0.0, 0.0], [2.0, 0.0]), ([10.0, 1.0], [0.0, 0.0])]
        .map(|(at, velocity)| game.spawn(ball(at, velocity, Bounces::new(1.0))));
    assert_times(&game.times(), &[(10.0 - 3f32.sqrt()) / 2.0]);
    assert_close(
        path_of::<Vec2>(&mut game, b).velocity_at(5.0),
        Vec2::from_angle(FRAC_PI_6) * 3f32.sqrt(),
    );
    let cue = path_of::<Vec2>(&mut game, a);
    assert_close(cue.velocity_at(5.0), Vec2::from_angle(-2.0 * FRAC_PI_6));
    let [(knocked, path)] = cue.knocked() else {
        panic!("{cue:?}")
    };
    assert_eq!(*knocked, b);
    assert_close(
        path.velocity_at(5.0),
        Vec2::from_angle(FRAC_PI_6) * 3f32.sqrt(),
    );
}

#[test]
fn galperins_billiard_counts_the_digits_of_pi() {
    for (mass, count) in [(1.0, 3), (100.0, 31), (10_000.0, 314)] {
        let mut game = Game::new(f32::INFINITY);
        game.settings().max_contacts = if count > 64 { 400 } else { 64 };
        game.spawn(BoundingShape2d::half_plane(Vec2::X));
        let light = game.spawn(ball([5.0, 0.0], [0.0, 0.0], Bounces::new(1.0)));
        game.spawn(ball(
            [10.0, 0.0],
            [-1.0, 0.0],
            Bounces::new(1.0).with_mass(mass),
        ));
        game.tick();
        assert_eq!(path_of::<Vec2>(&mut game, light).contacts().len(), count);
        assert!(!game.is_truncated::<Vec2>());
    }
}

#[test]
fn bounces_die_away_in_any_unit() {
    for unit in [1.0, 1e-3, 100.0] {
        let mut game = Game::new(5.0);
        game.spawn(ground());
        let body = Body::new(Vec2::Y * 6.0 * unit, Vec2::ZERO, unit);
        let ball = game.spawn((bundle(body), gravity(10.0 * unit), Bounces::new(0.5)));
        assert_times(&game.times(), &[1.0]);
        let path = path_of::<Vec2>(&mut game, ball);
        assert_times(&times_of(&path)[..3], &[1.0, 2.0, 2.5]);
        for time in [3.0, 4.0, 5.0] {
            assert_at(path.position_at(time) / unit, [0.0, 1.0], 1e-5);
            assert_eq!(path.velocity_at(time), Vec2::ZERO);
        }
        assert!(path.velocity_at(2.8) != Vec2::ZERO && !game.is_truncated::<Vec2>());
    }
}

#[test]
fn the_last_bounces_of_a_lively_ball_do_not_truncate_a_tick() {
    for restitution in [0.9, 0.97, 0.995] {
        for height in [0.002, 0.03, 0.3] {
            let mut game = Game::new(5.0);
            game.spawn(ground());
            game.spawn((
                ball([0.0, 1.0 + height], [0.0, 0.0], Bounces::new(restitution)),
                gravity(10.0),
            ));
            game.tick();
            assert!(!game.is_truncated::<Vec2>(), "{restitution} from {height}");
        }
    }
}

#[test]
fn a_paddle_that_moves_adds_its_speed() {
    let mut game = Game::new(2.0);
    game.spawn((
        moving(10.0, 0.0, [-1.0, 0.0]),
        BoundingShape2d::rectangle(vec2(2.0, 20.0)),
    ));
    let ball = game.spawn(ball([0.0, 0.0], [7.0, 0.0], Bounces::new(1.0)));
    assert_times(&game.times(), &[1.0]);
    assert_close(
        path_of::<Vec2>(&mut game, ball).velocity_at(1.5),
        vec2(-9.0, 0.0),
    );
}

#[test]
fn an_impact_passes_along_a_row_of_balls() {
    let mut game = Game::new(3.0);
    let balls = [-3.0, 0.0, 2.0, 4.0].map(|x| {
        game.spawn(ball(
            [x, 0.0],
            [if x < 0.0 { 1.0 } else { 0.0 }, 0.0],
            Bounces::new(1.0),
        ))
    });
    game.tick();
    assert_eq!(
        balls.map(|ball| path_of::<Vec2>(&mut game, ball).velocity_at(2.0).x),
        [0.0, 0.0, 0.0, 1.0]
    );
    let knocked = path_of::<Vec2>(&mut game, balls[0]);
    assert!(
        knocked
            .knocked()
            .iter()
            .map(|it| it.0)
            .eq(balls[1..].iter().copied())
    );
}

#[test]
fn a_touch_does_not_hide_the_wall_of_the_same_level() {
    let level = || {
        BoundingShape2d::tiles(
            Vec2::ONE,
            (-5..30)
                .map(|x| IVec2::new(x, -1))
                .chain((0..4).map(|y| IVec2::new(21, y))),
        )
    };
    for sunk in [0.0, 0.01] {
        for shape in [None, Some(BoundingShape2d::rectangle(vec2(2.0, 2.0)))] {
            let mut game = Game::new(5.0);
            let level = game.spawn(level());
            let slider = game.spawn((
                bundle(unit([0.0, 1.0 - sunk], [10.0, 0.0])),
                Threats::default(),
            ));
            shape
                .into_iter()
                .for_each(|shape| game.insert(slider, shape));
            let behind = game.spawn((rock(26.0, 1.5), Threats::default(), LookAhead(5.0)));
            assert_times(&game.times()[..2], &[0.0, 2.0]);
            let threat = *game.get::<Threats>(slider).soonest().unwrap();
            assert!(
                threat.other == level && (threat.time - 2.0).abs() < 1e-4,
                "{threat:?}"
            );
            assert_eq!(game.get::<Threats>(behind).len(), 1);
            game.insert(slider, StopsAtImpact);
            assert_times(&game.times(), &[0.0, 2.0]);
            assert!(game.get::<Threats>(behind).is_empty());
            let hits = game.ask(|forecast| forecast.what_if(slider, Vec2::X * 5.0).unwrap());
            assert_times(
                &hits.iter().map(|hit| hit.impact.time).collect::<Vec<_>>(),
                &[0.0, 4.0],
            );
            assert_eq!(
                game.ask(|forecast| forecast.piece_hit(level, &hits[1].impact))
                    .unwrap()
                    .map(|piece| matches!(piece, ShapePiece::Cell(cell) if cell.x == 21)),
                Some(true)
            );
        }
    }
}

#[test]
fn a_body_that_leaves_the_ground_is_predicted_to_fall_back() {
    let mut game = Game::new(20.0);
    game.spawn((BoundingCircle2d::new(9.0), Attractor::new(1000.0, 9.0)));
    game.spawn((bundle(unit([0.0, 10.0], [0.0, 10.0])), Attracted));
    // It rises to twice its starting distance, and Kepler's equation gives the time.
    assert_times(&game.times(), &[0.0, core::f32::consts::PI + 2.0]);

    for floor in [ground(), floor(40)] {
        let mut game = Game::new(5.0);
        game.spawn(floor);
        game.spawn((bundle(unit([3.0, 1.0], [4.0, 10.0])), gravity(10.0)));
        assert_times(&game.times(), &[0.0, 2.0]);
    }
}

#[test]
fn a_ball_bounces_to_rest_on_a_planet() {
    let mut game = Game::with_mover(20.0);
    game.spawn((BoundingCircle2d::new(9.0), Attractor::new(1000.0, 9.0)));
    let ball = game.spawn((
        ball(
            [0.0, 14.0],
            [2.0, 0.0],
            Bounces::new(0.5).with_friction(0.3),
        ),
        Attracted,
    ));
    game.tick();
    let path = path_of::<Vec2>(&mut game, ball);
    assert!(
        path.contacts().len() >= 3 && path.velocity_at(10.0) == Vec2::ZERO && !path.is_truncated(),
        "{:?}",
        path.velocity_at(10.0)
    );
    assert_within(path.position_at(20.0).length(), 10.0, 1e-4);
    game.run(640);
    assert_at(
        game.get::<Transform>(ball).translation.truncate(),
        path.position_at(10.0).into(),
        0.02,
    );
}

#[test]
fn a_path_ends_at_its_limit_and_says_so() {
    let mut game = Game::new(5.0);
    game.settings().max_contacts = 2;
    game.spawn(court());
    let ball = game.spawn((
        ball([0.0, 0.0], [10.0, 25.0], Bounces::new(1.0)),
        Threats::default(),
    ));
    assert_times(&game.times(), &[0.4]);
    let path = path_of::<Vec2>(&mut game, ball);
    assert_times(&times_of(&path), &[0.4, 1.2]);
    assert_within(path.end_time(), 2.0, 1e-5);
    assert!(
        path.is_truncated()
            && game.is_truncated::<Vec2>()
            && game.get::<Threats>(ball).is_truncated()
    );
    assert_eq!(
        game.ask(|forecast| forecast.what_if(ball, vec2(0.0, 30.0))),
        Err(ForecastError::CutShort)
    );
    assert_eq!(
        game.ask(|forecast| forecast.what_if(ball, vec2(0.0, 3.0)))
            .map(|hits| hits.len()),
        Ok(1)
    );
}

#[test]
fn a_contact_ends_a_plan_and_a_tumble() {
    let mut game = Game::with_mover(5.0);
    game.spawn(court());
    let plan = PlannedPath::waypoints([vec2(0.0, 5.0), vec2(30.0, 45.0)], 5.0);
    let planned = game.spawn((ball([0.0, 0.0], [0.0, 0.0], Bounces::new(1.0)), plan));
    let tumbling = game.spawn((
        moving(-50.0, 0.0, [0.0, 6.0]),
        BoundingShape2d::rectangle(vec2(4.0, 1.0)),
        Spin2d(2.0),
        Bounces::new(1.0),
    ));
    game.tick();
    let paths = [planned, tumbling].map(|entity| path_of::<Vec2>(&mut game, entity));
    assert_close(paths[0].velocity_at(3.0), vec2(3.0, -4.0));
    game.run(256);
    for (entity, path) in [planned, tumbling].into_iter().zip(paths) {
        assert_at(
            game.get::<Transform>(entity).translation.truncate(),
            path.position_at(4.0).into(),
            1e-3,
        );
    }
    assert!(
        !game.world().entity(planned).contains::<PlannedPath>()
            && game.get::<Spin2d>(tumbling).0 == 0.0
    );
}

#[test]
fn a_bad_value_leaves_the_craft_out_with_a_warning_that_names_it() {
    let faults: [(&str, fn(&mut Game, Entity)); 5] = [
        ("restitution is -1", |game, entity| {
            game.insert(entity, Bounces::new(-1.0))
        }),
        ("friction is NaN", |game, entity| {
            game.insert(entity, Bounces::default().with_friction(f32::NAN))
        }),
        ("mass is 0", |game, entity| {
            game.insert(entity, Bounces::default().with_mass(0.0))
        }),
        ("max_slope is inf", |game, entity| {
            game.insert(entity, Walks::default().with_max_slope(f32::INFINITY))
        }),
        ("Deceleration is -2", |game, entity| {
            game.insert(entity, Deceleration(-2.0))
        }),
    ];
    for (words, spoil) in faults {
        let mut game = Game::new(5.0);
        game.spawn(court());
        let ball = game.spawn(bundle(unit([0.0, 0.0], [0.0, 5.0])));
        spoil(&mut game, ball);
        assert_eq!(game.tick(), []);
        let warnings = logs::take();
        assert!(
            warnings.iter().any(|warning| warning.contains(words)),
            "{warnings:?}"
        );
    }
    let mut game = Game::new(5.0);
    let probe = Probe::new(unit([0.0, 0.0], [1.0, 0.0]), 1.0).with_bounces(Bounces::new(f32::NAN));
    assert_eq!(
        game.ask(|forecast| forecast.hits(&probe)),
        Err(ForecastError::Invalid(ForecastArgument::Bounces))
    );
}

#[test]
fn a_shot_leaves_the_thrower_that_it_starts_in() {
    for shape in [
        BoundingShape2d::default().rounded(1.0),
        BoundingShape2d::rectangle(Vec2::splat(2.0)),
    ] {
        for x in [0.0, -0.3] {
            let mut game = Game::with_mover(1.0);
            game.spawn(shape.clone());
            let shot = game.spawn((
                moving(x, 0.0, [10.0, 0.0]),
                BoundingCircle2d::new(0.2),
                Bounces::new(1.0),
            ));
            game.run(32);
            assert_eq!(game.get::<Velocity2d>(shot).0, Vec2::X * 10.0);
        }
    }
}

#[test]
fn a_body_that_looks_far_ahead_does_not_use_up_the_contacts_of_another() {
    let mut game = Game::new(2.0);
    game.spawn(outline(&[
        [-3.0, -9.0],
        [-3.0, 9.0],
        [3.0, 9.0],
        [3.0, -9.0],
    ]));
    game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), Bounces::new(1.0)));
    game.spawn((bundle(unit([500.0, 0.0], [1.0, 0.0])), LookAhead(60.0)));
    game.run(1);
    assert!(!game.is_truncated::<Vec2>());
}

#[test]
fn a_ball_that_a_piston_crushes_stays_out_of_the_wall_and_leaves_when_it_is_freed() {
    let mut game = Game::with_mover(0.0);
    game.spawn(wall([1.0, -99.0], [1.0, 99.0]));
    let piston = game.spawn((
        moving(-1.2, 0.0, [2.0, 0.0]),
        wall([0.0, -99.0], [0.0, 99.0]),
    ));
    let ball = game.spawn(ball([0.0, 0.0], [0.0, 3.0], Bounces::new(0.0)));
    game.run(16);
    game.world().despawn(piston);
    let held = game.get::<Transform>(ball).translation.truncate();
    assert_within(held.x, 0.0, 1e-3);
    game.run(64);
    assert_at(
        game.get::<Transform>(ball).translation.truncate() - held,
        [0.0, 3.0],
        1e-2,
    );
}

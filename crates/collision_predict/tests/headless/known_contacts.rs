//! Bounces, slides and touches whose right answers can be worked out by hand.

use core::f32::consts::FRAC_PI_6;

use crate::support::*;

/// A ball of radius 1.
pub fn ball(position: [f32; 2], velocity: [f32; 2], bounces: Bounces) -> impl Bundle {
    (bundle(unit(position, velocity)), bounces)
}

pub fn gravity(strength: f32) -> Acceleration2d {
    Acceleration2d(Vec2::NEG_Y * strength)
}

pub fn outline(points: &[[f32; 2]]) -> BoundingShape2d {
    BoundingShape2d::polyline(points.iter().map(|&point| Vec2::from(point)))
}

pub fn court() -> BoundingShape2d {
    outline(&[
        [500.0, 11.0],
        [-500.0, 11.0],
        [-500.0, -11.0],
        [500.0, -11.0],
    ])
}

pub fn ground() -> BoundingShape2d {
    BoundingShape2d::half_plane(Vec2::Y)
}

pub fn path_of<V: Space>(game: &mut Game, entity: Entity) -> PredictedPath<V> {
    game.ask(|forecast| forecast.path(&forecast.probe(entity).unwrap()).unwrap())
}

pub fn times_of<V: Space>(path: &PredictedPath<V>) -> Vec<f32> {
    path.contacts().iter().map(|hit| hit.impact.time).collect()
}

#[track_caller]
pub fn assert_at(actual: Vec2, expected: [f32; 2], slack: f32) {
    assert!(
        actual.distance(expected.into()) <= slack,
        "{actual} is not {expected:?}"
    );
}

#[track_caller]
pub fn assert_times(actual: &[f32], expected: &[f32]) {
    let is_near = |(actual, expected): (&f32, &f32)| (actual - expected).abs() <= 1e-4;
    assert!(
        actual.len() == expected.len() && actual.iter().zip(expected).all(is_near),
        "{actual:?} is not {expected:?}"
    );
}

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
fn a_disc_rolls_down_a_slope_and_a_ball_rolls_faster() {
    fn covered<V: Space>(friction: f32, spins: bool) -> f32 {
        let (mut game, normal) = (Game::new(3.0), vec3(0.5, 0.75f32.sqrt(), 0.0));
        let down = vec3(normal.y, -normal.x, 0.0) * 50.0;
        game.spawn(V::hull(
            &[
                down + Vec3::Z,
                down - Vec3::Z,
                -down + Vec3::Z,
                -down - Vec3::Z,
            ],
            0.0,
        ));
        let body = Body::new(V::of(normal), V::default(), 1.0);
        let ball = game.spawn((
            bundle(body),
            V::of(Vec3::NEG_Y * 9.0).acceleration(),
            Bounces::new(0.0).with_friction(friction),
        ));
        if spins {
            game.insert(ball, V::spin(Vec3::ZERO));
        }
        assert_eq!(game.tick_in::<V>(), []);
        path_of::<V>(&mut game, ball)
            .position_at(2.0)
            .to_world()
            .distance(normal)
    }
    assert_within(covered::<Vec2>(1.0, true), 6.0, 1e-3);
    assert_within(covered::<Vec2>(0.0, true), 9.0, 1e-3);
    assert_within(covered::<Vec3>(1.0, true), 9.0 * 5.0 / 7.0, 1e-3);
    assert_within(covered::<Vec2>(1.0, false), 0.0, 1e-4);
    // With too little friction to roll, it slips with the full force of friction.
    assert_within(
        covered::<Vec2>(0.1, true),
        9.0 - 2.0 * 0.1 * 9.0 * 0.75f32.sqrt(),
        1e-3,
    );
}

#[test]
fn a_box_slides_over_the_seams_of_any_floor_and_stops_by_friction() {
    let points = || (0..=40).map(|x| vec2(x as f32, 0.0));
    let slabs = || {
        (0..40).map(|x| {
            (
                vec2(x as f32 + 0.5, -0.5),
                BoundingShape2d::rectangle(vec2(1.0, 1.0)),
            )
        })
    };
    let floors = [
        vec![(Vec2::ZERO, floor(40))],
        vec![(Vec2::ZERO, BoundingShape2d::polyline(points()))],
        vec![(
            Vec2::ZERO,
            BoundingShape2d::compound(slabs().map(|(at, slab)| (at.into(), slab))),
        )],
        slabs().collect(),
    ];
    for floor in floors {
        let mut game = Game::with_mover(5.0);
        floor
            .into_iter()
            .for_each(|(place, shape)| _ = game.spawn((at(place.x, place.y), shape)));
        let shape = BoundingShape2d::rectangle(vec2(1.0, 1.0));
        let block = game.spawn((
            moving(2.0, 0.5, [10.0, 0.0]),
            shape,
            gravity(10.0),
            Bounces::new(0.3).with_friction(0.25),
        ));
        assert_eq!(game.tick(), []);
        assert_at(
            path_of::<Vec2>(&mut game, block).position_at(4.5),
            [22.0, 0.5],
            1e-3,
        );
        (0..300).for_each(|_| assert_eq!(game.tick(), []));
        assert_at(
            game.get::<Transform>(block).translation.truncate(),
            [22.0, 0.5],
            1e-3,
        );
        assert_eq!(game.get::<Velocity2d>(block).0, Vec2::ZERO);
    }
}

#[test]
fn a_bead_leaves_a_dome_at_two_thirds_of_its_height() {
    let mut game = Game::new(9.0);
    game.spawn(BoundingCircle2d::new(9.0));
    let bead = game.spawn((
        ball([0.0, 10.0], [0.1, 0.0], Bounces::new(0.0)),
        gravity(10.0),
    ));
    assert_eq!(game.tick(), []);
    let path = path_of::<Vec2>(&mut game, bead);
    let points = (0..9000).map(|step| {
        (
            path.position_at(step as f32 / 1e3),
            path.velocity_at(step as f32 / 1e3),
        )
    });
    for (position, velocity) in points.clone() {
        assert!(position.length() > 10.0 - 2e-2, "{position}");
        assert_within(
            velocity.length_squared() / 2.0 + 10.0 * position.y,
            100.005,
            0.2,
        );
    }
    // From then on its sideways speed is that at which it left.
    let speed = (2.0 * 10.0 * 10.0 / 3.0f32).sqrt();
    assert_within(path.velocity_at(9.0).x, speed * 2.0 / 3.0, 0.02);
}

#[test]
fn a_ball_in_a_bowl_of_short_segments_swings_to_the_other_side() {
    let mut game = Game::new(2.0);
    game.spawn(BoundingShape2d::polyline((0..=128).map(|step| {
        Vec2::from_angle(core::f32::consts::PI * (1.0 + step as f32 / 128.0)) * 6.0
    })));
    let start = Vec2::from_angle(4.0) * 4.99;
    let ball = game.spawn((
        ball(start.into(), [0.0, 0.0], Bounces::new(1.0)),
        gravity(10.0),
    ));
    game.tick();
    let path = path_of::<Vec2>(&mut game, ball);
    let energy = path.velocity_at(2.0).length_squared() / 2.0 + 10.0 * path.position_at(2.0).y;
    assert_within(energy, 10.0 * start.y, 0.05);
    assert!(
        path.position_at(2.0).x > 2.5 && !path.is_truncated(),
        "{}",
        path.position_at(2.0)
    );
}

#[test]
fn a_crate_rides_a_platform_and_slips_when_that_turns_back() {
    let mut game = Game::with_mover(5.0);
    let shuttle = PlannedPath::waypoints([vec2(4.0, -0.5), vec2(-40.0, -0.5)], 2.0);
    game.spawn((
        moving(0.0, -0.5, [2.0, 0.0]),
        BoundingShape2d::rectangle(vec2(20.0, 1.0)),
        shuttle,
    ));
    let rider = game.spawn((
        moving(0.0, 0.5, [2.0, 0.0]),
        BoundingShape2d::rectangle(vec2(1.0, 1.0)),
        gravity(10.0),
        Bounces::new(0.0).with_friction(0.5),
    ));
    assert_eq!(game.tick(), []);
    // It slips for 0.8 s, and is then back where the platform turned.
    assert_at(
        path_of::<Vec2>(&mut game, rider).position_at(4.0 - 1.0 / 64.0),
        [4.0 - 2.0 * 1.2, 0.5],
        1e-3,
    );
    game.run(255);
    assert_at(
        game.get::<Transform>(rider).translation.truncate(),
        [1.6, 0.5],
        1e-3,
    );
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
fn cloth_stops_a_ball_for_good() {
    let mut game = Game::with_mover(5.0);
    let ball = game.spawn((bundle(unit([0.0, 0.0], [0.4, 0.0])), Deceleration(0.2)));
    let bodiless = game.spawn((moving(0.0, 9.0, [0.4, 0.0]), Deceleration(0.2)));
    game.spawn(rock(-2.1, 0.0));
    assert_eq!(game.tick(), []);
    let path = path_of::<Vec2>(&mut game, ball);
    assert_at(path.position_at(2.0), [0.4, 0.0], 1e-6);
    assert_at(path.position_at(5.0), [0.4, 0.0], 1e-6);
    game.run(200);
    for entity in [ball, bodiless] {
        assert_within(game.get::<Transform>(entity).translation.x, 0.4, 1e-5);
        assert_eq!(game.get::<Velocity2d>(entity).0, Vec2::ZERO);
    }
}

#[test]
fn a_brake_works_with_drag_and_against_thrust() {
    let mut game = Game::new(5.0);
    let dragged = game.spawn((
        bundle(unit([0.0, 0.0], [4.0, 0.0])),
        Deceleration(2.0),
        LinearDrag(1.0),
    ));
    let held = game.spawn((
        bundle(unit([0.0, 10.0], [0.0, 0.0])),
        Deceleration(2.0),
        Acceleration2d(Vec2::X),
    ));
    let pulled = game.spawn((
        bundle(unit([0.0, 20.0], [-4.0, 0.0])),
        Deceleration(1.0),
        Acceleration2d(Vec2::X * 3.0),
    ));
    game.tick();
    assert_at(
        path_of::<Vec2>(&mut game, dragged).position_at(5.0),
        [4.0 - 2.0 * 3f32.ln(), 0.0],
        1e-4,
    );
    assert_at(
        path_of::<Vec2>(&mut game, held).position_at(5.0),
        [0.0, 10.0],
        0.0,
    );
    assert_at(
        path_of::<Vec2>(&mut game, pulled).position_at(3.0),
        [-2.0 + 4.0, 20.0],
        1e-3,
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
fn a_ball_that_rolls_into_a_corner_rests_there_and_truncates_nothing() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..40 {
        let (mut game, rise) = (Game::new(20.0), 1.0 + 4.0 * rng.f32());
        game.spawn(outline(&[[-10.0, rise], [0.0, 0.0], [0.0, 5.0]]));
        let response = Bounces::new(0.3 * rng.f32().round()).with_friction(rng.f32());
        let ball = game.spawn((
            bundle(unit([-3.0, 3.0], [0.0, 0.0])),
            gravity(10.0),
            response,
            Spin2d(0.0),
        ));
        game.run(1);
        let path = path_of::<Vec2>(&mut game, ball);
        assert!(
            !game.is_truncated::<Vec2>() && path.velocity_at(20.0).length() < 1e-3,
            "{response:?} on a rise of {rise}"
        );
        assert_within(path.position_at(20.0).x, -1.0, 1e-3);
    }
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
fn a_ball_that_spins_on_in_a_shallow_dip_truncates_nothing() {
    for slope in [0.05, 0.1, 0.12, 0.15] {
        let mut game = Game::new(5.0);
        let corners = [
            [0.0, 0.0, -9.0],
            [0.0, 0.0, 9.0],
            [9.0, 9.0 * slope, 0.0],
            [-9.0, 9.0 * slope, 0.0],
        ];
        game.spawn(BoundingShape3d::triangle_list(&corners, [0, 1, 2, 0, 3, 1]));
        let motion = (
            Velocity3d(vec3(-0.5, 0.0, 1.0)),
            Acceleration3d(Vec3::NEG_Y * 9.81),
            Deceleration(0.8),
            Spin3d(Vec3::ZERO),
        );
        game.spawn((
            BoundingSphere3d::new(0.021),
            at(0.3, 0.022 + 0.3 * slope),
            motion,
            Bounces::new(0.6).with_friction(0.4),
        ));
        game.run(1);
        assert!(!game.is_truncated::<Vec3>(), "{slope}");
    }
}

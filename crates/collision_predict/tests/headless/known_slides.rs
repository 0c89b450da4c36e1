//! Slides, rolls and brakes whose right answers can be worked out by hand.

use crate::support::{contacts::*, *};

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

#[test]
fn a_slide_over_a_mesh_of_any_pose_is_the_slide_over_its_plane() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..40 {
        let vertices =
            (0..41 * 41).map(|at| vec3((at % 41 - 20) as f32, 0.0, (at / 41 - 20) as f32));
        let squares = (0..40 * 40).map(|square| square / 40 * 41 + square % 40);
        let mesh = BoundingShape3d::mesh(
            vertices,
            squares.flat_map(|at| [[at, at + 41, at + 1], [at + 1, at + 41, at + 42]]),
        );
        let mut any = || vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let pose = Transform::from_translation(any())
            .with_rotation(Quat::from_scaled_axis(any() * vec3(0.2, 3.0, 0.2)))
            .with_scale(any() * 0.5 + 2.0);
        let probe = Probe::new(Body::new(Vec3::Y * 3.0, any() * 4.0, 0.5), 3.0)
            .with_acceleration(Vec3::NEG_Y * 10.0)
            .with_bounces(Bounces::new(0.3).with_friction(0.2))
            .rolling(Vec3::ZERO);
        let [on_mesh, on_plane] = [mesh, BoundingShape3d::half_space(Vec3::Y)].map(|floor| {
            let mut game = Game::new(1.0);
            game.spawn((floor, pose));
            game.run(1);
            game.ask(|forecast| forecast.path(&probe).unwrap())
        });
        assert_times(&times_of(&on_mesh), &times_of(&on_plane));
        assert_within(
            on_mesh.position_at(3.0).distance(on_plane.position_at(3.0)),
            0.0,
            5e-3,
        );
    }
}

#[test]
fn a_slide_that_curves_over_an_edge_falls_off_although_its_curve_would_come_back() {
    let mut game = Game::new(2.0);
    game.spawn(Vec3::hull(
        &corners(vec3(0.0, -1.0, -9.0), vec3(99.0, 1.0, 9.0)),
        0.0,
    ));
    let place = Transform::from_xyz(0.0, 0.1, -0.1);
    // The pull is tilted, so the top of the box is a slope that rises toward its edge.
    let pull = Acceleration3d(vec3(0.0, -10.0, -1.0));
    let ball = game.spawn((
        place,
        BoundingSphere3d::new(0.1),
        Velocity3d(vec3(5.0, 0.0, 0.7)),
        pull,
        Bounces::new(0.0),
    ));
    game.run(1);
    assert!(path_of::<Vec3>(&mut game, ball).position_at(1.0).y < -1.0);
}

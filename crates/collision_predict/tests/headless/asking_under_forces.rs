//! A craft that asks a question keeps its gravity, its thrust and its drag.

use crate::support::{mixes::any, *};

/// A ship that gravity pulls onto a planet, although its velocity points past the planet.
fn falling(game: &mut Game) -> Entity {
    game.spawn((BoundingCircle2d::new(70.0), Attractor::new(1e6, 70.0)));
    game.spawn((
        BoundingCircle2d::new(8.0),
        moving(200.0, 0.0, [0.0, 30.0]),
        Attracted,
    ))
}

/// The distance from the `preferred` velocity to the nearest safe one on a grid.
fn nearest_on_grid(forecast: &Forecast, ship: Entity, preferred: Vec2, top: f32) -> f32 {
    let grid = (0..61 * 61)
        .map(|index| (vec2((index % 61) as f32, (index / 61) as f32) / 30.0 - 1.0) * top);
    let safe = grid.filter(|&velocity| {
        velocity.length() <= top && forecast.what_if(ship, velocity).unwrap().is_empty()
    });
    safe.map(|velocity| velocity.distance(preferred))
        .fold(f32::INFINITY, f32::min)
}

#[test]
fn a_falling_ship_sees_its_crash_and_the_nearest_way_out() {
    let mut game = Game::new(5.0);
    let ship = falling(&mut game);
    let crash = game.times()[0];
    game.ask::<Vec2, _>(|forecast| {
        let present = vec2(0.0, 30.0);
        assert_near(
            forecast.what_if(ship, present).unwrap()[0].impact.time,
            crash,
        );
        let arcs = forecast.blocked_headings(ship, 30.0).unwrap();
        assert!(
            arcs.iter().any(|arc| arc.contains(present.to_angle())),
            "{arcs:?}"
        );
        let safe = forecast
            .dodge(ship, present, DodgeLimits::new(80.0))
            .unwrap();
        assert_eq!(forecast.what_if(ship, safe), Ok(vec![]));
        assert!(
            safe.distance(present) <= 1.02 * nearest_on_grid(forecast, ship, present, 80.0),
            "{safe}"
        );
        let weak = DodgeLimits::new(80.0).with_max_change(2.0);
        assert_eq!(
            forecast.dodge(ship, present, weak),
            Err(ForecastError::NoSafeVelocity)
        );
    });
}

#[test]
fn drag_stops_a_puck_short_of_a_wall_and_thrust_takes_it_there() {
    let mut game = Game::new(5.0);
    game.spawn(wall([21.0, -500.0], [21.0, 500.0]));
    let puck = game.spawn((bundle(unit([0.0; 2], [0.0; 2])), LinearDrag(2.0)));
    let rocket = game.spawn((
        bundle(unit([0.0, 300.0], [0.0; 2])),
        Acceleration2d(Vec2::X * 4.0),
    ));
    game.tick();
    game.ask::<Vec2, _>(|forecast| {
        let limits = DodgeLimits::new(100.0);
        assert_eq!(
            forecast.dodge(puck, Vec2::X * 39.0, limits),
            Ok(Vec2::X * 39.0)
        );
        assert_within(
            forecast.dodge(puck, Vec2::X * 50.0, limits).unwrap().x,
            40.0,
            0.2,
        );
        assert_within(
            forecast.dodge(rocket, Vec2::ZERO, limits).unwrap().x,
            -6.0,
            0.1,
        );
        let [arc] = forecast.blocked_headings(puck, 80.0).unwrap()[..] else {
            panic!()
        };
        assert_within(arc.sweep.to_degrees(), 120.1, 0.15);
    });
}

#[test]
fn a_ship_that_steers_with_little_thrust_keeps_out_of_its_fall() {
    let mut game = Game::with_mover(5.0);
    let ship = falling(&mut game);
    game.insert(
        ship,
        Steering::new(
            DodgeLimits::new(150.0)
                .with_max_change(0.4)
                .with_margin(4.0),
        )
        .with_preferred(vec2(0.0, 30.0)),
    );
    game.run(1);
    assert!(!game.get::<Steering>(ship).is_clear());
    for tick in 0..640 {
        game.run(1);
        assert_eq!(game.predictions().overlaps(), [], "tick {tick}");
    }
}

#[test]
fn a_drone_that_can_cancel_its_weight_hovers_over_the_floor() {
    let mut game = Game::with_mover(5.0);
    game.spawn(BoundingShape2d::half_plane(Vec2::Y));
    let steering =
        Steering::new(DodgeLimits::new(10.0).with_max_change(1.0)).with_goal(vec2(20.0, 3.0));
    let drone = game.spawn((rock(0.0, 10.0), Acceleration2d(Vec2::Y * -9.8), steering));
    game.run(300);
    assert!(
        game.get::<Transform>(drone)
            .translation
            .distance(vec3(20.0, 3.0, 0.0))
            < 0.1
    );
    assert!(
        !game.get::<Steering>(drone).is_clear(),
        "left to itself, it would fall"
    );
}

#[test]
fn large_and_turning_shapes_are_dodged() {
    let mut game = Game::new(5.0);
    let zigzag = (-60..60).flat_map(|y: i32| [25, 26].map(|x| IVec2::new(x + (y % 4).abs(), y)));
    game.spawn(BoundingShape2d::tiles(Vec2::splat(4.0), zigzag));
    let tumbler = game.spawn((
        BoundingShape2d::rectangle(vec2(4.0, 3.0)),
        Spin2d(1.0),
        Velocity2d(Vec2::X * 30.0),
    ));
    let sheet =
        [[-50.0, -50.0], [50.0, -50.0], [50.0, 50.0], [-50.0, 50.0]].map(|[y, z]| vec3(99.0, y, z));
    let walls = [
        BoundingShape3d::cuboid(vec3(2.0, 100.0, 100.0)),
        BoundingShape3d::mesh(sheet.map(|it| it - Vec3::X * 100.0), [[0, 1, 2], [0, 2, 3]]),
    ];
    let ships = [0.0, 1000.0].map(|y| {
        game.spawn((
            at(0.0, y),
            BoundingSphere3d::new(2.0),
            Velocity3d(Vec3::X * 30.0),
        ))
    });
    game.insert(ships[1], BoundingShape3d::cuboid(Vec3::splat(4.0)));
    walls
        .into_iter()
        .zip([0.0, 1000.0])
        .for_each(|(wall, y)| _ = game.spawn((at(100.0, y), wall)));
    game.tick();
    let limits = DodgeLimits::new(50.0);
    game.ask::<Vec2, _>(|forecast| {
        let safe = forecast.dodge(tumbler, Vec2::X * 30.0, limits).unwrap();
        assert!(
            forecast.what_if(tumbler, safe).unwrap().is_empty()
                && safe.distance(Vec2::X * 30.0) < 10.6,
            "{safe}"
        );
        let arcs = forecast.blocked_headings(tumbler, 30.0).unwrap();
        assert!(arcs.iter().any(|arc| arc.contains(0.0)), "{arcs:?}");
    });
    game.ask::<Vec3, _>(|forecast| {
        for ship in ships {
            let safe = forecast.dodge(ship, Vec3::X * 30.0, limits).unwrap();
            assert!(
                forecast.what_if(ship, safe).unwrap().is_empty()
                    && safe.distance(Vec3::X * 30.0) < 10.6 * 1.02,
                "{safe}"
            );
        }
    });
}

#[test]
fn an_error_names_the_bad_value() {
    let mut game = Game::new(5.0);
    let ship = game.spawn(bundle(unit([0.0; 2], [0.0; 2])));
    game.tick();
    game.ask::<Vec2, _>(|forecast| {
        let (probe, limits, nan) = (
            || Probe::new(unit([0.0; 2], [0.0; 2]), 1.0),
            DodgeLimits::new(1.0),
            f32::NAN,
        );
        let hits = |probe: Probe| forecast.hits(&probe).err();
        let dodge = |limits| forecast.dodge(ship, Vec2::ZERO, limits).err();
        for (error, name) in [
            (hits(Probe::new(unit([nan; 2], [0.0; 2]), 1.0)), "position"),
            (
                hits(Probe::new(Body::new(Vec2::ZERO, Vec2::ZERO, -1.0), 1.0)),
                "radius",
            ),
            (hits(probe().with_velocity(Vec2::NAN)), "velocity"),
            (
                hits(probe().with_acceleration(Vec2::INFINITY)),
                "acceleration",
            ),
            (hits(probe().with_drag(-1.0)), "drag"),
            (
                hits(probe().with_path(PlannedPath::waypoints([Vec2::X], nan))),
                "planned path",
            ),
            (
                hits(probe().with_shape(BoundingShape2d::convex([]))),
                "shape",
            ),
            (hits(probe().with_horizon(-1.0)), "horizon"),
            (hits(probe().with_margin(nan)), "margin"),
            (hits(probe().starting_in(-1.0)), "start"),
            (forecast.blocked_headings(ship, -1.0).err(), "speed"),
            (
                forecast
                    .aim(&probe().with_path(PlannedPath::default()), 1.0, ship)
                    .err(),
                "shot",
            ),
            (forecast.dodge(ship, Vec2::NAN, limits).err(), "preferred"),
            (dodge(limits.with_max_speed(nan)), "max_speed"),
            (dodge(limits.with_max_change(-1.0)), "max_change"),
        ] {
            let error = error.unwrap().to_string();
            assert!(error.starts_with(&format!("the {name}")), "{error}");
        }
    });
}

#[test]
fn small_bodies_far_away_block_their_headings() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..40 {
        let mut game = Game::new(5.0);
        let ship = game.spawn((bundle(unit([0.0, 0.0], [300.0, 0.0])), LinearDrag(0.01)));
        let places =
            [0; 5].map(|_| Vec2::from_angle(7.0 * rng.f32()) * (200.0 + 1200.0 * rng.f32()));
        for place in places {
            game.spawn((at(place.x, place.y), BoundingCircle2d::new(rng.f32())));
        }
        game.run(1);
        let arcs = game.ask::<Vec2, _>(|forecast| forecast.blocked_headings(ship, 300.0).unwrap());
        for place in places {
            assert!(
                arcs.iter().any(|arc| arc.contains(place.to_angle())),
                "{place}: {arcs:?}"
            );
        }
        assert!(
            arcs.iter().map(|arc| arc.sweep).sum::<f32>() < 0.1,
            "{arcs:?}"
        );
    }
}

#[test]
fn a_door_that_just_fits_is_not_blocked() {
    for turn in (0..40).map(|step| step as f32 * 0.013) {
        let mut game = Game::new(5.0);
        let puck = game.spawn((
            BoundingCircle2d::new(8.0),
            moving(0.0, 0.0, [40.0, 0.0]),
            LinearDrag(0.1),
        ));
        for side in [-29.0, 29.0] {
            let place = Vec2::from_angle(turn).rotate(vec2(30.0, side));
            game.spawn((
                at(place.x, place.y).with_rotation(Quat::from_rotation_z(turn)),
                BoundingShape2d::rectangle(vec2(1.0, 40.0)),
            ));
        }
        game.run(1);
        let arcs = game.ask::<Vec2, _>(|forecast| forecast.blocked_headings(puck, 40.0).unwrap());
        assert!(
            arcs.len() == 2 && !arcs.iter().any(|arc| arc.contains(turn)),
            "{turn}: {arcs:?}"
        );
    }
}

#[test]
fn low_throws_and_high_ones_are_blocked_and_the_way_between_them_is_not() {
    let (rng, mut blocked) = (&mut Rng::with_seed(2), 0);
    let mut places = vec![vec2(70.0, 20.0), vec2(60.0, 80.0)];
    places.extend(
        (0..40)
            .map(|_| any::<Vec2>(rng, 160.0))
            .filter(|place| place.length() > 20.0),
    );
    for (index, place) in places.into_iter().enumerate() {
        let mut game = Game::new(5.0);
        let gravity = Acceleration2d(vec2(0.0, -300.0));
        let shell = game.spawn((BoundingCircle2d::new(10.0), gravity));
        let target = game.spawn((at(place.x, place.y), BoundingCircle2d::new(4.0)));
        if index % 3 == 2 {
            game.insert(
                target,
                (Velocity2d(any(rng, 200.0)), gravity, LinearDrag(rng.f32())),
            );
        }
        game.run(1);
        game.ask::<Vec2, _>(|forecast| {
            let arcs = forecast.blocked_headings(shell, 270.0).unwrap();
            let hits = |degrees: f32| {
                let velocity = Vec2::from_angle(degrees.to_radians()) * 270.0;
                !forecast.what_if(shell, velocity).unwrap().is_empty()
            };
            for degrees in (0..720).map(|step| step as f32 / 2.0) {
                let is_in_arc = arcs.iter().any(|arc| arc.contains(degrees.to_radians()));
                let is_near_a_hit = || {
                    [-1.0, 1.0]
                        .into_iter()
                        .any(|aside| hits(degrees + aside) || hits(degrees + aside / 4.0))
                };
                assert!(
                    is_in_arc == hits(degrees) || (is_in_arc && is_near_a_hit()),
                    "{place}, {degrees}°: {arcs:?}"
                );
                blocked += usize::from(is_in_arc);
            }
        });
    }
    assert!(blocked > 800, "{blocked}");
}

#[test]
fn a_hop_that_falls_back_onto_a_floor_of_any_shape_is_no_dodge() {
    let floors = [
        BoundingShape2d::rectangle(vec2(6400.0, 32.0)),
        BoundingShape2d::tiles(Vec2::splat(16.0), (-200..200).map(|x| IVec2::new(x, 0))),
    ];
    for floor in floors {
        let mut game = Game::new(5.0);
        game.spawn(floor);
        let gravity = Acceleration2d(vec2(0.0, -300.0));
        let ball = game.spawn((at(0.0, 25.9), BoundingCircle2d::new(10.0), gravity));
        game.run(1);
        let limits = DodgeLimits::new(200.0).with_margin(2.0);
        let answer =
            game.ask::<Vec2, _>(|forecast| forecast.dodge(ball, vec2(100.0, 20.0), limits));
        assert_eq!(answer, Err(ForecastError::NoSafeVelocity));
    }
}

#[test]
fn a_heading_that_only_grazes_something_is_blocked() {
    let rng = &mut Rng::with_seed(3);
    for round in 0..40 {
        // Drag stops the puck after 100 units. On one heading, it then overlaps the rock by 0.01.
        let mut game = Game::new(20.0);
        let puck = game.spawn((bundle(unit([0.0, 0.0], [100.0, 0.0])), LinearDrag(1.0)));
        let heading = 6.0 * rng.f32();
        let place = Vec2::from_angle(heading) * 101.99;
        game.spawn(rock(place.x, place.y));
        if round % 2 == 0 {
            // In half of the rounds, the puck also starts out touching a rock behind it.
            let behind = Vec2::from_angle(heading) * -1.9;
            game.spawn(rock(behind.x, behind.y));
        }
        game.run(1);
        game.ask::<Vec2, _>(|forecast| {
            let hits = forecast.what_if(puck, Vec2::from_angle(heading) * 100.0);
            assert!(hits.unwrap().iter().any(|hit| hit.impact.time > 0.0));
            let arcs = forecast.blocked_headings(puck, 100.0).unwrap();
            let is_blocked = |heading: f32| arcs.iter().any(|arc| arc.contains(heading));
            assert!(is_blocked(heading), "{heading}: {arcs:?}");
            assert!(!is_blocked(heading + 0.02), "{heading}: {arcs:?}");
        });
    }
}

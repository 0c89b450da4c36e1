//! `MoveBodiesPlugin` flies crafts along the paths that were predicted for them.

use crate::support::{flights::*, *};

fn moving_game() -> Game {
    Game::with(5.0, |app| _ = app.add_plugins(MoveBodiesPlugin::default()))
}

fn check_flights<V: Space>() {
    use Motion::*;
    let (mut game, mut rng) = (moving_game(), Rng::with_seed(19));
    let motions = [
        Straight, Thrust, Drag, Orbit, Moon, Waypoints, Spin, Everything,
    ];
    let crafts = (0..24).map(|index| Craft {
        radius: Some(1.0),
        ..Craft::any::<V>(&mut rng, motions[index % 8], 200.0)
    });
    let crafts: Vec<_> = crafts.chain([planet()]).collect();
    let bodies: Vec<_> = crafts
        .iter()
        .map(|craft| craft.spawn::<V>(&mut game)[1])
        .collect();
    game.run(3 * 64);
    for (index, flight) in fly(&crafts, 3.0, 3000).iter().enumerate().take(24) {
        let body = game
            .ask::<V, _>(|forecast| forecast.body(bodies[index]))
            .unwrap();
        let error = flight.at(3.0).distance(body.position.to_world().as_dvec3());
        assert!(error < 0.01, "{error} for {:?}", crafts[index]);
    }
}

#[test]
fn every_motion_is_flown_as_the_slow_way_flies_it() {
    check_flights::<Vec2>();
    check_flights::<Vec3>();
}

#[test]
fn a_prediction_counts_down_to_its_contact_whatever_the_step_and_the_plane() {
    for (step, plane) in [
        (0.0, PredictionPlane::Xy),
        (1.0 / 64.0, PredictionPlane::Xz),
    ] {
        let mut game = moving_game();
        (game.settings().integration_step, game.settings().plane) = (step, plane);
        game.spawn((Attractor::new(4e5, 30.0), BoundingCircle2d::new(30.0)));
        let ship = game.spawn((
            at(150.0, 0.0),
            Velocity2d(Vec2::Y * 20.0),
            Attracted,
            LinearDrag(0.1),
            Spin2d(1.0),
        ));
        let turret = game.spawn((at(5.0, 0.0), Spin2d(2.0), ChildOf(ship)));
        game.spawn((rock(3.0, 0.0), ChildOf(turret)));
        let first = game.times()[0];
        game.run(80);
        assert_within(
            game.predictions().collisions()[0].impact.time,
            first - 1.25,
            1e-3,
        );
    }
}

#[test]
fn a_turret_on_a_tumbling_ship_goes_where_it_was_predicted_to() {
    let mut game = moving_game();
    let ship = game.spawn((Velocity3d(Vec3::X), Spin3d(vec3(0.3, 0.9, 0.0))));
    let turret = game.spawn((at(5.0, 0.0), Spin3d(vec3(0.0, 0.5, 2.0)), ChildOf(ship)));
    let barrel = game.spawn((at(3.0, 1.0), BoundingSphere3d::new(0.0), ChildOf(turret)));
    let post = game.spawn((at(0.0, 9.0), BoundingSphere3d::new(0.0)));
    game.settings().curve_horizon = 5.0;
    game.run(1);
    let first = game
        .ask::<Vec3, _>(|forecast| forecast.between(barrel, post))
        .unwrap();
    game.run((first.time * 64.0) as usize - 1);
    game.settings().curve_horizon = 0.1;
    game.run(1);
    let last = game
        .ask::<Vec3, _>(|forecast| forecast.between(barrel, post))
        .unwrap();
    assert!(first.time > 0.5, "{first:?}");
    assert_within(last.distance, first.distance, 1e-3);
}

#[test]
fn a_craft_under_a_turned_and_scaled_parent_moves_in_world_space() {
    let mut game = moving_game();
    let frame = at(7.0, 3.0)
        .with_rotation(Quat::from_rotation_z(1.0))
        .with_scale(Vec3::splat(2.0));
    let carrier = game.spawn((frame, Velocity2d(Vec2::Y * 5.0), Spin2d(1.0)));
    let fighter = game.spawn((bundle(unit([0.0, 0.0], [10.0, 0.0])), ChildOf(carrier)));
    game.run(64);
    let position = game
        .ask::<Vec2, _>(|forecast| forecast.body(fighter))
        .unwrap()
        .position;
    assert!(position.abs_diff_eq(vec2(17.0, 3.0), 1e-3), "{position}");
}

#[test]
fn plans_are_used_up_and_what_expires_is_despawned() {
    let mut game = moving_game();
    let guard = game.spawn((
        at(0.0, 0.0),
        PlannedPath::waypoints([Vec2::X * 5.0, vec2(5.0, 10.0)], 10.0),
    ));
    let shot = game.spawn((
        Transform::from_xyz(0.0, 0.0, 3.0),
        Velocity2d(Vec2::X),
        ExpiresIn(1.0),
    ));
    game.run(63);
    assert_eq!(game.get::<PlannedPath>(guard).points().len(), 1);
    assert_eq!(game.get::<Velocity2d>(guard).0, Vec2::Y * 10.0);
    assert_eq!(
        game.get::<Transform>(shot).translation,
        vec3(63.0 / 64.0, 0.0, 3.0)
    );
    game.run(1);
    assert!(game.world().get_entity(shot).is_err());
    game.run(64);
    assert_eq!(
        game.get::<Transform>(guard).translation,
        vec3(5.0, 10.0, 0.0)
    );
    assert_eq!(game.get::<Velocity2d>(guard).0, Vec2::ZERO);
}

#[test]
fn a_craft_with_a_bad_value_stays_where_it_is() {
    let mut game = moving_game();
    let ship = game.spawn((
        bundle(unit([1.0, 2.0], [3.0, 0.0])),
        Acceleration2d(Vec2::NAN),
    ));
    game.run(3);
    assert_eq!(game.get::<Transform>(ship).translation, vec3(1.0, 2.0, 0.0));
}

#[test]
fn a_craft_coasts_on_as_it_arrived_at_any_rate_of_ticks() {
    for rate in [30.0, 50.0, 60.0, 64.0, 100.0, 144.0_f32] {
        for (start, leg) in [Vec2::ZERO, vec2(500.0, 300.0), vec2(-80.0, -150.0)]
            .into_iter()
            .flat_map(|start| {
                [vec2(10.0, 0.0), vec2(80.0, 150.0), vec2(-30.0, 40.0)].map(|leg| (start, leg))
            })
        {
            let plans = [
                PlannedPath::timed([(1.0, start + leg)]),
                PlannedPath::waypoints([start + leg], leg.length()),
            ];
            for mut plan in plans.map(|plan| plan.then(PathEnd::Coast)) {
                let (mut position, mut velocity) = (start, Vec2::ZERO);
                for _ in 0..2 * rate as usize {
                    (position, velocity) = plan.advance(position, velocity, 1.0 / rate);
                }
                assert!(
                    velocity.distance(leg) < 0.02 * leg.length(),
                    "{velocity} for {leg} from {start} at {rate}"
                );
            }
        }
    }
}

#[test]
fn a_craft_that_cannot_be_integrated_keeps_its_thrust_and_warns() {
    let mut game = moving_game();
    game.0.edit_schedule(FixedUpdate, |schedule| {
        schedule.set_executor(bevy_ecs::schedule::SingleThreadedExecutor::new());
    });
    // These two attractors fall into each other at once, so the gravity field cannot be predicted beyond that time.
    for x in [1e4, 1e4 + 1.0] {
        game.spawn((
            at(x, 0.0),
            Velocity2d::default(),
            Attracted,
            Attractor::new(1e4, 0.0),
        ));
    }
    let craft = game.spawn((
        Transform::default(),
        Acceleration2d(Vec2::Y * 64.0),
        Attracted,
    ));
    game.run(1);
    assert_near(game.get::<Velocity2d>(craft).y, 1.0);
    logs::assert_one_warning_with(&["rough step", "radius"]);
}

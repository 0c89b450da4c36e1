//! What `Steering` does for one craft, or a few.

use crate::support::{crowds::*, *};

#[test]
fn two_people_head_on_pass_on_the_right_and_never_touch() {
    let mut crowd = Crowd::new();
    let [east, west] = [-5.0, 5.0].map(|x| crowd.walk(vec2(x, 0.0), vec2(-x, 0.0)));
    crowd.run(5.0);
    assert!(crowd.position(east).y < -0.5 && crowd.position(west) == -crowd.position(east));
    crowd.assert_all_arrive_within(11.0);
    assert!(crowd.least_gap > 0.1, "{}", crowd.least_gap);
}

#[test]
fn what_is_large_and_dead_ahead_is_gone_round() {
    let obstacles: [fn(&mut Game) -> Entity; 7] = [
        |game| {
            game.spawn((
                moving(10.0, 0.0, [0.0, 0.0]),
                BoundingCircle2d::new(6.0),
                Acceleration2d(Vec2::X * 1e-3),
            ))
        },
        |game| {
            game.spawn((
                at(10.0, 0.0),
                BoundingShape2d::rectangle(Vec2::splat(8.0)),
                Spin2d(0.01),
            ))
        },
        |game| game.spawn((at(10.0, 0.0), BoundingCircle2d::new(6.0))),
        |game| game.spawn((moving(10.0, 0.0, [0.02, 0.0]), BoundingCircle2d::new(6.0))),
        |game| game.spawn((at(10.0, 0.0), BoundingShape2d::rectangle(Vec2::splat(9.0)))),
        |game| game.spawn(wall([10.0, -6.0], [10.0, 6.0])),
        |game| {
            game.spawn(BoundingShape2d::polygon([
                vec2(6.0, 5.0),
                vec2(7.0, 0.0),
                vec2(6.0, -5.0),
                vec2(12.0, 0.0),
            ]))
        },
    ];
    for (obstacle, thrust) in obstacles
        .into_iter()
        .flat_map(|it| [(it, f32::INFINITY), (it, 0.5)])
    {
        let mut crowd = Crowd::new();
        obstacle(&mut crowd.game);
        crowd.add(
            Vec2::ZERO,
            0.5,
            Steering::new(PERSON.with_max_change(thrust * TICK)).with_goal(vec2(20.0, 0.0)),
        );
        crowd.assert_all_arrive_within(34.0);
    }
}

#[test]
fn so_it_is_in_3d_and_with_only_a_preferred_velocity() {
    for is_box in [false, true] {
        let mut crowd = Crowd::new();
        let obstacle = crowd
            .game
            .spawn((at(0.0, 10.0), BoundingSphere3d::new(6.0)));
        if is_box {
            crowd
                .game
                .insert(obstacle, BoundingShape3d::cuboid(vec3(40.0, 4.0, 8.0)));
        }
        let ship = crowd.add(
            Vec3::ZERO,
            0.5,
            Steering::new(PERSON).with_preferred(Vec3::Y),
        );
        crowd.run(25.0);
        assert!(crowd.position(ship).y > 18.0, "{}", crowd.position(ship));
        assert_eq!(
            (crowd.steering(ship).velocity(), crowd.touched.len()),
            (Vec3::Y, 0)
        );
    }
}

#[test]
fn a_parked_group_makes_way_and_comes_to_rest() {
    let mut crowd = Crowd::new();
    for index in 0..5 {
        crowd.add(vec2(1.5 * index as f32, 0.0), 0.5, Steering::new(PERSON));
    }
    crowd.walk(vec2(-5.0, 0.25), vec2(12.0, 0.25));
    crowd.assert_all_arrive_within(19.0);
    crowd.run(3.0);
    assert!(crowd.least_gap > 0.0);
    assert!(
        crowd
            .members()
            .iter()
            .all(|&member| crowd.steering(member).velocity().length() < 1e-6)
    );
}

#[test]
fn the_higher_priority_gives_way_less() {
    for priority in [4.0, f32::INFINITY] {
        let mut crowd = Crowd::new();
        let [high, low] = [-5.0, 5.0].map(|x| crowd.walk(vec2(x, 0.0), vec2(-x, 0.0)));
        crowd.steering_mut(high).priority = priority;
        crowd.run(5.0);
        assert!(crowd.position(low).y.abs() > 2.0 * crowd.position(high).y.abs());
        crowd.assert_all_arrive_within(12.0);
    }
}

#[test]
fn a_new_steering_may_be_inserted_on_every_tick() {
    let mut crowd = Crowd::new();
    let person = crowd.walk(Vec2::ZERO, Vec2::X * 9.0);
    for _ in 0..33 {
        crowd
            .game
            .insert(person, Steering::new(PERSON).with_goal(Vec2::X * 9.0));
        crowd.tick();
    }
    assert_within(crowd.position(person).x, 1.0, 1e-5);
}

/// What `Steering` answers on the first tick, for a person at the origin who wants to go along x.
fn first_answer(limits: DodgeLimits, others: impl FnOnce(&mut Game, Entity)) -> (Vec2, bool) {
    let mut game = Game::new(5.0);
    let person = game.spawn((
        bundle(Body::new(Vec2::ZERO, Vec2::X, 0.5)),
        Steering::new(limits).with_preferred(Vec2::X),
    ));
    others(&mut game, person);
    game.run(1);
    let steering = game.get::<Steering>(person);
    (steering.velocity(), steering.is_clear())
}

#[test]
fn it_looks_as_far_as_its_horizon_or_each_pairs() {
    for speed in [0.0, -1.0] {
        let swerves = |limits, theirs| {
            let rock = |game: &mut Game, _| {
                _ = game.spawn((
                    bundle(unit([9.5 - 8.0 * speed, 0.0], [speed, 0.0])),
                    LookAhead(theirs),
                ))
            };
            first_answer(limits, rock).0 != Vec2::X
        };
        assert!(!swerves(PERSON, 0.0) && swerves(PERSON, 10.0) && swerves(PERSON, f32::INFINITY));
        assert!(
            swerves(PERSON.with_horizon(10.0), 0.0) && !swerves(PERSON.with_horizon(2.0), 10.0)
        );
    }
}

#[test]
fn it_obeys_layers_and_what_cannot_happen() {
    type Rule = fn(&mut Game, Entity, Entity);
    let rules: [Rule; 4] = [
        |game, _, other| game.insert(other, PredictionLayers::new(2, 2)),
        |game, person, other| game.insert(other, Ignores(person)),
        |game, person, other| game.insert(person, Ignores(other)),
        |game, _, other| game.insert(other, ExpiresIn(0.5)),
    ];
    for steers in [false, true] {
        let answer = |rule: Rule| {
            first_answer(PERSON, |game, person| {
                let other = game.spawn(bundle(unit([6.0, 0.0], [-1.0, 0.0])));
                if steers {
                    game.insert(other, Steering::new(PERSON).with_preferred(-Vec2::X));
                }
                rule(game, person, other);
            })
        };
        assert!(answer(|_, _, _| {}).0.y < 0.0);
        rules
            .into_iter()
            .for_each(|rule| assert_eq!(answer(rule), (Vec2::X, true)));
    }
    let behind_cover = [false, true].map(|stops| {
        first_answer(PERSON, |game, _| {
            game.spawn(wall([8.0, -1.0], [8.0, 1.0]));
            let shot = game.spawn(bundle(Body::new(vec2(20.0, 0.0), vec2(-10.0, 0.0), 0.1)));
            if stops {
                game.insert(shot, StopsAtImpact);
            }
        })
    });
    assert!(behind_cover[0].0 != Vec2::X && behind_cover[1].0 == Vec2::X);
}

#[test]
fn what_cannot_be_escaped_is_not_clear() {
    let slab = |game: &mut Game, _| {
        _ = game.spawn((
            moving(10.0, 0.0, [-20.0, 0.0]),
            BoundingShape2d::rectangle(vec2(1.0, 100.0)),
        ))
    };
    let boulder = |game: &mut Game, _| {
        _ = game.spawn(bundle(Body::new(vec2(30.0, 0.0), vec2(-20.0, 0.0), 9.0)))
    };
    let cliff =
        |game: &mut Game, _| _ = game.spawn((at(2.0, 0.0), BoundingShape2d::half_plane(-Vec2::X)));
    assert!(!first_answer(PERSON, slab).1 && !first_answer(PERSON, boulder).1);
    assert!(
        !first_answer(PERSON.with_max_change(0.001), cliff).1
            && first_answer(PERSON.with_max_change(0.05), cliff).1
    );
}

#[test]
fn a_craft_that_is_given_steering_in_flight_changes_no_faster_than_it_can() {
    let mut crowd = Crowd::<Vec2>::new();
    let ship = crowd.game.spawn(bundle(unit([0.0, 0.0], [8.0, 0.0])));
    crowd.tick();
    crowd.game.insert(
        ship,
        Steering::new(DodgeLimits::new(1.0).with_max_change(2.0)).with_preferred(Vec2::X),
    );
    let mut speeds = vec![crowd.steering(ship).velocity().x];
    for _ in 0..6 {
        crowd.tick();
        speeds.push(crowd.game.get::<Velocity2d>(ship).x);
    }
    speeds
        .iter()
        .zip([8.0, 8.0, 6.0, 4.0, 2.0, 1.0, 1.0])
        .for_each(|(&actual, expected)| assert_within(actual, expected, 1e-5));
}

#[test]
fn a_craft_that_is_about_to_be_shot_is_never_clear() {
    let (mut rng, mut hits) = (Rng::with_seed(5), 0);
    for _ in 0..60 {
        let mut game = Game::with_mover(5.0);
        let limits = DodgeLimits::new(100.0)
            .with_margin(20.0 * rng.f32())
            .with_max_change(1.0 + 3.0 * rng.f32());
        let craft = game.spawn((BoundingCircle2d::new(10.0), Steering2d::new(limits)));
        game.spawn((
            moving(12.0 * rng.f32(), -50.0, [0.0, 320.0]),
            BoundingCircle2d::new(3.0),
        ));
        game.run(1);
        for _ in 0..8 {
            game.run(1);
            let steering = game.get::<Steering2d>(craft).clone();
            let ahead = game
                .ask(|forecast| forecast.what_if(craft, steering.velocity()))
                .unwrap();
            assert!(ahead.is_empty() || !steering.is_clear(), "{ahead:?}");
            hits += ahead.len();
        }
    }
    assert!(hits > 200, "{hits}");
}

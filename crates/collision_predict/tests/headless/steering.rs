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
fn a_goal_near_a_wall_is_reached_at_full_speed_and_kept() {
    for short in [1.0, 0.65] {
        let mut crowd = Crowd::new();
        crowd
            .game
            .spawn(wall([2.5 + short, -50.0], [2.5 + short, 50.0]));
        let person = crowd.walk(Vec2::ZERO, vec2(2.5, 0.0));
        crowd.assert_all_arrive_within(2.5);
        crowd.run(2.0);
        assert!(crowd.position(person).distance(vec2(2.5, 0.0)) < 1e-5);
        assert_eq!(
            (
                crowd.steering(person).velocity(),
                crowd.steering(person).is_clear()
            ),
            (Vec2::ZERO, true)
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
fn a_wall_of_tiles_is_slid_along_at_full_speed_and_a_craft_within_it_comes_out() {
    let mut crowd = Crowd::new();
    crowd.game.spawn(BoundingShape2d::polyline(
        (0..40).map(|x| vec2(x as f32, 0.0)),
    ));
    crowd.game.spawn((
        at(0.0, -20.0),
        BoundingShape2d::tiles(Vec2::splat(4.0), [IVec2::ZERO, IVec2::X]),
    ));
    crowd.walk(vec2(1.0, 0.6), vec2(21.0, 0.6));
    let buried = crowd.add(vec2(3.0, -17.0), 0.5, Steering::new(PERSON));
    crowd.run(20.2);
    assert_eq!((crowd.arrived(), crowd.touched.len()), (2, 1));
    assert_within(crowd.position(buried).y, -15.4, 0.05);
}

#[test]
fn limited_thrust_keeps_off_a_wall_that_is_approached_at_a_slant() {
    for (gap, velocity, thrust) in [
        (1.5, vec2(0.0, -2.0), 2.0),
        (2.0, vec2(0.0, -2.0), 2.0),
        (4.0, vec2(0.0, -2.0), 2.0),
        (40.0, vec2(4.2, -4.2), 0.6),
    ] {
        let mut crowd = Crowd::<Vec2>::new();
        crowd.game.spawn(BoundingShape2d::half_plane(Vec2::Y));
        let limits = DodgeLimits::new(10.0)
            .with_max_change(thrust * TICK)
            .with_horizon(1.0);
        let steering = Steering::new(limits).with_preferred(vec2(10.0, velocity.y));
        let ship = crowd.game.spawn((
            bundle(Body::new(vec2(0.0, gap + 0.5), velocity, 0.5)),
            steering,
        ));
        crowd.run(25.0);
        assert_eq!(crowd.touched.len(), 0, "from {gap}");
        assert!(
            crowd.steering(ship).velocity().x > 8.0 && crowd.position(ship).y < 3.0,
            "from {gap}"
        );
    }
}

#[test]
fn a_slow_braking_ship_flies_a_corridor_of_short_pieces_at_full_speed_and_stops_at_its_end() {
    let mut crowd = Crowd::new();
    let side = |y: f32| (0..=240).map(move |x| vec2(x as f32 / 4.0, y));
    crowd
        .game
        .spawn(BoundingShape2d::polyline(side(1.0).chain(side(-1.0).rev())));
    let limits = DodgeLimits::new(6.0)
        .with_max_change(2.0 * TICK)
        .with_horizon(0.0);
    let ship = crowd.add(
        Vec2::X,
        0.5,
        Steering::new(limits).with_preferred(Vec2::X * 6.0),
    );
    crowd.run(5.0);
    assert_eq!(crowd.steering(ship).velocity(), Vec2::X * 6.0);
    crowd.run(10.0);
    assert!(crowd.touched.is_empty() && crowd.position(ship).x > 59.0);
}

#[test]
fn a_door_that_only_just_fits_is_used() {
    for shape in [
        BoundingShape2d::rectangle(Vec2::splat(0.8)),
        BoundingShape2d::capsule(Vec2::ZERO, Vec2::ZERO, 0.45),
    ] {
        let mut crowd = Crowd::<Vec2>::new();
        crowd.game.spawn(BoundingShape2d::tiles(
            Vec2::ONE,
            (-30..30).filter(|&y| y != 0).map(|y| IVec2::new(0, y)),
        ));
        let unit = crowd.game.spawn((
            at(-3.0, 1.5),
            shape,
            Steering::new(DodgeLimits::new(1.0)).with_goal(vec2(4.0, 0.5)),
        ));
        crowd.run(9.0);
        assert!(
            crowd.touched.is_empty() && crowd.position(unit).x > 3.9,
            "{}",
            crowd.position(unit)
        );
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

/// The answer of a first tick for a person who wants to go along x, at the origin.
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
fn a_long_ship_and_one_of_parts_keep_their_ends_off_a_wall_and_a_spinning_bar() {
    let mut crowd = Crowd::<Vec2>::new();
    crowd
        .game
        .spawn((at(12.0, 0.0), BoundingShape2d::half_plane(-Vec2::X)));
    crowd
        .game
        .spawn((at(5.0, 0.0), wall([0.0, -2.0], [0.0, 2.0]), Spin2d(0.3)));
    let steering =
        |y| Steering::new(DodgeLimits::new(2.0).with_margin(0.2)).with_goal(vec2(20.0, y));
    let long = crowd.game.spawn((
        at(0.0, 0.0),
        BoundingShape2d::capsule(-Vec2::X, Vec2::X, 0.3),
        steering(0.0),
    ));
    let parts = crowd.game.spawn((at(0.0, 8.0), steering(8.0)));
    [-1.0, 1.0]
        .into_iter()
        .for_each(|x| _ = crowd.game.spawn((rock(x, 0.0), ChildOf(parts))));
    for _ in 0..900 {
        crowd.tick();
        assert_eq!(crowd.game.predictions().overlaps(), []);
    }
    assert_within(crowd.position(long).x, 10.4, 0.3);
    assert_within(crowd.position(parts).x, 9.7, 0.3);
    assert_eq!(logs::take(), [""; 0]);
}

#[test]
fn a_bad_value_warns_once_and_the_craft_holds_its_course_while_others_avoid_it() {
    let good = Steering::new(PERSON).with_goal(Vec2::Y);
    let with = |limits| Steering::new(limits).with_goal(Vec2::Y);
    let cases = [
        ("goal", good.clone().with_goal(Vec2::NAN)),
        ("preferred", good.clone().with_preferred(Vec2::INFINITY)),
        ("priority", good.clone().with_priority(-1.0)),
        ("max_speed", with(PERSON.with_max_speed(f32::NAN))),
        ("max_change", with(PERSON.with_max_change(-1.0))),
        ("margin", with(PERSON.with_margin(f32::INFINITY))),
        ("horizon", with(PERSON.with_horizon(f32::NAN))),
    ];
    for (word, steering) in cases {
        let mut crowd = Crowd::new();
        let bad = crowd
            .game
            .spawn((bundle(Body::new(vec2(5.0, 0.0), -Vec2::X, 0.5)), steering));
        crowd.walk(vec2(-5.0, 0.0), vec2(5.0, 0.0));
        while crowd.arrived() == 0 && crowd.seconds < 12.0 {
            crowd.tick();
            assert_eq!(crowd.game.predictions().overlaps(), []);
        }
        logs::assert_one_warning_with(&[&bad.to_string(), word, "holds its course"]);
        assert_eq!(
            (
                crowd.steering(bad).velocity(),
                crowd.steering(bad).is_clear(),
                crowd.position(bad).y
            ),
            (-Vec2::X, false, 0.0)
        );
        assert_eq!(crowd.arrived(), 1);
    }
}

#[test]
fn steering_that_can_do_nothing_says_why() {
    let mut game = Game::new(5.0);
    game.spawn((BoundingSphere3d::new(1.0), Steering2d::default()));
    game.run(4);
    assert!(
        logs::take()
            .iter()
            .any(|warning| warning.contains("has Steering, but is no craft"))
    );
    let mut game = Game::new(5.0);
    game.spawn((
        rock(0.0, 0.0),
        Steering2d::default(),
        PlannedPath::waypoints([Vec2::X], 1.0),
    ));
    game.run(4);
    logs::assert_one_warning_with(&["Steering", "PlannedPath"]);
}

#[test]
fn odd_limits_and_sizes_give_a_velocity_within_them() {
    let values = [0.0, 1e-30, 1.0, 1e30, f32::INFINITY];
    for (speed, change) in values
        .into_iter()
        .flat_map(|speed| values.map(|change| (speed, change)))
    {
        for (radius, horizon) in [(0.0, f32::INFINITY), (0.5, 0.0), (1e20, 1.0)] {
            let mut crowd = Crowd::new();
            crowd
                .game
                .spawn((rock(2.0, 0.1), BoundingShape2d::rectangle(Vec2::ONE)));
            let limits = DodgeLimits::new(speed)
                .with_max_change(change)
                .with_horizon(horizon);
            crowd.add(
                Vec2::ZERO,
                radius,
                Steering::new(limits).with_goal(vec2(9.0, 0.0)),
            );
            crowd.add(
                Vec2::ZERO,
                radius,
                Steering::new(limits).with_preferred(Vec2::splat(1e30)),
            );
            crowd.add(vec2(5.0, 0.0), radius, Steering::new(limits));
            crowd.run(0.2);
        }
    }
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

/// Twelve keyed people, a wall and a shot, spawned in some order among so many stones that are far away.
fn keyed(is_reversed: bool, stones: usize) -> (Crowd, Vec<Entity>) {
    let (mut crowd, mut people) = (Crowd::new(), vec![Entity::PLACEHOLDER; 12]);
    (0..stones).for_each(|index| _ = crowd.game.spawn(rock(1000.0 + 3.0 * index as f32, 0.0)));
    for index in (0..12).map(|index| if is_reversed { 11 - index } else { index }) {
        let place = vec2((index % 4) as f32 - 1.5, (index / 4) as f32 - 1.0) * 2.0;
        people[index] = crowd.walk(place, -place);
        crowd
            .game
            .insert(people[index], PredictionKey(index as u64));
    }
    crowd
        .game
        .spawn((wall([0.0, 0.0], [0.0, 1.0]), PredictionKey(20)));
    crowd.game.spawn((
        bundle(unit([-20.0, 9.0], [8.0, 0.0])),
        Acceleration2d(vec2(0.0, -3.0)),
        PredictionKey(21),
    ));
    (crowd, people)
}

#[test]
fn keyed_crafts_steer_alike_on_every_peer() {
    let [ours, theirs] = [(false, 0), (true, 40)].map(|(is_reversed, stones)| {
        let (mut crowd, people) = keyed(is_reversed, stones);
        crowd.run(6.0);
        people
            .into_iter()
            .map(|person| (crowd.position(person), crowd.steering(person).clone()))
            .collect::<Vec<_>>()
    });
    assert_eq!(ours, theirs);
}

#[test]
fn a_snapshot_brings_back_what_was_chosen() {
    let (mut crowd, people) = keyed(false, 0);
    crowd.run(2.0);
    let world = crowd.game.world();
    let snapshot = PredictionSnapshot::take(world);
    let saved: Vec<_> = world
        .query::<(Entity, &Transform, &Velocity2d)>()
        .iter(world)
        .map(|(entity, at, velocity)| (entity, (*at, *velocity)))
        .collect();
    let [first, second] = [(); 2].map(|()| {
        crowd.game.run(40);
        let places: Vec<_> = people
            .iter()
            .map(|&person| crowd.position(person))
            .collect();
        saved
            .iter()
            .for_each(|&(entity, state)| crowd.game.insert(entity, state));
        snapshot.restore(crowd.game.world());
        places
    });
    assert_eq!(first, second);
}

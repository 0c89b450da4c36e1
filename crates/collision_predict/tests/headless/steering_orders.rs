//! The move orders of a strategy game, in seeded layouts, in 2D and on the ground in 3D. Set the environment variable `SEEDS` for a
//! longer run.

use crate::support::{crowds::*, layouts::*, scenes::between, *};

/// Makes a test of each function for each dimension.
macro_rules! in_both {
    ($($name:ident),* $(,)?) => {
        mod flat { $(#[test] fn $name() { super::$name::<super::Vec2>(); })* }
        mod on_the_ground { $(#[test] fn $name() { super::$name::<super::Vec3>(); })* }
    };
}

in_both!(
    a_lone_craft_gets_round_walls_posts_pockets_and_towns,
    a_craft_with_little_thrust_gets_through_a_town,
    a_crowd_crosses_a_town,
    a_crowd_crosses_a_maze,
    an_army_goes_to_one_point_of_a_town_or_a_maze,
    a_craft_that_is_shut_out_stops_until_the_gate_opens,
    a_craft_turns_back_when_its_gate_closes,
    neither_a_wide_margin_nor_a_sensor_keeps_a_craft_from_a_door_that_it_fits,
    a_group_settles_round_one_goal_and_stays_still,
    a_group_settles_round_goals_that_are_too_close_together,
    a_goal_against_a_wall_is_reached_as_nearly_as_it_can_be,
    crafts_of_mixed_sizes_get_through_a_tight_door,
    crafts_that_hold_their_ground_are_gone_round,
    a_craft_steps_aside_from_an_oncoming_box,
    a_box_neither_sweeps_a_crowd_along_nor_presses_it_together,
    crafts_get_round_a_box_from_any_places_on_its_front,
    a_lone_craft_is_neither_clipped_nor_held_up_by_a_box_at_any_angle,
    a_craft_leaves_a_wall_that_is_built_on_it,
    two_crafts_change_places_in_a_dead_end,
    a_gap_of_just_its_own_width_does_not_trap_a_craft,
    a_group_arrives_within_its_radius_of_the_middle_of_a_house,
    a_group_surrounds_a_house_to_get_within_its_radius,
    crafts_that_cannot_get_past_each_other_are_blocked_until_one_goes,
    two_crafts_change_places_in_a_ring_of_one_lane,
    a_group_goes_through_a_door_at_the_edge_of_its_radius,
    a_goal_deep_in_a_sharp_corner_ends_the_order,
    a_craft_that_was_kept_from_its_goal_goes_on_when_the_place_is_free,
);

/// Checks that a lone craft arrives within 1.5 times the shortest time, if the `blocks` leave it a way.
#[track_caller]
fn assert_finds_its_way<V: Land>(
    mut crowd: Crowd<V>,
    blocks: &[Block],
    ends: [Vec2; 2],
    seed: u64,
) -> bool {
    let Some(length) = shortest(blocks, 0.65, ends) else {
        return false;
    };
    crowd.send(ends, 0.5, LIMITS);
    crowd.run_until_all_arrive(1.5 * length / LIMITS.max_speed + 0.2, (seed, ends));
    true
}

fn a_lone_craft_gets_round_walls_posts_pockets_and_towns<V: Land>() {
    let mut trials = 0;
    for (seed, layout) in
        seeds(8).flat_map(|seed| [one_wall, posts, pocket, town].map(|layout| (seed, layout)))
    {
        let rng = &mut Rng::with_seed(seed);
        let blocks = layout(rng);
        let ends = [-8.0, 8.0].map(|x| free_point(&blocks, &mut Vec::new(), rng, Vec2::X * x, 4.0));
        trials += u64::from(assert_finds_its_way(
            Crowd::<V>::among(&blocks),
            &blocks,
            ends,
            seed,
        ));
    }
    assert!(trials >= 3 * seeds(8).end);
}

fn a_craft_with_little_thrust_gets_through_a_town<V: Land>() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let blocks = town(rng);
        let ends =
            [-12.0, 12.0].map(|x| free_point(&blocks, &mut Vec::new(), rng, Vec2::X * x, 3.0));
        let mut crowd = Crowd::<V>::among(&blocks);
        crowd.send(
            ends,
            0.5,
            DodgeLimits::new(between(rng, 2.0, 8.0)).with_max_change(between(rng, 1.0, 4.0) * TICK),
        );
        if shortest(&blocks, 0.65, ends).is_some() {
            crowd.run_until_all_arrive(60.0, seed);
        }
    }
}

#[test]
fn a_lone_craft_gets_through_a_maze_of_tiles() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let size = between(rng, 1.6, 2.6);
        let (cells, ends) = (
            maze(rng, size),
            [-4.0, 4.0].map(|side| Vec2::splat(side * size)),
        );
        let (mut crowd, blocks) = (Crowd::<Vec2>::new(), blocks_of(&cells, size));
        crowd.game.spawn((
            at(-size / 2.0, -size / 2.0),
            BoundingShape2d::tiles(Vec2::splat(size), cells),
        ));
        assert!(assert_finds_its_way(crowd, &blocks, ends, seed));
        assert!(assert_finds_its_way(
            Crowd::<Vec3>::among(&blocks),
            &blocks,
            ends,
            seed
        ));
    }
}

fn a_crowd_crosses_a_town<V: Land>() {
    for seed in seeds(1) {
        let rng = &mut Rng::with_seed(seed);
        cross::<V>(
            &town(rng),
            (16.0, crafts(60)),
            (Vec2::splat(15.0), false),
            rng,
        )
        .run_until_all_arrive(200.0, seed);
    }
}

fn a_crowd_crosses_a_maze<V: Land>() {
    for seed in seeds(1) {
        for (size, count) in [(2.6, crafts(60) / 3), (1.6, crafts(60) / 7)] {
            let rng = &mut Rng::with_seed(seed);
            cross::<V>(
                &blocks_of(&maze(rng, size), size),
                (4.5 * size, count),
                (Vec2::ZERO, false),
                rng,
            )
            .run_until_all_arrive(400.0, (seed, size));
        }
    }
}

fn an_army_goes_to_one_point_of_a_town_or_a_maze<V: Land>() {
    for seed in seeds(1) {
        let rng = &mut Rng::with_seed(seed);
        cross::<V>(
            &town(rng),
            (16.0, crafts(60)),
            (Vec2::splat(15.0), true),
            rng,
        )
        .run_until_all_arrive(100.0, seed);
        cross::<V>(
            &blocks_of(&maze(rng, 2.6), 2.6),
            (11.5, crafts(60) / 3),
            (Vec2::ZERO, true),
            rng,
        )
        .run_until_all_arrive(200.0, ("maze", seed));
    }
}

/// A yard round the origin, with a gap toward -x and a gap toward +y, and the gates that close those.
fn yard() -> (Vec<Block>, [Block; 2]) {
    let block = |x: f32, y: f32, half: Vec2| (vec2(x, y), half, 0.0, 0.0);
    let (tall, wide) = (vec2(0.1, 1.0), vec2(1.0, 0.1));
    let sides = [-2.0, 2.0]
        .into_iter()
        .flat_map(|it| [block(-3.0, it, tall), block(it, 3.0, wide)]);
    (
        sides
            .chain([
                block(3.0, 0.0, vec2(0.1, 3.0)),
                block(0.0, -3.0, vec2(3.0, 0.1)),
            ])
            .collect(),
        [block(-3.0, 0.0, tall), block(0.0, 3.0, wide)],
    )
}

fn a_craft_that_is_shut_out_stops_until_the_gate_opens<V: Land>() {
    let (walls, gates) = yard();
    let mut crowd = Crowd::<V>::among(&walls);
    let (gates, craft) = (
        gates.map(|gate| crowd.build(gate)),
        crowd.send([Vec2::X * 8.0, Vec2::ZERO], 0.5, LIMITS),
    );
    crowd.run(5.0);
    assert_eq!(
        (
            crowd.steering(craft).status(),
            crowd.steering(craft).velocity()
        ),
        (SteeringStatus::Blocked, V::default())
    );
    crowd.game.world().despawn(gates[0]);
    crowd.run_until_all_arrive(22.0, "the gate is open");
}

fn a_craft_turns_back_when_its_gate_closes<V: Land>() {
    let (walls, gates) = yard();
    let mut crowd = Crowd::<V>::among(&walls);
    crowd.send([vec2(6.0, 6.0), Vec2::ZERO], 0.5, LIMITS);
    crowd.run(1.5);
    crowd.build(gates[1]);
    crowd.run_until_all_arrive(14.0, "the other gate is open");
    assert!(crowd.seconds > 7.0, "{}", crowd.seconds);
}

fn neither_a_wide_margin_nor_a_sensor_keeps_a_craft_from_a_door_that_it_fits<V: Land>() {
    for start in [0.0, 3.0] {
        let mut crowd = Crowd::<V>::among(
            &[-1.0, 1.0].map(|side| (Vec2::Y * side * 50.55, vec2(0.5, 50.0), 0.0, 0.0)),
        );
        let zone = crowd.build((Vec2::X * 3.0, Vec2::ONE, 0.0, 0.0));
        crowd.game.insert(zone, StopsNothing);
        let craft = crowd.send(
            [vec2(-5.0, start), Vec2::X * 3.0],
            0.5,
            LIMITS.with_margin(0.4),
        );
        crowd.run(9.0);
        assert_eq!(
            (crowd.steering(craft).status(), crowd.touched.len()),
            (SteeringStatus::Arrived, 1),
            "{:?}",
            crowd.position(craft)
        );
    }
}

fn a_group_settles_round_one_goal_and_stays_still<V: Land>() {
    for (crafts, columns) in [(2, 1), (12, 3), (crafts(120), 10)] {
        let mut crowd = Crowd::<V>::among(&[]);
        for index in 0..crafts {
            crowd.send(
                [
                    vec2(
                        -10.0 - 1.5 * (index % columns) as f32,
                        1.5 * (index / columns) as f32,
                    ),
                    Vec2::ZERO,
                ],
                0.5,
                LIMITS,
            );
        }
        crowd.run_until_all_arrive(40.0, crafts);
        crowd.run(3.0);
        let places: Vec<_> = crowd
            .members()
            .into_iter()
            .map(|it| crowd.position(it).flat())
            .collect();
        crowd.run(3.0);
        for (craft, place) in crowd.members().into_iter().zip(places) {
            let now = crowd.position(craft).flat();
            assert!(
                place.length() < 1.0 + (crafts as f32).sqrt() && now.distance(place) < 0.02,
                "{crafts}: {place} to {now}"
            );
        }
        assert_eq!(crowd.count(SteeringStatus::Arrived), crafts);
    }
}

fn a_group_settles_round_goals_that_are_too_close_together<V: Land>() {
    for (seed, (crafts, spread)) in
        seeds(1).flat_map(|seed| [(2, 0.3), (12, 0.5), (40, 2.0)].map(|it| (seed, it)))
    {
        let (mut crowd, rng) = (Crowd::<V>::among(&[]), &mut Rng::with_seed(seed));
        for index in 0..crafts {
            crowd.send(
                [
                    vec2(-10.0 - 1.5 * (index % 5) as f32, 1.5 * (index / 5) as f32),
                    anywhere(rng, spread),
                ],
                0.5,
                LIMITS,
            );
        }
        crowd.run_until_all_arrive(60.0, (seed, crafts));
    }
}

fn a_goal_against_a_wall_is_reached_as_nearly_as_it_can_be<V: Land>() {
    for goal in [vec2(2.85, 0.0), vec2(2.8, -2.8), vec2(3.2, 1.0)] {
        let mut crowd = Crowd::<V>::among(&yard().0);
        let craft = crowd.send([vec2(-8.0, -4.0), goal], 0.5, LIMITS);
        crowd.run_until_all_arrive(16.0, goal);
        assert!(crowd.position(craft).flat().distance(goal) < 0.7, "{goal}");
    }
}

#[test]
fn a_craft_stops_within_its_arrival_radius() {
    let mut crowd = Crowd::new();
    let craft = crowd.add(
        Vec2::X * -9.0,
        0.5,
        Steering::new(LIMITS)
            .with_goal(Vec2::ZERO)
            .with_arrival_radius(5.0),
    );
    crowd.run(4.0);
    assert_within(crowd.position(craft).x, -4.9, 0.1);
    assert_eq!(crowd.steering(craft).status(), SteeringStatus::Arrived);
    crowd.steering_mut(craft).set_goal(Vec2::X * 9.0);
    assert_eq!(crowd.steering(craft).status(), SteeringStatus::Moving);
}

#[test]
fn a_group_that_is_led_by_shared_waypoints_does_not_settle_at_them() {
    let (mut crowd, points) = (Crowd::<Vec2>::among(&[]), [Vec2::ZERO, Vec2::Y * 12.0]);
    for index in 0..12 {
        crowd.send(
            [
                vec2(
                    -8.0 - 1.5 * (index % 3) as f32,
                    1.5 * (index / 3 - 2) as f32,
                ),
                points[0],
            ],
            0.5,
            LIMITS,
        );
    }
    while crowd
        .members()
        .into_iter()
        .any(|craft| crowd.steering(craft).goal() == Some(points[0]))
    {
        assert!(crowd.seconds < 30.0);
        crowd.tick();
        for craft in crowd.members() {
            if crowd.position(craft).length() < 0.6 {
                crowd.steering_mut(craft).set_goal(points[1]);
            }
        }
    }
}

fn crafts_of_mixed_sizes_get_through_a_tight_door<V: Land>() {
    for seed in seeds(3) {
        let (mut crowd, rng) = (
            Crowd::<V>::among(
                &[-1.0, 1.0].map(|side| (Vec2::Y * side * 202.5, vec2(0.5, 200.0), 0.0, 0.0)),
            ),
            &mut Rng::with_seed(seed),
        );
        for index in 0..6 {
            let (start, radius) = (
                vec2(
                    -8.0 - 5.0 * (index / 3) as f32,
                    5.0 * (index % 3 - 1) as f32,
                ),
                if seed == 0 {
                    2.0
                } else {
                    between(rng, 0.5, 2.0)
                },
            );
            crowd.send([start, start + Vec2::X * 30.0], radius, LIMITS);
        }
        crowd.run_until_all_arrive(120.0, seed);
    }
}

fn crafts_that_hold_their_ground_are_gone_round<V: Land>() {
    let row = (-5..=5).map(|index| (vec2(-0.1 * (index * index) as f32, 1.2 * index as f32), 0.5));
    for (holders, crafts) in [(vec![(Vec2::ZERO, 3.0)], 50), (row.collect(), 5)] {
        let mut crowd = Crowd::<V>::among(&[]);
        let hold = |&(place, radius): &(Vec2, f32)| {
            crowd.add(
                V::lift(place, radius),
                radius,
                V::steering(LIMITS)
                    .with_goal(V::lift(place, radius))
                    .holding_ground(),
            )
        };
        let tanks: Vec<_> = holders.iter().map(hold).collect();
        for index in 0..crafts {
            let start = vec2(
                -8.0 - 1.5 * (index / 5) as f32,
                1.5 * (index % 5 - 2) as f32,
            );
            crowd.send([start, start + Vec2::X * 30.0], 0.5, LIMITS);
        }
        crowd.run_until_all_arrive(60.0, crafts);
        assert!(
            tanks
                .into_iter()
                .zip(holders)
                .all(|(tank, (place, _))| crowd.position(tank).flat() == place)
        );
    }
}

fn a_craft_steps_aside_from_an_oncoming_box<V: Land>() {
    for seed in seeds(20) {
        let (mut crowd, rng) = (Crowd::<V>::among(&[]), &mut Rng::with_seed(seed));
        let (half, speed) = (
            vec2(between(rng, 0.25, 1.0), between(rng, 1.0, 4.0)),
            between(rng, 0.3, 4.0),
        );
        let block = crowd.build((Vec2::X * 5.0, half, between(rng, -0.3, 0.3), 0.0));
        crowd
            .game
            .insert(block, V::lift(Vec2::NEG_X * speed, 0.0).velocity());
        let y = between(rng, -1.0, 1.0);
        crowd.send([vec2(-10.0, y), vec2(10.0, y)], 0.5, LIMITS);
        crowd.run_until_all_arrive(15.0, (seed, half, speed));
    }
}

/// Sends a box along -x from a point, at some speed up to the `fastest` and at any angle.
fn send_box<V: Land>(crowd: &mut Crowd<V>, from: Vec2, fastest: f32, rng: &mut Rng) {
    let half = vec2(between(rng, 0.5, 2.0), between(rng, 0.5, 3.0));
    let block = crowd.build((
        from,
        half,
        if rng.bool() { 0.0 } else { 3.0 * rng.f32() },
        0.0,
    ));
    crowd.game.insert(
        block,
        V::lift(Vec2::NEG_X * between(rng, 0.5, fastest), 0.0).velocity(),
    );
    if V::AXES == 2 && rng.bool() {
        crowd.game.insert(block, PrecisePosition2d(from.as_dvec2()));
    }
}

fn a_lone_craft_is_neither_clipped_nor_held_up_by_a_box_at_any_angle<V: Land>() {
    for seed in seeds(30) {
        let (mut crowd, rng) = (Crowd::<V>::among(&[]), &mut Rng::with_seed(seed));
        send_box(&mut crowd, Vec2::X * 6.0, 1.4 * LIMITS.max_speed, rng);
        crowd.send(
            [-12.0, 12.0].map(|x| vec2(x, between(rng, -1.0, 1.0))),
            0.5,
            LIMITS,
        );
        crowd.run_until_all_arrive(1.5 * 24.0 / LIMITS.max_speed, seed);
    }
}

fn crafts_get_round_a_box_from_any_places_on_its_front<V: Land>() {
    for seed in seeds(30) {
        let (mut crowd, rng) = (Crowd::<V>::among(&[]), &mut Rng::with_seed(seed));
        let (half, angle) = (
            vec2(between(rng, 0.5, 3.0), between(rng, 0.5, 3.0)),
            between(rng, -1.2, 1.2) * f32::from(rng.bool()),
        );
        let (block, speed) = (
            crowd.build((Vec2::ZERO, half, angle, 0.0)),
            between(rng, 0.1, 0.8) * LIMITS.max_speed,
        );
        crowd
            .game
            .insert(block, V::lift(Vec2::NEG_X * speed, 0.0).velocity());
        // The crafts start side by side, as if they had been swept along.
        let first = between(rng, -half.y - 1.0, half.y);
        for place in 0..rng.u8(1..4) {
            let start = Vec2::from_angle(angle)
                .rotate(vec2(-half.x - 0.55, first + 1.011 * f32::from(place)));
            crowd.send(
                [
                    start,
                    vec2(12.0 + 2.0 * f32::from(place), between(rng, -3.0, 3.0)),
                ],
                0.5,
                LIMITS,
            );
        }
        for craft in crowd.members() {
            crowd
                .game
                .insert(craft, V::lift(Vec2::NEG_X * speed, 0.0).velocity());
        }
        crowd.run_until_all_arrive(60.0 / LIMITS.max_speed, seed);
    }
}

fn a_box_neither_sweeps_a_crowd_along_nor_presses_it_together<V: Land>() {
    for seed in seeds(4) {
        let (mut crowd, rng) = (Crowd::<V>::among(&[]), &mut Rng::with_seed(seed));
        send_box(&mut crowd, Vec2::X * 2.0, 0.8 * LIMITS.max_speed, rng);
        let mut taken = [Vec::new(), Vec::new()];
        for _ in 0..32 {
            let ends = [0, 1].map(|end| {
                free_point(&[], &mut taken[end], rng, Vec2::X * [-12.0, 14.0][end], 5.0)
            });
            crowd.send(ends, 0.5, LIMITS);
        }
        crowd.run_until_all_arrive(100.0 / LIMITS.max_speed, seed);
        assert!(crowd.least_gap > 0.0, "{seed}: {}", crowd.least_gap);
    }
}

#[test]
fn a_craft_that_a_box_pushes_slides_round_one_that_holds_its_ground() {
    let mut crowd = Crowd::<Vec2>::among(&[]);
    let block = crowd.build((Vec2::X * 1.1, vec2(0.5, 1.0), 0.0, 0.0));
    crowd.game.insert(block, Velocity2d(Vec2::NEG_X * 0.7));
    crowd.add(Vec2::Y * 0.9, 0.5, Steering::new(LIMITS));
    let holder = crowd.add(
        vec2(-0.75, 1.65),
        0.5,
        Steering::new(LIMITS).holding_ground(),
    );
    crowd.run(1.0);
    assert!(
        crowd.least_gap > 0.0 && crowd.touched.is_empty(),
        "{}",
        crowd.least_gap
    );
    assert!(
        crowd.position(holder).distance(vec2(-0.75, 1.65)) < 1e-3,
        "{}",
        crowd.position(holder)
    );
}

fn two_crafts_change_places_in_a_dead_end<V: Land>() {
    for width in [1.2, 1.8] {
        let side = |side: f32| {
            (
                vec2(6.0, side * (width / 2.0 + 0.5)),
                vec2(6.0, 0.5),
                0.0,
                0.0,
            )
        };
        let mut crowd = Crowd::<V>::among(&[
            side(-1.0),
            side(1.0),
            (Vec2::X * 12.5, vec2(0.5, 2.0), 0.0, 0.0),
        ]);
        crowd.send([Vec2::X * 2.0, Vec2::X * 5.0], 0.5, LIMITS);
        crowd.send([Vec2::X * -3.0, Vec2::X * 11.0], 0.5, LIMITS);
        crowd.run_until_all_arrive(25.0, width);
        assert_eq!(crowd.arrived(), 2);
    }
}

fn a_gap_of_just_its_own_width_does_not_trap_a_craft<V: Land>() {
    let mut crowd = Crowd::<V>::among(
        &[-1.0, 1.0].map(|side| (Vec2::Y * side * 2.5, vec2(0.5, 2.0), 0.0, 0.0)),
    );
    crowd.send([Vec2::X * -4.0, Vec2::X * 4.0], 0.5, LIMITS);
    crowd.run_until_all_arrive(16.0, "the way round is open");
}

fn a_group_arrives_within_its_radius_of_the_middle_of_a_house<V: Land>() {
    let mut crowd = Crowd::<V>::among(&[
        (Vec2::ZERO, Vec2::splat(2.0), 0.3, 0.0),
        (Vec2::X * -7.0, vec2(0.3, 5.0), 0.0, 0.0),
    ]);
    for index in 0..4 {
        let steering = V::steering(LIMITS)
            .with_goal(V::lift(Vec2::ZERO, 0.5))
            .with_arrival_radius(4.0);
        crowd.add(
            V::lift(vec2(-10.0, 1.5 * index as f32 - 2.0), 0.5),
            0.5,
            steering,
        );
    }
    crowd.run_until_all_arrive(20.0, "the house is in reach");
    assert!(
        crowd
            .members()
            .into_iter()
            .all(|craft| crowd.position(craft).flat().length() < 4.6)
    );
}

fn a_group_surrounds_a_house_to_get_within_its_radius<V: Land>() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let house = [(Vec2::ZERO, Vec2::splat(2.0), rng.f32(), 0.0)];
        let (mut crowd, mut taken) = (Crowd::<V>::among(&house), Vec::new());
        for _ in 0..14 {
            let steering = V::steering(LIMITS)
                .with_goal(V::lift(Vec2::ZERO, 0.5))
                .with_arrival_radius(3.8);
            crowd.add(
                V::lift(
                    free_point(&house, &mut taken, rng, Vec2::X * -11.0, 4.0),
                    0.5,
                ),
                0.5,
                steering,
            );
        }
        crowd.run_until_all_arrive(60.0, seed);
    }
}

fn crafts_that_cannot_get_past_each_other_are_blocked_until_one_goes<V: Land>() {
    let sides = [-1.0, 1.0].map(|side| {
        [
            (Vec2::Y * side, vec2(7.0, 0.3), 0.0, 0.0),
            (Vec2::X * 7.0 * side, vec2(0.3, 1.0), 0.0, 0.0),
        ]
    });
    let mut crowd = Crowd::<V>::among(sides.as_flattened());
    let [one, other] = [-4.0, 4.0].map(|x| crowd.send([Vec2::X * x, Vec2::X * -x], 0.5, LIMITS));
    crowd.run(25.0);
    let places = [one, other].map(|it| crowd.position(it).flat());
    for _ in 0..400 {
        crowd.tick();
        assert_eq!(
            (
                crowd.count(SteeringStatus::Moving),
                crowd.count(SteeringStatus::Blocked) > 0
            ),
            (0, true)
        );
    }
    assert_close(crowd.position(one).flat(), places[0]);
    assert_close(crowd.position(other).flat(), places[1]);
    crowd
        .steering_mut(other)
        .set_goal(V::lift(Vec2::X * 6.0, 0.5));
    crowd.run_until_all_arrive(55.0, "the way is free");
}

fn two_crafts_change_places_in_a_ring_of_one_lane<V: Land>() {
    let cells = (0..49).map(|cell| IVec2::new(cell % 7 - 3, cell / 7 - 3));
    let walls = Vec::from_iter(cells.filter(|cell| cell.abs().max_element() != 2));
    let mut crowd = Crowd::<V>::among(&blocks_of(&walls, 1.4));
    for x in [-1.4, 1.4] {
        crowd.send([vec2(x, 2.8), vec2(-x, 2.8)], 0.5, LIMITS);
    }
    crowd.run_until_all_arrive(90.0, "one can go the long way round");
}

fn a_group_goes_through_a_door_at_the_edge_of_its_radius<V: Land>() {
    let mut crowd =
        Crowd::<V>::among(&[-8.7, 8.7].map(|y| (vec2(-6.0, y), vec2(0.3, 8.0), 0.0, 0.0)));
    for index in 0..6 {
        let steering = V::steering(LIMITS)
            .with_goal(V::lift(Vec2::ZERO, 0.5))
            .with_arrival_radius(6.0);
        crowd.add(
            V::lift(vec2(-11.0, 1.5 * index as f32 - 4.0), 0.5),
            0.5,
            steering,
        );
    }
    crowd.run_until_all_arrive(60.0, "there is room beyond the door");
}

fn a_goal_deep_in_a_sharp_corner_ends_the_order<V: Land>() {
    for (angle, status) in [
        (0.35_f32, SteeringStatus::Arrived),
        (0.12, SteeringStatus::Blocked),
    ] {
        let side = |angle: f32| (Vec2::from_angle(angle) * -6.0, vec2(6.2, 0.02), angle, 0.0);
        let mut crowd = Crowd::<V>::among(&[side(angle), side(-angle)]);
        let craft = crowd.send([Vec2::X * -10.0, Vec2::X * -0.3], 0.5, LIMITS);
        crowd.run(22.0);
        assert_eq!(
            (crowd.steering(craft).status(), crowd.touched.len()),
            (status, 0),
            "{angle}"
        );
    }
}

fn a_craft_that_was_kept_from_its_goal_goes_on_when_the_place_is_free<V: Land>() {
    let mut crowd = Crowd::<V>::among(&[]);
    let steering = V::steering(LIMITS)
        .with_goal(V::lift(Vec2::ZERO, 0.5))
        .with_arrival_radius(0.2);
    let first = crowd.add(
        V::lift(Vec2::ZERO, 0.5),
        0.5,
        steering.clone().holding_ground(),
    );
    let second = crowd.add(V::lift(Vec2::X * 4.0, 0.5), 0.5, steering);
    crowd.run(8.0);
    assert_eq!(crowd.steering(second).status(), SteeringStatus::Blocked);
    crowd
        .steering_mut(first)
        .set_goal(V::lift(Vec2::Y * 9.0, 0.5));
    crowd.run_until_all_arrive(16.0, "the place is free");
    assert!(crowd.position(second).flat().length() <= 0.21);
}

#[test]
fn a_long_craft_that_has_waited_long_takes_a_narrow_gate_and_a_new_order_is_not_blocked() {
    let (walls, gates) = yard();
    let mut crowd = Crowd::<Vec2>::among(&walls);
    let [gate, _] = gates.map(|gate| crowd.build(gate));
    let ship = crowd.game.spawn((
        at(-9.0, 0.0),
        BoundingShape2d::rectangle(vec2(2.6, 0.8)),
        Steering::new(LIMITS).with_goal(Vec2::ZERO),
    ));
    crowd.run(40.0);
    assert_eq!(crowd.steering(ship).status(), SteeringStatus::Blocked);
    crowd.steering_mut(ship).set_goal(Vec2::X * 0.1);
    assert_eq!(crowd.steering(ship).status(), SteeringStatus::Moving);
    crowd.run(40.0);
    crowd.game.world().despawn(gate);
    crowd.run(10.0);
    assert_eq!(crowd.steering(ship).status(), SteeringStatus::Arrived);
}

fn a_craft_leaves_a_wall_that_is_built_on_it<V: Land>() {
    for x in [-9.1, -10.3] {
        let mut crowd = Crowd::<V>::among(&[(Vec2::X * x, Vec2::ONE, 0.0, 0.0)]);
        let craft = crowd.send([Vec2::X * -10.0, Vec2::ZERO], 0.5, LIMITS);
        crowd.run(14.0);
        assert_eq!(
            crowd.steering(craft).status(),
            SteeringStatus::Arrived,
            "{x}: {:?}",
            crowd.position(craft)
        );
    }
}

#[test]
fn a_dense_block_of_crafts_goes_round_a_wall_and_forms_up_again() {
    for (side, pitch, walls) in [(7, 1.1, 1), (10, 1.2, 1), (10, 1.5, 1), (8, 1.2, 2)] {
        // The second wall is just beyond the block's new place.
        let beyond = 11.0 + (side - 1) as f32 / 2.0 * pitch + 1.2;
        let mut crowd = Crowd::<Vec2>::among(
            &[
                (Vec2::ZERO, vec2(0.5, 4.0), 0.0, 0.0),
                (Vec2::X * beyond, vec2(0.5, 9.0), 0.0, 0.0),
            ][..walls],
        );
        for index in 0..side * side {
            let start = (IVec2::new(index % side, index / side).as_vec2()
                - (side - 1) as f32 / 2.0)
                * pitch
                - Vec2::X * 11.0;
            crowd.send([start, start + Vec2::X * 22.0], 0.5, DodgeLimits::new(4.0));
        }
        crowd.run_until_all_arrive(60.0, (side, pitch));
    }
}

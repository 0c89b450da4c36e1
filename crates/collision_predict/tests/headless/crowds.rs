//! Whole crowds that steer: small versions of the benchmark's scenes.

use core::f32::consts::TAU;

use crate::support::{crowds::*, scenes::*, *};

#[test]
fn symmetric_rings_swap_sides() {
    for count in [2, 3, 4, 8, 30] {
        let (mut crowd, radius) = (Crowd::new(), (2.0 * count as f32 / TAU).max(5.0));
        for index in 0..count {
            let place = Vec2::from_angle(TAU * index as f32 / count as f32) * radius;
            crowd.walk(place, -place);
        }
        crowd.assert_all_arrive_within(2.5 * 2.0 * radius);
    }
}

#[test]
fn so_does_a_symmetric_sphere() {
    let mut crowd = Crowd::new();
    let corners = (0..27).map(|index| {
        vec3(
            (index % 3) as f32,
            (index / 3 % 3) as f32,
            (index / 9) as f32,
        ) - 1.0
    });
    for place in corners.filter_map(Vec3::try_normalize) {
        crowd.walk(place * 5.0, place * -5.0);
    }
    crowd.assert_all_arrive_within(25.0);
}

fn block(count: usize, width: usize, spacing: f32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |index| {
        vec2(
            -((index / width) as f32),
            (index % width) as f32 - (width - 1) as f32 / 2.0,
        ) * spacing
    })
}

#[test]
fn two_blocks_cross() {
    let mut crowd = Crowd::new();
    for place in block(16, 4, 1.5) {
        let ends = [place - Vec2::X * 5.0, place + Vec2::X * 10.0];
        crowd.walk(ends[0], ends[1]);
        crowd.walk(vec2(ends[0].y, ends[0].x), vec2(ends[1].y, ends[1].x));
    }
    crowd.assert_all_arrive_within(45.0);
}

/// Four ways to build a wall along x = 0, with a door four bodies wide.
fn door_kinds() -> [fn(&mut Game); 4] {
    [
        |game| {
            [1.0, -1.0]
                .into_iter()
                .for_each(|side| _ = game.spawn(wall([0.0, 2.0 * side], [0.0, 30.0 * side])))
        },
        |game| {
            _ = game.spawn(BoundingShape2d::tiles(
                Vec2::ONE,
                (-30..30)
                    .filter(|y| !(-2..2).contains(y))
                    .map(|y| IVec2::new(0, y)),
            ))
        },
        |game| {
            [17.0, -17.0].into_iter().for_each(|y| {
                _ = game.spawn((at(0.0, y), BoundingShape2d::rectangle(vec2(1.0, 30.0))))
            })
        },
        |game| {
            (3..12)
                .flat_map(|y| [y, -y])
                .for_each(|y| _ = game.spawn(rock(0.0, y as f32)))
        },
    ]
}

#[test]
fn a_crowd_finds_a_door_in_any_kind_of_wall() {
    for door in door_kinds() {
        let mut crowd = Crowd::new();
        door(&mut crowd.game);
        for place in block(20, 5, 1.6) {
            crowd.walk(place - Vec2::X * 4.0, place + Vec2::X * 12.0);
        }
        crowd.assert_all_arrive_within(45.0);
    }
}

#[test]
fn two_crowds_share_a_door() {
    let mut crowd = Crowd::new();
    door_kinds()[0](&mut crowd.game);
    for (place, side) in block(16, 4, 1.6).flat_map(|place| [(place, 1.0), (place, -1.0)]) {
        crowd.walk(
            (place - Vec2::X * 4.0) * side,
            (place + Vec2::X * 12.0) * side,
        );
    }
    crowd.assert_all_arrive_within(80.0);
}

#[test]
fn a_crowd_that_pushes_into_a_corner_stays_out_of_the_walls() {
    let mut crowd = Crowd::new();
    crowd.game.spawn(BoundingShape2d::polyline([
        vec2(-20.0, 12.0),
        vec2(3.0, 0.0),
        vec2(-20.0, -12.0),
    ]));
    for place in block(25, 5, 1.3) {
        crowd.add(
            place - Vec2::X * 5.0,
            0.5,
            Steering::new(DodgeLimits::new(3.0))
                .with_goal(Vec2::X * 2.5)
                .with_priority(1.0 - place.x),
        );
    }
    crowd.run(10.0);
    crowd.assert_orderly();
    assert_eq!(crowd.touched.len(), 0);
    assert!(
        crowd
            .members()
            .into_iter()
            .any(|member| crowd.position(member).x > 1.0)
    );
}

#[test]
fn a_crowd_dodges_fast_shots_on_curves() {
    let hits = [0.0, 5.0].map(|horizon| {
        let (mut crowd, mut rng) = (Crowd::new(), Rng::with_seed(1));
        let places: Vec<_> = block(16, 4, 3.0).collect();
        for &place in &places {
            crowd.add(
                place,
                0.5,
                Steering::new(PERSON.with_horizon(horizon)).with_goal(place),
            );
        }
        for _ in 0..20 {
            let heading = Vec2::from_angle(TAU * rng.f32());
            let acceleration = heading.perp() * between(&mut rng, -5.0, 5.0);
            let velocity = heading * 20.0 - acceleration * 2.0;
            let start = places[rng.usize(..16)] - velocity * 2.0 - acceleration * 2.0;
            crowd.game.spawn((
                bundle(Body::new(start, velocity, 0.2)),
                Acceleration2d(acceleration),
                ExpiresIn(3.0),
            ));
            crowd.run(1.0);
        }
        crowd.assert_orderly();
        crowd.touched.len()
    });
    assert!(hits[0] > 20 && hits[1] <= 1, "{hits:?}");
}

fn mixed_ships<V: Space>(seed: u64, size: f32, thrust: f32) {
    let (mut crowd, mut rng, mut ships) = (
        Crowd::<V>::new(),
        Rng::with_seed(seed),
        Vec::<([V; 2], f32)>::new(),
    );
    while ships.len() < 24 {
        let (ends, radius) = (
            [(); 2].map(|()| in_cube::<V>(&mut rng, size)),
            between(&mut rng, 0.3, 1.5),
        );
        if ships.iter().all(|(theirs, other)| {
            (0..2).all(|end| (ends[end] - theirs[end]).to_world().length() > radius + other + 0.5)
        }) {
            let speed = between(&mut rng, 3.0, 9.0);
            let limits = DodgeLimits::new(speed)
                .with_max_change(speed * thrust * between(&mut rng, 0.5, 2.0) * TICK);
            crowd.add(
                ends[0],
                radius,
                Steering::new(limits)
                    .with_goal(ends[1])
                    .with_priority([0.0, 1.0, 9.0][rng.usize(..3)]),
            );
            ships.push((ends, radius));
        }
    }
    crowd.assert_all_arrive_within(60.0);
}

#[test]
fn ships_of_mixed_sizes_speeds_thrusts_and_priorities_keep_to_their_limits() {
    for (seed, thrust) in [(1, 0.2), (2, 1.0), (3, 8.0)] {
        mixed_ships::<Vec2>(seed, 16.0, thrust);
        mixed_ships::<Vec3>(seed, 7.0, thrust);
    }
}

#[test]
fn two_fleets_that_are_slow_to_stop_meet_head_on() {
    let mut crowd = Crowd::new();
    let limits = DodgeLimits::new(6.0).with_max_change(2.0 * TICK);
    for (place, side) in block(64, 8, 2.0).flat_map(|place| [(place, 1.0), (place, -1.0)]) {
        crowd.add(
            (place - Vec2::X * 22.0) * side,
            0.5,
            Steering::new(limits).with_preferred(Vec2::X * 6.0 * side),
        );
    }
    crowd.run(9.0);
    crowd.assert_orderly();
    assert!(crowd.least_gap < 1.0, "they never met");
}

/// Eight crafts cross a heap of hulls.
fn cross_clutter<V: Space>(seed: u64, thrust: f32) {
    let (mut crowd, mut rng) = (Crowd::<V>::new(), Rng::with_seed(seed));
    for _ in 0..8 {
        let points: Vec<_> = (0..rng.usize(1..5))
            .map(|_| in_cube::<V>(&mut rng, 2.0).to_world())
            .collect();
        let place = Transform::from_translation(in_cube::<V>(&mut rng, 5.0).to_world());
        crowd.game.spawn((place, V::hull(&points, rng.f32() * 0.5)));
    }
    for index in 0..8 {
        let place = V::of(Vec2::from_angle(index as f32 * 0.785).extend(0.0) * 12.0);
        let limits = DodgeLimits::new(4.0).with_max_change(thrust * TICK);
        crowd.add(
            place,
            between(&mut rng, 0.2, 0.7),
            Steering::new(limits).with_goal(-place),
        );
    }
    crowd.assert_all_arrive_within(30.0);
}

#[test]
fn clutter_is_crossed() {
    cross_clutter::<Vec2>(0, f32::INFINITY);
    cross_clutter::<Vec2>(7, 1.5);
    cross_clutter::<Vec3>(1, 1.5);
}

fn pile<V: Space>(spread: f32) {
    let (mut crowd, mut rng) = (Crowd::<V>::new(), Rng::with_seed(4));
    for _ in 0..30 {
        crowd.add(in_cube(&mut rng, spread), 0.5, Steering::new(PERSON));
    }
    crowd.tick();
    assert!(
        crowd
            .members()
            .iter()
            .any(|&member| !crowd.steering(member).is_clear())
    );
    crowd.run(10.0);
    crowd.least_gap = f32::INFINITY;
    crowd.tick();
    assert!(crowd.least_gap > 0.0, "{}", crowd.least_gap);
    assert!(
        crowd
            .members()
            .iter()
            .all(|&member| crowd.steering(member).is_clear())
    );
}

#[test]
fn a_pile_spreads_out() {
    for spread in [0.0, 1.5] {
        pile::<Vec2>(spread);
        pile::<Vec3>(spread);
    }
}

#[test]
fn the_unit_of_length_does_not_matter() {
    let [small, large] = [2_f32.powi(-20), 2_f32.powi(20)].map(|unit| {
        let mut crowd = Crowd::new();
        crowd
            .game
            .spawn((at(0.5 * unit, 0.0), BoundingCircle2d::new(unit)));
        for index in 0..6 {
            let place = Vec2::from_angle(index as f32) * 5.0 * unit;
            crowd.add(
                place,
                0.5 * unit,
                Steering::new(DodgeLimits::new(unit)).with_goal(-place),
            );
        }
        crowd.assert_all_arrive_within(25.0);
        crowd.seconds
    });
    assert_eq!(small, large);
}

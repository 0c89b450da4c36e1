//! What only a craft on the ground in 3D meets: slopes, ledges, things overhead, and several storeys.

use bevy_math::{Dir3, Vec3Swizzles};

use crate::support::{crowds::*, layouts::*, scenes::between, *};

/// A box between two corners. A craft may stand on it if it `is_floor`.
fn block(crowd: &mut Crowd<Vec3>, [low, high]: [[f32; 3]; 2], is_floor: bool) -> Entity {
    let [low, high] = [low, high].map(Vec3::from);
    let entity = crowd.game.spawn((
        Transform::from_translation(low.midpoint(high)),
        BoundingShape3d::cuboid(high - low),
    ));
    crowd.floors.extend(is_floor.then_some(entity));
    entity
}

/// A thin ramp along x between two points, which reaches this `half` width to each side.
fn ramp(crowd: &mut Crowd<Vec3>, ends: [[f32; 3]; 2], half: f32) {
    let offsets = [
        vec3(0.0, 0.0, half),
        vec3(0.0, 0.0, -half),
        vec3(0.0, -0.2, half),
        vec3(0.0, -0.2, -half),
    ];
    let entity = crowd.game.spawn(BoundingShape3d::convex(
        ends.into_iter()
            .flat_map(|end| offsets.map(|it| Vec3::from(end) + it)),
    ));
    crowd.floors.push(entity);
}

/// Adds a ball that stands on one point and is sent to another. It `walks` under gravity, or else is only steered.
fn send(crowd: &mut Crowd<Vec3>, [from, to]: [[f32; 3]; 2], walks: bool) -> Entity {
    let craft = crowd.add(
        Vec3::from(from) + Vec3::Y * 0.5,
        0.5,
        Vec3::steering(LIMITS).with_goal(to.into()),
    );
    if walks {
        crowd
            .game
            .insert(craft, (Walks::default(), Acceleration3d(Vec3::NEG_Y * 9.8)));
    }
    craft
}

/// Checks that a ball gets between two `ends` of the `level` within some `seconds`, whether or not it walks.
#[track_caller]
fn assert_gets_there(level: impl Fn(&mut Crowd<Vec3>), ends: [[f32; 3]; 2], seconds: f32) {
    for walks in [false, true] {
        let mut crowd = Crowd::new();
        level(&mut crowd);
        let craft = send(&mut crowd, ends, walks);
        crowd.run_until_all_arrive(seconds, (ends, walks));
        let place = crowd.position(craft) - Vec3::Y * 0.5;
        assert!(
            place.distance(ends[1].into()) < 0.15,
            "{ends:?}, {walks}: {place}"
        );
    }
}

fn floor(crowd: &mut Crowd<Vec3>) {
    block(crowd, [[-40.0, -1.0, -40.0], [40.0, 0.0, 40.0]], true);
}

#[test]
fn it_goes_under_a_high_beam_and_round_a_low_one() {
    for (height, seconds) in [(1.2, 5.5), (0.8, 12.0)] {
        let level = |crowd: &mut Crowd<Vec3>| {
            floor(crowd);
            block(crowd, [[-1.0, height, -6.0], [1.0, 2.0, 6.0]], false);
        };
        assert_gets_there(level, [[-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]], seconds);
    }
}

#[test]
fn it_crosses_seams_cracks_and_a_rug_but_goes_round_a_kerb_and_a_boulder() {
    let floors = |crowd: &mut Crowd<Vec3>| {
        for [from, to] in [[-9.0, -3.0], [-3.0, 0.0], [0.05, 9.0]] {
            block(crowd, [[from, -1.0, -20.0], [to, 0.0, 20.0]], true);
        }
        block(crowd, [[2.0, 0.0, -20.0], [3.0, 0.05, 20.0]], true);
    };
    let ends = [[-7.0, 0.0, 0.1], [7.0, 0.0, 0.0]];
    assert_gets_there(floors, ends, 7.6);
    assert_gets_there(
        |crowd| {
            floors(crowd);
            block(crowd, [[-2.0, 0.0, -4.0], [-1.0, 0.3, 4.0]], false);
        },
        ends,
        11.0,
    );
    for height in [-2.0, 0.0, 3.2] {
        assert_gets_there(
            |crowd| {
                floors(crowd);
                crowd.game.spawn((
                    Transform::from_xyz(0.0, height, 0.0),
                    BoundingSphere3d::new(3.5),
                ));
            },
            ends,
            11.0,
        );
    }
}

#[test]
fn it_takes_the_bridge_over_a_chasm_and_is_blocked_without_one() {
    let banks = |crowd: &mut Crowd<Vec3>| {
        for [from, to] in [[-9.0, -2.0], [2.0, 9.0]] {
            block(crowd, [[from, -1.0, -9.0], [to, 0.0, 9.0]], true);
        }
    };
    let ends = [[-5.0, 0.0, -4.0], [5.0, 0.0, -4.0]];
    assert_gets_there(
        |crowd| {
            banks(crowd);
            block(crowd, [[-2.0, -0.3, 3.0], [2.0, 0.0, 4.5]], true);
        },
        ends,
        13.0,
    );
    let mut crowd = Crowd::new();
    banks(&mut crowd);
    let craft = send(&mut crowd, ends, true);
    crowd.run(4.0);
    assert_eq!(crowd.steering(craft).status(), SteeringStatus::Blocked);
    assert_within(crowd.position(craft).y, 0.5, 0.01);
}

#[test]
fn it_finds_its_way_between_three_storeys() {
    let house = |crowd: &mut Crowd<Vec3>| {
        floor(crowd);
        for height in [2.5, 5.0] {
            block(
                crowd,
                [[-9.0, height - 0.2, -4.0], [9.0, height, 4.0]],
                true,
            );
            block(crowd, [[5.0, height - 0.2, 4.0], [9.0, height, 7.0]], true);
            ramp(crowd, [[-5.0, height - 2.5, 5.5], [5.0, height, 5.5]], 1.5);
        }
        block(crowd, [[-9.0, 2.3, 4.0], [-5.0, 2.5, 7.0]], true);
    };
    for (from, to, seconds) in [
        (0.0, 2.5, 18.0),
        (2.5, 0.0, 18.0),
        (0.0, 5.0, 30.0),
        (5.0, 0.0, 30.0),
        (2.5, 2.5, 1.0),
    ] {
        assert_gets_there(house, [[0.0, from, 0.0], [0.5, to, 0.0]], seconds);
    }
}

#[test]
fn it_crosses_hills_with_a_town_on_them_that_is_all_one_mesh() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let (blocks, phase) = (
            town(rng)
                .into_iter()
                .map(|(centre, half, angle, _)| (centre, half, angle, 0.0))
                .collect::<Vec<_>>(),
            between(rng, 0.0, 6.0),
        );
        let ends =
            [-12.0, 12.0].map(|x| free_point(&blocks, &mut Vec::new(), rng, Vec2::X * x, 3.0));
        let Some(length) = shortest(&blocks, 0.65, ends) else {
            continue;
        };
        let height = |at: Vec2| 1.2 * (0.25 * at.x + phase).sin() * (0.2 * at.y).cos();
        let node = |index: u32| vec2((index % 41) as f32, (index / 41) as f32) - 20.0;
        let mut points: Vec<_> = (0..41 * 41)
            .map(|index| Vec3::lift(node(index), height(node(index))))
            .collect();
        let mut triangles: Vec<_> = (0..1600)
            .map(|cell| cell / 40 * 41 + cell % 40)
            .flat_map(|at| [[at, at + 1, at + 41], [at + 1, at + 42, at + 41]])
            .collect();
        for &(centre, half, angle, _) in &blocks {
            let (first, corners) = (
                points.len() as u32,
                [half, half.with_x(-half.x), -half, half.with_y(-half.y)],
            );
            points.extend([-2.0, 4.0].into_iter().flat_map(|y| {
                corners.map(|it| Vec3::lift(centre + Vec2::from_angle(angle).rotate(it), y))
            }));
            let sides = (0..4).flat_map(|side| {
                [
                    [side, (side + 1) % 4, side + 4],
                    [(side + 1) % 4, (side + 1) % 4 + 4, side + 4],
                ]
            });
            triangles.extend(
                sides
                    .chain([[4, 5, 6], [4, 6, 7]])
                    .map(|corners| corners.map(|it| first + it)),
            );
        }
        for walks in [false, true] {
            let mut crowd = Crowd::new();
            let level = crowd
                .game
                .spawn(BoundingShape3d::mesh(points.clone(), triangles.clone()));
            crowd.floors.push(level);
            let craft = send(
                &mut crowd,
                [
                    Vec3::lift(ends[0], height(ends[0]) + 0.03),
                    Vec3::lift(ends[1], 0.0),
                ]
                .map(Into::into),
                walks,
            );
            while crowd.steering(craft).status() != SteeringStatus::Arrived {
                crowd.tick();
                let place = crowd.position(craft);
                assert!(
                    crowd.seconds < 0.75 * length,
                    "{seed}, {walks}: {place} to {}",
                    ends[1]
                );
                assert!(
                    clearance(&blocks, place.flat()) > 0.5
                        && (place.y - height(place.flat()) - 0.52).abs() < 0.06,
                    "{seed}, {walks}: {place}"
                );
            }
        }
    }
}

#[test]
fn it_needs_no_floor_and_any_direction_can_be_up() {
    for up in [Dir3::Y, Dir3::Z, Dir3::new(vec3(1.0, -2.0, 0.5)).unwrap()] {
        for has_floor in [false, true] {
            let (mut crowd, turn) = (Crowd::<Vec3>::new(), Quat::from_rotation_arc(Vec3::Y, *up));
            let wall = BoundingShape3d::cuboid(vec3(1.0, 3.0, 12.0));
            crowd.game.spawn((
                Transform::from_translation(up * 1.0).with_rotation(turn),
                wall,
            ));
            let floor = has_floor.then(|| crowd.game.spawn(BoundingShape3d::half_space(*up)));
            let [from, to] = [-5.0, 5.0].map(|x| turn * vec3(x, 0.6, 0.3));
            let craft = crowd.game.spawn((
                Transform::from_translation(from),
                BoundingSphere3d::new(0.5),
                Steering::new(LIMITS).on_ground(up).with_goal(to),
            ));
            crowd.run(10.0);
            assert!(
                crowd.position(craft).distance(to) < 0.05 && crowd.touched.is_empty(),
                "{up:?}, {floor:?}: {}",
                crowd.position(craft)
            );
        }
    }
}

#[test]
fn crafts_on_and_under_a_bridge_do_not_heed_each_other() {
    let mut crowd = Crowd::new();
    floor(&mut crowd);
    block(&mut crowd, [[-9.0, 1.2, -2.0], [9.0, 1.4, 2.0]], true);
    let crafts = [
        [[-5.0, 1.4, 0.0], [5.0, 1.4, 0.0]],
        [[0.0, 0.0, -5.0], [0.0, 0.0, 5.0]],
    ]
    .map(|ends| send(&mut crowd, ends, true));
    crowd.run(2.5);
    assert!(
        crafts
            .iter()
            .all(|&craft| crowd.position(craft).xz().length() < 0.2)
    );
}

#[test]
fn it_steps_aside_from_shots_and_lobs_and_ignores_what_flies_overhead() {
    for seed in seeds(12) {
        let (mut crowd, rng) = (Crowd::among(&[]), &mut Rng::with_seed(seed));
        let (craft, heading) = (
            send(&mut crowd, [[0.0; 3]; 2], seed % 2 == 0),
            Vec3::lift(Vec2::from_angle(between(rng, 0.0, 7.0)), 0.0),
        );
        let (height, pull) = (
            [between(rng, 0.3, 0.8), 2.5][usize::from(seed % 4 == 3)],
            Vec3::NEG_Y * [0.0, 9.8, 0.0][seed as usize % 3],
        );
        let shot = Body::new(
            Vec3::Y * height - heading * 20.0,
            heading * 10.0 - pull,
            0.2,
        );
        crowd
            .game
            .spawn((bundle(shot), Acceleration3d(pull), StopsNothing));
        let mut furthest = 0.0_f32;
        while crowd.seconds < 3.0 {
            crowd.tick();
            furthest = furthest.max(crowd.position(craft).xz().length());
            assert_within(crowd.position(craft).y, 0.5, 0.01);
        }
        assert!(
            crowd.touched.is_empty() && (height < 2.0) == (furthest > 0.0),
            "{seed}: {furthest}"
        );
    }
}

//! Crafts with precise positions steer alike at any distance from the origin.

use bevy_math::{DVec2, DVec3, Dir3, Vec3Swizzles, dvec2};

use crate::large_worlds::{NEPTUNE, precise};
use crate::support::{layouts::seeds, scenes::*, *};

#[test]
fn a_precise_craft_steers_out_of_a_precise_pocket() {
    let (mut game, far) = (Game::with_mover(5.0), dvec2(3e9, -7e8));
    game.world()
        .insert_resource(PredictionOrigin(far.extend(0.0)));
    for (place, size) in [
        (dvec2(3.0, 0.0), vec2(1.0, 13.0)),
        (dvec2(-1.0, 6.0), vec2(9.0, 1.0)),
        (dvec2(-1.0, -6.0), vec2(9.0, 1.0)),
    ] {
        game.spawn((
            PrecisePosition2d(far + place),
            BoundingShape2d::rectangle(size),
        ));
    }
    let ship = game.spawn((
        precise(far, DVec2::ZERO),
        BoundingCircle2d::new(0.5),
        Steering::new(DodgeLimits::new(4.0)).with_goal(Vec2::X * 8.0),
    ));
    game.run(640);
    assert_eq!(game.get::<Steering>(ship).status(), SteeringStatus::Arrived);
    assert!(
        game.get::<PrecisePosition2d>(ship)
            .distance(far + DVec2::X * 8.0)
            < 0.1
    );
}

#[test]
fn precise_fleets_steer_alike_at_any_distance_from_the_origin_and_from_each_other() {
    for seed in 0..3 {
        // An `f32` holds each of these exactly, so each can be a goal.
        let (mut game, homes) = (
            Game::with_mover(5.0),
            [Vec2::ZERO, vec2(1.5e11, 0.0), vec2(-3e9, 4.5e12)],
        );
        // A liner that is slow to stop heeds everything for millions of kilometres round, and strays lie all over.
        let rng = &mut Rng::with_seed(seed);
        let liner = Steering::new(DodgeLimits::new(1e6).with_max_change(1e-3))
            .with_preferred(Vec2::Y * 1e6);
        game.spawn((
            precise(dvec2(7e10, 1e9), DVec2::Y * 1e6),
            BoundingCircle2d::new(50.0),
            liner,
        ));
        for _ in 0..20 {
            let place = in_cube::<Vec2>(rng, NEPTUNE as f32).as_dvec2();
            game.spawn((
                precise(place, DVec2::ZERO),
                BoundingCircle2d::new(0.5),
                Steering2d::new(DodgeLimits::new(4.0)),
            ));
        }
        let fleets = homes.map(|home| {
            let (rng, far) = (&mut Rng::with_seed(seed), home.as_dvec2());
            game.spawn((
                PrecisePosition2d(far + dvec2(-5.0, rng.f64())),
                BoundingShape2d::rectangle(vec2(1.0, 9.0)),
            ));
            game.spawn((
                precise(far + dvec2(9.0, 0.0), dvec2(0.0, 0.1)),
                BoundingCircle2d::new(2.0),
            ));
            Vec::from_iter((0..12).map(|index| {
                let side = [-1.0, 1.0][index % 2];
                let start = dvec2(side * 14.0 + rng.f64(), 0.8 * index as f64 - 5.0);
                let steering = Steering::new(DodgeLimits::new(4.0)).with_goal(home);
                game.spawn((
                    precise(far + start, DVec2::ZERO),
                    BoundingCircle2d::new(0.5),
                    steering,
                ))
            }))
        });
        for tick in 0..1000 {
            game.run(1);
            assert!(
                game.predictions().overlaps().is_empty(),
                "seed {seed}, tick {tick}"
            );
        }
        for (craft, home) in fleets
            .iter()
            .zip(homes)
            .flat_map(|(fleet, home)| fleet.iter().map(move |&it| (it, home)))
        {
            let off = game
                .get::<PrecisePosition2d>(craft)
                .distance(home.as_dvec2());
            assert!(
                off < 4.0 && game.get::<Steering>(craft).status() == SteeringStatus::Arrived,
                "seed {seed}: {off} from {home}"
            );
        }
    }
}

#[test]
fn a_precise_craft_flies_round_a_station_far_from_the_origin() {
    for (bounces, thrust) in [(false, 0.0), (true, 0.0), (false, 0.01), (true, 0.01)] {
        let (mut game, far) = (
            Game::with_mover(5.0),
            DVec3::new(1.5e11 + 700.0, -4e12, 3e9),
        );
        game.spawn((
            PrecisePosition3d(far),
            BoundingShape3d::cuboid(Vec3::splat(4.0)),
        ));
        let ship = game.spawn((
            PrecisePosition3d(far + DVec3::new(-9.0, 0.3, 0.2)),
            PreciseVelocity3d::default(),
            Acceleration3d(Vec3::Y * thrust),
            BoundingSphere3d::new(0.5),
            Steering3d::new(DodgeLimits::new(4.0)).with_preferred(Vec3::X * 4.0),
        ));
        if bounces {
            game.insert(ship, Bounces::new(0.5));
        }
        for _ in 0..400 {
            assert!(
                game.tick_in::<Vec3>()
                    .iter()
                    .all(|hit| hit.impact.time > 0.0)
            );
        }
        let off = **game.get::<PrecisePosition3d>(ship) - far;
        assert!(
            off.x > 9.0 && off.yz().length() < 6.0 && game.get::<Steering3d>(ship).is_clear(),
            "{off} if {bounces} and {thrust}"
        );
    }
}

#[test]
fn precise_crafts_cross_a_random_town_on_the_ground_at_any_distance() {
    const EARTH: f32 = 6.4e6;
    // An `f32` holds each of these exactly, so each can be a goal. The first is on top of a planet that has no precise position.
    let homes = [
        Vec3::Y * EARTH,
        vec3(EARTH, 0.0, 0.0),
        vec3(1.5e11, -2e10, 3e9),
        Vec3::Z * NEPTUNE as f32,
        Vec3::Y * NEPTUNE as f32,
    ];
    for (seed, home) in seeds(2).flat_map(|seed| homes.map(|home| (seed, home))) {
        let (mut game, rng, is_planet) = (
            Game::with_mover(1.0),
            &mut Rng::with_seed(seed),
            home == homes[0],
        );
        let tilt = if is_planet {
            Quat::IDENTITY
        } else {
            Quat::from_rotation_x(0.7 * ((seed + 1) % 3) as f32)
        };
        let place = |x: f32, height: f32, z: f32| {
            PrecisePosition3d(home.as_dvec3() + (tilt * vec3(x, height, z)).as_dvec3())
        };
        let block = |size: Vec3, angle: f32| {
            (
                BoundingShape3d::cuboid(size),
                Transform::from_rotation(tilt * Quat::from_rotation_y(angle)),
            )
        };
        match is_planet {
            true => game.spawn(BoundingSphere3d::new(EARTH)),
            false => game.spawn((place(0.0, -1.0, 0.0), block(vec3(60.0, 2.0, 60.0), 0.0))),
        };
        let houses = [-1.0, 1.0].map(|side| {
            let size = vec3(between(rng, 1.0, 2.0), 4.0, between(rng, 5.0, 9.0));
            game.spawn((
                place(7.0 * side, 1.0, rng.f32()),
                block(size, between(rng, -0.5, 0.5)),
            ))
        });
        // A cart rolls past the crowd that gathers at the goal.
        let cart = game.spawn((
            place(3.5, 1.1, -9.0),
            PreciseVelocity3d((tilt * Vec3::Z * 2.5).as_dvec3()),
            block(Vec3::splat(2.0), 0.0),
        ));
        let (up, falls) = (Dir3::new(tilt * Vec3::Y).unwrap(), seed % 2 == 1);
        let crafts = Vec::from_iter((0..6).map(|index| {
            let start = place(
                [-13.0, 13.0][index % 2] + rng.f32(),
                0.6,
                index as f32 - 2.5,
            );
            let steering = Steering3d::new(DodgeLimits::new(6.0))
                .on_ground(up)
                .with_goal(home);
            let craft = game.spawn((
                start,
                PreciseVelocity3d::default(),
                BoundingSphere3d::new(0.5),
                steering,
            ));
            if falls {
                game.insert(craft, (Walks::default(), Acceleration3d(up * -9.8)));
            }
            craft
        }));
        for tick in 0..500 {
            for hit in game.tick_in::<Vec3>() {
                let is_bad = [hit.a, hit.b]
                    .iter()
                    .all(|it| crafts.contains(it) || houses.contains(it) || *it == cart);
                assert!(
                    !(is_bad && hit.impact.time == 0.0),
                    "seed {seed} at {home} on tick {tick}: {hit:?}"
                );
            }
        }
        for craft in crafts {
            let off = tilt.inverse()
                * (**game.get::<PrecisePosition3d>(craft) - home.as_dvec3()).as_vec3();
            assert!(
                off.xz().length() < 3.0
                    && (off.y - if falls { 0.5 } else { 0.6 }).abs() < 0.05
                    && game.get::<Steering3d>(craft).status() == SteeringStatus::Arrived,
                "seed {seed} at {home}: {off} away"
            );
        }
    }
}

#[test]
fn a_craft_that_is_too_far_from_the_origin_to_steer_on_the_ground_warns() {
    let mut game = Game::with_mover(5.0);
    let steering = Steering3d::new(DodgeLimits::new(4.0)).on_ground(Dir3::Y);
    game.spawn((
        PrecisePosition3d(DVec3::X * 1e14),
        BoundingSphere3d::new(0.5),
        steering,
    ));
    game.run(3);
    logs::assert_one_warning_with(&["Steering", "PredictionOrigin"]);
}

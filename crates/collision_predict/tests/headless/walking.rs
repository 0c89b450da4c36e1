//! Characters that walk.

use crate::support::contacts::{assert_at, gravity, ground, outline, path_of, times_of};
use crate::support::*;

fn walker(x: f32, y: f32, speed: f32) -> impl Bundle {
    (
        bundle(unit([x, y], [speed, 0.0])),
        gravity(10.0),
        Walks::default(),
        Threats::default(),
        ReportsImpacts,
    )
}

/// A round character, a square one and a capsule, each of which reaches 1 below its centre.
fn figures() -> [Option<BoundingShape2d>; 3] {
    [
        None,
        Some(BoundingShape2d::rectangle(vec2(1.0, 2.0))),
        Some(BoundingShape2d::capsule(Vec2::Y * -0.5, Vec2::Y * 0.5, 0.5)),
    ]
}

fn place(game: &Game, entity: Entity) -> Vec2 {
    game.get::<Transform>(entity).translation.truncate()
}

#[test]
fn a_walker_is_warned_of_the_spikes_below_a_ledge() {
    let mut game = Game::new(5.0);
    game.spawn(outline(&[[-10.0, 0.0], [10.0, 0.0], [10.0, -5.0]]));
    let lower = game.spawn(outline(&[[0.0, -5.0], [90.0, -5.0]]));
    let spikes = game.spawn((rock(22.0, -4.0), StopsNothing));
    let walker = game.spawn(walker(0.0, 1.0, 5.0));
    game.tick();
    let threats: Vec<_> = game
        .get::<Threats>(walker)
        .iter()
        .map(|threat| (threat.other, threat.time, threat.contacts_before))
        .collect();
    let [(first, landing, 0), (second, hurt, 1)] = threats[..] else {
        panic!("{threats:?}")
    };
    assert_eq!([first, second], [lower, spikes]);
    assert_within(landing, 3.0, 1e-3);
    assert_within(hurt, 4.0, 1e-3);
}

#[test]
fn a_low_obstacle_is_a_threat_and_a_ramp_is_not() {
    let mut game = Game::new(5.0);
    game.spawn(ground());
    game.spawn(BoundingShape2d::convex([
        vec2(4.0, 0.0),
        vec2(8.0, 1.0),
        vec2(12.0, 0.0),
    ]));
    let spike = game.spawn(BoundingShape2d::convex([
        vec2(18.0, 0.0),
        vec2(18.05, 0.1),
        vec2(18.1, 0.0),
    ]));
    let walker = game.spawn(walker(0.0, 1.0, 4.0));
    game.tick();
    assert!(
        game.get::<Threats>(walker)
            .iter()
            .map(|threat| threat.other)
            .eq([spike]),
        "{:?}",
        game.get::<Threats>(walker)
    );
}

#[test]
fn a_walker_keeps_its_speed_and_its_footing_over_hills() {
    let hills = [
        [-5.0, 0.0],
        [3.0, 0.0],
        [7.0, 3.0],
        [10.0, 3.0],
        [14.0, 0.0],
        [17.0, 1.0],
        [20.0, 0.0],
        [60.0, 0.0],
    ];
    for figure in figures() {
        let mut game = Game::with_mover(5.0);
        game.record::<ImpactOccurred>();
        game.spawn(outline(&hills));
        let walker = game.spawn(walker(0.0, 1.0, 6.0));
        figure
            .into_iter()
            .for_each(|shape| game.insert(walker, shape));
        assert_eq!(game.tick(), []);
        let path = path_of::<Vec2>(&mut game, walker);
        for _ in 0..320 {
            assert_eq!(game.tick(), [], "at {}", place(&game, walker));
            assert_within(game.get::<Velocity2d>(walker).length(), 6.0, 1e-2);
            assert!(
                game.ask::<Vec2, _>(|forecast| forecast.support(walker))
                    .unwrap()
                    .is_some()
            );
        }
        assert_at(place(&game, walker), path.position_at(5.0).into(), 0.02);
        assert_eq!(game.take::<ImpactOccurred>(), []);
    }
}

#[test]
fn a_walker_stands_on_a_slope_stops_at_a_steep_one_and_slides_down_that() {
    let mut game = Game::with_mover(5.0);
    let level = game.spawn(outline(&[
        [-20.0, -10.0],
        [0.0, 0.0],
        [10.0, 0.0],
        [15.0, 10.0],
    ]));
    let walkers = [(-10.0, 0.0, 0.0), (2.0, 1.0, 4.0), (13.0, 30.0, 0.0)]
        .map(|(x, y, speed)| game.spawn((walker(x, y, speed), PredictionLayers::new(2, 1))));
    game.run(200);
    assert_at(
        place(&game, walkers[0]),
        [-10.0, -5.0 + 1.25f32.sqrt()],
        1e-3,
    );
    assert_at(
        place(&game, walkers[1]),
        [10.0 - (5f32.sqrt() - 1.0) / 2.0, 1.0],
        1e-3,
    );
    assert!(place(&game, walkers[2]).x < 9.5);
    assert_eq!(
        game.ask::<Vec2, _>(|forecast| forecast.support(walkers[0]))
            .unwrap()
            .map(|hit| hit.other),
        Some(level)
    );
}

#[test]
fn a_game_that_sets_only_the_sideways_speed_can_stop_turn_and_jump_on_a_slope() {
    for figure in figures() {
        let mut game = Game::with_mover(5.0);
        game.record::<ImpactOccurred>();
        game.spawn(outline(&[[-100.0, -50.0], [100.0, 50.0]]));
        let walker = game.spawn(walker(0.0, 2.0, 0.0));
        figure
            .into_iter()
            .for_each(|shape| game.insert(walker, shape));
        game.run(64);
        assert_eq!(game.take::<ImpactOccurred>().len(), 1);
        let mut travel = 0.0;
        for speed in [5.0, 0.0, -5.0, 3.0, 0.0] {
            let before = place(&game, walker);
            for _ in 0..32 {
                game.world().get_mut::<Velocity2d>(walker).unwrap().x = speed;
                assert_eq!(game.tick(), [], "at a speed of {speed}");
            }
            assert_within(
                place(&game, walker).distance(before),
                speed.abs() / 2.0,
                1e-2,
            );
            travel += speed;
        }
        assert!(travel > 0.0 && game.take::<ImpactOccurred>().is_empty());
        game.world().get_mut::<Velocity2d>(walker).unwrap().y = 5.0;
        assert_within(game.times()[0], 1.0 - 1.0 / 64.0, 1e-3);
        assert_eq!(
            game.ask::<Vec2, _>(|forecast| forecast.support(walker)),
            Ok(None)
        );
    }
}

#[test]
fn a_walker_rides_a_shuttle_and_a_lift() {
    for way in [vec2(4.0, 0.0), vec2(0.0, 4.0), vec2(3.0, -3.0)] {
        let mut game = Game::with_mover(5.0);
        let plan = PlannedPath::waypoints([way, -way], 2.0);
        let platform = game.spawn((
            moving(0.0, 0.0, (way.normalize() * 2.0).into()),
            BoundingShape2d::rectangle(vec2(6.0, 2.0)),
            plan,
        ));
        let walker = game.spawn(walker(0.0, 2.0, 0.0));
        assert_eq!(game.tick(), []);
        let path = path_of::<Vec2>(&mut game, walker);
        (0..256).for_each(|_| assert_eq!(game.tick(), []));
        assert_at(
            place(&game, walker),
            (place(&game, platform) + Vec2::Y * 2.0).into(),
            1e-3,
        );
        assert_at(place(&game, walker), path.position_at(4.0).into(), 1e-3);
    }
}

#[test]
fn one_that_holds_against_a_wall_sees_its_landing() {
    let mut game = Game::new(5.0);
    game.spawn(outline(&[[-10.0, 0.0], [1.0, 0.0], [1.0, 20.0]]));
    let walker = game.spawn(walker(0.0, 6.0, 0.0));
    game.tick();
    assert_within(
        game.get::<Threats>(walker).soonest().unwrap().time,
        1.0,
        1e-4,
    );
}

#[test]
fn a_foot_sensor_hides_no_wall() {
    let mut game = Game::new(5.0);
    game.spawn(outline(&[[-10.0, 0.0], [11.0, 0.0], [11.0, 20.0]]));
    let walker = game.spawn(walker(0.0, 1.0, 5.0));
    game.spawn((
        at(0.0, -1.0),
        BoundingCircle2d::new(0.2),
        StopsNothing,
        ChildOf(walker),
    ));
    assert!(game.times().iter().all(|&time| time > 1.9));
    assert_within(
        game.get::<Threats>(walker).soonest().unwrap().time,
        2.0,
        1e-4,
    );
}

#[test]
fn a_walker_pushes_a_ball_until_that_meets_a_wall() {
    let mut game = Game::with_mover(5.0);
    game.spawn(outline(&[[-10.0, 0.0], [10.0, 0.0], [10.0, 20.0]]));
    let walker = game.spawn(walker(0.0, 1.0, 3.0));
    let ball = game.spawn((
        bundle(unit([4.0, 1.0], [0.0, 0.0])),
        gravity(10.0),
        Bounces::new(0.0),
    ));
    game.run(96);
    assert_within(game.get::<Velocity2d>(walker).x, 3.0, 1e-4);
    game.run(200);
    assert_at(place(&game, ball), [9.0, 1.0], 1e-2);
    assert_at(place(&game, walker), [7.0, 1.0], 1e-2);
}

#[test]
fn a_walker_goes_round_a_planet() {
    let mut game = Game::new(10.0);
    game.spawn((BoundingCircle2d::new(9.0), Attractor::new(1000.0, 9.0)));
    let walker = game.spawn((
        bundle(unit([0.0, 10.0], [core::f32::consts::PI, 0.0])),
        Attracted,
        Walks::default(),
    ));
    assert_eq!(game.tick(), []);
    let path = path_of::<Vec2>(&mut game, walker);
    assert_at(path.position_at(10.0), [0.0, -10.0], 0.05);
    assert_eq!(times_of(&path), []);
}

#[test]
fn a_capsule_crosses_a_bumpy_mesh_with_no_alarm_and_slides_along_its_wall() {
    let (mut game, mut rng) = (Game::with_mover(5.0), Rng::with_seed(4));
    let vertices: Vec<_> = (0..900)
        .map(|index| {
            vec3(
                (index % 30) as f32,
                if index % 30 == 29 {
                    30.0
                } else {
                    0.3 * rng.f32()
                },
                (index / 30) as f32,
            )
        })
        .collect();
    let cells = (0..870).filter(|index| index % 30 != 29);
    let level = game.spawn(BoundingShape3d::mesh(
        vertices,
        cells.flat_map(|at| [[at, at + 1, at + 30], [at + 1, at + 31, at + 30]]),
    ));
    let shape = BoundingShape3d::capsule(Vec3::Y * -0.5, Vec3::Y * 0.5, 0.4);
    let walker = game.spawn((
        Transform::from_xyz(3.0, 1.3, 3.0),
        shape,
        Velocity3d(vec3(4.0, 0.0, 1.0)),
        Acceleration3d(Vec3::NEG_Y * 10.0),
        Spin3d(Vec3::Y),
        Walks::default(),
    ));
    game.run(32);
    for _ in 0..500 {
        for hit in game.tick_in::<Vec3>() {
            assert!(
                hit.other(walker) == Some(level) && hit.impact.point.x > 27.9,
                "{hit:?}"
            );
        }
        assert!(!game.is_truncated::<Vec3>());
    }
    let end = game.get::<Transform>(walker).translation;
    assert!(
        end.x > 27.0 && end.x < 27.8 && end.z > 10.0 && end.y < 1.5,
        "{end}"
    );
    assert_eq!(game.get::<Spin3d>(walker).0, Vec3::Y);
}

#[test]
fn holding_against_a_wall_is_one_impact_until_the_walker_leaves_it() {
    let mut game = Game::with_mover(1.0);
    game.record::<ImpactOccurred>();
    game.spawn(outline(&[[-20.0, 0.0], [3.0, 0.0], [3.0, 10.0]]));
    let walker = game.spawn(walker(0.0, 1.0, 0.0));
    let mut hold = |speed: f32| {
        for _ in 0..64 {
            game.world().get_mut::<Velocity2d>(walker).unwrap().x = speed;
            game.run(1);
        }
        game.take::<ImpactOccurred>().len()
    };
    assert_eq!([5.0, 0.0, 5.0, -1.0, 5.0].map(&mut hold), [1, 0, 0, 0, 1]);
}

#[test]
fn a_low_spike_and_a_flying_wedge_are_threats_though_their_faces_could_be_walked_on() {
    for (width, height, speed) in [(2.0, 0.5, 0.0), (2.0, 0.9, 0.0), (20.0, 5.0, -20.0)] {
        let mut game = Game::new(5.0);
        game.spawn(outline(&[[-50.0, 0.0], [50.0, 0.0]]));
        let corners = [Vec2::ZERO, vec2(width / 2.0, height), vec2(width, 0.0)];
        let spike = game.spawn((
            moving(10.0, 0.0, [speed, 0.0]),
            BoundingShape2d::convex(corners),
            PredictionLayers::new(2, 4),
        ));
        let walker = game.spawn((walker(0.0, 1.0, 4.0), PredictionLayers::new(4, u32::MAX)));
        game.run(1);
        assert_eq!(
            game.get::<Threats>(walker)
                .soonest()
                .map(|threat| threat.other),
            Some(spike),
            "{height}"
        );
    }
}

#[test]
fn a_jump_at_a_steep_slope_does_not_climb_it() {
    for degrees in [50.0_f32, 70.0, 80.0] {
        let mut game = Game::with_mover(0.0);
        let top = vec2(3.0, 0.0) + Vec2::from_angle(degrees.to_radians()) * 200.0;
        game.spawn(outline(&[[-20.0, 0.0], [3.0, 0.0], top.into()]));
        let walker = game.spawn(walker(1.0, 1.0, 0.0));
        game.world().get_mut::<Velocity2d>(walker).unwrap().y = 3.0;
        for _ in 0..200 {
            game.world().get_mut::<Velocity2d>(walker).unwrap().x = 5.0;
            game.run(1);
            assert!(place(&game, walker).y < 1.46, "{degrees}");
        }
        assert_within(place(&game, walker).y, 1.0, 1e-3);
    }
}

#[test]
fn a_landing_that_falls_on_a_tick_is_reported() {
    for (pull, jump) in [(10.0, 10.0), (20.0, 10.0), (1000.0, 500.0)] {
        let mut game = Game::with_mover(0.0);
        game.record::<ImpactOccurred>();
        game.spawn(outline(&[[-20.0, 0.0], [20.0, 0.0]]));
        let walker = game.spawn(walker(0.0, 1.0, 0.0));
        game.insert(walker, (gravity(pull), Velocity2d(Vec2::Y * jump)));
        game.run(160);
        assert_eq!(game.take::<ImpactOccurred>().len(), 1, "{pull}");
    }
}

#[test]
fn an_idle_walker_stays_on_a_platform_that_its_game_stops_or_turns() {
    for way in [vec2(3.0, 0.0), vec2(3.0, 3.0), vec2(0.0, -3.0)] {
        for is_held in [false, true] {
            let mut game = Game::with_mover(0.0);
            let platform = game.spawn((
                at(0.0, -0.5),
                BoundingShape2d::rectangle(vec2(6.0, 1.0)),
                Velocity2d::default(),
            ));
            let walker = game.spawn(walker(0.0, 1.0, 0.0));
            for tick in 0..200 {
                game.insert(platform, Velocity2d(way * [1.0, -1.0, 0.0, 1.0][tick / 50]));
                if is_held {
                    game.world().get_mut::<Velocity2d>(walker).unwrap().x = 0.0;
                }
                game.run(1);
            }
            assert_at(
                place(&game, walker) - place(&game, platform),
                [0.0, 1.5],
                1e-2,
            );
        }
    }
}

#[test]
fn a_walker_that_will_graze_a_corner_has_no_support_in_the_air() {
    let mut game = Game::new(5.0);
    game.spawn((at(0.5, -0.5), BoundingShape2d::rectangle(Vec2::ONE)));
    let walkers = [(-0.9999, 0.2), (0.5, 1.2)]
        .map(|(x, y)| game.spawn((walker(x, y, 0.0), PredictionLayers::new(2, 1))));
    game.run(1);
    for walker in walkers {
        assert_eq!(
            game.ask::<Vec2, _>(|forecast| forecast.support(walker)),
            Ok(None)
        );
    }
}

#[test]
fn a_character_that_its_game_presses_round_a_corner_reports_that_corner_once() {
    for height in [1.1, 1.2, 1.3] {
        let mut game = Game::with_mover(1.0);
        game.record::<ImpactOccurred>();
        game.spawn(BoundingShape2d::tiles(
            Vec2::ONE,
            (-9..9).map(|x| IVec2::new(x, -5)).chain([IVec2::new(0, 0)]),
        ));
        let place = moving(-0.52, height, [0.0, 0.0]);
        let walker = game.spawn((
            place,
            BoundingCircle2d::new(0.5),
            gravity(10.0),
            Walks::default(),
            ReportsImpacts,
        ));
        for _ in 0..32 {
            game.world().get_mut::<Velocity2d>(walker).unwrap().x = 2.0;
            game.run(1);
        }
        assert_eq!(
            game.take::<ImpactOccurred>().len(),
            1,
            "from a height of {height}"
        );
    }
}

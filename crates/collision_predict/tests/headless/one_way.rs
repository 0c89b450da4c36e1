//! Platforms that can be passed from below.

use crate::support::contacts::{assert_at, assert_times, gravity, ground, path_of, times_of};
use crate::support::*;

fn platform(x: f32, top: f32, width: f32) -> impl Bundle {
    (
        BoundingShape2d::rectangle(vec2(width, 1.0)),
        Transform::from_xyz(x, top - 0.5, 0.0),
        OneWay,
    )
}

fn jumper(x: f32, velocity: [f32; 2]) -> impl Bundle {
    (
        bundle(unit([x, 1.0], velocity)),
        gravity(10.0),
        Walks::default(),
        ReportsImpacts,
    )
}

#[test]
fn a_jump_lands_on_the_platform_only_if_it_clears_the_top() {
    // The jumper's feet rise by 5.
    for (top, landing) in [(3.2, 1.6), (4.95, 1.1), (5.05, 2.0), (7.0, 2.0)] {
        let mut game = Game::new(3.0);
        game.spawn(ground());
        game.spawn(platform(0.0, top, 20.0));
        let jumper = game.spawn(jumper(0.0, [1.0, 10.0]));
        game.tick();
        let path = path_of::<Vec2>(&mut game, jumper);
        assert_at(
            path.position_at(3.0),
            [3.0, if landing < 2.0 { top + 1.0 } else { 1.0 }],
            1e-3,
        );
        // A hop as low as the second is no impact.
        if top != 4.95 {
            assert_times(&times_of(&path), &[landing]);
        }
    }
}

#[test]
fn a_turned_platform_is_a_door_that_lets_balls_through_one_way() {
    let mut game = Game::new(3.0);
    let door = Transform::from_rotation(Quat::from_rotation_z(core::f32::consts::FRAC_PI_2));
    game.spawn((BoundingShape2d::rectangle(vec2(40.0, 2.0)), door, OneWay));
    let balls = [(-6.0, 4.0), (6.0, -4.0)]
        .map(|(x, speed)| game.spawn((bundle(unit([x, x], [speed, 0.0])), Bounces::new(1.0))));
    game.tick();
    assert_at(
        path_of::<Vec2>(&mut game, balls[0]).position_at(3.0),
        [-10.0, -6.0],
        1e-3,
    );
    assert_at(
        path_of::<Vec2>(&mut game, balls[1]).position_at(3.0),
        [-6.0, 6.0],
        1e-3,
    );
}

#[test]
fn random_jumps_among_platforms_end_where_they_were_predicted_to() {
    let mut on_platforms = 0;
    for seed in 0..30 {
        let (mut game, mut rng) = (Game::with_mover(4.0), fastrand::Rng::with_seed(seed));
        game.record::<ImpactOccurred>();
        game.spawn(ground());
        for _ in 0..8 {
            game.spawn(platform(
                30.0 * rng.f32() - 15.0,
                1.5 + 9.0 * rng.f32(),
                3.0 + 9.0 * rng.f32(),
            ));
        }
        let jumper = game.spawn(jumper(
            -4.0 * rng.f32(),
            [3.0 * rng.f32(), 6.0 + 9.0 * rng.f32()],
        ));
        if seed % 2 == 0 {
            game.world()
                .entity_mut(jumper)
                .insert(BoundingShape2d::rectangle(vec2(1.0, 2.0)))
                .remove::<BoundingCircle2d>();
        }
        game.tick();
        let path = path_of::<Vec2>(&mut game, jumper);
        game.run(192);
        let place = game.get::<Transform>(jumper).translation.truncate();
        assert!(
            place.distance(path.position_at(3.0)) < 0.05,
            "seed {seed}: {place} is not {}",
            path.position_at(3.0)
        );
        assert!(
            path.contacts()
                .iter()
                .all(|hit| hit.impact.normal.y <= -0.5),
            "seed {seed}"
        );
        let landings = path
            .contacts()
            .iter()
            .filter(|hit| hit.impact.time < 3.0)
            .map(|hit| hit.other);
        let events = game.take::<ImpactOccurred>();
        assert!(
            events.iter().map(|it| it.other).eq(landings),
            "seed {seed}: {events:?}"
        );
        on_platforms += usize::from(place.y > 2.0);
    }
    assert!(on_platforms >= 10, "{on_platforms}");
}

#[test]
fn a_row_of_tiles_holds_a_jumper_only_on_its_top() {
    // The jumper's feet rise by 5, which is into the first row and over the second.
    for (bottom, height) in [(4.0, 1.0), (1.5, 4.5)] {
        let mut game = Game::new(3.0);
        game.spawn(ground());
        game.spawn((
            BoundingShape2d::tiles(Vec2::splat(2.0), (-5..5).map(|x| IVec2::new(x, 0))),
            at(0.0, bottom),
            OneWay,
        ));
        let jumper = game.spawn(jumper(0.0, [1.0, 10.0]));
        game.tick();
        assert_at(
            path_of::<Vec2>(&mut game, jumper).position_at(3.0),
            [3.0, height],
            1e-3,
        );
    }
}

#[test]
fn a_walker_goes_through_a_low_platform_and_is_not_lifted_onto_it() {
    let mut game = Game::with_mover(3.0);
    game.spawn(ground());
    game.spawn(platform(6.0, 0.3, 8.0));
    let walker = game.spawn((
        BoundingShape2d::rectangle(vec2(1.0, 2.0)),
        at(0.0, 1.0),
        Velocity2d(Vec2::X * 3.0),
        gravity(10.0),
        Walks::default(),
    ));
    game.run(128);
    assert_within(game.get::<Transform>(walker).translation.y, 1.0, 1e-3);
}

#[test]
fn a_round_walker_is_not_stopped_by_the_end_of_a_platform() {
    for top in 1..20 {
        let mut game = Game::new(3.0);
        game.spawn(ground());
        game.spawn(platform(6.0, 0.05 * top as f32, 8.0));
        let walker = game.spawn(jumper(0.0, [3.0, 0.0]));
        game.tick();
        assert!(
            path_of::<Vec2>(&mut game, walker).position_at(3.0).x > 8.0,
            "{top}"
        );
    }
}

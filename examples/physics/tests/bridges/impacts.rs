//! `ImpactOccurred` comes when the engine stops or turns a body.

use bevy::prelude::*;
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::Vector;
use crate::thing::{Form, Kind, Thing};

#[derive(Resource, Default)]
struct Reported(Vec<[Entity; 2]>);

/// Throws a `thing` at a `target`, and checks that an impact is reported as the engine's own contact starts. Another may come only
/// if the engine starts another, as when a box hops.
#[track_caller]
fn assert_reported_once(target: Thing, thing: Thing, restitution: f32, seconds: f32) {
    let mut game = Game::new();
    game.app.init_resource::<Reported>().add_observer(
        |hit: On<ImpactOccurred>, mut all: ResMut<Reported>| all.0.push([hit.entity, hit.other]),
    );
    let bounciness = glue::restitution(restitution);
    let pair = [
        game.spawn_with(thing, (bounciness, ReportsImpacts)),
        game.spawn_with(target, bounciness),
    ];
    let mut reported_at = None;
    while game.now() < seconds {
        game.frame();
        if !game.world().resource::<Reported>().0.is_empty() {
            reported_at.get_or_insert(game.now());
        }
    }
    let reported = core::mem::take(&mut game.world().resource_mut::<Reported>().0);
    assert!(reported.iter().all(|&it| it == pair));
    assert!(
        (1..=game.touches.len()).contains(&reported.len()),
        "{} for {:?}: {thing:?}",
        reported.len(),
        game.touches
    );
    assert!(
        (reported_at.unwrap() - game.touches[0].time).abs() < 0.06,
        "{thing:?} at {reported_at:?}, not {:?}",
        game.touches
    );
}

#[test]
fn a_throw_at_a_wall_is_reported_once_whether_or_not_it_bounces() {
    let mut rng = Rng::with_seed(1);
    for restitution in [0.0, 0.0, 0.0, 0.3, 0.6, 1.0] {
        let speed = 3.0 + 20.0 * rng.f32();
        let wall = Thing::wall(0.5 + speed * (0.2 + 0.1 * rng.f32()));
        assert_reported_once(
            wall,
            Thing::ball(0.0, 0.0).moving(speed, 2.0),
            restitution,
            0.6,
        );
    }
}

#[test]
fn a_landing_is_reported_once_though_the_body_then_rests_or_rolls() {
    let mut rng = Rng::with_seed(2);
    for ground in [
        Thing::floor(),
        Thing::new(Form::Level(20.0), Vec3::ZERO).of_kind(Kind::Static),
    ] {
        for speed in [0.0, 3.0] {
            for thing in [Thing::ball, Thing::block] {
                assert_reported_once(
                    ground,
                    thing(4.0, 0.8 + 2.0 * rng.f32()).moving(speed, 0.0),
                    0.0,
                    1.5,
                );
            }
        }
    }
}

#[test]
fn a_bounce_is_reported_though_the_engine_turns_the_ball_short_of_the_wall() {
    // The wall is reached at each twelfth of a step.
    for twelfths in 0..12 {
        let wall = Thing::wall(0.5 + 3.0 * (6.0 + twelfths as f32 / 12.0) / 64.0);
        assert_reported_once(wall, Thing::ball(0.0, 0.0).moving(3.0, 0.0), 0.8, 0.25);
    }
}

#[test]
fn a_ball_that_bounces_beside_a_sensor_truncates_no_tick() {
    let mut game = Game::new();
    game.spawn_with(Thing::floor(), glue::restitution(0.6));
    for index in 0..24 {
        let x = 10.0 * index as f32;
        game.spawn_with(
            Thing::new(
                Form::Ball(0.3),
                vec3(x + 0.27 + 0.002 * (index % 4) as f32, 0.8, 0.0),
            )
            .of_kind(Kind::Static),
            glue::Sensor,
        );
        let start = vec3(x - 0.407, 0.637 + 0.002 * (index / 4) as f32, 0.0);
        game.spawn_with(
            Thing::new(Form::Ball(0.33), start).moving(3.23, -3.507),
            glue::restitution(0.6),
        );
    }
    for _ in 0..8 {
        game.frame();
        assert!(
            !game
                .world()
                .resource::<Predictions<Vector>>()
                .is_truncated()
        );
    }
}

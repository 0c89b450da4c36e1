//! `ImpactOccurred` comes when the engine stops or turns a body.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::{Vector, in_3d};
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

/// Throws spinning balls at a floor, or at other balls that have these `height`s over it and this velocity. Returns how far each ball
/// is from its predicted path after 0.6 s, from the least to the most.
fn errors_after_bounces(target: Option<(f32, Vec3)>) -> Vec<f32> {
    let (mut game, mut rng, lively) = (Game::new(), Rng::with_seed(3), glue::restitution(0.7));
    let floor = Thing::new(Form::Box(vec3(40.0, 2.0, 40.0)), Vec3::NEG_Y).of_kind(Kind::Static);
    game.spawn_with(floor, lively);
    let mut between = |low: f32, high: f32| low.lerp(high, rng.f32());
    let mut balls = Vec::new();
    for index in 0..30 {
        let velocity = vec3(between(-4.0, 4.0), between(-8.0, -2.0), 0.0);
        let place = vec3(
            between(-0.5, 0.5),
            between(0.8, 1.1) + target.map_or(0.0, |it| it.0),
            0.0,
        );
        let thrown = Thing {
            velocity,
            spin: Vec3::Z * between(-10.0, 10.0),
            ..Thing::new(Form::Ball(between(0.25, 0.5)), place - velocity * 0.2)
        };
        let struck = target.map(|(height, velocity)| Thing {
            velocity,
            spin: Vec3::NEG_Z * velocity.x / 0.4,
            ..Thing::new(Form::Ball(0.4), Vec3::Y * height)
        });
        for ball in [thrown].into_iter().chain(struck) {
            balls.push(game.spawn_with(ball, (glue::layers(2 << index, 1 | 2 << index), lively)));
        }
    }
    game.run(0.05);
    let (start, asked) = (game.now(), balls.clone());
    let ask = move |forecast: Forecast<Vector>| {
        let path = |&ball: &Entity| forecast.path(&forecast.probe(ball).unwrap()).unwrap();
        asked.iter().map(path).collect::<Vec<_>>()
    };
    let paths = game.world().run_system_once(ask).unwrap();
    assert!(
        paths
            .iter()
            .filter(|path| !path.contacts().is_empty())
            .count()
            >= 25
    );
    game.run(0.6);
    let seconds = game.now() - start;
    let error = |(&ball, path): (&Entity, &PredictedPath<Vector>)| {
        in_3d(path.position_at(seconds))
            .distance(game.entity(ball).get::<Transform>().unwrap().translation)
    };
    let mut errors: Vec<_> = balls.iter().zip(&paths).map(error).collect();
    errors.sort_by(f32::total_cmp);
    errors
}

#[test]
fn a_bounce_off_a_floor_or_a_falling_ball_is_the_engines_to_a_millimetre() {
    for target in [None, Some((20.0, Vec3::ZERO))] {
        let errors = errors_after_bounces(target);
        assert!(errors[errors.len() - 1] < 1e-3, "{errors:?}");
    }
}

#[test]
fn most_bounces_off_a_rolling_ball_are_the_engines_to_two_millimetres() {
    let errors = errors_after_bounces(Some((0.4, Vec3::X * 0.5)));
    assert!(
        errors[errors.len() * glue::REPLAYED_PER_CENT / 100] < 2e-3,
        "{errors:?}"
    );
}

#[test]
fn an_impact_is_passed_along_a_row_of_balls_that_lie_slightly_apart() {
    let mut game = Game::new();
    glue::set_gravity(game.world(), Vec3::ZERO);
    let ball = |index: u8| Thing::new(Form::Ball(0.5), Vec3::X * 1.25 * f32::from(index));
    let row: Vec<_> = (0..10)
        .map(|index| game.spawn_with(ball(index), glue::restitution(0.95)))
        .collect();
    game.spawn_with(
        Thing::new(Form::Ball(0.5), Vec3::X * -3.0).moving(8.0, 0.0),
        glue::restitution(0.95),
    );
    game.run(0.05);
    game.assert_keeps_its_path(row[9], 1.5, 0.1);
    assert!(
        game.entity(row[9])
            .get::<Transform>()
            .unwrap()
            .translation
            .x
            > 14.0
    );
}

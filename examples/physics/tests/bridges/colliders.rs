//! Colliders become the same shapes, on the same layers.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::{Game, collider};
use super::glue::{self, parry};
use super::space::{Ball, Shape, Vector, angular, every_shape, rotation, vector};
use crate::thing::{Form, Kind, Thing};

/// Checks that random points are as far from the scene's only body as they are from the engine's own scaled collider.
fn assert_same_shape(game: &mut Game, entity: Entity, (position, turn): (Vec3, Vec3), name: &str) {
    let shape = glue::scaled_shape(game.entity(entity).get().unwrap()).clone();
    let (pose, mut rng, mut outside) = (
        parry::math::Pose::new(vector(position), angular(turn)),
        Rng::with_seed(2),
        0,
    );
    for _ in 0..40 {
        let point = vector(position + vec3(rng.f32(), rng.f32(), rng.f32()) * 10.0 - 5.0);
        let distance = shape
            .project_point(&pose, point, true)
            .point
            .distance(point);
        let mut touches = |radius: f32| {
            let probe = Probe::new(Body::new(point, Vector::ZERO, radius), 0.0);
            let ask = move |forecast: Forecast<Vector>| !forecast.hits(&probe).unwrap().is_empty();
            game.world().run_system_once(ask).unwrap()
        };
        assert!(touches(distance + 1e-3), "{name} falls short of {point}");
        if distance > 0.02 {
            outside += 1;
            assert!(
                !touches(distance - 0.02),
                "{name} stands proud toward {point}"
            );
        }
    }
    assert!(outside > 5, "{name}");
}

#[test]
fn every_kind_of_collider_keeps_its_shape_at_any_scale() {
    let (position, turn) = (vec3(3.0, -2.0, 1.0), vec3(0.4, -0.9, 0.7));
    let mut game = Game::new();
    for (name, shape) in every_shape!() {
        let place = Transform::from_translation(position).with_rotation(rotation(turn));
        let entity = game
            .world()
            .spawn((glue::Collider::from(shape), place))
            .id();
        for scale in [Vec3::ONE, Vec3::splat(1.5), vec3(2.0, 0.5, 1.25)] {
            game.entity(entity).insert(place.with_scale(scale));
            game.frame();
            assert_same_shape(
                &mut game,
                entity,
                (position, turn),
                &format!("{name} at {scale}"),
            );
        }
        game.world().despawn(entity);
    }
}

#[test]
fn a_child_collider_takes_the_scale_of_its_parent() {
    let mut game = Game::new();
    let place = Transform::from_rotation(rotation(Vec3::Z * 0.5)).with_scale(Vec3::splat(2.0));
    let parent = game
        .world()
        .spawn((glue::kind(Kind::Kinematic), place))
        .id();
    let within = Transform::from_xyz(1.0, 0.5, 0.0)
        .with_rotation(rotation(Vec3::Z * 0.3))
        .with_scale(vec3(1.0, 0.5, 1.0));
    let child = game
        .world()
        .spawn((
            collider(Form::Box(vec3(2.0, 1.0, 0.5))),
            within,
            ChildOf(parent),
        ))
        .id();
    game.run(0.05);
    assert_same_shape(
        &mut game,
        child,
        (place * within.translation, Vec3::Z * 0.8),
        "the child",
    );
}

#[test]
fn a_ball_stays_a_ball_and_a_margin_widens_it() {
    let mut game = Game::new();
    let ball = game.spawn_with(Thing::ball(0.0, 0.0), glue::margin(0.25));
    game.frame();
    assert_eq!(game.entity(ball).get(), Some(&Ball::new(0.75)));
    assert!(!game.entity(ball).contains::<Shape>());
}

#[test]
fn layers_carry_over_to_each_collider() {
    let mut game = Game::new();
    let floor = game.spawn_with(Thing::floor(), glue::layers(1, 1));
    let ghost = game.spawn_with(Thing::ball(0.0, 9.0), glue::layers(2, u32::MAX));
    // The child collider has the engine's default layers, and not the layers of its rigid body.
    let foot = game
        .world()
        .spawn((
            collider(Form::Ball(0.2)),
            Transform::default(),
            ChildOf(ghost),
            glue::events(),
        ))
        .id();
    game.run(0.05);
    assert_eq!(game.time_to([ghost, floor]), None);
    game.assert_on_time([foot, floor]);
}

#[test]
fn a_sensor_is_predicted_but_stops_nothing() {
    let mut game = Game::new();
    let [gate, floor] =
        [Thing::block(0.0, 4.0).of_kind(Kind::Static), Thing::floor()].map(|it| game.spawn(it));
    let ball = game.spawn_with(Thing::ball(0.0, 12.0), StopsAtImpact);
    game.frame();
    assert_eq!(game.time_to([ball, floor]), None);
    game.entity(gate).insert(glue::Sensor);
    game.frame();
    assert!(game.time_to([ball, gate]).is_some());
    game.assert_on_time([ball, floor]);
}

#[test]
fn what_a_disabled_body_lets_through_goes_on_to_the_floor() {
    let mut game = Game::new();
    game.spawn_with(Thing::block(0.0, 4.0), glue::RigidBodyDisabled);
    let pair = [
        game.spawn_with(Thing::ball(0.0, 12.0), StopsAtImpact),
        game.spawn(Thing::floor()),
    ];
    game.run(0.05);
    game.assert_on_time(pair);
}

#[test]
fn a_mirrored_collider_lies_as_the_engine_has_it() {
    for scale in [
        vec3(1.0, -1.0, 1.0),
        vec3(-1.0, 1.0, 1.0),
        vec3(-1.0, -1.0, 1.0),
    ] {
        let mut game = Game::new();
        let arm =
            parry::shape::SharedShape::capsule(Vector::ZERO, vector(vec3(0.0, 4.0, 0.0)), 0.5);
        // The collider has no rigid body, because avian would flip a mirrored rigid body on every tick.
        let post = game
            .world()
            .spawn((glue::Collider::from(arm), Transform::from_scale(scale)))
            .id();
        let ball = game.spawn(Thing::ball(0.0, 16.0));
        game.run(0.1);
        game.assert_on_time([ball, post]);
    }
}

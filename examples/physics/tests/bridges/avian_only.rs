//! Tests of the features that only avian has.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::engine::{
    dynamics::integrator::CustomVelocityIntegration, physics_transform::PhysicsTransformConfig,
    prelude::*,
};
use super::game::{Game, collider};
use super::glue;
use super::space::vector;
use crate::thing::{Form, Kind, Thing};

#[test]
fn thrust_turns_with_its_body() {
    let thrust = vector(Vec3::X * 5.0);
    for (kind, spin) in [
        (Kind::Dynamic, 0.5),
        (Kind::Kinematic, 0.0),
        (Kind::Kinematic, 3.0),
    ] {
        let mut game = Game::new();
        let ship = Thing::ball(0.0, 0.0).of_kind(kind).spinning(Vec3::Z * spin);
        let ship = match kind {
            Kind::Dynamic => game.spawn_with(ship, ConstantLocalForce(thrust)),
            _ => game.spawn_with(ship, ConstantLocalLinearAcceleration(thrust)),
        };
        game.run(0.1);
        game.assert_keeps_its_path(ship, 3.0, 0.05);
    }
}

#[test]
fn a_speed_limit_carries_over() {
    let mut game = Game::new();
    let ball = game.spawn_with(Thing::ball(0.0, 0.0).moving(5.0, 0.0), MaxLinearSpeed(8.0));
    game.run(0.1);
    game.assert_keeps_its_path(ball, 3.0, 0.02);
}

#[test]
fn a_body_whose_velocity_the_game_integrates_feels_no_gravity() {
    let mut game = Game::new();
    let ball = Thing::ball(0.0, 0.0).moving(5.0, 0.0);
    let ball = game.spawn_with(ball, (CustomVelocityIntegration, LinearDamping(1.0)));
    game.run(0.1);
    game.assert_keeps_its_path(ball, 2.0, 0.003);
}

#[test]
fn a_collider_that_the_game_gives_to_a_body_goes_with_it() {
    let mut game = Game::new();
    let (body, floor) = (
        game.spawn(Thing::ball(0.0, 20.0)),
        game.spawn(Thing::floor()),
    );
    game.entity(body).with_child(Transform::default());
    let stray = (
        collider(Form::Ball(1.0)),
        Transform::from_xyz(0.0, 19.5, 0.0),
        glue::events(),
    );
    let stray = game.world().spawn((stray, ColliderOf { body })).id();
    game.run(0.1);
    assert_eq!(game.time_to([stray, body]), None);
    game.assert_on_time([stray, floor]);
}

#[test]
fn bodies_are_followed_when_avian_writes_no_transforms() {
    let mut game = Game::new();
    game.world().insert_resource(PhysicsTransformConfig {
        position_to_transform: false,
        transform_to_position: false,
        ..default()
    });
    let pair = [Thing::block(0.0, 30.0).spinning(Vec3::Z), Thing::floor()].map(|thing| {
        let place = Position(vector(thing.place.translation));
        game.spawn_with(thing, place)
    });
    game.run(0.8);
    game.assert_on_time(pair);
}

#[test]
fn bodies_that_have_no_transforms_are_followed_and_not_disturbed() {
    let config = |app: &mut App| {
        app.insert_resource(PhysicsTransformConfig {
            position_to_transform: false,
            ..default()
        });
    };
    let mut bridged = Game::with(64.0, (config, glue::plugins(), glue::Bridge::default()));
    let mut plain = Game::with(64.0, (config, glue::plugins()));
    let [pair, twins] = [&mut bridged, &mut plain].map(|game| {
        [Thing::ball(5.0, 30.0), Thing::floor()].map(|thing| {
            let place = Position(vector(thing.place.translation));
            let body = (glue::kind(thing.kind), collider(thing.form), place);
            game.world().spawn(body).id()
        })
    });
    bridged.run(0.8);
    let ahead = bridged.time_to(pair).unwrap();
    assert!((ahead - 1.65).abs() < 0.03, "{ahead}");
    bridged.run(2.2);
    plain.run(0.8);
    plain.run(2.2);
    assert_eq!(
        bridged.entity(pair[0]).get::<Position>(),
        plain.entity(twins[0]).get::<Position>()
    );
}

#[test]
fn the_child_collider_of_a_disabled_body_stops_nothing() {
    let mut game = Game::new();
    let body = game.spawn(
        Thing::ball(9.0, 0.0)
            .moving(-9.0, 0.0)
            .of_kind(Kind::Kinematic),
    );
    let shelf = (
        collider(Form::Box(vec3(40.0, 1.0, 9.0))),
        Transform::default(),
    );
    let shelf = game.world().spawn((shelf, ChildOf(body))).id();
    let (ball, floor) = (
        Thing::ball(0.0, 9.0),
        Thing::ball(0.0, -9.0).of_kind(Kind::Static),
    );
    let ball = game.spawn_with(ball, collision_predict::StopsAtImpact);
    let floor = game.spawn(floor);
    game.run(0.1);
    assert!(game.time_to([ball, shelf]).is_some() && game.time_to([ball, floor]).is_none());
    game.entity(body).insert(Disabled);
    game.run(0.1);
    game.assert_on_time([ball, floor]);
}

#[test]
fn predictions_run_in_avians_schedule_whichever_dimensions_are_on() {
    let plugins = (PhysicsPlugins::new(PostUpdate), glue::Bridge::default());
    let game = Game::with(60.0, plugins);
    let added = game
        .app
        .get_added_plugins::<collision_predict::CollisionPredictPlugin>();
    assert_eq!(
        added[0].schedule(),
        bevy::ecs::schedule::ScheduleLabel::intern(&PostUpdate)
    );
}

/// The game sets the velocity on every tick, as a character controller does.
#[test]
fn a_driven_capsule_sees_the_wall() {
    let mut game = Game::new();
    game.spawn(Thing::floor());
    let wall = game.spawn(Thing::wall(12.0));
    let capsule = Thing::new(Form::Capsule(0.4, 1.0), Vec3::Y * 0.9);
    let capsule = game.spawn_with(capsule, super::space::upright!());
    game.app.add_systems(
        FixedUpdate,
        move |mut velocities: Query<&mut LinearVelocity>| {
            velocities.get_mut(capsule).unwrap().x = 4.0;
        },
    );
    game.run(0.5);
    assert!(game.lateness([capsule, wall]).abs() <= 4.0);
}

#[test]
fn a_kinematic_controller_that_leaves_a_downward_speed_walks_on_its_floor() {
    let mut game = Game::new();
    game.spawn(Thing::new(Form::Box(vec3(10.0, 2.0, 10.0)), Vec3::NEG_Y).of_kind(Kind::Static));
    let pit = game.spawn(
        Thing::new(Form::Box(vec3(60.0, 2.0, 10.0)), Vec3::Y * -5.905).of_kind(Kind::Static),
    );
    let walker = Thing::new(Form::Capsule(0.1, 1.0), Vec3::Y * 0.61).of_kind(Kind::Kinematic);
    let walker = game.spawn_with(walker.moving(4.0, -0.15), CustomPositionIntegration);
    while game.now() < 0.8 {
        game.entity(walker)
            .get_mut::<Transform>()
            .unwrap()
            .translation
            .x += 4.0 / 64.0;
        game.frame();
        let due = game.time_to([walker, pit]).map(|time| game.now() + time);
        assert!(
            game.now() < 0.1
                || (game.predictions().len() == 1 && (due.unwrap() - 2.27).abs() < 0.05),
            "{:?}",
            game.predictions()
        );
    }
}

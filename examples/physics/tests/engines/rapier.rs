//! Tests the plugin beside bevy_rapier2d, which steps once on each fixed tick.

use bevy::prelude::*;
use bevy_rapier2d::prelude::*;
use collision_predict::prelude::*;

use crate::support::*;

fn scene<M>(plugins: impl bevy::app::Plugins<M>, launch: Vec2) -> (App, Entity) {
    let mut app = app((
        RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule(),
        plugins,
    ));
    app.insert_resource(TimestepMode::Fixed {
        dt: TICK,
        substeps: 1,
    });
    let circle = |radius| (Collider::ball(radius), BoundingCircle2d::new(radius));
    let world = app.world_mut();
    for place in POSTS {
        world.spawn((
            RigidBody::Fixed,
            circle(POST_RADIUS),
            Velocity::zero(),
            place,
        ));
    }
    let motion = (Velocity::linear(launch), GravityScale(0.0));
    let ball = world
        .spawn((RigidBody::Dynamic, circle(BALL_RADIUS), motion))
        .id();
    (app, ball)
}

fn velocity_from() -> impl Plugin {
    VelocityFrom::new(|velocity: &Velocity| velocity.linear)
        .unless(|body: &RigidBody| *body == RigidBody::Fixed)
}

fn velocity(ball: EntityRef) -> Vec2 {
    ball.get::<Velocity>().unwrap().linear
}

#[test]
fn contact_is_on_time_with_a_copied_velocity() {
    for launch in LAUNCHES {
        let (mut app, ball) = scene(velocity_from(), launch);
        assert_contact_is_on_time(&mut app, ball, velocity);
    }
}

#[test]
fn contact_is_on_time_with_an_estimated_velocity() {
    for launch in LAUNCHES {
        let (mut app, ball) = scene((), launch);
        app.world_mut()
            .entity_mut(ball)
            .insert(EstimateVelocity::per_tick());
        assert_contact_is_on_time(&mut app, ball, velocity);
    }
}

#[test]
fn static_bodies_stay_scenery() {
    let (mut app, ball) = scene(velocity_from(), LAUNCHES[0]);
    assert_only_the_ball_pairs(&mut app, ball);
}

//! Tests the plugin beside avian2d, which runs in its default schedule.

use avian2d::prelude::*;
use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::support::*;

fn scene<M>(plugins: impl bevy::app::Plugins<M>, launch: Vec2) -> (App, Entity) {
    let mut app = app((PhysicsPlugins::default(), plugins));
    let circle = |radius| (Collider::circle(radius), BoundingCircle2d::new(radius));
    let world = app.insert_resource(Gravity::ZERO).world_mut();
    for place in POSTS {
        world.spawn((RigidBody::Static, circle(POST_RADIUS), place));
    }
    let ball = world
        .spawn((
            RigidBody::Dynamic,
            circle(BALL_RADIUS),
            LinearVelocity(launch),
        ))
        .id();
    (app, ball)
}

fn velocity_from() -> impl Plugin {
    VelocityFrom::new(|velocity: &LinearVelocity| velocity.0)
        .unless(|body: &RigidBody| body.is_static())
}

fn velocity(ball: EntityRef) -> Vec2 {
    ball.get::<LinearVelocity>().unwrap().0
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

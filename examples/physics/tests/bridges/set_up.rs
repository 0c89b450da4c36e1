//! Tests of set-ups that only one of the engines has, and of what happens to the plugin's own state.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict_avian::prelude::*;
use collision_predict_rapier::RapierPredictPlugin;

fn app<M>(plugins: impl bevy::app::Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, plugins));
    app.finish();
    app.cleanup();
    app.update();
    app
}

fn frame(app: &mut App, seconds: f32) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
        seconds,
    )))
    .update();
}

/// The speed that the bridge reports for a ball to which rapier gives a speed of 6, after frames of these lengths in seconds.
fn rapiers_speed(in_fixed: bool, mode: bevy_rapier2d::plugin::TimestepMode, frames: &[f32]) -> f32 {
    use bevy_rapier2d::prelude::*;
    let engine = RapierPhysicsPlugin::<NoUserData>::default();
    let mut app = app((
        if in_fixed {
            engine.in_fixed_schedule()
        } else {
            engine
        },
        RapierPredictPlugin::default(),
    ));
    app.insert_resource(mode);
    let ball = (
        RigidBody::Dynamic,
        Collider::ball(1.0),
        Velocity::linear(Vec2::X * 6.0),
        Transform::default(),
    );
    let ball = app.world_mut().spawn(ball).id();
    frames.iter().for_each(|&seconds| frame(&mut app, seconds));
    app.world().get::<Velocity2d>(ball).unwrap().x
}

#[test]
fn rapiers_pace_follows_its_mode_and_its_schedule_but_not_a_hitch() {
    use bevy_rapier2d::plugin::TimestepMode;
    let fixed = TimestepMode::Fixed {
        dt: 1.0 / 60.0,
        substeps: 1,
    };
    let interpolated = TimestepMode::Interpolated {
        dt: 1.0 / 60.0,
        time_scale: 0.5,
        substeps: 1,
    };
    let cases = [
        (true, fixed, [0.04; 4], 6.4),
        (false, fixed, [1.0 / 120.0; 4], 12.0),
        (false, interpolated, [0.04; 4], 3.0),
        (false, TimestepMode::default(), [0.01, 0.01, 0.01, 0.2], 6.0),
    ];
    for (in_fixed, mode, frames, expected) in cases {
        let speed = rapiers_speed(in_fixed, mode, &frames);
        assert!((speed - expected).abs() < 1e-3, "{speed} in {mode:?}");
    }
}

#[test]
fn avians_own_shapes_are_traced() {
    use avian2d::prelude::*;
    let mut app = app((PhysicsPlugins::default(), AvianPredictPlugin::default()));
    // The top of each collider is at y = 2.
    for (x, collider) in [
        (0.0, Collider::ellipse(5.0, 2.0)),
        (50.0, Collider::regular_polygon(2.0, 5)),
    ] {
        app.world_mut()
            .spawn((collider, Transform::from_xyz(x, 0.0, 0.0)));
        app.world_mut().spawn((
            BoundingCircle2d::new(1.0),
            Transform::from_xyz(x, 6.0, 0.0),
            Velocity2d(Vec2::NEG_Y),
        ));
    }
    frame(&mut app, 0.02);
    let hits = app.world().resource::<Predictions>().collisions();
    assert!(
        hits.len() == 2
            && hits
                .iter()
                .all(|hit| (2.98..3.0001).contains(&hit.impact.time)),
        "{hits:?}"
    );
}

#[test]
fn a_copy_of_a_mirrored_entity_follows_the_engine_too() {
    use avian2d::prelude::*;
    let mut app = app((PhysicsPlugins::default(), AvianPredictPlugin::default()));
    let ball = app
        .world_mut()
        .spawn((RigidBody::Dynamic, Collider::circle(1.0)))
        .id();
    frame(&mut app, 0.02);
    let copy = app
        .world_mut()
        .entity_mut(ball)
        .clone_and_spawn_with_opt_out(|cloner| {
            cloner.deny::<(RigidBody, Collider, ColliderOf, RigidBodyColliders)>();
        });
    assert!(app.world().entity(copy).contains::<Velocity2d>());
    frame(&mut app, 0.02);
    let copy = app.world().entity(copy);
    assert!(
        !copy.contains::<Velocity2d>() && !copy.contains::<BoundingCircle2d>(),
        "it has no rigid body and no collider"
    );
}

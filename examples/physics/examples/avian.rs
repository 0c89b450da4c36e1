//! Predicts where avian will roll a ball, with no second velocity to keep in step.

use avian2d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

/// The time on the clock at which the ball is due to hit.
#[derive(Resource, Default)]
struct Due(f32);

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default()))
        .add_plugins((
            CollisionPredictPlugin::default(),
            // avian gives static bodies a velocity too. Without one they are scenery.
            VelocityFrom::new(|velocity: &LinearVelocity| velocity.0)
                .unless(|body: &RigidBody| body.is_static()),
        ))
        // Predictions do not foresee acceleration.
        .insert_resource(Gravity::ZERO)
        // One tick for each update, with no waiting. A game leaves this out.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<Due>()
        .add_systems(Startup, spawn)
        .add_systems(FixedLast, watch_for_bounce)
        .run()
}

fn spawn(mut commands: Commands) {
    let circle = |radius| (Collider::circle(radius), BoundingCircle2d::new(radius));
    commands.spawn((
        RigidBody::Static,
        circle(2.0),
        Transform::from_xyz(12.0, 1.0, 0.0),
    ));
    commands
        .spawn((
            RigidBody::Dynamic,
            circle(0.5),
            LinearVelocity(Vec2::X * 5.0),
            Threats::default(),
        ))
        .observe(
            |started: On<ThreatStarted>, time: Res<Time>, mut due: ResMut<Due>| {
                due.0 = time.elapsed_secs() + started.threat.time;
                println!("contact predicted for {:.3} s", due.0);
            },
        );
}

fn watch_for_bounce(
    ball: Single<&LinearVelocity, With<Threats>>,
    due: Res<Due>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) {
    let now = time.elapsed_secs();
    assert!(now < 10.0, "the ball never bounced");
    if ball.x < 4.99 {
        println!("avian bounced the ball at {now:.3} s");
        assert!((now - due.0).abs() <= time.delta_secs());
        exit.write(AppExit::Success);
    }
}

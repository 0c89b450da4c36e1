//! Predicts when a ball that avian simulates will land. `AvianPredictPlugin` reads avian's own components, so the ball needs only
//! `Threats`, which reports the coming impact.

use avian2d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict_avian::prelude::*;

/// The value of `Time::elapsed_secs` at which the ball is predicted to land.
#[derive(Resource, Default)]
struct Due(f32);

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins((PhysicsPlugins::default(), AvianPredictPlugin::default()))
        // Runs one tick on each update, so that the example does not wait for real time. A real game leaves this out.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<Due>()
        .add_systems(Startup, spawn)
        .add_systems(FixedLast, watch_for_landing)
        .run()
}

fn spawn(mut commands: Commands) {
    commands.spawn((RigidBody::Static, Collider::rectangle(100.0, 1.0)));
    commands
        .spawn((
            RigidBody::Dynamic,
            Collider::circle(0.5),
            Transform::from_xyz(0.0, 3.0, 0.0),
            LinearVelocity(Vec2::new(5.0, 8.0)),
            CollisionEventsEnabled,
            Threats::default(),
        ))
        .observe(
            |started: On<ThreatStarted>, time: Res<Time>, mut due: ResMut<Due>| {
                due.0 = time.elapsed_secs() + started.threat.time;
                println!("landing predicted for {:.3} s", due.0);
            },
        );
}

/// Checks that avian reports the contact within two ticks of the predicted time, and then exits.
fn watch_for_landing(
    mut contacts: MessageReader<CollisionStart>,
    due: Res<Due>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) {
    let now = time.elapsed_secs();
    assert!(now < 10.0, "the ball never landed");
    if contacts.read().next().is_some() {
        println!("avian landed the ball at {now:.3} s");
        assert!((now - due.0).abs() <= 2.0 * time.delta_secs());
        exit.write(AppExit::Success);
    }
}

//! Predicts when avian will land a thrown ball. The bridge is the only line that is not avian's.

use avian2d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict_avian::prelude::*;

/// The time on the clock at which the ball is due to land.
#[derive(Resource, Default)]
struct Due(f32);

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins((PhysicsPlugins::default(), AvianPredictPlugin::default()))
        // One tick for each update, with no waiting. A game leaves this out.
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

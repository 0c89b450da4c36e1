//! Two squads of ships use `Steering` to swap sides, avoiding a stream of rocks, a planet and each other.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

/// A ship flies at up to 120 units a second, changes its velocity by at most 4 units a second on each tick, and tries to keep a
/// gap of 4 units from other bodies.
const LIMITS: DodgeLimits = DodgeLimits::new(120.0)
    .with_max_change(4.0)
    .with_margin(4.0);

fn main() -> AppExit {
    App::new()
        .add_plugins((
            MinimalPlugins,
            CollisionPredictPlugin::default(),
            // A game that moves its own ships leaves this plugin out, and applies `Steering::velocity` on every tick.
            MoveBodiesPlugin::default(),
        ))
        // Runs one tick on each update, so that the example does not wait for real time. A real game leaves this out.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn)
        .add_systems(FixedLast, report.after(PredictionSystems::Predict))
        .run()
}

fn spawn(mut commands: Commands) {
    for side in [-1.0, 1.0] {
        for rank in -2..=2 {
            let start = Vec2::new(500.0 * side, 40.0 * rank as f32);
            commands.spawn((
                BoundingCircle2d::new(10.0),
                Transform::from_translation(start.extend(0.0)),
                Steering::new(LIMITS).with_goal(-start),
            ));
        }
    }
    // The planet and the rocks have no `Steering`, so it is up to the ships to avoid them.
    commands.spawn(BoundingCircle2d::new(100.0));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        commands.spawn((
            BoundingCircle2d::new(10.0 + 15.0 * random.f32()),
            Transform::from_xyz(
                150.0 + 200.0 * random.f32(),
                1200.0 * random.f32() - 300.0,
                0.0,
            ),
            Velocity2d(Vec2::NEG_Y * (20.0 + 40.0 * random.f32())),
        ));
    }
}

/// Checks that no ship has crashed, prints the progress once a second, and exits when all the ships have arrived.
fn report(
    ships: Query<(Entity, &Transform, &Steering)>,
    predictions: Res<Predictions>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) {
    let seconds = time.elapsed_secs();
    let mut flying = 0;
    for (ship, transform, steering) in &ships {
        assert!(
            predictions.involving(ship).all(|hit| hit.impact.time > 0.0),
            "crashed"
        );
        let way = steering.goal().unwrap_or_default() - transform.translation.xy();
        flying += usize::from(way.length() > 1.0);
    }
    assert!(seconds < 60.0, "lost");
    if flying == 0 {
        println!("{seconds:.1} s: all arrived without a scratch");
        exit.write(AppExit::Success);
    } else if time.elapsed().subsec_nanos() == 0 {
        println!("{seconds:.1} s: {flying} still flying");
    }
}

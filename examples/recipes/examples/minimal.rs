//! The smallest program that predicts a collision: two circles, one velocity and no window.

use bevy::prelude::*;
use collision_predict::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, CollisionPredictPlugin::default()))
        .add_systems(Startup, spawn)
        .add_systems(FixedLast, report.after(PredictionSystems::Predict))
        .run()
}

fn spawn(mut commands: Commands) {
    // A ship at the origin flies toward a moon. The moon has no velocity, which makes it scenery.
    commands.spawn((BoundingCircle2d::new(10.0), Velocity2d(Vec2::X * 50.0)));
    commands.spawn((
        BoundingCircle2d::new(40.0),
        Transform::from_xyz(200.0, 0.0, 0.0),
    ));
}

fn report(mut hits: MessageReader<PredictedCollision>, mut exit: MessageWriter<AppExit>) {
    let hit = hits
        .read()
        .next()
        .expect("the ship is heading for the moon");
    println!(
        "{} and {} meet at {} in {} s",
        hit.a, hit.b, hit.impact.point, hit.impact.time
    );
    // The edges of the circles are 150 units apart, and the ship covers 50 units a second.
    assert_eq!(hit.impact.time, 3.0);
    exit.write(AppExit::Success);
}

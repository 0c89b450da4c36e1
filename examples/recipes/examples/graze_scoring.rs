//! Awards points for each bullet that only just misses the player. A bullet scores once, however fast it flies.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

const PLAYER: u32 = 1 << 0;
const BULLETS: u32 = 1 << 1;
/// A bullet grazes the player if the gap between their edges gets smaller than this, and they do not touch.
const MARGIN: f32 = 20.0;

#[derive(Resource, Default)]
struct Score(u32);

fn main() {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        CollisionPredictPlugin::default(),
        MoveBodiesPlugin::default(),
    ))
    // Runs one tick on each update, so that the example does not wait for real time. A real game leaves this out and calls `run`.
    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
    .init_resource::<Score>()
    .add_systems(Startup, spawn);
    // Four seconds, at Bevy's 64 ticks a second.
    (0..256).for_each(|_| app.update());
    let score = app.world().resource::<Score>().0;
    println!("score: {score}");
    assert_eq!(score, 90 + 50 + 25);
}

fn spawn(mut commands: Commands) {
    commands
        .spawn((
            BoundingCircle2d::new(8.0),
            Velocity2d::default(),
            NearMissMargin(MARGIN),
            PredictionLayers::new(PLAYER, BULLETS),
        ))
        .observe(score_graze);
    // The first three bullets graze, and the second is so fast that it passes within one tick. The last two are a wide miss and a
    // hit, which score nothing.
    for (height, speed) in [
        (12.0, 300.0),
        (-20.0, 9000.0),
        (25.0, 200.0),
        (60.0, 300.0),
        (0.0, 250.0),
    ] {
        commands.spawn((
            BoundingCircle2d::new(2.0),
            Transform::from_xyz(500.0, height, 0.0),
            Velocity2d(Vec2::NEG_X * speed),
            // Bullets ignore each other, which keeps thousands of them cheap.
            PredictionLayers::new(BULLETS, PLAYER),
        ));
    }
}

/// Runs once a bullet has passed. `clearance` is the smallest gap that it left, so a closer graze scores more.
fn score_graze(graze: On<NearMissPassed>, mut score: ResMut<Score>) {
    let points = (100.0 * (1.0 - graze.clearance / MARGIN)).round() as u32;
    println!("grazed by {:.0} units: +{points}", graze.clearance);
    score.0 += points;
}

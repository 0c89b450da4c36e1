//! The inspector over a field of drifting rocks. The argument is the number of rocks: `cargo run --example inspector -- 100000`.

use bevy::{
    diagnostic::{FrameTimeDiagnosticsPlugin, LogDiagnosticsPlugin},
    prelude::*,
};
use collision_predict::prelude::*;
use collision_predict_egui::PredictionInspectorPlugin;

const MOST_BODIES: u32 = 1_000_000;
/// The side of the square that each rock has to itself, on average.
const SPACING: f32 = 90.0;

fn main() -> AppExit {
    let argument = std::env::args_os().nth(1).unwrap_or("200".into());
    let count = argument.to_str().and_then(|text| text.parse::<u32>().ok());
    let Some(count) = count.filter(|&count| count <= MOST_BODIES) else {
        eprintln!("error: the body count must be from 0 to {MOST_BODIES}, not {argument:?}");
        return AppExit::from_code(2);
    };
    let side = SPACING * (count as f32).sqrt();
    App::new()
        // The plugins run in `Update`, once a frame. In a fixed schedule, a slow tick would make Bevy run extra ticks to catch
        // up, which would slow the next frame even more.
        .add_plugins((
            DefaultPlugins,
            CollisionPredictPlugin::new(Update),
            MoveBodiesPlugin::new(Update),
            PredictionGizmosPlugin,
        ))
        .add_plugins(PredictionInspectorPlugin)
        .add_plugins((
            FrameTimeDiagnosticsPlugin::default(),
            LogDiagnosticsPlugin::default(),
        ))
        .insert_resource(PredictionSettings::default().with_horizon(2.0))
        .add_systems(Startup, move |commands: Commands| {
            spawn(commands, count, side)
        })
        .add_systems(Update, bounce(side).before(PredictionSystems::Move))
        .run()
}

fn spawn(mut commands: Commands, count: u32, side: f32) {
    commands.spawn(Camera2d);
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || Vec2::new(random.f32(), random.f32()) - 0.5;
    for number in 1..=count {
        commands.spawn((
            Name::new(format!("Rock {number}")),
            BoundingCircle2d::new(8.0 + 8.0 * point().x),
            Transform::from_translation((point() * side).extend(0.0)),
            Velocity2d(point() * 60.0),
        ));
    }
}

/// Returns a system that turns the rocks back at the edges of the field.
fn bounce(side: f32) -> impl FnMut(Query<(&Transform, &mut Velocity2d)>) {
    move |mut rocks| {
        for (transform, mut velocity) in &mut rocks {
            for axis in 0..2 {
                if transform.translation[axis] * velocity[axis].signum() > side / 2.0 {
                    velocity[axis] *= -1.0;
                }
            }
        }
    }
}

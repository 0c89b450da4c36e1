// A scene from the spaceship game. It needs the crates `bevy` and `collision_predict`.

use bevy::prelude::*;
use collision_predict::prelude::*;

#[derive(Resource)]
struct Spawned {
    ship: Entity,
    moons: Vec<Entity>,
}

fn main() {
    let settings = PredictionSettings::default()
        .with_horizon(f32::INFINITY)
        .with_touching(Touching::Collides)
        .with_curve_horizon(60.0)
        .with_integration_step(0.0);
    App::new()
        .add_plugins((MinimalPlugins, CollisionPredictPlugin::default()))
        .insert_resource(settings)
        .add_systems(Startup, spawn)
        .add_systems(FixedLast, report.after(PredictionSystems::Predict))
        .run();
}

fn spawn(mut commands: Commands) {
    // The layers let the ship see the moons, which pass through each other.
    let ship = commands.spawn((
        Transform::from_xyz(0.0, 0.0, 0.0),
        BoundingCircle2d::new(0.0),
        Velocity2d(Vec2::new(1.0, 0.0)),
        PredictionLayers::new(0b01, 0b10),
        Attracted,
    )).id();
    let moons = vec![
    ];
    commands.insert_resource(Spawned { ship, moons });
}

fn report(
    mut collisions: MessageReader<PredictedCollision>,
    forecast: Forecast,
    spawned: Res<Spawned>,
    mut exit: MessageWriter<AppExit>,
    mut is_done: Local<bool>,
) -> Result {
    // A slow frame holds several ticks, and one is enough.
    if std::mem::replace(&mut *is_done, true) {
        return Ok(());
    }
    let hits: Vec<&PredictedCollision> = collisions.read().collect();
    for (number, &moon) in (1..).zip(&spawned.moons) {
        if let Some(hit) = hits.iter().find(|hit| hit.other(spawned.ship) == Some(moon)) {
            let time = hit.impact.time;
            println!("Moon {number}: collision in {time} s");
        } else {
            let Approach { time, clearance, .. } = forecast.between(spawned.ship, moon)?;
            println!("Moon {number}: no collision; the gap is {clearance} in {time} s");
        }
    }
    let count = hits.len();
    println!("Collisions within the horizon: {count}");
    exit.write(AppExit::Success);
    Ok(())
}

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
        .with_horizon(30.0)
        .with_touching(Touching::Collides)
        .with_curve_horizon(45.0)
        .with_integration_step(0.015625);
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
        Transform::from_xyz(-280.0, -60.0, 0.0).with_rotation(Quat::from_rotation_z(f32::to_radians(10.0))),
        BoundingShape2d::capsule(Vec2::new(-60.0, 0.0), Vec2::new(60.0, 0.0), 20.0),
        Velocity2d(Vec2::new(100.0, 0.0)),
        Spin2d(f32::to_radians(-2.5)),
        PredictionLayers::new(0b01, 0b10),
        Acceleration2d(Vec2::new(0.0, 0.5)),
        LinearDrag(0.05),
        Attracted,
    )).id();
    let moons = vec![
        commands.spawn((
            Transform::from_xyz(-60.0, 140.0, 0.0),
            BoundingShape2d::polygon([
                Vec2::new(110.0, 0.0),
                Vec2::new(83.24952, 40.090855),
                Vec2::new(61.72549, 77.40132),
                Vec2::new(13.707285, 60.055557),
                Vec2::new(-18.113205, 79.35913),
                Vec2::new(-65.84052, 82.56141),
                Vec2::new(-87.21379, 41.999935),
                Vec2::new(-107.8, -9.424176e-6),
                Vec2::new(-71.356735, -34.363594),
                Vec2::new(-54.86709, -68.801186),
                Vec2::new(-12.728201, -55.765873),
                Vec2::new(20.560942, -90.083336),
                Vec2::new(63.097195, -79.12133),
                Vec2::new(85.23165, -41.045403),
            ]),
            Velocity2d(Vec2::new(0.0, 0.0)),
            Spin2d(f32::to_radians(12.0)),
            PredictionLayers::new(0b10, 0b01),
            Attractor::new(24200.0, 110.0),
        )).id(),
        commands.spawn((
            Transform::from_xyz(400.0, -40.0, 0.0).with_rotation(Quat::from_rotation_z(f32::to_radians(30.0))),
            BoundingShape2d::rectangle(Vec2::new(98.99495, 98.99495)),
            Velocity2d(Vec2::new(0.0, 3.0)),
            PredictionLayers::new(0b10, 0b01),
        )).id(),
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

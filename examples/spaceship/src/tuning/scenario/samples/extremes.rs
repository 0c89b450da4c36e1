// A scene from the spaceship game. It needs the crates `bevy` and `collision_predict`.

use bevy::prelude::*;
use collision_predict::prelude::*;

// Position, velocity and radius.
const SHIP: Body = Body::new(Vec2::new(0.0, -0.0), Vec2::new(3.0, 4.0), 2.0);
const THRUST: Vec2 = Vec2::new(0.0, 0.0);
// Each with the strength of its pull.
const MOONS: &[(Body, f32)] = &[
    (Body::new(Vec2::new(10.0, 5.0), Vec2::new(0.0, 0.0), 3.0), 0.0),
    (Body::new(Vec2::new(-3.4028235e38, 1e-45), Vec2::new(1e-7, -16777216.0), 1e30), 0.0),
];

// The ship sees the moons, and they pass through each other.
const SHIP_LAYERS: PredictionLayers = PredictionLayers::new(0b01, 0b10);
const MOON_LAYERS: PredictionLayers = PredictionLayers::new(0b10, 0b01);

#[derive(Resource)]
struct Spawned {
    ship: Entity,
    moons: Vec<Entity>,
}

fn main() {
    let settings = PredictionSettings::default()
        .with_horizon(f32::INFINITY)
        .with_touching(Touching::Collides);
    App::new()
        .add_plugins((MinimalPlugins, CollisionPredictPlugin::default()))
        .insert_resource(settings)
        .add_systems(Startup, spawn)
        .add_systems(FixedLast, report.after(PredictionSystems::Predict))
        .run();
}

fn spawn(mut commands: Commands) {
    let components = |body: Body| {
        let place = Transform::from_translation(body.position.extend(0.0));
        (place, BoundingCircle2d::new(body.radius), Velocity2d(body.velocity))
    };
    let ship = commands.spawn((components(SHIP), SHIP_LAYERS, Acceleration2d(THRUST), Attracted)).id();
    let spawn_moon = |&(body, strength): &(Body, f32)| {
        let mut moon = commands.spawn((components(body), MOON_LAYERS));
        moon.insert_if(Attractor::new(strength, body.radius), || strength > 0.0).id()
    };
    let moons = MOONS.iter().map(spawn_moon).collect();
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

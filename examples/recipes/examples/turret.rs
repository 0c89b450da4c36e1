//! A turret that leads its target, and holds its fire while a friend is in the way.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

const TURRET: Vec2 = Vec2::ZERO;
const SHOT_SPEED: f32 = 400.0;
const SHOT_RADIUS: f32 = 2.0;

#[derive(Component)]
struct Raider;

#[derive(Component)]
struct Shot;

fn main() {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        CollisionPredictPlugin::default(),
        MoveBodiesPlugin::default(),
    ))
    // Runs one tick on each update, so that the example does not wait for real time. A real game leaves this out and calls `run`.
    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
    .add_systems(Startup, spawn)
    // After `Predict`, `Forecast` has this tick's positions, so the aim is still right when the shot is spawned.
    .add_systems(
        FixedLast,
        (fire, explode).chain().after(PredictionSystems::Predict),
    );
    // Five seconds, at Bevy's 64 ticks a second.
    (0..320).for_each(|_| app.update());
    let world = app.world_mut();
    let survivors: Vec<_> = world
        .query::<&Name>()
        .iter(world)
        .map(Name::as_str)
        .collect();
    assert!(survivors.contains(&"freighter") && !survivors.contains(&"raider"));
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        Name::new("raider"),
        Raider,
        BoundingCircle2d::new(8.0),
        Transform::from_xyz(500.0, -150.0, 0.0),
        Velocity2d(Vec2::Y * 120.0),
    ));
    commands.spawn((
        Name::new("freighter"),
        BoundingCircle2d::new(50.0),
        Transform::from_xyz(200.0, 0.0, 0.0),
        Velocity2d(Vec2::NEG_Y * 10.0),
    ));
}

/// Fires if no shot is in flight, and the raider is the first thing that a new shot would hit.
fn fire(
    mut commands: Commands,
    raider: Single<Entity, With<Raider>>,
    shots: Query<(), With<Shot>>,
    forecast: Forecast,
    time: Res<Time>,
) -> Result {
    let turret = Body::new(TURRET, Vec2::ZERO, 0.0);
    let Some(aim) = intercept(turret, forecast.body(*raider)?, SHOT_SPEED) else {
        return Ok(()); // The raider can outrun a shot.
    };
    let shot = Body::new(TURRET, aim.direction * SHOT_SPEED, SHOT_RADIUS);
    // `intercept` ignores obstacles. A cast lists what the shot would hit on its way, soonest first.
    let hits = forecast.cast(shot, aim.time, PredictionLayers::default())?;
    if shots.is_empty() && hits.first().is_some_and(|hit| hit.other == *raider) {
        println!(
            "{:.2} s: clear shot, firing at {:.0}",
            time.elapsed_secs(),
            aim.point
        );
        let place = Transform::from_translation(TURRET.extend(0.0));
        commands.spawn((
            Shot,
            place,
            BoundingCircle2d::new(SHOT_RADIUS),
            Velocity2d(shot.velocity),
        ));
    }
    Ok(())
}

/// Destroys the shot and the body that it will hit before the next tick. Using the predicted time, and not an overlap test, means
/// that a fast shot cannot tunnel through its target.
fn explode(
    mut commands: Commands,
    shot: Single<Entity, With<Shot>>,
    predictions: Res<Predictions>,
    names: Query<&Name>,
    time: Res<Time>,
) -> Result {
    if let Some(hit) = predictions.involving(*shot).next()
        && hit.impact.time <= time.delta_secs()
    {
        println!(
            "{:.2} s: hit the {}",
            time.elapsed_secs(),
            names.get(hit.b)?
        );
        // `involving` puts the shot in `a`, and the other body in `b`.
        commands.entity(hit.a).despawn();
        commands.entity(hit.b).despawn();
    }
    Ok(())
}

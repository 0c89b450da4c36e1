//! An autopilot that crosses a stream of rocks, as straight as is safe.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

const GOAL: Vec2 = Vec2::new(1000.0, 0.0);
const SPEED: f32 = 120.0;

#[derive(Component)]
struct Ship;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            MinimalPlugins,
            CollisionPredictPlugin::default(),
            MoveBodiesPlugin::default(),
        ))
        // One tick for each update, with no waiting. A game leaves this out.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn)
        .add_systems(
            FixedLast,
            (steer, report).chain().after(PredictionSystems::Predict),
        )
        .run()
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        Ship,
        BoundingCircle2d::new(10.0),
        Velocity2d::default(),
        LookAhead(2.0),
    ));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..80 {
        commands.spawn((
            BoundingCircle2d::new(10.0 + 20.0 * random.f32()),
            Transform::from_xyz(
                200.0 + 650.0 * random.f32(),
                1000.0 * random.f32() - 300.0,
                0.0,
            ),
            Velocity2d(Vec2::NEG_Y * (20.0 + 40.0 * random.f32())),
            // A pair uses the larger of its two horizons.
            LookAhead(0.0),
        ));
    }
}

fn steer(ship: Single<(Entity, &Transform, &mut Velocity2d), With<Ship>>, forecast: Forecast) {
    let (entity, transform, mut velocity) = ship.into_inner();
    let preferred = (GOAL - transform.translation.xy()).normalize_or_zero() * SPEED;
    match forecast.dodge(entity, preferred, DodgeLimits::new(SPEED).with_margin(4.0)) {
        Ok(safe) => velocity.0 = safe,
        Err(error) => println!("holding course: {error}"),
    }
}

fn report(
    ship: Single<(Entity, &Transform), With<Ship>>,
    predictions: Res<Predictions>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) {
    let (entity, transform) = *ship;
    let (position, seconds) = (transform.translation.xy(), time.elapsed_secs());
    assert!(
        predictions
            .involving(entity)
            .all(|hit| hit.impact.time > 0.0),
        "crashed"
    );
    assert!(seconds < 60.0, "lost");
    if position.distance(GOAL) < 5.0 {
        println!("{seconds:.1} s: arrived without a scratch");
        exit.write(AppExit::Success);
    } else if time.elapsed().subsec_nanos() == 0 {
        println!("{seconds:.1} s: at {position:.0}");
    }
}

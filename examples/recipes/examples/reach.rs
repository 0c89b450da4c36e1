//! Asks "could that enemy reach me?", which is about what an enemy can do, and not about what it is doing.

use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

/// How many moments of the ship's path are tried.
const MOMENTS: u16 = 200;

/// The most acceleration that an enemy's engine gives.
#[derive(Component)]
struct Engine(f32);

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, CollisionPredictPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let world = app.world_mut();
    let ship = world
        .spawn((
            BoundingCircle2d::new(10.0),
            Velocity2d(Vec2::X * 50.0),
            Acceleration2d(Vec2::Y * 8.0),
        ))
        .id();
    let [fighter, tug] = [60.0, 10.0].map(|thrust| {
        let place = Transform::from_xyz(100.0, -300.0, 0.0);
        world
            .spawn((
                BoundingCircle2d::new(10.0),
                place,
                Velocity2d(Vec2::ZERO),
                Engine(thrust),
            ))
            .id()
    });
    // The first update starts the clock, and the second is a tick.
    app.update();
    app.update();

    let answers = app.world_mut().run_system_once(
        move |forecast: Forecast, engines: Query<&Engine>| -> Result<[Option<f32>; 2]> {
            let ask = |enemy: Entity| -> Result<Option<f32>> {
                Ok(soonest_reach(
                    &forecast,
                    [enemy, ship],
                    engines.get(enemy)?.0,
                )?)
            };
            Ok([ask(fighter)?, ask(tug)?])
        },
    );
    let [fighter, tug]: [Option<f32>; 2] = answers.map_err(|error| error.to_string())?;
    println!("The fighter could be here in {fighter:.1?} s, and the tug in {tug:.1?} s");
    assert!(fighter.is_some() && tug.is_none());
    Ok(())
}

/// The soonest time within the horizon at which an enemy with this much `thrust` could touch a ship that keeps to its path.
///
/// After t seconds, the enemy can be anywhere within ½·thrust·t² of where it would have coasted to. For an enemy that has a top speed
/// and turns at once, `Forecast::aim` gives the time instead.
fn soonest_reach(
    forecast: &Forecast,
    [enemy, ship]: [Entity; 2],
    thrust: f32,
) -> Result<Option<f32>, ForecastError> {
    let radii = forecast.body(enemy)?.radius + forecast.body(ship)?.radius;
    let ours = forecast.path(&forecast.probe(ship)?)?;
    let theirs = forecast.path(&forecast.probe(enemy)?.with_horizon(ours.end_time()))?;
    let mut times =
        (0..=MOMENTS).map(|moment| ours.end_time() * f32::from(moment) / f32::from(MOMENTS));
    Ok(times.find(|&time| {
        ours.position_at(time).distance(theirs.position_at(time))
            <= radii + thrust * time * time / 2.0
    }))
}

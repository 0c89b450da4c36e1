//! A mortar that leads a truck on a winding road, and lobs its shell over a hill that blocks the low arc.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

const GRAVITY: Vec2 = Vec2::new(0.0, -100.0);
/// A shell that is still in the mortar: at the origin, at rest, with a radius of 2.
const SHELL: Body = Body::new(Vec2::ZERO, Vec2::ZERO, 2.0);
const SHELL_SPEED: f32 = 300.0;
const SHELL_DRAG: f32 = 0.05;

#[derive(Component)]
struct Truck;

#[derive(Component)]
struct Shell;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            MinimalPlugins,
            CollisionPredictPlugin::default(),
            MoveBodiesPlugin::default(),
        ))
        // Runs one tick on each update, so that the example does not wait for real time. A real game leaves this out.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn)
        // After `Predict`, `Forecast` has this tick's positions, so the aim is still right when the shell is spawned.
        .add_systems(
            FixedLast,
            (explode, fire.run_if(run_once))
                .chain()
                .after(PredictionSystems::Predict),
        )
        .run()
}

fn spawn(mut commands: Commands) {
    let road = [
        Vec2::new(620.0, 40.0),
        Vec2::new(540.0, 0.0),
        Vec2::new(420.0, 20.0),
    ];
    commands.spawn((
        Truck,
        BoundingCircle2d::new(8.0),
        Transform::from_xyz(700.0, 0.0, 0.0),
        // The truck drives through these points at 40 units a second, and predictions follow the same route.
        PlannedPath::waypoints(road, 40.0),
    ));
    commands.spawn((
        BoundingCircle2d::new(130.0),
        Transform::from_xyz(250.0, 0.0, 0.0),
    ));
}

/// Fires on the quickest arc that reaches the truck without hitting anything else first.
fn fire(mut commands: Commands, truck: Single<Entity, With<Truck>>, forecast: Forecast) -> Result {
    // A probe describes a body that need not exist. This one has the shell's forces, and looks 10 seconds ahead.
    let unfired = Probe::new(SHELL, 10.0)
        .with_acceleration(GRAVITY)
        .with_drag(SHELL_DRAG);
    // `aim` lists the arcs soonest first, and ignores obstacles. `hits` then tells whether an arc is clear.
    for arc in forecast.aim(&unfired, SHELL_SPEED, *truck)? {
        let (velocity, degrees) = (
            arc.direction * SHELL_SPEED,
            arc.direction.to_angle().to_degrees(),
        );
        let hits = forecast.hits(&unfired.clone().with_velocity(velocity))?;
        if hits.first().is_none_or(|hit| hit.other != *truck) {
            println!("at {degrees:.0}°, the hill is in the way");
            continue;
        }
        println!(
            "firing at {degrees:.0}°, to meet the truck at {:.0} in {:.1} s",
            arc.point, arc.time
        );
        commands.spawn((
            Shell,
            BoundingCircle2d::new(SHELL.radius),
            Velocity2d(velocity),
            Acceleration2d(GRAVITY),
            LinearDrag(SHELL_DRAG),
            LookAhead(10.0),
            StopsAtImpact,
        ));
        return Ok(());
    }
    Err("no arc reaches the truck".into())
}

/// Ends the example when the shell will reach the truck before the next tick.
fn explode(
    shell: Single<Entity, With<Shell>>,
    trucks: Query<(), With<Truck>>,
    predictions: Res<Predictions>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let hit = predictions
        .involving(*shell)
        .find(|hit| trucks.contains(hit.b));
    let impact = hit.ok_or("the shell is off course")?.impact;
    if impact.time <= time.delta_secs() {
        println!(
            "{:.1} s: hit the truck at {:.0}",
            time.elapsed_secs(),
            impact.point
        );
        exit.write(AppExit::Success);
    }
    Ok(())
}

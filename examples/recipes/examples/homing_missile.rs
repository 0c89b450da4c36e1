//! A ship that is warned of a homing missile. The game runs the missile's own guidance ahead of time, and gives the result to the
//! plugin as a planned path.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

const SPEED: f32 = 220.0;
/// The most that the missile can turn, in radians a second.
const TURN_RATE: f32 = 1.5;
/// The guidance is run ahead for this many ticks, which is the default horizon of five seconds.
const TICKS_AHEAD: u16 = 320;

#[derive(Component)]
struct Missile {
    target: Entity,
}

/// When the first warning said that the missile would hit.
#[derive(Resource)]
struct Due(f32);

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
        .add_systems(FixedLast, fly_and_plan.before(PredictionSystems::Prepare))
        .add_observer(
            |start: On<ThreatStarted>, time: Res<Time>, mut commands: Commands| {
                println!(
                    "{:.2} s: a missile will hit in {:.2} s",
                    time.elapsed_secs(),
                    start.threat.time
                );
                commands.insert_resource(Due(time.elapsed_secs() + start.threat.time));
            },
        )
        .add_observer(
            |_: On<ImpactOccurred>,
             time: Res<Time>,
             due: Res<Due>,
             mut exit: MessageWriter<AppExit>| {
                println!("{:.2} s: hit", time.elapsed_secs());
                assert!((time.elapsed_secs() - due.0).abs() < 0.05);
                exit.write(AppExit::Success);
            },
        )
        .run()
}

fn spawn(mut commands: Commands) {
    let target = commands
        .spawn((
            BoundingCircle2d::new(12.0),
            Velocity2d(Vec2::X * 60.0),
            Threats::default(),
            ReportsImpacts,
        ))
        .id();
    // The missile sets out away from the ship, so its straight course is no threat.
    commands.spawn((
        Missile { target },
        BoundingCircle2d::new(2.0),
        Transform::from_xyz(-100.0, 300.0, 0.0),
        Velocity2d(Vec2::Y * SPEED),
        MovedExternally,
    ));
}

/// One step of the guidance: turn toward the `target`, and fly on. Returns the new position and velocity.
fn guide((position, velocity): (Vec2, Vec2), target: Vec2, seconds: f32) -> (Vec2, Vec2) {
    let velocity = velocity.rotate_towards(target - position, TURN_RATE * seconds);
    (position + velocity * seconds, velocity)
}

/// Flies each missile for a tick. Then runs the same guidance ahead, against a target that holds its course.
fn fly_and_plan(
    mut commands: Commands,
    time: Res<Time>,
    mut missiles: Query<(Entity, &Missile, &mut Transform, &mut Velocity2d)>,
    targets: Query<(&Transform, &Velocity2d), Without<Missile>>,
) -> Result {
    let step = time.delta_secs();
    for (entity, missile, mut transform, mut velocity) in &mut missiles {
        let (place, course) = targets.get(missile.target)?;
        let target_at = |seconds: f32| place.translation.truncate() + course.0 * seconds;
        let mut state = guide(
            (transform.translation.truncate(), velocity.0),
            target_at(0.0),
            step,
        );
        (transform.translation, velocity.0) = (state.0.extend(0.0), state.1);

        let points = (1..=TICKS_AHEAD).map(|tick| {
            let seconds = f32::from(tick) * step;
            state = guide(state, target_at(seconds), step);
            (seconds, state.0)
        });
        commands.entity(entity).insert(PlannedPath::timed(points));
    }
    Ok(())
}

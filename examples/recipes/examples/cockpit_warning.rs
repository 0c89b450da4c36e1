//! An alarm that sounds once when a rock becomes a threat, and stops once the pilot has turned away.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use collision_predict::prelude::*;

/// A log of the alarm's changes, which `main` checks: `true` when it went on, and `false` when it went off.
#[derive(Resource, Default)]
struct Alarm(Vec<bool>);

fn main() {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        CollisionPredictPlugin::default(),
        MoveBodiesPlugin::default(),
    ))
    // Runs one tick on each update, so that the example does not wait for real time. A real game leaves this out and calls `run`.
    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
    .init_resource::<Alarm>()
    .add_systems(Startup, spawn)
    .add_systems(FixedUpdate, steer.before(PredictionSystems::Move));
    // Ten seconds, at Bevy's 64 ticks a second.
    (0..640).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Alarm>().0, [true, false]);
}

fn spawn(mut commands: Commands) {
    commands.spawn((
        BoundingCircle2d::new(40.0),
        Transform::from_xyz(600.0, 0.0, 0.0),
    ));
    commands
        .spawn((
            BoundingCircle2d::new(10.0),
            Velocity2d(Vec2::X * 100.0),
            // The rock becomes a threat when the impact is 3 seconds away.
            LookAhead(3.0),
            // A threat is held for 0.5 s after it was last predicted, so the alarm does not flicker on a grazing course.
            Threats::default().with_hold(0.5),
        ))
        .observe(sound_alarm)
        .observe(silence_alarm);
}

fn sound_alarm(started: On<ThreatStarted>, time: Res<Time>, mut alarm: ResMut<Alarm>) {
    println!(
        "{:.1} s: WARNING, impact in {:.1} s",
        time.elapsed_secs(),
        started.threat.time
    );
    alarm.0.push(true);
}

fn silence_alarm(ended: On<ThreatEnded>, time: Res<Time>, mut alarm: ResMut<Alarm>) {
    println!(
        "{:.1} s: alarm off ({:?})",
        time.elapsed_secs(),
        ended.reason
    );
    alarm.0.push(false);
}

/// The pilot turns left once an impact is under two seconds away.
fn steer(ship: Single<(&Threats, &mut Velocity2d)>, time: Res<Time>) {
    let (threats, mut velocity) = ship.into_inner();
    if threats.soonest().is_some_and(|threat| threat.time < 2.0) {
        velocity.0 = Rot2::radians(time.delta_secs()) * velocity.0;
    }
}

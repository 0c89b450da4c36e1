//! The system sets that order a tick.

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};

/// The system sets of a tick, for ordering your own systems. In the plugin's schedule, `Prepare` runs before `Predict`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PredictionSystems {
    /// Brings velocities up to date. If a system of yours writes velocities for the plugin to read, put it in this set.
    Prepare,
    /// Reads the bodies and publishes the results. Run a system after this set to act on the results in the same tick.
    Predict,
    /// The set in which [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) moves crafts, in that plugin's own schedule. If both
    /// plugins use the same schedule, this set runs before the other two.
    Move,
}

/// The parts of [`PredictionSystems::Predict`], in order. Their events are triggered in this order too.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TickSystems {
    Settings,
    Forces,
    Tick,
    Steering,
    /// Runs before the sets that trigger events, so that observers read this tick's diagnostics.
    Diagnostics,
    Impacts,
    NearMisses,
    /// Despawns the entities that the mover has left for this tick to see.
    Expiry,
    Threats,
}

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    use TickSystems::*;

    let tick = (
        Settings,
        Forces,
        Tick,
        Steering,
        Diagnostics,
        Impacts,
        NearMisses,
        Expiry,
        Threats,
    );
    app.configure_sets(
        schedule,
        (
            (
                PredictionSystems::Move,
                PredictionSystems::Prepare,
                PredictionSystems::Predict,
            )
                .chain(),
            // Observers run once the whole tick is in place, not between its parts.
            tick.chain_ignore_deferred()
                .in_set(PredictionSystems::Predict),
        ),
    );
}

/// Triggers the events in order. The commands that one event's observers queue are applied before the next event.
///
/// All the events go in one command, because a command queue never frees the memory that a burst of commands took.
pub(crate) fn trigger_all<E: for<'a> Event<Trigger<'a>: Default>>(
    commands: &mut Commands,
    events: Vec<E>,
) {
    if !events.is_empty() {
        commands.queue(|world: &mut World| {
            for event in events {
                world.trigger(event);
                world.flush();
            }
        });
    }
}

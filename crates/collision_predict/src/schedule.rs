//! The system sets that order a tick.

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};

/// The steps of a tick, which run in this order in the plugin's schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PredictionSystems {
    /// Brings velocities up to date. Put your own systems that do so here.
    Prepare,
    /// Reads the bodies and publishes the results. Run after it to act on them in the same tick.
    Predict,
    /// Where [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) moves crafts, in its own schedule. If that is
    /// the same one, it comes first.
    Move,
}

/// The parts of [`PredictionSystems::Predict`], in order. Their events are triggered in this order too.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TickSystems {
    Settings,
    Forces,
    Tick,
    Steering,
    /// Before the events, so that their observers read this tick's figures.
    Diagnostics,
    NearMisses,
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
        NearMisses,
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

/// Triggers the events in order, each after what the last one's observers asked for. They go as one
/// command, because a queue never gives back the memory that a burst of commands took.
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

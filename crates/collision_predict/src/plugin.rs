//! The plugin, which only adds each module's own `plugin`.

use bevy_app::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use collision_predict_core::support::parallel::Workers;

/// Predicts collisions between all bodies, once a tick. It needs no renderer and moves nothing.
#[derive(Clone, Debug)]
pub struct CollisionPredictPlugin {
    schedule: InternedScheduleLabel,
    workers: Workers,
}

impl CollisionPredictPlugin {
    /// Predicts in `schedule`. The default is `FixedLast`, after the game and its physics have moved.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
            workers: Workers::detect(usize::MAX),
        }
    }

    /// The schedule that it predicts in.
    pub fn schedule(&self) -> InternedScheduleLabel {
        self.schedule
    }

    /// Uses at most this many threads, and at least one. By default a large scene uses all of
    /// Bevy's compute pool. The results are the same either way.
    #[must_use]
    pub fn with_max_threads(self, threads: usize) -> Self {
        Self {
            workers: Workers::detect(threads),
            ..self
        }
    }

    /// Uses just these threads and vector instructions, so that tests can compare them.
    #[doc(hidden)]
    #[must_use]
    pub fn with_workers(self, workers: Workers) -> Self {
        Self { workers, ..self }
    }
}

impl Default for CollisionPredictPlugin {
    fn default() -> Self {
        Self::new(FixedLast)
    }
}

impl Plugin for CollisionPredictPlugin {
    fn build(&self, app: &mut App) {
        let Self { schedule, workers } = *self;
        if let Some(first) = app.get_added_plugins::<Self>().first() {
            if (first.schedule, first.workers.max_threads) != (schedule, workers.max_threads) {
                log::warn!(
                    "CollisionPredictPlugin was added already, in {:?}, and only the first counts. Add yours before a physics engine's bridge.",
                    first.schedule
                );
            }
            return;
        }
        crate::schedule::plugin(app, schedule);
        crate::components::plugin(app);
        crate::settings::plugin(app, schedule);
        crate::misplaced::plugin(app, schedule);
        crate::extract::plugin(app, schedule);
        crate::velocity_sources::plugin(app, schedule);
        crate::predictions::plugin(app, schedule);
        crate::tick::plugin(app, schedule, workers);
        #[cfg(feature = "avoidance")]
        crate::steering::plugin(app, schedule);
        crate::near_misses::plugin(app, schedule);
        crate::threats::plugin(app, schedule);
        crate::diagnostics::plugin(app, schedule);
    }

    /// A physics engine's bridge adds it, and the game may do so too.
    fn is_unique(&self) -> bool {
        false
    }
}

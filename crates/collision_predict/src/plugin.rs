//! The main plugin. It only calls the `plugin` function of each module.

use bevy_app::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use collision_predict_core::support::parallel::Workers;

/// Predicts collisions between all bodies, once a tick. It needs no renderer and moves nothing.
///
/// A *tick* is one run of the plugin's [schedule](Self::new). [`PredictionSystems`](crate::PredictionSystems) lets you order
/// your own systems around it, and [`PredictionSettings`](crate::PredictionSettings) holds the settings.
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

    /// The schedule that the plugin predicts in.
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

    /// Uses exactly these threads and SIMD instructions, so that tests can compare the results of different choices.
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
        crate::impacts::plugin(app, schedule);
        crate::near_misses::plugin(app, schedule);
        crate::expired::plugin(app, schedule);
        crate::threats::plugin(app, schedule);
        crate::diagnostics::plugin(app, schedule);
    }

    /// A physics engine's bridge adds this plugin, and the game may add it too.
    fn is_unique(&self) -> bool {
        false
    }
}

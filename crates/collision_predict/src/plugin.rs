//! Puts the steps of a tick into a schedule.

use bevy_app::prelude::*;
use bevy_ecs::{
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
};
use bevy_math::Vec2;

use crate::{
    BoundingCircle2d, LookAhead, PredictedCollision, PredictionLayers, PredictionSettings,
    Predictions, Velocity2d,
    bodies::Bodies,
    dimension::Dimension,
    gather::{DefaultHorizon, check_settings, gather},
    predict::{Predictor, predict},
    search::Workers,
};

/// Predicts collisions between all bodies, once a tick. It needs no renderer and moves nothing.
#[derive(Clone, Debug)]
pub struct CollisionPredictPlugin {
    schedule: InternedScheduleLabel,
    pub(crate) workers: Workers,
}

impl CollisionPredictPlugin {
    /// Predicts in `schedule`. The default is `FixedLast`, after the game and its physics have moved.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
            workers: Workers::detect(usize::MAX),
        }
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

    fn add_dimension<V: Dimension>(&self, app: &mut App) {
        app.init_resource::<Bodies<V>>()
            .init_resource::<Predictions<V>>()
            .insert_resource(Predictor::<V>::new(self.workers))
            .add_message::<PredictedCollision<V>>()
            .register_type::<Predictions<V>>()
            .add_systems(
                self.schedule,
                (gather::<V>, predict::<V>)
                    .chain()
                    .after(check_settings)
                    .in_set(PredictionSystems::Predict),
            );
    }
}

impl Default for CollisionPredictPlugin {
    fn default() -> Self {
        Self::new(FixedLast)
    }
}

impl Plugin for CollisionPredictPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PredictionSettings>()
            .init_resource::<DefaultHorizon>()
            .register_type::<PredictionSettings>()
            .register_type::<BoundingCircle2d>()
            .register_type::<Velocity2d>()
            .register_type::<PredictionLayers>()
            .register_type::<LookAhead>()
            .configure_sets(
                self.schedule,
                (PredictionSystems::Prepare, PredictionSystems::Predict).chain(),
            )
            .add_systems(
                self.schedule,
                check_settings.in_set(PredictionSystems::Predict),
            );
        self.add_dimension::<Vec2>(app);
    }
}

/// The steps of a tick, which run in this order in the plugin's schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PredictionSystems {
    /// Brings velocities up to date. Put your own systems that do so here.
    Prepare,
    /// Reads the bodies and publishes the results. Run after it to act on them in the same tick.
    Predict,
}

//! Puts the steps of a tick into a schedule.

use bevy_app::prelude::*;
use bevy_ecs::{
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel},
    system::ScheduleSystem,
};
use bevy_math::{Vec2, Vec3};

use crate::{
    alarms::{Alarms, sight_threats, threats_are_in_use, update_threats},
    bodies::Bodies,
    checked_settings::{CheckedSettings, check_settings},
    diagnostics::{self, publish_diagnostics},
    dimension::Dimension,
    gather::gather,
    passes::report_passes,
    predict::{Predictor, predict},
    prelude::*,
    search::Workers,
    velocity_sources::{Wiring, add_estimates},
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
            .register_type::<Predictions<V>>();
    }
}

/// One dimension's part of a tick. Steps with nothing to do are not even started.
fn tick_in<V: Dimension>() -> ScheduleConfigs<ScheduleSystem> {
    // The tick after the last body has gone still has results to clear.
    let has_bodies = |shapes: Query<(), With<V::Shape>>, bodies: Res<Bodies<V>>| {
        !shapes.is_empty() || bodies.len() > 0
    };
    let has_margins = |settings: Res<CheckedSettings>| settings.past > 0.0;
    (
        gather::<V>,
        predict::<V>,
        sight_threats::<V>.run_if(any_with_component::<Threats>),
        report_passes::<V>.run_if(has_margins),
    )
        .chain_ignore_deferred()
        .run_if(has_bodies)
}

impl Default for CollisionPredictPlugin {
    fn default() -> Self {
        Self::new(FixedLast)
    }
}

impl Plugin for CollisionPredictPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PredictionSettings>()
            .init_resource::<CheckedSettings>()
            .init_resource::<Alarms>()
            .add_message::<PredictedNearMiss>()
            .register_type::<Threats>()
            .register_type::<NearMissMargin>()
            .register_type::<PredictionSettings>()
            .register_type::<BoundingCircle2d>()
            .register_type::<Velocity2d>()
            .register_type::<BoundingSphere3d>()
            .register_type::<Velocity3d>()
            .register_type::<PredictionLayers>()
            .register_type::<LookAhead>()
            .configure_sets(
                self.schedule,
                (PredictionSystems::Prepare, PredictionSystems::Predict).chain(),
            )
            .add_systems(
                self.schedule,
                (
                    check_settings,
                    tick_in::<Vec2>(),
                    tick_in::<Vec3>(),
                    update_threats.run_if(threats_are_in_use),
                    publish_diagnostics,
                )
                    .chain_ignore_deferred()
                    .in_set(PredictionSystems::Predict),
            );
        diagnostics::register(app);
        add_estimates(app, self.schedule);
        Wiring::connect(app, Some(self.schedule));
        self.add_dimension::<Vec2>(app);
        self.add_dimension::<Vec3>(app);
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

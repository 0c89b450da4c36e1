//! Saving and restoring all that the plugin remembers, for rollback.

use core::fmt;

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use bevy_math::{Vec2, Vec3};

use crate::bodies::SavedBodies;
use crate::geometry::PredictionVector;
use crate::near_misses::Visits;
use crate::pipeline::LatestTick;
use crate::predictions::{Predictions, replay_messages};
use crate::settings::CheckedSettings;
use crate::steering::SavedSteering;
use crate::threats::SavedThreats;
use crate::velocity_sources::SavedEstimates;

/// All that the plugin remembers between ticks, for a game that rolls back.
///
/// After [`restore`](Self::restore), and the game's restoring of its own components and settings, the
/// same ticks give the same results and events again, and [`Forecast`](crate::Forecast) answers as it
/// did. If entities were spawned anew, [map](MapEntities) the snapshot first.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins(CollisionPredictPlugin::new(Update));
/// let snapshot = PredictionSnapshot::take(app.world());
/// app.update();
/// snapshot.restore(app.world_mut());
/// ```
#[derive(Resource, Clone, Default, MapEntities)]
pub struct PredictionSnapshot {
    #[entities]
    circles: SavedDimension<Vec2>,
    #[entities]
    spheres: SavedDimension<Vec3>,
    #[entities]
    threats: SavedThreats,
    #[entities]
    estimates: SavedEstimates,
}

impl PredictionSnapshot {
    /// Takes it between two ticks. Without the plugin it is empty, as is the default.
    pub fn take(world: &World) -> Self {
        Self {
            circles: SavedDimension::take(world).unwrap_or_default(),
            spheres: SavedDimension::take(world).unwrap_or_default(),
            threats: SavedThreats::take(world),
            estimates: SavedEstimates::take(world),
        }
    }

    /// Puts everything back: [`Predictions`], what questions see, the lists in
    /// [`Threats`](crate::Threats), passes under way, estimated velocities and what [`Steering`](crate::Steering) chose. It triggers no event.
    ///
    /// The messages of that tick wait again until the next, for readers that run before the plugin.
    pub fn restore(&self, world: &mut World) {
        if !world.contains_resource::<LatestTick<Vec2>>() {
            log::warn!("A PredictionSnapshot has nothing to restore: add CollisionPredictPlugin.");
            return;
        }
        self.circles.restore(world);
        self.spheres.restore(world);
        self.threats.restore(world);
        self.estimates.restore(world);
        replay_messages(world);
    }
}

impl fmt::Debug for PredictionSnapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PredictionSnapshot")
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Default)]
struct SavedDimension<V: PredictionVector> {
    settings: CheckedSettings,
    bodies: SavedBodies<V>,
    predictions: Predictions<V>,
    visits: Visits<V>,
    steering: SavedSteering<V>,
}

impl<V: PredictionVector> SavedDimension<V> {
    fn take(world: &World) -> Option<Self> {
        let latest = world.get_resource::<LatestTick<V>>()?;
        Some(Self {
            settings: latest.settings,
            bodies: latest.bodies.save(),
            predictions: world.get_resource::<Predictions<V>>()?.clone(),
            visits: world.get_resource::<Visits<V>>()?.clone(),
            steering: SavedSteering::take(world),
        })
    }

    fn restore(&self, world: &mut World) {
        let mut latest = world.resource_mut::<LatestTick<V>>();
        latest.restore(self.settings, &self.bodies);
        world.insert_resource(self.predictions.clone());
        world.insert_resource(self.visits.clone());
        self.steering.restore(world);
    }
}

impl<V: PredictionVector> MapEntities for SavedDimension<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.bodies.map_entities(mapper);
        self.predictions.map_entities(mapper);
        self.visits.map_entities(mapper);
        self.steering.map_entities(mapper);
    }
}

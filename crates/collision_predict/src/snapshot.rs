//! Saving and restoring all that the plugin remembers, for a game that rolls back.
//!
//! The plugin carries state from one tick to the next, such as the threats that have started and the estimated velocities. Call
//! [`PredictionSnapshot::take`] whenever the game saves a frame, and [`PredictionSnapshot::restore`] when it returns to that
//! frame. If peers must agree although their entity ids differ, also give each body a [`PredictionKey`](crate::PredictionKey).

use core::fmt;
use std::borrow::Cow;

use bevy_ecs::{
    entity::{EntityHashMap, EntityMapper, MapEntities},
    prelude::*,
};
use bevy_math::{Vec2, Vec3};
use collision_predict_core::{geometry::PredictionVector, world::Saved as SavedPredictor};

use crate::components::EngineStep;
use crate::components::pair_rules::Ignores;
use crate::expired::Expired;
use crate::extract::Learned;
use crate::ids::id_mapper;
use crate::impacts::PendingImpacts;
use crate::latest::LatestTick;
use crate::movement::Unrounded;
use crate::predictions::{Predictions, replay_messages};
use crate::remembered::{SavedComponents, each};
use crate::respawns::{RecordingMapper, Respawns};
use crate::settings::CheckedSettings;
#[cfg(feature = "avoidance")]
use crate::steering::SavedSteering;
use crate::threats::SavedThreats;
use crate::velocity_sources::SavedEstimates;

/// All that the plugin remembers between ticks, for a game that rolls back.
///
/// Once you have called [`restore`](Self::restore), and the game has restored its own components and settings, the same ticks
/// give the same results and events again, and [`Forecast`](crate::Forecast) answers as it did. If the rollback has respawned
/// entities under new ids, [map](MapEntities) the snapshot first.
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
#[derive(Resource, Clone, Default)]
pub struct PredictionSnapshot {
    saved: Saved,
    /// Each entity that has been mapped in this snapshot, with the entity that took its place.
    mapped: EntityHashMap<Entity>,
}

/// The contents of a snapshot.
#[derive(Clone, Default, MapEntities)]
struct Saved {
    #[cfg(feature = "2d")]
    #[entities]
    circles: SavedDimension<Vec2>,
    #[cfg(feature = "3d")]
    #[entities]
    spheres: SavedDimension<Vec3>,
    #[entities]
    threats: SavedThreats,
    #[entities]
    estimates: SavedEstimates,
    #[entities]
    unrounded: Unrounded,
    #[entities]
    components: SavedComponents,
    #[entities]
    impacts: PendingImpacts,
    #[entities]
    expired: Expired,
    engine_step: Option<EngineStep>,
}

impl PredictionSnapshot {
    /// Takes a snapshot. Call it between two ticks. Without the plugin the snapshot is empty, like the default one.
    pub fn take(world: &World) -> Self {
        let saved = Saved {
            #[cfg(feature = "2d")]
            circles: SavedDimension::take(world).unwrap_or_default(),
            #[cfg(feature = "3d")]
            spheres: SavedDimension::take(world).unwrap_or_default(),
            threats: SavedThreats::take(world),
            estimates: SavedEstimates::take(world),
            unrounded: world.get_resource().cloned().unwrap_or_default(),
            components: SavedComponents::take(world),
            impacts: world.get_resource().cloned().unwrap_or_default(),
            expired: world.get_resource().cloned().unwrap_or_default(),
            engine_step: world.get_resource().copied(),
        };
        Self {
            saved,
            mapped: EntityHashMap::default(),
        }
    }

    /// Puts everything back: [`Predictions`], the bodies that [`Forecast`](crate::Forecast) sees, the lists in
    /// [`Threats`](crate::Threats), near misses that are under way, estimated velocities, learned integration steps, the
    /// velocities that [`Steering`](crate::Steering) chose, and the state of [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) and
    /// the physics bridges. It triggers no event.
    ///
    /// The messages of the saved tick are written again and kept until the next tick, for readers that run before the plugin.
    /// An entity that an earlier rollback respawned does not need to be mapped a second time.
    pub fn restore(&self, world: &mut World) {
        if !world.contains_resource::<CheckedSettings>() {
            log::warn!("A PredictionSnapshot has nothing to restore: add CollisionPredictPlugin.");
            return;
        }
        world.get_resource_or_init::<Respawns>().note(&self.mapped);
        let mut successors = world.resource::<Respawns>().living(world.entities());
        let mut saved = Cow::Borrowed(&self.saved);
        if !successors.is_empty() {
            saved.to_mut().map_entities(&mut successors);
            let ignoring = each::<Ignores>(world)
                .filter_map(|(entity, own)| Some((entity, Ignores(*successors.get(&own.0)?))));
            world.insert_batch(ignoring.collect::<Vec<_>>());
        }
        #[cfg(feature = "2d")]
        saved.circles.restore(world);
        #[cfg(feature = "3d")]
        saved.spheres.restore(world);
        saved.threats.restore(world);
        saved.estimates.restore(world);
        saved.components.restore(world);
        if let Some(mut unrounded) = world.get_resource_mut::<Unrounded>() {
            unrounded.clone_from(&saved.unrounded);
        }
        world.insert_resource(saved.impacts.clone());
        world.insert_resource(saved.expired.clone());
        if let Some(step) = saved.engine_step {
            world.insert_resource(step);
        }
        replay_messages(world);
    }
}

impl MapEntities for PredictionSnapshot {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.saved
            .map_entities(&mut RecordingMapper(mapper, &mut self.mapped));
    }
}

impl fmt::Debug for PredictionSnapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PredictionSnapshot")
            .finish_non_exhaustive()
    }
}

/// The part of a snapshot that each dimension has for itself.
#[derive(Clone, Default)]
struct SavedDimension<V: PredictionVector> {
    predictor: SavedPredictor<V>,
    predictions: Predictions<V>,
    #[cfg(feature = "avoidance")]
    steering: SavedSteering<V>,
    steps: Learned<V>,
}

impl<V: PredictionVector> SavedDimension<V> {
    fn take(world: &World) -> Option<Self> {
        let latest = world.get_resource::<LatestTick<V>>()?;
        Some(Self {
            predictor: latest.predictor.save(),
            predictions: world.get_resource::<Predictions<V>>()?.clone(),
            #[cfg(feature = "avoidance")]
            steering: SavedSteering::take(world),
            steps: world.get_resource::<Learned<V>>()?.clone(),
        })
    }

    fn restore(&self, world: &mut World) {
        let mut latest = world.resource_mut::<LatestTick<V>>();
        latest.predictor.restore(&self.predictor);
        world.insert_resource(self.predictions.clone());
        world.insert_resource(self.steps.clone());
        #[cfg(feature = "avoidance")]
        self.steering.restore(world);
    }
}

impl<V: PredictionVector> MapEntities for SavedDimension<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.predictor.map_ids(&mut id_mapper(mapper));
        self.predictions.map_entities(mapper);
        #[cfg(feature = "avoidance")]
        self.steering.map_entities(mapper);
        self.steps.0.map_ids(&mut id_mapper(mapper));
    }
}

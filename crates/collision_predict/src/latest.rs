//! The resource that holds the latest tick, for all that comes after it.

use core::time::Duration;

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
use collision_predict_core::{
    geometry::PredictionVector,
    predictor::{Predictor, Questions},
    world::BodyStore,
};

use crate::ids::id_of;

/// On the web, asking the time panics unless the game has turned on Bevy's `web` feature.
pub(crate) const HAS_CLOCK: bool =
    !cfg!(all(target_family = "wasm", target_os = "unknown")) || bevy_platform::cfg::web!();

/// The latest tick of one dimension. It exists only if that dimension's feature is on, and is `changed` on each tick that has work.
#[derive(Resource)]
pub struct LatestTick<V: PredictionVector> {
    /// The bodies, and the results.
    pub predictor: Box<dyn Predictor<V>>,
    /// The time from reading the components to writing the messages.
    pub(crate) duration: Duration,
}

impl<V: PredictionVector> LatestTick<V> {
    pub(crate) fn new(predictor: Box<dyn Predictor<V>>) -> Self {
        Self {
            predictor,
            duration: Duration::ZERO,
        }
    }

    pub(crate) fn bodies(&self) -> &BodyStore<V> {
        &self.predictor.scene().bodies
    }

    pub(crate) fn questions(&self) -> &dyn Questions<V> {
        self.predictor.questions()
    }

    /// Whether an `entity` is a body, or stands for any.
    pub(crate) fn covers_any(&self, entity: Entity) -> bool {
        self.bodies().covered_by(id_of(entity)).next().is_some()
    }
}

/// The latest tick of each dimension that is on.
#[derive(SystemParam)]
pub(crate) struct LatestTicks<'w> {
    pub circles: Option<Res<'w, LatestTick<Vec2>>>,
    pub spheres: Option<Res<'w, LatestTick<Vec3>>>,
}

impl LatestTicks<'_> {
    /// Whether an `entity` is a body in either dimension, or stands for any.
    pub fn cover_any(&self, entity: Entity) -> bool {
        self.circles
            .as_ref()
            .is_some_and(|latest| latest.covers_any(entity))
            || self
                .spheres
                .as_ref()
                .is_some_and(|latest| latest.covers_any(entity))
    }
}

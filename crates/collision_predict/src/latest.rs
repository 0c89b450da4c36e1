//! The resource that holds the latest tick's bodies and results, for the systems and questions that come after the tick.

use core::time::Duration;

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
use collision_predict_core::{
    geometry::PredictionVector,
    predictor::{Predictor, Questions},
    world::BodyStore,
};

use crate::ids::id_of;

/// Whether `Instant::now` may be called. On the web it panics unless the game has turned on Bevy's `web` feature.
pub(crate) const HAS_CLOCK: bool =
    !cfg!(all(target_family = "wasm", target_os = "unknown")) || bevy_platform::cfg::web!();

/// The latest tick of one dimension. It exists only if that dimension's feature is on. Bevy's change detection marks it on each
/// tick that is not skipped.
#[derive(Resource)]
pub struct LatestTick<V: PredictionVector> {
    /// The core's state: the bodies, the broad phase and the results.
    pub predictor: Box<dyn Predictor<V>>,
    /// The time from reading the components to writing the messages.
    pub(crate) duration: Duration,
}

// A trait object hides this of the predictor, and a test may catch a panic while it holds a `Forecast`.
impl<V: PredictionVector> core::panic::RefUnwindSafe for LatestTick<V> {}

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

    /// Whether an `entity` is a body, or stands for any body. The entity that has a craft's velocity stands for all the bodies
    /// of the craft, and an ancestor of scenery stands for the scenery under it.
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
    /// Whether the first of a `pair` misses the second by less than the error of their orbits, in either dimension.
    pub fn may_graze(&self, pair: [Entity; 2]) -> bool {
        let ids = pair.map(id_of);
        self.circles
            .as_ref()
            .is_some_and(|it| it.questions().may_graze(ids))
            || self
                .spheres
                .as_ref()
                .is_some_and(|it| it.questions().may_graze(ids))
    }

    /// Whether an `entity` is a body, or stands for any body, in either dimension.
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

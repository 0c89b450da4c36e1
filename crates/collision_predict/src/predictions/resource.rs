//! The latest tick's predictions, as a resource.

use std::sync::OnceLock;

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;

use super::messages::{PredictedCollision, PredictedNearMiss};
use crate::geometry::PredictionVector;

/// [`Predictions`] for spheres.
pub type Predictions3d = Predictions<Vec3>;

/// The results of the latest tick.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Resource, Default)]
#[type_path = "collision_predict::predictions"]
pub struct Predictions<V: PredictionVector = Vec2> {
    pub(super) collisions: Vec<PredictedCollision<V>>,
    pub(super) near_misses: Vec<PredictedNearMiss>,
    pub(super) truncated: bool,
    /// Each side of each collision with its index, sorted. Made when first asked for.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) by_entity: OnceLock<Vec<(Entity, usize)>>,
}

impl<V: PredictionVector> Predictions<V> {
    /// The given collisions, put soonest first, for your own tests.
    pub fn new(collisions: impl IntoIterator<Item = PredictedCollision<V>>) -> Self {
        let mut collisions: Vec<_> = collisions.into_iter().collect();
        collisions.sort_by(|one, other| one.impact.time.total_cmp(&other.impact.time));
        Self {
            collisions,
            ..Self::default()
        }
    }

    /// Sets the near misses, put soonest first, for your own tests.
    #[must_use]
    pub fn with_near_misses(
        self,
        near_misses: impl IntoIterator<Item = PredictedNearMiss>,
    ) -> Self {
        let mut near_misses: Vec<_> = near_misses.into_iter().collect();
        near_misses.sort_by(|one, other| one.approach.time.total_cmp(&other.approach.time));
        Self {
            near_misses,
            ..self
        }
    }

    /// Every predicted collision, soonest first.
    pub fn collisions(&self) -> &[PredictedCollision<V>] {
        &self.collisions
    }

    /// The [collisions](Self::collisions) at time zero: the pairs that touch or overlap now.
    pub fn overlaps(&self) -> &[PredictedCollision<V>] {
        &self.collisions[..self
            .collisions
            .partition_point(|hit| hit.impact.time == 0.0)]
    }

    /// The [collisions](Self::collisions) that are still to come, soonest first.
    pub fn upcoming(&self) -> &[PredictedCollision<V>] {
        &self.collisions[self.overlaps().len()..]
    }

    /// Every predicted near miss, soonest first. Only bodies with a
    /// [`NearMissMargin`](crate::NearMissMargin) have any.
    pub fn near_misses(&self) -> &[PredictedNearMiss] {
        &self.near_misses
    }

    /// The collisions of one body, soonest first, each with that body as `a`.
    pub fn involving(&self, entity: Entity) -> impl Iterator<Item = PredictedCollision<V>> + '_ {
        let sides = self.by_entity.get_or_init(|| {
            let indexed = self.collisions.iter().enumerate();
            let mut sides: Vec<_> = indexed
                .flat_map(|(index, hit)| [(hit.a, index), (hit.b, index)])
                .collect();
            sides.sort_unstable();
            sides
        });
        sides[sides.partition_point(|&(side, _)| side < entity)..]
            .iter()
            .take_while(move |&&(side, _)| side == entity)
            .filter_map(move |&(_, index)| self.collisions.get(index)?.seen_from(entity))
    }

    /// Whether the tick had more predictions than
    /// [`max_predictions`](crate::PredictionSettings::max_predictions).
    /// If so, any of them may be missing, even the soonest.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }
}

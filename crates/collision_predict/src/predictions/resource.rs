//! The latest tick's predictions, as a resource.

use std::sync::OnceLock;

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use collision_predict_core::{
    geometry::PredictionVector,
    support::sort::{sort_by, sort_by_key},
    world::Crafts,
};

use super::messages::{PredictedCollision, PredictedNearMiss};
use crate::ids::{entity_of, id_mapper, id_of};

/// [`Predictions`] for spheres.
pub type Predictions3d = Predictions<Vec3>;

/// The results of the latest tick.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(bound = "V: serde::Serialize + serde::de::DeserializeOwned")
)]
#[component(map_entities)]
#[reflect(Resource, Default)]
#[type_path = "collision_predict::predictions"]
pub struct Predictions<V: PredictionVector = Vec2> {
    pub(super) collisions: Vec<PredictedCollision<V>>,
    pub(super) near_misses: Vec<PredictedNearMiss>,
    pub(super) truncated: bool,
    /// Both bodies of each collision, each with the index of that collision, sorted by entity. It is built on first use.
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) by_entity: OnceLock<Vec<(Entity, usize)>>,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) crafts: Crafts,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) endless_horizon: Option<f32>,
}

impl<V: PredictionVector> MapEntities for Predictions<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.collisions.map_entities(mapper);
        self.near_misses.map_entities(mapper);
        self.crafts.map_ids(&mut id_mapper(mapper));
        self.by_entity.take();
    }
}

impl<V: PredictionVector> Predictions<V> {
    /// The given collisions, put soonest first, for your own tests.
    pub fn new(collisions: impl IntoIterator<Item = PredictedCollision<V>>) -> Self {
        let mut collisions: Vec<_> = collisions.into_iter().collect();
        sort_by(&mut collisions, |one, other| {
            one.impact.time.total_cmp(&other.impact.time)
        });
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
        sort_by(&mut near_misses, |one, other| {
            one.approach.time.total_cmp(&other.approach.time)
        });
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
        self.indices_of(entity)
            .filter_map(move |index| self.collisions.get(index)?.seen_from(entity))
    }

    /// The collisions of all the bodies of a craft, soonest first, each with the craft's body as `a`.
    ///
    /// `entity` is the entity that has the velocity, any body of its craft, or an ancestor of scenery. The list of each craft's
    /// bodies is not serialized.
    pub fn involving_craft(
        &self,
        entity: Entity,
    ) -> impl Iterator<Item = PredictedCollision<V>> + '_ {
        let members = self
            .crafts
            .members(self.crafts.craft_of(id_of(entity)))
            .map(entity_of);
        let mut sides: Vec<_> = members
            .flat_map(|body| self.indices_of(body).map(move |index| (index, body)))
            .collect();
        sort_by_key(&mut sides, |&side| side);
        sides
            .into_iter()
            .filter_map(|(index, body)| self.collisions.get(index)?.seen_from(body))
    }

    /// The indices in `collisions` of one body's collisions, in rising order.
    fn indices_of(&self, entity: Entity) -> impl Iterator<Item = usize> + '_ {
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
            .map(|&(_, index)| index)
    }

    /// Whether some predictions may be missing.
    ///
    /// The search is cut off when it reaches [`max_predictions`](crate::PredictionSettings::max_predictions), or has tested too
    /// many pairs that gave no prediction. At most 10,000 predictions are then kept, and any may be missing, even the soonest.
    /// [`Forecast`](crate::Forecast) is not affected. Each [`Threats`](crate::Threats) still lists at least its soonest eight
    /// threats, or one overlap if its entity is in a pile, unless thousands of entities with `Threats` are headed for the
    /// crowd.
    ///
    /// A tick is also truncated if a curve or a pile took too much work to follow, or if a craft made more than
    /// [`max_contacts`](crate::PredictionSettings::max_contacts) contacts. Then only the pairs of such crafts are missing.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// The seconds for which every pair with an infinite horizon was followed. `None` if all were followed for ever. It is not
    /// serialized.
    ///
    /// Straight flight, thrust, drag and planned paths are followed for ever. An orbit is followed for three laps, and a spin for
    /// three turns from when it first brings a pair near, but neither for less than a minute.
    /// [`Forecast::horizon_between`](crate::Forecast::horizon_between) gives the figure for one pair.
    pub const fn endless_horizon(&self) -> Option<f32> {
        self.endless_horizon
    }

    /// Whether there are no results, as after a tick with no bodies.
    pub(crate) fn is_blank(&self) -> bool {
        self.collisions.is_empty() && self.near_misses.is_empty() && !self.truncated
    }
}

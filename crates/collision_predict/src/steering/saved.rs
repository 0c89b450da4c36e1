//! Saves the velocity that steering chose for each craft of one dimension, and its progress, for a snapshot.

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use collision_predict_core::{
    avoidance::{Choice, Progress},
    geometry::PredictionVector,
};

use super::component::Steering;
use crate::remembered::each;

#[derive(Clone, Default)]
pub(crate) struct SavedSteering<V: PredictionVector>(Vec<(Entity, Choice<V>, Progress)>);

impl<V: PredictionVector> SavedSteering<V> {
    pub fn take(world: &World) -> Self {
        Self(
            each::<Steering<V>>(world)
                .map(|(entity, steering)| (entity, steering.answer, steering.progress.clone()))
                .collect(),
        )
    }

    pub fn restore(&self, world: &mut World) {
        for &(entity, answer, ref progress) in &self.0 {
            if let Some(mut steering) = world.get_mut::<Steering<V>>(entity) {
                steering.set_answer(entity, answer);
                steering.progress.clone_from(progress);
            }
        }
    }
}

impl<V: PredictionVector> MapEntities for SavedSteering<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0
            .iter_mut()
            .for_each(|(entity, ..)| entity.map_entities(mapper));
    }
}

//! The answers of one dimension's crafts, for a snapshot.

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};

use super::component::{Answer, Steering};
use crate::geometry::PredictionVector;

#[derive(Clone, Default)]
pub(crate) struct SavedSteering<V: PredictionVector>(Vec<(Entity, Answer<V>)>);

impl<V: PredictionVector> SavedSteering<V> {
    pub fn take(world: &World) -> Self {
        // By archetype, since a query would leave out what is disabled.
        let id = world.component_id::<Steering<V>>();
        let archetypes = world
            .archetypes()
            .iter()
            .filter(|it| id.is_some_and(|id| it.contains(id)));
        let entities = archetypes.flat_map(|it| it.entities()).map(|it| it.id());
        Self(
            entities
                .filter_map(|entity| Some((entity, world.get::<Steering<V>>(entity)?.answer)))
                .collect(),
        )
    }

    pub fn restore(&self, world: &mut World) {
        for &(entity, answer) in &self.0 {
            if let Some(mut steering) = world.get_mut::<Steering<V>>(entity) {
                steering.answer = answer;
            }
        }
    }
}

impl<V: PredictionVector> MapEntities for SavedSteering<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0
            .iter_mut()
            .for_each(|(entity, _)| entity.map_entities(mapper));
    }
}

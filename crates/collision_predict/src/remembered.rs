//! Saves the components that are the plugin's own bookkeeping. A game cannot name their types to roll them back, so a snapshot
//! holds them.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::{
    entity::{EntityHashMap, EntityMapper, MapEntities},
    prelude::*,
};

/// A component that a [`PredictionSnapshot`](crate::PredictionSnapshot) holds, once it has been [registered](Self::register).
pub trait Remembered: Component + Clone {
    /// Puts back the value that an entity had when the snapshot was taken. It is called for each entity that had this component
    /// then, or has it now. `saved` is `None` if the entity did not have it then.
    fn restore(entity: EntityWorldMut, saved: Option<&Self>);

    /// Makes all later snapshots of this app hold this component.
    fn register(app: &mut App) {
        app.world_mut()
            .get_resource_or_init::<Savers>()
            .0
            .push(take::<Self>);
    }
}

/// For each registered type of component, the function that saves it.
#[derive(Resource, Default)]
struct Savers(Vec<fn(&World) -> SavedKind>);

/// The entities that had one type of component, and a closure that holds their values and restores them. The entities are kept
/// outside the closure so that they can be mapped.
#[derive(Clone)]
struct SavedKind(
    Vec<Entity>,
    Arc<dyn Fn(&mut World, &[Entity]) + Send + Sync>,
);

fn take<C: Remembered>(world: &World) -> SavedKind {
    let (entities, values): (_, Vec<_>) = each::<C>(world)
        .map(|(entity, own)| (entity, own.clone()))
        .unzip();
    let restore = move |world: &mut World, entities: &[Entity]| {
        let mut saved: EntityHashMap<_> =
            each::<C>(world).map(|(entity, _)| (entity, None)).collect();
        saved.extend(entities.iter().copied().zip(values.iter().map(Some)));
        for (entity, value) in saved {
            world
                .get_entity_mut(entity)
                .into_iter()
                .for_each(|entity| C::restore(entity, value));
        }
    };
    SavedKind(entities, Arc::new(restore))
}

/// Each entity that has a `C`. It walks the archetypes, since a query would leave out disabled entities.
pub(crate) fn each<C: Component>(world: &World) -> impl Iterator<Item = (Entity, &C)> {
    let id = world.component_id::<C>();
    let archetypes = world
        .archetypes()
        .iter()
        .filter(move |it| id.is_some_and(|id| it.contains(id)));
    archetypes
        .flat_map(|it| it.entities())
        .filter_map(|it| Some((it.id(), world.get(it.id())?)))
}

/// The values of every [`Remembered`] component, for a snapshot.
#[derive(Clone, Default)]
pub(crate) struct SavedComponents(Vec<SavedKind>);

impl SavedComponents {
    pub fn take(world: &World) -> Self {
        let kinds = world
            .get_resource::<Savers>()
            .into_iter()
            .flat_map(|kinds| &kinds.0);
        Self(kinds.map(|take| take(world)).collect())
    }

    pub fn restore(&self, world: &mut World) {
        self.0
            .iter()
            .for_each(|SavedKind(entities, restore)| restore(world, entities));
    }
}

impl MapEntities for SavedComponents {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0
            .iter_mut()
            .for_each(|kind| kind.0.map_entities(mapper));
    }
}

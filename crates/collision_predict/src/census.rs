//! Tells which entities have which components, from Bevy's archetypes alone.
//!
//! Run conditions and warnings use this in place of queries, since every type of query adds to a game's compile time.

use core::any::TypeId;

use bevy_ecs::{
    archetype::{Archetype, Archetypes},
    component::{ComponentId, Components},
    entity::Entities,
    entity_disabling::DefaultQueryFilters,
    prelude::*,
    system::SystemParam,
};

/// Makes a slice of the `TypeId`s of some components, for the methods of [`Census`].
macro_rules! kinds {
    ($($component:ty),* $(,)?) => { &[$(core::any::TypeId::of::<$component>()),*] };
}
pub(crate) use kinds;

/// A system parameter that looks up entities by the types of their components. It reads no component's value.
#[derive(SystemParam)]
pub(crate) struct Census<'w> {
    archetypes: &'w Archetypes,
    components: &'w Components,
    entities: &'w Entities,
    filters: Option<Res<'w, DefaultQueryFilters>>,
}

impl Census<'_> {
    /// Whether any entity, enabled or disabled, has any of these `kinds` of component.
    pub fn any(&self, kinds: &[TypeId]) -> bool {
        kinds
            .iter()
            .any(|&kind| self.archetypes_with(kind).next().is_some())
    }

    /// Whether an `entity` has any of these `kinds` of component.
    pub fn has(&self, entity: Entity, kinds: &[TypeId]) -> bool {
        let location = self.entities.get_spawned(entity);
        location.is_ok_and(|location| self.has_any(&self.archetypes[location.archetype_id], kinds))
    }

    /// The enabled entities that have every kind of component that is `wanted`, and none that is `unwanted`.
    pub fn find(&self, wanted: &[TypeId], unwanted: &[TypeId]) -> Vec<Entity> {
        let is_disabled = |archetype: &Archetype| {
            let mut disabling = self
                .filters
                .iter()
                .flat_map(|filters| filters.disabling_ids());
            disabling.any(|id| archetype.contains(id))
        };
        let mut found = Vec::new();
        for archetype in self.archetypes_with(wanted[0]) {
            if wanted[1..]
                .iter()
                .all(|&kind| self.has_any(archetype, &[kind]))
                && !self.has_any(archetype, unwanted)
                && !is_disabled(archetype)
            {
                found.extend(archetype.entities().iter().map(|entity| entity.id()));
            }
        }
        found
    }

    fn has_any(&self, archetype: &Archetype, kinds: &[TypeId]) -> bool {
        kinds
            .iter()
            .filter_map(|&kind| self.id(kind))
            .any(|id| archetype.contains(id))
    }

    /// The archetypes that have this `kind` of component and are not empty.
    fn archetypes_with(&self, kind: TypeId) -> impl Iterator<Item = &Archetype> {
        let index = self
            .id(kind)
            .and_then(|id| self.archetypes.component_index().get(&id));
        let all = index
            .into_iter()
            .flat_map(|index| index.keys())
            .map(|&id| &self.archetypes[id]);
        all.filter(|archetype| !archetype.is_empty())
    }

    fn id(&self, kind: TypeId) -> Option<ComponentId> {
        self.components.get_valid_id(kind)
    }
}

/// A run condition: whether any entity has any of these `kinds` of component.
pub(crate) fn any_of(kinds: &[TypeId]) -> impl Fn(Census) -> bool + use<> {
    let kinds = kinds.to_vec();
    move |census| census.any(&kinds)
}

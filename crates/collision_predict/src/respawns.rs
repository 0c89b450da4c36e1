//! Remembers the new id of each entity that a rollback has respawned.
//!
//! A game may roll back to the same frame twice. The first time, it respawns an entity and maps the snapshot to the new id. The
//! second time there is nothing to respawn, so bevy_ggrs provides no mapping, although the snapshot still names the old id.

use bevy_ecs::{
    entity::{Entities, EntityHashMap, EntityMapper},
    prelude::*,
};

/// A respawn is remembered for this many rollbacks, which is seconds even in a game that rolls back on every frame.
const ROLLBACKS_REMEMBERED: u64 = 256;

/// For each respawned entity, the entity that replaced it (its successor) and the number of the rollback that did so.
#[derive(Resource, Default)]
pub(crate) struct Respawns {
    successors: EntityHashMap<(Entity, u64)>,
    rollbacks: u64,
}

impl Respawns {
    /// Counts a rollback, and records how the entities of its snapshot have been `mapped`.
    pub fn note(&mut self, mapped: &EntityHashMap<Entity>) {
        self.rollbacks += 1;
        self.successors
            .retain(|_, (_, when)| self.rollbacks - *when <= ROLLBACKS_REMEMBERED);
        self.successors.extend(
            mapped
                .iter()
                .map(|(&old, &new)| (old, (new, self.rollbacks))),
        );
    }

    /// A map from each entity that is gone to its living successor, which may be several respawns later.
    pub fn living(&self, entities: &Entities) -> EntityHashMap<Entity> {
        let gone = self
            .successors
            .keys()
            .filter(|&&old| !entities.contains_spawned(old));
        let living = gone.filter_map(|&old| {
            let line =
                core::iter::successors(Some(old), |entity| Some(self.successors.get(entity)?.0));
            Some((
                old,
                line.take(self.successors.len() + 1)
                    .find(|&it| entities.contains_spawned(it))?,
            ))
        });
        living.collect()
    }
}

/// Wraps an entity mapper, and records each entity that is mapped to a different one.
pub(crate) struct RecordingMapper<'a, M>(pub &'a mut M, pub &'a mut EntityHashMap<Entity>);

impl<M: EntityMapper> EntityMapper for RecordingMapper<'_, M> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        let target = self.0.get_mapped(source);
        if target != source {
            self.1.insert(source, target);
        }
        target
    }

    fn set_mapped(&mut self, source: Entity, target: Entity) {
        self.0.set_mapped(source, target);
    }
}

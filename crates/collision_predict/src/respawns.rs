//! Which entity has taken the place of each that a rollback spawned anew.
//!
//! A game may go back twice to one frame. The first time it maps the snapshot to the entity that it respawns. The second time it
//! has nothing to respawn, and bevy_ggrs then gives no such map, although the snapshot still names the old entity.

use bevy_ecs::{
    entity::{Entities, EntityHashMap, EntityMapper},
    prelude::*,
};

/// A respawn is remembered for this many rollbacks, which is seconds even in a game that rolls back on every frame.
const MEMORY: u64 = 256;

/// For each entity that is gone: its successor, and the rollback that brought that.
#[derive(Resource, Default)]
pub(crate) struct Respawns {
    successors: EntityHashMap<(Entity, u64)>,
    rollbacks: u64,
}

impl Respawns {
    /// Takes note of a rollback, and of how its snapshot has been `mapped`.
    pub fn note(&mut self, mapped: &EntityHashMap<Entity>) {
        self.rollbacks += 1;
        self.successors
            .retain(|_, (_, when)| self.rollbacks - *when <= MEMORY);
        self.successors.extend(
            mapped
                .iter()
                .map(|(&old, &new)| (old, (new, self.rollbacks))),
        );
    }

    /// A map from each entity that is gone to its living successor.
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

/// Maps entities, and takes note of each that changes.
pub(crate) struct Noting<'a, M>(pub &'a mut M, pub &'a mut EntityHashMap<Entity>);

impl<M: EntityMapper> EntityMapper for Noting<'_, M> {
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

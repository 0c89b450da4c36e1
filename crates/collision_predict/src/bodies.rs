//! The latest tick's bodies, each in a slot that stays its own from tick to tick.

use bevy_ecs::prelude::*;

use crate::{
    PredictionVector,
    search::{Mover, resize},
};

#[derive(Resource, Default)]
pub(crate) struct Bodies<V: PredictionVector> {
    movers: Vec<Mover<V>>,
    /// The entity in each slot, or `Entity::PLACEHOLDER`.
    entities: Vec<Entity>,
    /// Whether each slot has been written in this tick.
    seen: Vec<bool>,
    vacant: Vec<u32>,
    /// By entity index. An entry counts only if that slot holds the entity.
    slots: Vec<u32>,
}

impl<V: PredictionVector> Bodies<V> {
    /// Starts a tick. Whatever is not [`set`](Self::set) before [`finish`](Self::finish) is removed.
    pub fn begin(&mut self) {
        // After a mass despawn, stop paying for the slots that it left.
        if self.vacant.len() > 64 + 3 * self.len() {
            *self = Self::default();
        }
        self.seen.fill(false);
    }

    #[inline(always)]
    pub fn set(&mut self, entity: Entity, mover: Mover<V>) {
        let slot = self.slot(entity).unwrap_or_else(|| self.admit(entity));
        self.movers[slot] = mover;
        self.seen[slot] = true;
    }

    #[cold]
    fn admit(&mut self, entity: Entity) -> usize {
        let slot = self
            .vacant
            .pop()
            .map_or(self.movers.len(), |slot| slot as usize);
        if slot == self.movers.len() {
            resize(&mut self.movers, slot + 1);
            self.entities.push(entity);
            self.seen.push(false);
        }
        self.entities[slot] = entity;
        let index = entity.index_u32() as usize;
        self.slots.resize(self.slots.len().max(index + 1), 0);
        self.slots[index] = slot as u32;
        slot
    }

    pub fn finish(&mut self) {
        if self.seen.iter().filter(|&&seen| seen).count() == self.len() {
            return;
        }
        for (slot, entity) in self.entities.iter_mut().enumerate() {
            if !self.seen[slot] && *entity != Entity::PLACEHOLDER {
                *entity = Entity::PLACEHOLDER;
                self.movers[slot] = Mover::default();
                self.vacant.push(slot as u32);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.movers.len() - self.vacant.len()
    }

    #[inline(always)]
    fn slot(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slots.get(entity.index_u32() as usize)? as usize;
        (self.entities.get(slot) == Some(&entity)).then_some(slot)
    }

    /// By slot, vacant ones included.
    pub fn movers(&self) -> &[Mover<V>] {
        &self.movers
    }

    #[inline]
    pub fn at(&self, slot: u32) -> (Entity, &Mover<V>) {
        (self.entities[slot as usize], &self.movers[slot as usize])
    }

    #[cfg(feature = "gizmos")]
    pub fn get(&self, entity: Entity) -> Option<&Mover<V>> {
        self.slot(entity).map(|slot| &self.movers[slot])
    }

    #[cfg(feature = "gizmos")]
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &Mover<V>)> {
        let slots = self.entities.iter().copied().zip(&self.movers);
        slots.filter(|&(entity, _)| entity != Entity::PLACEHOLDER)
    }
}

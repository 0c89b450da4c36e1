//! The latest tick's bodies, each in a slot that stays its own from tick to tick.

use bevy_ecs::prelude::*;

use crate::{
    PredictionVector,
    search::{Mover, resize},
};

/// The [`Mover::id`] of a vacant slot.
const VACANT: u64 = Entity::PLACEHOLDER.to_bits();

#[derive(Resource, Default)]
pub(crate) struct Bodies<V: PredictionVector> {
    movers: Vec<Mover<V>>,
    /// The slots that changed in this tick, in anything but position.
    changed: Vec<u32>,
    /// Whether each slot is vacant or has been written in this tick.
    seen: Vec<bool>,
    vacant: Vec<u32>,
    /// By entity index. An entry counts only if that slot holds the entity.
    slots: Vec<u32>,
}

impl<V: PredictionVector> Mover<V> {
    #[inline]
    pub fn entity(&self) -> Entity {
        Entity::from_bits(self.id)
    }
}

impl<V: PredictionVector> Bodies<V> {
    /// Starts a tick. Whatever is not [`set`](Self::set) before [`finish`](Self::finish) is removed.
    pub fn begin(&mut self) {
        // After a mass despawn, stop paying for the slots that it left.
        if self.vacant.len() > 64 + 3 * self.len() {
            *self = Self::default();
        }
        self.changed.clear();
        self.seen.fill(false);
        self.vacant
            .iter()
            .for_each(|&slot| self.seen[slot as usize] = true);
    }

    /// The quick way to [`set`](Self::set) a known body that has done nothing but move.
    /// Returns `false`, and does nothing, for any other.
    #[inline(always)]
    pub fn set_if_only_moved(&mut self, entity: Entity, mover: &Mover<V>) -> bool {
        let Some(slot) = self
            .slot(entity)
            .filter(|&slot| self.movers[slot].has_course_of(mover))
        else {
            return false;
        };
        self.movers[slot].body.position = mover.body.position;
        self.seen[slot] = true;
        true
    }

    #[inline(always)]
    pub fn set(&mut self, entity: Entity, mover: Mover<V>) {
        let slot = self.slot(entity).unwrap_or_else(|| self.admit(entity));
        self.movers[slot] = mover;
        self.changed.push(slot as u32);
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
            self.seen.push(false);
        }
        let index = entity.index_u32() as usize;
        self.slots.resize(self.slots.len().max(index + 1), 0);
        self.slots[index] = slot as u32;
        slot
    }

    pub fn finish(&mut self) {
        if !self.seen.contains(&false) {
            return;
        }
        for (slot, (mover, &seen)) in (0..).zip(self.movers.iter_mut().zip(&self.seen)) {
            if !seen {
                *mover = Mover {
                    id: VACANT,
                    ..Mover::default()
                };
                self.vacant.push(slot);
                self.changed.push(slot);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.movers.len() - self.vacant.len()
    }

    #[inline(always)]
    fn slot(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slots.get(entity.index_u32() as usize)? as usize;
        (self.movers.get(slot)?.id == entity.to_bits()).then_some(slot)
    }

    /// By slot, vacant ones included.
    pub fn movers(&self) -> &[Mover<V>] {
        &self.movers
    }

    pub fn changed(&self) -> &[u32] {
        &self.changed
    }

    #[cfg(feature = "gizmos")]
    pub fn get(&self, entity: Entity) -> Option<&Mover<V>> {
        self.slot(entity).map(|slot| &self.movers[slot])
    }

    #[cfg(feature = "gizmos")]
    pub fn iter(&self) -> impl Iterator<Item = &Mover<V>> {
        self.movers.iter().filter(|mover| mover.id != VACANT)
    }
}

//! The latest tick's bodies, each in a slot that stays its own from tick to tick.

use bevy_ecs::prelude::*;

use crate::{
    PredictionVector,
    search::{Changes, Mover, Watch, resize},
};

/// The [`Mover::id`] of a vacant slot.
const VACANT: u64 = Entity::PLACEHOLDER.to_bits();

#[derive(Resource, Default)]
pub(crate) struct Bodies<V: PredictionVector> {
    movers: Vec<Mover<V>>,
    changes: Changes,
    /// Whether each slot is vacant or has been written in this tick.
    seen: Vec<bool>,
    vacant: Vec<u32>,
    /// By entity index. An entry counts only if that slot holds the entity.
    slots: Vec<u32>,
    /// Each body that takes its velocity from an ancestor: that ancestor and the slot, sorted.
    parts: Vec<(Entity, u32)>,
    /// By slot, while there are margins: the entity and the position of the tick before.
    previous: Vec<(u64, V)>,
}

impl<V: PredictionVector> Mover<V> {
    #[inline]
    pub fn entity(&self) -> Entity {
        Entity::from_bits(self.id)
    }
}

impl<V: PredictionVector> Bodies<V> {
    /// Starts a tick. Whatever is not [`set`](Self::set) before [`finish`](Self::finish) is removed.
    pub fn begin(&mut self, expected: usize, keep_previous: bool) {
        self.previous.clear();
        if keep_previous {
            self.previous.extend(
                self.movers
                    .iter()
                    .map(|mover| (mover.id, mover.body.position)),
            );
        }
        // After a mass despawn, stop paying for the slots that it left.
        if self.vacant.len() > 64 + 3 * self.len() {
            *self = Self::default();
        }
        if expected > self.movers.capacity() {
            self.movers
                .reserve_exact(expected + expected / 16 - self.movers.len());
        }
        self.parts.clear();
        self.changes.altered.clear();
        self.changes.drifted.clear();
        self.seen.fill(false);
        self.vacant
            .iter()
            .for_each(|&slot| self.seen[slot as usize] = true);
    }

    /// The quick way to [`set`](Self::set) a known body that has done nothing but move.
    /// Returns `false`, and does nothing, for any other.
    #[inline(always)]
    pub fn set_if_only_moved(&mut self, entity: Entity, mover: &Mover<V>, watch: Watch<V>) -> bool {
        let Some(slot) = self
            .slot(entity)
            .filter(|&slot| self.movers[slot].has_course_of(mover))
        else {
            return false;
        };
        self.movers[slot].body.position = mover.body.position;
        self.seen[slot] = true;
        if watch.has_lost(slot, &mover.body) {
            self.changes.drifted.push(slot as u32);
        }
        true
    }

    #[inline(always)]
    pub fn set(&mut self, entity: Entity, mover: Mover<V>) {
        let slot = self.slot(entity).unwrap_or_else(|| self.admit(entity));
        self.movers[slot] = mover;
        self.changes.altered.push(slot as u32);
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

    /// Notes that `entity`, if it has been set, takes its velocity from the ancestor `craft`.
    pub fn add_part(&mut self, craft: Entity, entity: Entity) {
        self.parts.extend(
            self.slot(entity)
                .filter(|&slot| self.seen[slot])
                .map(|slot| (craft, slot as u32)),
        );
    }

    pub fn finish(&mut self) {
        self.parts
            .sort_unstable_by_key(|&(craft, slot)| (craft.index_u32(), slot));
        // A minimum, unlike a search that stops early, becomes vector code.
        if self
            .seen
            .iter()
            .map(|&seen| u8::from(seen))
            .fold(1, u8::min)
            == 1
        {
            return;
        }
        for (slot, (mover, &seen)) in (0..).zip(self.movers.iter_mut().zip(&self.seen)) {
            if !seen {
                *mover = Mover {
                    id: VACANT,
                    ..Mover::default()
                };
                self.vacant.push(slot);
                self.changes.altered.push(slot);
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

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// The body of `entity` itself, and those that take their velocity from it.
    pub fn covered_by(&self, entity: Entity) -> impl Iterator<Item = &Mover<V>> {
        let parts = self
            .parts_from(entity.index_u32())
            .iter()
            .take_while(move |&&(craft, _)| craft == entity);
        self.get(entity)
            .into_iter()
            .chain(parts.map(|&(_, slot)| &self.movers[slot as usize]))
    }

    /// The ancestor that gives a body its velocity, or else the entity itself.
    pub fn craft_of(&self, entity: Entity) -> Entity {
        let ancestor = |index: u32| {
            self.parts_from(index)
                .first()
                .filter(|(craft, _)| craft.index_u32() == index)
        };
        self.get(entity)
            .and_then(|mover| ancestor(mover.filter.craft))
            .map_or(entity, |&(craft, _)| craft)
    }

    fn parts_from(&self, craft_index: u32) -> &[(Entity, u32)] {
        &self.parts[self
            .parts
            .partition_point(|(craft, _)| craft.index_u32() < craft_index)..]
    }

    /// `None` for a body that is new in this tick.
    pub fn previous_position(&self, entity: Entity) -> Option<V> {
        let &(id, position) = self.previous.get(self.slot(entity)?)?;
        (id == entity.to_bits()).then_some(position)
    }

    pub fn get(&self, entity: Entity) -> Option<&Mover<V>> {
        self.slot(entity).map(|slot| &self.movers[slot])
    }

    #[cfg(feature = "gizmos")]
    pub fn iter(&self) -> impl Iterator<Item = &Mover<V>> {
        self.movers.iter().filter(|mover| mover.id != VACANT)
    }
}

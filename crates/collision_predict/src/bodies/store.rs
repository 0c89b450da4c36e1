//! The latest tick's bodies, each in a slot that stays its own from tick to tick.

use bevy_ecs::prelude::*;

use super::record::BodyRecord;
use crate::broad_phase::{Changes, EscapeCheck, Proxies, Proxy};
use crate::buffers::resize;
use crate::geometry::PredictionVector;

#[derive(Default)]
pub(crate) struct BodyStore<V: PredictionVector> {
    records: Vec<BodyRecord<V>>,
    changes: Changes,
    /// Whether each slot is vacant or has been written in this tick.
    seen: Vec<bool>,
    vacant: Vec<u32>,
    /// By entity index. An entry counts only if that slot holds the entity.
    slots: Vec<u32>,
    /// Each body that takes its velocity from an ancestor: that ancestor and the slot, sorted.
    parts: Vec<(Entity, u32)>,
    /// By slot, while there are margins: the entity and the position of the tick before.
    previous: Vec<(Entity, V)>,
}

impl<V: PredictionVector> BodyStore<V> {
    /// Starts a tick. Whatever is not [`set`](Self::set) before [`finish`](Self::finish) is removed.
    pub fn begin(&mut self, expected: usize, keep_previous: bool) {
        self.previous.clear();
        if keep_previous {
            self.previous.extend(
                self.records
                    .iter()
                    .map(|record| (record.entity, record.ball.position)),
            );
        }
        // After a mass despawn, stop paying for the slots that it left.
        if self.vacant.len() > 64 + 3 * self.len() {
            *self = Self::default();
        }
        if expected > self.records.capacity() {
            self.records
                .reserve_exact(expected + expected / 16 - self.records.len());
        }
        self.parts.clear();
        self.changes.altered.clear();
        self.changes.escaped.clear();
        self.seen.fill(false);
        self.vacant
            .iter()
            .for_each(|&slot| self.seen[slot as usize] = true);
    }

    /// The quick way to [`set`](Self::set) a known body that has done nothing but move.
    /// Returns `false`, and does nothing, for any other.
    #[inline(always)]
    pub fn set_if_only_moved(
        &mut self,
        entity: Entity,
        record: &BodyRecord<V>,
        check: EscapeCheck<V>,
    ) -> bool {
        let Some(slot) = self
            .slot(entity)
            .filter(|&slot| self.records[slot].has_course_of(record))
        else {
            return false;
        };
        self.records[slot].ball.position = record.ball.position;
        self.seen[slot] = true;
        if check.has_escaped(slot, &record.ball) {
            self.changes.escaped.push(slot as u32);
        }
        true
    }

    #[inline(always)]
    pub fn set(&mut self, entity: Entity, record: BodyRecord<V>) {
        let slot = self.slot(entity).unwrap_or_else(|| self.admit(entity));
        self.records[slot] = record;
        self.changes.altered.push(slot as u32);
        self.seen[slot] = true;
    }

    #[cold]
    fn admit(&mut self, entity: Entity) -> usize {
        let slot = self
            .vacant
            .pop()
            .map_or(self.records.len(), |slot| slot as usize);
        if slot == self.records.len() {
            resize(&mut self.records, slot + 1);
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
        for (slot, (record, &seen)) in (0..).zip(self.records.iter_mut().zip(&self.seen)) {
            if !seen {
                *record = BodyRecord::default();
                self.vacant.push(slot);
                self.changes.altered.push(slot);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.records.len() - self.vacant.len()
    }

    #[inline(always)]
    fn slot(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slots.get(entity.index_u32() as usize)? as usize;
        (self.records.get(slot)?.entity == entity).then_some(slot)
    }

    /// By slot, vacant ones included.
    pub fn records(&self) -> &[BodyRecord<V>] {
        &self.records
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// The body of `entity` itself, and those that take their velocity from it.
    pub fn covered_by(&self, entity: Entity) -> impl Iterator<Item = &BodyRecord<V>> {
        let parts = self
            .parts_from(entity.index_u32())
            .iter()
            .take_while(move |&&(craft, _)| craft == entity);
        self.get(entity)
            .into_iter()
            .chain(parts.map(|&(_, slot)| &self.records[slot as usize]))
    }

    /// The ancestor that gives a body its velocity, or else the entity itself.
    pub fn craft_of(&self, entity: Entity) -> Entity {
        let ancestor = |index: u32| {
            self.parts_from(index)
                .first()
                .filter(|(craft, _)| craft.index_u32() == index)
        };
        self.get(entity)
            .and_then(|record| ancestor(record.filter.craft))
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
        (id == entity).then_some(position)
    }

    pub fn get(&self, entity: Entity) -> Option<&BodyRecord<V>> {
        self.slot(entity).map(|slot| &self.records[slot])
    }

    #[cfg(feature = "gizmos")]
    pub fn iter(&self) -> impl Iterator<Item = &BodyRecord<V>> {
        self.records
            .iter()
            .filter(|record| record.entity != Entity::PLACEHOLDER)
    }
}

/// Each body has one proxy, in its own slot.
impl<V: PredictionVector> Proxies<V> for BodyStore<V> {
    #[inline(always)]
    fn slots(&self) -> usize {
        self.records.len()
    }

    #[inline(always)]
    fn proxy(&self, slot: u32) -> Proxy<V> {
        self.records[slot as usize].proxy()
    }
}

//! Writes a tick's bodies into the store, and notes what has changed since the last.

use bevy_ecs::prelude::*;
use bevy_math::DAffine3;

use super::extras::Extras;
use super::order::OrderKey;
use super::record::BodyRecord;
use super::shape_table::{KeptTable, Stance};
use super::shard::Shard;
use super::steps::Steps;
use super::store::BodyStore;
use crate::broad_phase::{EscapeCheck, Filter};
use crate::buffers::resize;
use crate::geometry::{Body, PredictionVector};
use crate::motion::Spin;
use crate::parallel::Workers;
use crate::settings::CheckedSettings;
use crate::shapes::{Placed, Shape};

impl<V: PredictionVector> BodyStore<V> {
    /// Starts a tick. Whatever is not [`set`](Self::set) before [`finish`](Self::finish) is removed.
    pub(super) fn begin(&mut self, expected: usize, settings: &CheckedSettings) {
        if settings.has_margins {
            self.steps.begin(&self.records);
        } else if !self.steps.padding.is_empty() || self.steps.usual_seconds > 0.0 {
            self.steps = Steps::default();
        }
        // A little room to grow, where doubling would waste as much as the largest buffer holds.
        if expected > self.records.capacity() {
            self.records
                .reserve_exact(expected + expected / 16 - self.records.len());
        }
        // A body that has left its curve must count as altered, even if its numbers are the same.
        for (record, _) in (self.records.iter_mut().zip(&self.extras.is_curved))
            .filter(|(_, is_curved)| **is_curved)
        {
            record.horizon = f32::NAN;
        }
        core::mem::swap(&mut self.was_curved, &mut self.extras.is_curved);
        self.extras.begin();
        (self.reach, self.field) = Default::default();
        self.settings = *settings;
        self.linker.begin();
        self.keys.clear();
        self.margin_hosts.clear();
        self.changes.altered.clear();
        self.changes.escaped.clear();
        self.shapes.begin();
        let (shaped, others) = self.seen.split_at_mut(self.shapes.is_kept.len());
        shaped.copy_from_slice(&self.shapes.is_kept);
        others.fill(false);
        self.vacant
            .iter()
            .for_each(|&slot| self.seen[slot as usize] = true);
    }

    /// The quick way to [`set`](Self::set) a known body that has done nothing but move.
    /// Returns `false`, and does nothing, for any other.
    #[inline(always)]
    pub fn set_if_only_moved(
        &mut self,
        (record, radius): (&BodyRecord<V>, f32),
        check: EscapeCheck<V>,
    ) -> bool {
        let Some(slot) = self
            .slot(record.entity)
            .filter(|&slot| self.records[slot].has_only_moved(record, radius))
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

    /// Has each thread `update` a shard, for this many `rows`. Returns the entities that they left.
    pub(super) fn in_shards(
        &mut self,
        rows: usize,
        workers: Workers,
        update: impl Fn(&mut Shard<V>) + Sync,
    ) -> Vec<Entity> {
        // Reading is a small part of a body's work, so it takes more of them to be worth a thread.
        let (work, len) = (rows / 4, self.records.len());
        let count = workers.threads_for(work);
        let (mut records, mut seen) = (&mut self.records[..], &mut self.seen[..]);
        let shard = |number: usize| {
            let [first, end] = [number, number + 1].map(|number| len / count * number);
            let (is_last, size) = (number + 1 == count, end - first);
            let size = if is_last { records.len() } else { size };
            Some(Shard {
                slots: &self.slots,
                range: [
                    first as u32,
                    if is_last {
                        u32::MAX
                    } else {
                        end.checked_sub(1)? as u32
                    },
                ],
                records: records.split_off_mut(..size)?,
                seen: seen.split_off_mut(..size)?,
                changes: core::mem::take(&mut self.changes),
                left: Vec::new(),
            })
        };
        let mut shards: Vec<_> = (0..count).filter_map(shard).collect();
        workers.run(work, shards.iter_mut(), update);
        let joined = shards
            .into_iter()
            .map(|shard| (shard.changes, shard.left))
            .reduce(|mut all, (changes, left)| {
                all.0.altered.extend(changes.altered);
                all.0.escaped.extend(changes.escaped);
                all.1.extend(left);
                all
            });
        let left;
        (self.changes, left) = joined.unwrap_or_default();
        left
    }

    #[inline(always)]
    pub fn set(&mut self, entity: Entity, record: BodyRecord<V>) -> usize {
        let slot = self.slot(entity).unwrap_or_else(|| self.admit(entity));
        self.records[slot] = record;
        self.changes.altered.push(slot as u32);
        self.seen[slot] = true;
        slot
    }

    /// Gives a slot that has been set in this tick its extras. `write` gets some other body's to write over.
    #[inline(always)]
    pub(super) fn set_extras(&mut self, slot: usize, write: impl FnOnce(&mut Extras<V>)) {
        let may_pair = self.records[slot].filter.is_active();
        self.extras
            .insert(slot, self.records.len(), may_pair, write);
    }

    /// The slot of `entity`, if it has been set in this tick.
    #[inline(always)]
    pub(super) fn fresh_slot(&self, entity: Entity) -> Option<usize> {
        self.slot(entity).filter(|&slot| self.seen[slot])
    }

    /// Gives `entity`, if it has been set in this tick, a shape with its pose and its scale.
    #[inline]
    pub(super) fn set_shape(
        &mut self,
        entity: Entity,
        (shape, pose, scale): (&Shape, &DAffine3, f32),
        turn: Spin,
    ) {
        let Some(slot) = self.fresh_slot(entity) else {
            return;
        };
        let BodyRecord { ball, filter, .. } = self.records[slot];
        let (centre, is_scenery) = (
            ball.position.to_world().as_dvec3(),
            filter.craft == Filter::SCENERY,
        );
        let place = self.shapes.read(slot, is_scenery);
        let old = place.take_if(|placed| !placed.is(shape, pose, scale.into(), centre));
        if let Some(old) = old.filter(|old| !old.is_of(shape)) {
            // An edit may move the middle of a shape, which is no movement of the body.
            self.steps.recentre(
                slot,
                V::from_world((old.origin() - (pose.translation - centre)).as_vec3()),
            );
        }
        let placed = place.get_or_insert_with(|| Placed::new(shape, pose, scale.into(), centre));
        placed.turn = turn;
        self.shapes.boxes[slot] = placed
            .half_axes()
            .filter(|_| V::AXES == 2 && placed.turn.is_still());
        if is_scenery {
            self.shapes.scenery_changes.push(slot as u32);
        }
    }

    /// Remembers what the shape of `entity`, if it has been set in this tick, was placed by.
    #[inline]
    pub(super) fn set_stance(&mut self, entity: Entity, stance: Stance) {
        if let Some(slot) = self.fresh_slot(entity) {
            self.shapes.stances[slot] = stance;
        }
    }

    /// The slot of `entity` and the radius of its ball, if its shape has this `stance` already.
    #[inline(always)]
    pub(super) fn with_stance(&self, entity: Entity, stance: &Stance) -> Option<(usize, f32)> {
        let slot = self
            .slot(entity)
            .filter(|&slot| self.shapes.has_stance(slot, stance))?;
        Some((slot, self.records[slot].ball.radius))
    }

    /// The quick way to [`set_shape`](Self::set_shape) for such a slot.
    #[inline(always)]
    pub(super) fn set_same_shape(&mut self, slot: usize) {
        if self.seen[slot] {
            self.shapes.read_again(slot);
        }
    }

    /// Says whether a shape that has been set stays from now on without being set again.
    pub(super) fn keep(&mut self, entity: Entity, is_kept: bool) {
        if let Some(slot) = self.fresh_slot(entity) {
            self.seen[slot] = is_kept;
            self.shapes.keep(slot, is_kept);
        }
    }

    /// The tables that such shapes were read from. A store that is loaded has none.
    pub(super) fn kept_tables(&mut self) -> &mut Vec<KeptTable> {
        &mut self.shapes.kept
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
        self.slots.resize(self.slots.len().max(index + 1), u32::MAX);
        self.slots[index] = slot as u32;
        slot
    }

    /// Says that `owner` stands for `member`. `origin` is where the owner is, if it is a craft.
    #[inline(always)]
    pub(super) fn link(&mut self, owner: Entity, member: Entity, origin: Option<V>) {
        self.linker
            .link(&self.crafts, [owner, member], origin.map(V::to_world));
    }

    /// Gives `entity`, if it is a body, the key that is made from its ball.
    pub(super) fn set_key(&mut self, entity: Entity, key: impl FnOnce(&Body<V>) -> OrderKey) {
        if let Some(slot) = self.slot(entity) {
            self.keys.resize(self.records.len(), OrderKey::default());
            self.keys[slot] = key(&self.records[slot].ball);
        }
    }

    /// Says that `entity`, if it is a body, is this far from a pivot that it may swing about.
    pub(super) fn set_arm(&mut self, entity: Entity, length: f32) {
        if let Some(slot) = self.slot(entity) {
            self.steps.arms.resize(self.records.len(), 0.0);
            self.steps.arms[slot] = length;
        }
    }

    pub(super) fn finish(&mut self, settings: &CheckedSettings) {
        self.linker.finish(&mut self.crafts);
        self.extras.finish();
        self.remove_unseen();
        if settings.has_margins {
            self.steps
                .finish(&self.records, settings.tick, &mut self.changes);
        } else if !self.was_curved.is_empty() {
            // A body that stays on a curve has no proxy to alter.
            let was_curved = |slot: u32| self.was_curved.get(slot as usize) == Some(&true);
            (self.changes.altered)
                .retain(|&slot| !(was_curved(slot) && self.extras.is_curved(slot)));
        }
        self.shapes.finish(&mut self.changes);
    }

    fn remove_unseen(&mut self) {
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
}

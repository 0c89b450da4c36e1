//! The latest tick's bodies, each in a slot that stays its own from tick to tick.

use std::{ops::Range, sync::OnceLock};

use bevy_ecs::{
    entity::{EntityHashMap, EntityMapper, MapEntities},
    prelude::*,
};

use bevy_math::{DAffine3, DVec2};

use super::crafts::{Crafts, Linker};
use super::extras::{Extras, ExtrasTable};
use super::order::OrderKey;
use super::record::BodyRecord;
use super::shape_table::{KeptTable, ShapeTable, Stance};
use super::shard::Shard;
use super::steps::{Step, Steps};
use crate::broad_phase::{Changes, EscapeCheck, Filter, Proxies, Proxy};
use crate::buffers::{prefetch, resize};
use crate::components::PredictionKey;
use crate::geometry::{Body, PredictionVector};
use crate::motion::{Field, Gravity, Spin};
use crate::parallel::Workers;
use crate::settings::{CheckedSettings, PredictionPlane};
use crate::shapes::{Placed, Shape};

#[derive(Default)]
pub(crate) struct BodyStore<V: PredictionVector> {
    records: Vec<BodyRecord<V>>,
    changes: Changes,
    /// Whether each slot is vacant or has been written in this tick.
    seen: Vec<bool>,
    vacant: Vec<u32>,
    /// By entity index. An entry counts only if that slot holds the entity.
    slots: Vec<u32>,
    /// A loaded body may have been despawned, and its index given to another that is loaded too.
    displaced: EntityHashMap<usize>,
    pub crafts: Crafts,
    pub(super) linker: Linker,
    /// By slot, or empty while no body has a key.
    keys: Vec<OrderKey>,
    /// For each body whose margin is an ancestor's: that ancestor.
    pub(super) margin_hosts: EntityHashMap<Entity>,
    steps: Steps<V>,
    extras: ExtrasTable<V>,
    shapes: ShapeTable,
    /// By slot: whether it was on a curve on the tick before. Empty if none was.
    was_curved: Vec<bool>,
    pub gravity: Gravity,
    settings: CheckedSettings,
    /// These two are made when they are first asked for.
    reach: OnceLock<f32>,
    field: OnceLock<Field>,
}

/// All that a [`BodyStore`] cannot work out again.
#[derive(Clone, Default)]
pub(crate) struct SavedBodies<V: PredictionVector> {
    records: Vec<BodyRecord<V>>,
    keys: Vec<OrderKey>,
    crafts: Crafts,
    linker: Linker,
    margin_hosts: EntityHashMap<Entity>,
    usual_seconds: f64,
    extras: ExtrasTable<V>,
    shapes: Vec<Option<Placed>>,
    gravity: Gravity,
    settings: CheckedSettings,
}

impl<V: PredictionVector> MapEntities for SavedBodies<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for record in self.records.iter_mut().filter(|record| !record.is_vacant()) {
            record.entity.map_entities(mapper);
        }
        self.crafts.map_entities(mapper);
        self.linker.map_entities(mapper);
        self.extras.map_entities(mapper);
        self.gravity.map_entities(mapper);
        let hosts = self.margin_hosts.iter();
        self.margin_hosts = hosts
            .map(|(&body, &host)| (mapper.get_mapped(body), mapper.get_mapped(host)))
            .collect();
    }
}

impl<V: PredictionVector> BodyStore<V> {
    pub fn save(&self) -> SavedBodies<V> {
        SavedBodies {
            records: self.records.clone(),
            keys: self.keys.clone(),
            crafts: self.crafts.clone(),
            linker: self.linker.clone(),
            margin_hosts: self.margin_hosts.clone(),
            usual_seconds: self.steps.usual_seconds,
            extras: self.extras.clone(),
            shapes: self.shapes.placed.clone(),
            gravity: self.gravity.clone(),
            settings: self.settings,
        }
    }

    /// The saved bodies in new slots, with none vacant.
    pub fn load(saved: &SavedBodies<V>) -> Self {
        let mut store = Self {
            crafts: saved.crafts.clone(),
            linker: saved.linker.clone(),
            margin_hosts: saved.margin_hosts.clone(),
            gravity: saved.gravity.clone(),
            settings: saved.settings,
            ..Self::default()
        };
        store.steps.usual_seconds = saved.usual_seconds;
        store.records.reserve_exact(
            saved
                .records
                .iter()
                .filter(|record| !record.is_vacant())
                .count(),
        );
        let mut craft_ids = EntityHashMap::default();
        for (slot, &(mut record)) in saved
            .records
            .iter()
            .enumerate()
            .filter(|(_, record)| !record.is_vacant())
        {
            // The entities may have been mapped.
            if record.filter.craft != Filter::SCENERY {
                let craft = store.crafts.craft_of(record.entity);
                record.filter.craft = *craft_ids.entry(craft).or_insert(slot as u32);
            }
            if let Some(held) = store.slot_of_index(record.entity) {
                store.displaced.insert(store.records[held].entity, held);
            }
            match saved.extras.get(slot as u32) {
                Some(extras) => store.set_with_extras(record, extras.clone()),
                None => _ = store.set(record.entity, record),
            }
            if let Some(shape @ Some(_)) = saved.shapes.get(slot) {
                let is_scenery = record.filter.craft == Filter::SCENERY;
                store
                    .shapes
                    .read(store.records.len() - 1, is_scenery)
                    .clone_from(shape);
            }
            if let Some(&key) = saved.keys.get(slot) {
                store.set_key(record.entity, |_| key);
            }
        }
        store
    }

    /// Whether a mass despawn has left so many slots that they slow every tick.
    pub fn is_mostly_vacant(&self) -> bool {
        self.vacant.len() > 64 + 3 * self.len()
    }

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

    #[inline(always)]
    pub(super) fn set_with_extras(&mut self, record: BodyRecord<V>, extras: Extras<V>) {
        let slot = self.set(record.entity, record);
        self.extras.insert(slot, self.records.len(), extras);
    }

    /// Gives `entity`, if it has been set in this tick, extras with no curve.
    pub(super) fn add_extras(&mut self, entity: Entity, extras: Extras<V>) {
        if let Some(slot) = self.slot(entity).filter(|&slot| self.seen[slot]) {
            self.extras.insert(slot, self.records.len(), extras);
        }
    }

    /// Gives `entity`, if it has been set in this tick, a shape with its pose and its scale.
    #[inline]
    pub(super) fn set_shape(
        &mut self,
        entity: Entity,
        (shape, pose, scale): (&Shape, &DAffine3, f32),
        turn: Spin,
    ) {
        let Some(slot) = self.slot(entity).filter(|&slot| self.seen[slot]) else {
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
        if let Some(slot) = self.slot(entity).filter(|&slot| self.seen[slot]) {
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
        if let Some(slot) = self.slot(entity).filter(|&slot| self.seen[slot]) {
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

    /// The furthest that any body looks along a curve.
    #[inline]
    pub fn reach(&self) -> f32 {
        *self.reach.get_or_init(|| {
            let horizons = self
                .records
                .iter()
                .map(|record| self.on_curves(record.horizon));
            horizons.fold(0.0, f32::max)
        })
    }

    #[inline(always)]
    pub(super) fn on_curves(&self, horizon: f32) -> f32 {
        self.settings.on_curves(horizon)
    }

    #[inline(always)]
    pub fn integration_step(&self) -> f32 {
        self.settings.integration_step
    }

    /// The attractors, followed that far.
    #[inline]
    pub fn field(&self) -> &Field {
        (self.field).get_or_init(|| self.gravity.until(self.reach().into(), self.attracted()))
    }

    #[inline(always)]
    pub fn extras(&self, slot: u32) -> Option<&Extras<V>> {
        self.extras.get(slot)
    }

    /// Starts to fetch a body's record, its shape, and where its extras are.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        prefetch(&self.records, slot as usize);
        prefetch(&self.extras.indices, slot as usize);
        if self.has_shape(slot) {
            prefetch(&self.shapes.placed, slot as usize);
        }
    }

    #[inline(always)]
    pub fn prefetch_extras(&self, slot: u32) {
        self.extras(slot)
            .inspect(|&extras| prefetch(core::slice::from_ref(extras), 0));
    }

    pub fn has_extras(&self) -> bool {
        self.extras.len > 0
    }

    #[inline(always)]
    pub fn shape(&self, slot: u32) -> Option<&Placed> {
        self.shapes.get(slot)
    }

    #[inline(always)]
    pub fn has_shape(&self, slot: u32) -> bool {
        self.shapes.has(slot)
    }

    /// The half axes of a box in 2D that does not turn. After a load there are none until the next tick.
    #[inline(always)]
    pub fn half_axes(&self, slot: u32) -> Option<&[DVec2; 2]> {
        self.shapes.boxes.get(slot as usize)?.as_ref()
    }

    pub fn has_shapes(&self) -> bool {
        !self.shapes.placed.is_empty()
    }

    /// Whether a slot holds a shape that is scenery. Those are in a tree of their own.
    #[inline(always)]
    pub fn is_fixed(&self, slot: u32) -> bool {
        self.shapes.is_scenery(slot)
    }

    /// How many bodies are not [fixed](Self::is_fixed).
    pub fn unfixed(&self) -> usize {
        self.len() - self.shapes.scenery
    }

    /// Gives `visit` runs of slots that hold all of those, and few others.
    #[inline]
    pub fn each_unfixed_run(&self, visit: impl FnMut(Range<usize>)) {
        self.shapes.each_run(self.records.len(), visit);
    }

    /// The slots where what is fixed may have changed in this tick, some more than once.
    pub fn fixed_changes(&self) -> &[u32] {
        &self.shapes.scenery_changes
    }

    pub(super) fn plane(&self) -> PredictionPlane {
        self.settings.plane
    }

    pub fn has_stoppers(&self) -> bool {
        self.extras.has_stoppers
    }

    /// How many bodies are on curves.
    pub fn curved(&self) -> usize {
        self.extras.curved
    }

    /// How many are on curves that must be integrated.
    pub fn attracted(&self) -> usize {
        self.extras.attracted
    }

    #[inline(always)]
    pub fn is_curved(&self, slot: u32) -> bool {
        self.extras.is_curved(slot)
    }

    /// The slots of the bodies that are on curves.
    pub fn curved_slots(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.extras.is_curved)
            .filter_map(|(slot, is_curved)| is_curved.then_some(slot))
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

    pub fn len(&self) -> usize {
        self.records.len() - self.vacant.len()
    }

    #[inline(always)]
    pub fn slot(&self, entity: Entity) -> Option<usize> {
        let holds = |&slot: &usize| self.records[slot].entity == entity;
        let slot = self.slot_of_index(entity).filter(holds);
        slot.or_else(|| self.displaced.get(&entity).copied().filter(holds))
    }

    /// The slot that was last given to an entity of this index.
    #[inline(always)]
    fn slot_of_index(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slots.get(entity.index_u32() as usize)? as usize;
        (slot < self.records.len()).then_some(slot)
    }

    /// No body's entity has an index as high as this.
    pub fn entity_indices(&self) -> usize {
        self.slots.len()
    }

    /// Starts to fetch the record of `entity`.
    #[inline(always)]
    pub fn prefetch_entity(&self, entity: Entity) {
        self.slot_of_index(entity)
            .inspect(|&slot| prefetch(&self.records, slot));
    }

    /// By slot, vacant ones included.
    pub fn records(&self) -> &[BodyRecord<V>] {
        &self.records
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// The entity that has the margin that `body` uses.
    pub fn margin_host(&self, body: Entity) -> Entity {
        self.margin_hosts.get(&body).copied().unwrap_or(body)
    }

    /// How `body` moved since the last tick. `None` if it jumped, or nothing has a margin.
    pub fn step(&self, body: &BodyRecord<V>) -> Option<Step<V>> {
        self.steps.get(self.slot(body.entity)? as u32)
    }

    /// How far a body's last step may be from straight flight, within the [look-back](Self::look_back).
    #[inline(always)]
    pub fn step_padding(&self, slot: u32) -> f32 {
        self.steps
            .padding
            .get(slot as usize)
            .copied()
            .unwrap_or(0.0)
    }

    /// For how many seconds a body that is new on this tick is taken to have flown.
    pub fn first_flight(&self) -> f64 {
        self.steps.first_flight
    }

    /// How many seconds back the proxies must be searched, to find every pair whose steps came near.
    pub fn look_back(&self) -> f32 {
        self.steps.look_back
    }

    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn key(&self, body: Entity) -> OrderKey {
        let slot = self.has_keys().then(|| self.slot(body)).flatten();
        slot.and_then(|slot| self.keys.get(slot).copied())
            .unwrap_or_default()
    }

    /// The key of an entity that stands for bodies: its `own`, or else the least of theirs.
    pub fn key_of_host(&self, host: Entity, own: Option<&PredictionKey>) -> OrderKey {
        let least = || {
            let bodies = self
                .crafts
                .members(host)
                .filter(|&it| self.slot(it).is_some());
            bodies
                .map(|body| self.key(body).lent_if(body != host))
                .min()
        };
        let key = own
            .map(OrderKey::from)
            .or_else(|| self.has_keys().then(least)?);
        key.unwrap_or_default()
    }

    /// What bodies are put in order by, in a pair and among ties.
    pub fn rank(&self, body: Entity) -> (OrderKey, u32) {
        (self.key(body), body.index_u32())
    }
}

/// Each body that flies straight, and is not fixed, has one proxy in its own slot. One on a curve has a proxy only for its
/// last step, and only while there are margins.
impl<V: PredictionVector> Proxies<V> for BodyStore<V> {
    #[inline(always)]
    fn slots(&self) -> usize {
        self.records.len()
    }

    fn usable_slots(&self) -> usize {
        self.records.len() - self.shapes.scenery
    }

    #[inline(always)]
    fn proxy(&self, slot: u32) -> Proxy<V> {
        if self.is_fixed(slot) {
            return Proxy::default();
        }
        let mut proxy = self.records[slot as usize].proxy();
        if let Some(padding) = self.steps.padding.get(slot as usize) {
            proxy.ball.radius += padding;
        }
        if self.is_curved(slot) {
            proxy.horizon = 0.0;
            if self.steps.padding.is_empty() {
                proxy = Proxy::default();
            }
        }
        proxy
    }
}

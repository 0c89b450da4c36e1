//! Writes a tick's bodies into the store, and notes what has changed since the last tick.

use bevy_math::DVec3;

use super::bodies::BodyStore;
use super::exclusions::Exclusion;
use super::extras::{Extras, Rules};
use super::kind::{Kind, is_idle};
use super::order::OrderKey;
use super::record::BodyRecord;
use super::shape_table::{PosedShape, Stance};
use super::shard::Shard;
use super::steps::Steps;
use super::surfaces::Surface;
use crate::geometry::{PredictionVector, WideVector};
use crate::index::EscapeCheck;
use crate::motion::{Course, EulerStep, Gravity};
use crate::shape::Placed;
use crate::support::buffers::resize;
use crate::support::id::Id;
use crate::support::parallel::Workers;
use crate::world::settings::Settings;

/// Takes in the bodies of one tick, each of which is written once. A body that is neither written nor
/// [kept](Self::keep) is removed.
///
/// [`write`](Self::write) takes any body. The other methods for writing are fast paths for the commonest kinds.
pub struct Writer<'a, V: PredictionVector> {
    pub(crate) bodies: &'a mut BodyStore<V>,
    pub(crate) escape_check: EscapeCheck<'a, V>,
    pub(crate) workers: Workers,
}

impl<V: PredictionVector> Writer<'_, V> {
    /// The store so far. Bodies that have yet to be written are as they were on the last tick.
    pub fn bodies(&self) -> &BodyStore<V> {
        self.bodies
    }

    /// Sets the attractors, and the integration step of most crafts that the game moves.
    pub fn set_forces(&mut self, gravity: &Gravity, usual_step: EulerStep) {
        self.bodies.gravity.clone_from(gravity);
        self.bodies.usual_step = usual_step;
    }

    /// Says what a physics engine's collider is made of, and which pairs the engine rules out. Both stay until they are replaced.
    pub fn set_collider(&mut self, id: Id, surface: Option<Surface>, exclusion: Option<Exclusion>) {
        let BodyStore {
            surfaces,
            exclusions,
            ..
        } = self.bodies;
        // A snapshot may share the tables, which are then copied only if they really change.
        if surfaces.get(id) != surface.as_ref() {
            surfaces.set(id, surface);
        }
        if exclusions.get(id) != exclusion.as_ref() {
            exclusions.set(id, exclusion);
        }
    }

    /// Writes any body. Returns `false`, and writes nothing, if the `record` is not valid.
    pub fn write(
        &mut self,
        record: &BodyRecord<V>,
        extras: Option<Extras<V>>,
        shape: Option<&PosedShape>,
    ) -> bool {
        let is_followed = extras
            .as_ref()
            .is_some_and(|extras| extras.course.response.is_some());
        let is_fixed = (shape.is_some() || is_followed) && is_idle(record, extras.as_ref());
        let is_curved = extras.as_ref().is_some_and(|extras| extras.is_curved);
        let Some(slot) = self.put(record, is_fixed || is_curved) else {
            return false;
        };
        if let Some(shape) = shape {
            self.place(slot, shape);
        }
        self.bodies.set_kind(slot, extras, shape.is_some());
        true
    }

    /// Writes a ball that flies straight and has no extras. Returns `false` if it is not valid.
    #[inline(always)]
    pub fn write_ball(&mut self, record: &BodyRecord<V>) -> bool {
        self.put(record, false).is_some()
    }

    /// Writes a craft's only body, on a `course` that has no plan. It is a ball, or a `shape` that may spin about its centre. Returns
    /// `false` if it is not valid.
    #[inline(always)]
    pub fn write_with_forces(
        &mut self,
        record: &BodyRecord<V>,
        course: Course<V>,
        rules: Rules,
        shape: Option<(&PosedShape, DVec3)>,
    ) -> bool {
        let is_curved = !course.is_straight(self.bodies.gravity.has_attractors());
        let Some(slot) = self.put(record, is_curved) else {
            return false;
        };
        if let Some((shape, _)) = shape {
            self.place(slot, shape);
        }
        let BodyStore {
            extras,
            kinds,
            records,
            shapes,
            ..
        } = self.bodies;
        let extras = extras.insert(
            slot,
            records.len(),
            record.filter.is_active(),
            #[inline(always)]
            |old| old.set_plain(course, rules, is_curved, shape.map(|(_, spin)| spin)),
        );
        kinds.set(
            slot,
            Kind::of(record, Some(extras), shape.and_then(|_| shapes.get(slot))),
        );
        true
    }

    /// Writes a craft's shape that has the same `stance` as on the last tick. `record` makes the record from the radius of the
    /// shape's ball. Returns `false` if the stance has changed, or if the record is not valid.
    #[inline(always)]
    pub fn write_same_shape(
        &mut self,
        id: Id,
        stance: &Stance,
        record: impl FnOnce(f32) -> BodyRecord<V>,
    ) -> bool {
        let stances = &self.bodies.shapes.stances;
        let is_same = |&slot: &usize| stances.get(slot).is_some_and(|old| old.is(stance));
        let Some(slot) = self.bodies.slot(id).filter(is_same) else {
            return false;
        };
        let is_valid = self
            .put(&record(self.bodies.records[slot].ball.radius), false)
            .is_some();
        if is_valid {
            let kinds = &mut self.bodies.kinds;
            kinds.set(slot, kinds.before(slot as u32));
        }
        is_valid
    }

    /// Writes plain balls in parallel, by calling `update` on one shard of the store in each thread. There are this many `rows`
    /// of balls in all. Returns the ids of the balls that are new, out of place or not valid, which have not been written.
    pub fn write_in_shards(
        &mut self,
        rows: usize,
        update: &(dyn Fn(&mut Shard<V>) + Sync),
    ) -> Vec<Id> {
        let BodyStore {
            records,
            seen,
            slots,
            changes,
            ..
        } = self.bodies;
        // Writing is a small part of the work for a body, so it takes four times as many bodies to be worth a thread.
        let (work, len) = (rows / 4, records.len());
        let count = self.workers.threads_for(work);
        let (mut records, mut seen) = (&mut records[..], &mut seen[..]);
        let shard = |number: usize| {
            let [first, end] = [number, number + 1].map(|number| len / count * number);
            let is_last = number + 1 == count;
            let size = if is_last { records.len() } else { end - first };
            Some(Shard {
                slots,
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
                escape_check: self.escape_check,
                changes: core::mem::take(changes),
                unwritten: Vec::new(),
            })
        };
        let mut shards: Vec<_> = (0..count).filter_map(shard).collect();
        self.workers.run(work, shards.iter_mut(), update);
        let mut unwritten = Vec::new();
        for (number, mut shard) in shards.into_iter().enumerate() {
            if number == 0 {
                (*changes, unwritten) = (shard.changes, shard.unwritten);
            } else {
                changes.altered.append(&mut shard.changes.altered);
                changes.escaped.append(&mut shard.changes.escaped);
                unwritten.append(&mut shard.unwritten);
            }
        }
        unwritten
    }

    /// Says after how many seconds some plain balls are gone. They must have been written already.
    #[inline]
    pub fn set_lifetimes(&mut self, lifetimes: impl Iterator<Item = (Id, f32)>) {
        let indices = self.bodies.id_indices();
        self.bodies.lifetimes.extend(indices, lifetimes);
    }

    /// Stores a record, and returns its slot if it is valid. A body that flies straight and has only moved does not count as altered.
    /// A body on a curve, or a fixed shape, `lacks_proxy` among the straight bodies, and so always does.
    #[inline(always)]
    fn put(&mut self, record: &BodyRecord<V>, lacks_proxy: bool) -> Option<usize> {
        let bodies = &mut *self.bodies;
        if !lacks_proxy
            && let Some(slot) = bodies.slot(record.id)
            && bodies.records[slot].has_only_moved(record)
        {
            (bodies.records[slot].ball.position, bodies.seen[slot]) = (record.ball.position, true);
            if self.escape_check.has_escaped(slot, &record.ball) {
                bodies.changes.escaped.push(slot as u32);
            }
            return Some(slot);
        }
        record.is_valid().then(|| bodies.set_record(record))
    }

    /// Stores the shape of the body in a `slot`, unless the same shape is already there in the same pose.
    fn place(
        &mut self,
        slot: usize,
        &PosedShape {
            shape,
            ref pose,
            scale,
            stance,
        }: &PosedShape,
    ) {
        let BodyStore {
            records,
            shapes,
            steps,
            ..
        } = self.bodies;
        let centre = records[slot].ball.position.to_world().as_dvec3();
        match shapes.get(slot) {
            Some(old) if old.is(shape, pose, scale.into(), centre) => {
                return shapes.stances[slot] = stance;
            }
            // An edit may move the centre of a shape, which must not count as a movement of the body.
            Some(old) if !old.is_of(shape) => {
                let shift = old.origin() - (pose.translation - centre);
                steps.recentre(slot, V::from_world(shift.as_vec3()));
            }
            _ => {}
        }
        shapes.insert(slot, Placed::new(shape, pose, scale.into(), centre), stance);
    }

    /// Says which ids stand for the watched bodies on this tick.
    pub fn watch(&mut self, watchers: impl Iterator<Item = Id>) {
        self.bodies.watchers.extend(watchers);
    }

    /// Notes that a body expired during the tick just gone, this many `seconds_ago`. It gets no predictions, and the earliest time counts.
    pub fn set_expired(&mut self, id: Id, seconds_ago: f32) {
        let known = self.bodies.expired.entry(id).or_default();
        *known = known.max(seconds_ago);
    }

    /// Records that `owner` stands for `member`. If the owner is a craft, `origin` is where it is.
    #[inline(always)]
    pub fn link(&mut self, owner: Id, member: Id, origin: Option<V>) {
        let BodyStore { linker, crafts, .. } = self.bodies;
        linker.link(crafts, [owner, member], origin.map(V::to_world));
    }

    /// Gives a body the `key` that puts it in order. Bodies that have `inherited` one key are told apart by where they are.
    pub fn set_key(&mut self, id: Id, key: u64, inherited: bool) {
        if let Some(slot) = self.bodies.slot(id) {
            let ball = &self.bodies.records[slot].ball;
            let key = if inherited {
                OrderKey::inherited(key, ball)
            } else {
                OrderKey::new(key)
            };
            self.bodies.set_key(slot, key);
        }
    }

    /// Records that a body takes its near-miss margin from an ancestor, its `host`.
    pub fn set_margin_host(&mut self, id: Id, host: Id) {
        self.bodies.margin_hosts.insert(id, host);
    }

    /// Notes that a body's record is this far from where the body really is, because it has been lifted off its ground.
    pub fn set_lift(&mut self, id: Id, lift: V) {
        if self.bodies.settings.tracks_steps && lift != V::default() {
            self.bodies.lifts.insert(id, lift);
        }
    }

    /// Records that a body has just joined a craft, and so can have flown for no more than the usual step.
    pub fn set_joined(&mut self, id: Id) {
        self.bodies.steps.joined.insert(id);
    }

    /// Records that a body is this far from a pivot that it may swing about.
    pub fn set_distance_from_pivot(&mut self, id: Id, length: f32) {
        if let Some(slot) = self.bodies.slot(id).filter(|_| length > 0.0) {
            self.bodies
                .steps
                .arms
                .resize(self.bodies.records.len(), 0.0);
            self.bodies.steps.arms[slot] = length;
        }
    }
}

impl<V: PredictionVector> BodyStore<V> {
    /// Starts a tick with about this many `expected` bodies.
    pub(crate) fn begin(&mut self, settings: &Settings, expected: usize) {
        if settings.tracks_steps {
            self.steps.begin(&self.records, &self.kinds);
            let precise = self
                .curved_slots()
                .chain(self.followed().iter().copied())
                .take_while(|_| self.extras.has_precise);
            let precise = precise
                .map(|slot| self.view(slot))
                .filter(|body| body.is_precise());
            self.steps.precise = precise.map(|body| (body.id, body.centre())).collect();
            self.steps.move_origin(V::Wide::from_3d(
                settings
                    .plane
                    .arrange_wide::<V>(settings.origin - self.settings.origin),
            ));
        } else if !self.steps.padding.is_empty() || self.steps.usual_seconds > 0.0 {
            self.steps = Steps::default();
        }
        // Reserve only a little spare room. Doubling the capacity could waste as much memory as the store's largest buffer uses.
        if expected > self.records.capacity() {
            self.records
                .reserve_exact(expected + expected / 16 - self.records.len());
        }
        self.kinds.begin();
        if settings.plane != self.settings.plane {
            self.shapes.stances.fill(Stance::default());
        }
        let shapes_records = |it: &Settings| (it.plane, it.horizon, it.tracks_steps);
        if !self.remembers || shapes_records(settings) != shapes_records(&self.settings) {
            self.forget();
        }
        // A curved or fixed body that starts to fly straight must count as altered, even if its record is the same.
        for &slot in &self.kinds.reset {
            let kind = self.kinds.before(slot);
            if kind.is_curved() || kind.is_fixed() {
                self.records[slot as usize].invalidate();
            }
        }
        #[cfg(feature = "avoidance")]
        {
            use core::sync::atomic::{AtomicUsize, Ordering};
            static NEXT_STAMP: AtomicUsize = AtomicUsize::new(1);
            self.stamps = [self.stamps[1], NEXT_STAMP.fetch_add(1, Ordering::Relaxed)];
        }
        (self.settings, self.wrap) = (*settings, settings.wrap.arranged::<V>(settings.plane));
        (self.field, self.followed_late) = Default::default();
        self.removed.clear();
        self.removed.shrink_to(self.records.len());
        self.newly_kept = Vec::new();
        self.watchers.clear();
        self.extras.begin();
        self.lifetimes.clear();
        self.expired.clear();
        self.spent.clear();
        self.linker.begin();
        self.keys.clear();
        self.margin_hosts.clear();
        self.lifts.clear();
        self.changes.altered.clear();
        self.changes.escaped.clear();
        self.fixed_changes.clear();
        let (kept, others) = self.seen.split_at_mut(self.kinds.is_kept.len());
        kept.copy_from_slice(&self.kinds.is_kept);
        others.fill(false);
        self.vacant
            .iter()
            .for_each(|&slot| self.seen[slot as usize] = true);
    }

    /// Stores a record as altered, and returns its slot.
    #[inline(always)]
    pub(super) fn set_record(&mut self, record: &BodyRecord<V>) -> usize {
        let slot = self
            .slot(record.id)
            .unwrap_or_else(|| self.admit(record.id));
        (self.records[slot], self.seen[slot]) = (*record, true);
        self.changes.altered.push(slot as u32);
        slot
    }

    /// Finds a slot for a new body.
    #[cold]
    fn admit(&mut self, id: Id) -> usize {
        let slot = self
            .vacant
            .pop()
            .map_or(self.records.len(), |slot| slot as usize);
        if slot == self.records.len() {
            resize(&mut self.records, slot + 1);
            self.seen.push(false);
        }
        let index = id.index() as usize;
        self.slots.resize(self.slots.len().max(index + 1), u32::MAX);
        self.slots[index] = slot as u32;
        slot
    }

    /// Stores the `extras` of a slot whose record and shape are in place, and decides its kind.
    pub(super) fn set_kind(&mut self, slot: usize, extras: Option<Extras<V>>, has_shape: bool) {
        let record = &self.records[slot];
        let kind = Kind::of(
            record,
            extras.as_ref(),
            self.shapes.get(slot).filter(|_| has_shape),
        );
        if let Some(extras) = extras {
            self.extras
                .insert(slot, self.records.len(), record.filter.is_active(), |old| {
                    *old = extras
                });
        }
        self.kinds.set(slot, kind);
        self.fixed_changes
            .extend(kind.is_fixed().then_some(slot as u32));
    }

    pub(super) fn set_key(&mut self, slot: usize, key: OrderKey) {
        self.keys.resize(self.records.len(), OrderKey::default());
        self.keys[slot] = key;
    }

    /// Ends a tick, once every body has been written.
    pub(crate) fn finish(&mut self) {
        self.linker.finish(&mut self.crafts);
        self.extras.finish();
        self.remove_unseen();
        self.horizons.update(&self.records, &self.changes.altered);
        self.find_watched();
        self.remembers = true;
        let (kinds, tracks_steps) = (&self.kinds, self.settings.tracks_steps);
        for &slot in &kinds.reset {
            let (before, now) = (kinds.before(slot), kinds.now(slot));
            if before.has_shape() && !now.has_shape() {
                self.shapes.remove(slot as usize);
            }
            self.fixed_changes
                .extend((before.is_fixed() && !now.is_fixed()).then_some(slot));
        }
        if tracks_steps {
            self.steps.unwrap(&self.records, &self.wrap);
            self.steps.finish(
                (&self.records, kinds),
                self.settings.tick,
                &mut self.changes,
            );
            for (id, from) in core::mem::take(&mut self.steps.precise) {
                if let Some(slot) = self.slot(id) {
                    let lap = self
                        .wrap
                        .lap(self.records[slot].ball.position.widen() - from);
                    self.steps.refine(slot, &self.records[slot], from + lap);
                }
            }
        }
        if kinds.curved + kinds.fixed > 0 {
            // A body that had no proxy, and still has none, changes nothing for the search of straight bodies.
            self.changes.altered.retain(|&slot| {
                let both = [kinds.before(slot), kinds.now(slot)];
                !(both.iter().all(|kind| kind.is_fixed())
                    || (!tracks_steps && both.iter().all(|kind| kind.is_curved())))
            });
        }
        self.kinds.finish();
    }

    /// Takes the expired bodies off every layer, once their last steps have been judged. So no later search or question meets them.
    pub(crate) fn retire_expired(&mut self) {
        for &id in self.expired.keys() {
            if let Some(slot) = self.slot(id) {
                self.records[slot].filter.memberships = 0;
            }
        }
    }

    pub(super) fn find_watched(&mut self) {
        let members = self.watchers.iter().flat_map(|&id| self.crafts.members(id));
        self.watched = members
            .filter_map(|id| Some(self.slot(id)? as u32))
            .collect();
        self.watched.sort_unstable();
        self.watched.dedup();
    }

    fn remove_unseen(&mut self) {
        // The compiler vectorises a minimum, but not a search that stops early.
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
                self.removed.push(core::mem::take(record).id);
                self.vacant.push(slot);
                self.changes.altered.push(slot);
            }
        }
    }
}

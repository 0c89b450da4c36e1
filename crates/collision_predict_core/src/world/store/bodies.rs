//! The store of the latest tick's bodies, and the methods that read it by slot or by id.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use bevy_math::DVec2;

use super::crafts::{Crafts, Linker};
use super::exclusions::Exclusions;
use super::extras::{Extras, ExtrasTable};
use super::horizons::Horizons;
use super::journey::{Contact, Journey};
use super::kind::{Kind, Kinds};
use super::lifetimes::Lifetimes;
use super::order::OrderKey;
use super::record::BodyRecord;
use super::shape_table::ShapeTable;
use super::steps::{Step, Steps};
use super::surfaces::Surfaces;
use crate::geometry::{Body, PredictionVector, Wrap};
use crate::index::{Changes, Proxies, Proxy};
use crate::motion::{Course, EulerStep, FOR_EVER, Field, Gravity, Path};
use crate::shape::Placed;
use crate::support::buffers::prefetch;
use crate::support::id::{Id, IdMap};
use crate::world::settings::Settings;

/// The bodies of the latest tick.
#[derive(Default)]
pub struct BodyStore<V: PredictionVector> {
    /// A number for the last tick and one for this tick, which no other tick of any store has. They are zero after a load. A cache
    /// that has seen the last tick needs to take in only what this one has written.
    #[cfg(feature = "avoidance")]
    pub(crate) stamps: [usize; 2],
    /// The record in each slot.
    pub(super) records: Vec<BodyRecord<V>>,
    pub(super) kinds: Kinds,
    /// What has happened to the straight bodies' proxies in this tick.
    pub(crate) changes: Changes,
    /// The slots in which a fixed body has been added, removed or changed in this tick.
    pub(crate) fixed_changes: Vec<u32>,
    /// The bodies that this tick has removed, and the slots that it has begun to keep.
    pub(crate) removed: Vec<Id>,
    pub(super) newly_kept: Vec<u32>,
    /// How many of the kept bodies are balls of scenery.
    pub(super) kept_balls: usize,
    pub(super) parks_balls: bool,
    /// Whether the kept bodies, the surfaces and the exclusions are those that the writer has been given, and not loaded ones.
    pub(super) remembers: bool,
    /// The ids that stand for the watched bodies, and the slots of those bodies in rising order.
    pub(super) watchers: Vec<Id>,
    pub(super) watched: Vec<u32>,
    /// The extras of the followed bodies that were too far from any watched body for the tick, once a question has followed them.
    pub(crate) followed_late: OnceLock<IdMap<Extras<V>>>,
    /// Whether each slot is vacant or has been written in this tick.
    pub(super) seen: Vec<bool>,
    pub(super) vacant: Vec<u32>,
    /// The slot for each id's index. An entry is valid only if the record in that slot has the same id.
    pub(super) slots: Vec<u32>,
    /// The slots of loaded bodies that lost their entry in `slots`. A saved body may have been despawned, and its index given to
    /// another body that was loaded too.
    pub(super) displaced: IdMap<usize>,
    /// Which bodies make up each craft.
    pub crafts: Crafts,
    pub(crate) exclusions: Exclusions,
    pub(crate) surfaces: Surfaces,
    pub(super) linker: Linker,
    /// The order key of each slot. The list is empty while no body has a key.
    pub(super) keys: Vec<OrderKey>,
    /// For each body that inherits its margin, the ancestor from which it does so.
    pub(super) margin_hosts: IdMap<Id>,
    /// How far each body that is predicted clear of its ground has been lifted. It is filled only while steps are tracked.
    pub(super) lifts: IdMap<V>,
    pub(super) steps: Steps<V>,
    pub(super) extras: ExtrasTable<V>,
    pub(crate) lifetimes: Lifetimes,
    /// The bodies that expired during the tick just gone, each with how many seconds ago. Only their moves before then still count.
    pub(crate) expired: IdMap<f32>,
    /// The crafts that an impact during that tick has stopped, though their steps have carried them on, each with the body that it hit.
    pub(crate) spent: IdMap<Id>,
    pub(super) shapes: ShapeTable,
    /// The attractors.
    pub gravity: Gravity,
    /// The settings that the bodies were written under.
    pub settings: Settings,
    /// The bounds at which the world wraps round, in the coordinates of `V`.
    pub wrap: Wrap,
    /// The integration step of most crafts that the game moves.
    pub(super) usual_step: EulerStep,
    pub(super) horizons: Horizons,
    /// The field of gravity, which is computed on first use in each tick.
    pub(super) field: OnceLock<Field>,
}

impl<V: PredictionVector> BodyStore<V> {
    /// Whether a mass despawn has left so many vacant slots that they slow every tick.
    pub fn is_mostly_vacant(&self) -> bool {
        self.vacant.len() > 64 + 3 * self.len()
    }

    /// Whether an id has expired during the tick just gone.
    pub fn has_expired(&self, id: Id) -> bool {
        self.expired.contains_key(&id)
    }

    /// The longest horizon of any body, in seconds. An infinite horizon counts as its [finite stand-in](Settings::on_curves).
    #[inline]
    pub(crate) fn longest_horizon(&self) -> f32 {
        match self.horizons.get(&self.records) {
            (finite, true) => finite.max(self.settings.on_curves(f32::INFINITY)),
            (finite, false) => finite,
        }
    }

    /// Whether any body has an [endless](Settings::is_endless) horizon, which goes on beyond the longest finite one.
    #[inline]
    pub(crate) fn is_endless(&self) -> bool {
        self.has_infinite_horizon() && self.settings.is_endless(f32::INFINITY)
    }

    /// Whether any body's horizon is infinite.
    #[inline]
    pub(crate) fn has_infinite_horizon(&self) -> bool {
        self.horizons.get(&self.records).1
    }

    /// For how many seconds an infinite horizon follows a craft on this `course`. `None` stands for a craft that flies straight.
    pub fn endless_horizon(&self, course: Option<&Course<V>>) -> f32 {
        let least = self.settings.on_curves(f32::INFINITY);
        match self.settings.is_endless(f32::INFINITY) {
            true if course.is_some_and(|course| course.response.is_some()) => least,
            true => course.map_or(FOR_EVER, |course| {
                (self.gravity.laps(course) as f32).clamp(least, FOR_EVER)
            }),
            false => least,
        }
    }

    /// The longest time for which any pair may follow a craft on this `course`.
    #[inline]
    pub(crate) fn longest_horizon_along(&self, course: Option<&Course<V>>) -> f32 {
        match self.is_endless() {
            true => self.longest_horizon().max(self.endless_horizon(course)),
            false => self.longest_horizon(),
        }
    }

    /// The integration step for an imagined craft, such as a probe, on this `course`.
    pub(crate) fn step_for(&self, course: &Course<V>) -> EulerStep {
        match self.settings.integration_step {
            0.0 => course.usable_step(self.usual_step),
            set => EulerStep::of(set),
        }
    }

    /// The field of the attractors, whose paths are known for as long as any attracted craft is followed.
    #[inline]
    pub fn field(&self) -> &Field {
        self.field.get_or_init(|| {
            let pulled = self
                .is_endless()
                .then(|| self.curved_slots())
                .into_iter()
                .flatten();
            let courses = pulled.filter_map(|slot| Some(&self.extras(slot)?.course));
            let horizons = courses
                .filter(|it| it.is_attracted && it.plan.is_none())
                .map(|it| self.longest_horizon_along(Some(it)));
            self.gravity.until(
                horizons.fold(self.longest_horizon(), f32::max).into(),
                self.attracted(),
            )
        })
    }

    /// The motion and the rules of the body in a `slot`, unless it has neither.
    #[inline(always)]
    pub fn extras(&self, slot: u32) -> Option<&Extras<V>> {
        self.extras.get(slot)
    }

    /// Prefetches a body's record, its shape and the index of its extras.
    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: u32) {
        prefetch(&self.records, slot as usize);
        prefetch(&self.extras.indices, slot as usize);
        if self.kind(slot).has_shape() {
            prefetch(&self.shapes.placed, slot as usize);
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch_extras(&self, slot: u32) {
        self.extras(slot)
            .inspect(|&extras| prefetch(core::slice::from_ref(extras), 0));
    }

    pub(crate) fn has_extras(&self) -> bool {
        !self.extras.is_empty()
    }

    #[inline(always)]
    pub(crate) fn kind(&self, slot: u32) -> Kind {
        self.kinds.now(slot)
    }

    /// Whether every body is a ball that flies straight and has no extras.
    pub(crate) fn are_all_plain(&self) -> bool {
        self.kinds.are_all_plain()
    }

    /// Whether any plain ball has a finite lifetime.
    #[cfg(feature = "avoidance")]
    pub(crate) fn has_plain_lifetimes(&self) -> bool {
        !self.lifetimes.is_empty()
            && self
                .records
                .iter()
                .any(|record| self.lifetimes.of(record.id).is_finite())
    }

    #[inline(always)]
    pub(super) fn shape(&self, slot: u32) -> Option<&Placed> {
        if self.kind(slot).has_shape() {
            self.shapes.get(slot as usize)
        } else {
            None
        }
    }

    /// The half axes of a [`Kind::Box`].
    #[inline(always)]
    pub(crate) fn half_axes(&self, slot: u32) -> &[DVec2; 2] {
        &self.shapes.half_axes[slot as usize]
    }

    /// How many bodies are not fixed.
    pub(crate) fn unfixed(&self) -> usize {
        self.len() - self.kinds.fixed
    }

    /// Calls `visit` with runs of slots that together hold every body that is not fixed, and few that are.
    #[inline]
    pub(crate) fn each_unfixed_run(&self, visit: impl FnMut(Range<usize>)) {
        self.kinds.each_unfixed_run(self.records.len(), visit);
    }

    /// The slots of the bodies that are not kept.
    pub(crate) fn unkept_slots(&self) -> impl Iterator<Item = u32> {
        let slots = self.kinds.unkept_runs(self.records.len()).flatten();
        slots
            .filter(|&slot| !self.kinds.is_kept(slot) && !self.records[slot].is_vacant())
            .map(|slot| slot as u32)
    }

    /// The slots of the bodies that have been written in this tick.
    pub(crate) fn written_slots(&self) -> impl Iterator<Item = u32> {
        self.unkept_slots().chain(self.newly_kept.iter().copied())
    }

    /// The slots of the watched bodies, in rising order.
    pub(crate) fn watched(&self) -> &[u32] {
        &self.watched
    }

    /// Whether either body of a pair is watched.
    #[inline]
    pub(crate) fn is_watched(&self, pair: [u32; 2]) -> bool {
        pair.iter()
            .any(|slot| self.watched.binary_search(slot).is_ok())
    }

    /// Whether any craft stops at its first impact.
    pub(crate) fn has_stoppers(&self) -> bool {
        self.extras.has_stoppers()
    }

    /// How many bodies are on curves, including those that are followed through their contacts.
    pub(crate) fn curved(&self) -> usize {
        self.kinds.curved
    }

    /// How many bodies are on curves that are known without following any contact.
    pub(crate) fn sliced(&self) -> usize {
        self.kinds.sliced()
    }

    /// Whether any body may be [dormant](super::BodyView::is_dormant), or has been roused.
    pub(crate) fn has_dormant(&self) -> bool {
        self.extras.has_dormant()
    }

    /// Has the body in a `slot` followed for the rest of this tick, if it is dormant. Returns whether it was.
    pub(crate) fn rouse(&mut self, slot: u32) -> bool {
        let Some(extras) = self
            .extras(slot)
            .filter(|_| self.view(slot).is_dormant())
            .cloned()
        else {
            return false;
        };
        self.extras
            .insert(slot as usize, self.records.len(), false, |old| {
                *old = extras
            });
        self.kinds.rouse(slot);
        true
    }

    /// How many bodies are on curves that must be integrated. Bodies that are on no layer are not counted.
    pub fn attracted(&self) -> usize {
        self.extras.attracted
    }

    /// The slots of the bodies that are followed through their contacts.
    pub(crate) fn followed(&self) -> &[u32] {
        &self.kinds.followed
    }

    /// Gives the body in a `slot` the extras that following it has led to.
    pub(crate) fn replace_extras(&mut self, slot: u32, extras: Extras<V>) {
        *self.extras.written(slot) = extras;
    }

    /// Gives the attracted body in a `slot` a `path` that has been integrated already.
    pub(crate) fn set_orbit(&mut self, slot: u32, path: Path<V::Wide>) {
        self.extras.written(slot).orbit = Box::new(path).into();
    }

    /// Has the craft of the followed body in a `slot` make this `journey`.
    pub(crate) fn set_journey(&mut self, slot: u32, journey: Arc<Journey<V>>) {
        self.extras.written(slot).set_journey(journey);
    }

    /// How many impacts the crafts of two bodies make before a `time`. One that they make with each other counts once.
    #[inline]
    pub fn contacts_before(&self, ids: [Id; 2], time: f32) -> u32 {
        if self.followed().is_empty() {
            0
        } else {
            self.count_contacts(ids, time)
        }
    }

    fn count_contacts(&self, ids: [Id; 2], time: f32) -> u32 {
        let journey = |id: Id| self.extras(self.slot(id)? as u32)?.journey.as_deref();
        let [ours, theirs] =
            ids.map(|id| journey(id).map_or(&[][..], |journey| journey.impacts_before(time)));
        let is_new =
            |contact: &&Contact<V>| !ours.iter().any(|own| own.ids == contact.reversed().ids);
        (ours.len() + theirs.iter().filter(is_new).count()) as u32
    }

    /// The slots of the bodies that are on curves which are known without following any contact, and that are on some layer.
    pub(crate) fn curved_slots(&self) -> impl Iterator<Item = u32> {
        self.kinds
            .curved_slots()
            .filter(|&slot| self.records[slot as usize].filter.is_active())
    }

    /// How many bodies there are.
    pub fn len(&self) -> usize {
        self.records.len() - self.vacant.len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The slot of the body with this `id`.
    #[inline(always)]
    pub fn slot(&self, id: Id) -> Option<usize> {
        let holds = |&slot: &usize| self.records[slot].id == id;
        let slot = self.slot_of_index(id).filter(holds);
        slot.or_else(|| self.displaced.get(&id).copied().filter(holds))
    }

    /// The slot that was last given to an id with the same index. It may hold a different body now.
    #[inline(always)]
    pub(super) fn slot_of_index(&self, id: Id) -> Option<usize> {
        let slot = *self.slots.get(id.index() as usize)? as usize;
        (slot < self.records.len()).then_some(slot)
    }

    /// An exclusive upper bound on the index of any body's id.
    pub fn id_indices(&self) -> usize {
        self.slots.len()
    }

    /// Prefetches the record of the body with this `id`.
    #[inline(always)]
    pub fn prefetch_by_id(&self, id: Id) {
        self.slot_of_index(id)
            .inspect(|&slot| prefetch(&self.records, slot));
    }

    /// The record in each slot, including the vacant slots.
    pub(crate) fn records(&self) -> &[BodyRecord<V>] {
        &self.records
    }

    /// The id from which `body` takes its margin, which is its own or an ancestor's.
    pub(crate) fn margin_host(&self, body: Id) -> Id {
        self.margin_hosts.get(&body).copied().unwrap_or(body)
    }

    /// How `body` moved since the last tick. Returns `None` if it jumped, or if steps are not tracked.
    pub(crate) fn step(&self, body: &BodyRecord<V>) -> Option<Step<V>> {
        let slot = self.slot(body.id)?;
        self.steps.get(slot, &self.records[slot])
    }

    /// The ball of `body` on the last tick, even if it has jumped since. Returns `None` if it is new, or if steps are not tracked.
    pub(crate) fn before(&self, body: &BodyRecord<V>) -> Option<Body<V>> {
        self.steps.before(self.slot(body.id)?, body.id)
    }

    /// How far a body's last step may be from straight flight, within the [look-back](Self::look_back).
    #[inline(always)]
    pub(crate) fn step_padding(&self, slot: u32) -> f32 {
        self.steps
            .padding
            .get(slot as usize)
            .copied()
            .unwrap_or(0.0)
    }

    /// For how many seconds a body that is new on this tick is taken to have flown.
    pub(crate) fn first_flight(&self) -> f64 {
        self.steps.first_flight
    }

    /// How many seconds back the proxies must be searched, to find every pair whose steps came near.
    pub(crate) fn look_back(&self) -> f32 {
        self.steps.look_back
    }

    pub(crate) fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    /// The key that breaks ties between this `body` and others.
    pub fn key(&self, body: Id) -> OrderKey {
        let slot = self.has_keys().then(|| self.slot(body)).flatten();
        slot.and_then(|slot| self.keys.get(slot).copied())
            .unwrap_or_default()
    }

    /// The key of a `host` that stands for bodies. That is its `own` key if it has one, or else the least of its bodies' keys.
    pub fn key_of_host(&self, host: Id, own: Option<u64>) -> OrderKey {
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
            .map(OrderKey::new)
            .or_else(|| self.has_keys().then(least)?);
        key.unwrap_or_default()
    }

    /// The sort key that orders the two bodies of a pair, and that breaks ties between results.
    pub fn rank(&self, body: Id) -> (OrderKey, u32) {
        (self.key(body), body.index())
    }
}

/// Each body that flies straight and is not fixed has one proxy, in its own slot. A body on a curve has a proxy only for its last
/// step, and only while some body has a margin.
impl<V: PredictionVector> Proxies<V> for BodyStore<V> {
    #[inline(always)]
    fn slots(&self) -> usize {
        self.records.len()
    }

    fn wrap(&self) -> Wrap {
        self.wrap
    }

    fn longest_look(&self) -> f32 {
        self.longest_horizon()
    }

    fn usable_slots(&self) -> usize {
        self.records.len() - self.kinds.fixed
    }

    fn list_usable(&self, slots: &mut Vec<u32>) {
        self.each_unfixed_run(|run| {
            slots.extend(
                run.map(|slot| slot as u32)
                    .filter(|&slot| !self.kind(slot).is_fixed()),
            )
        });
    }

    #[inline(always)]
    fn proxy(&self, slot: u32) -> Proxy<V> {
        let kind = self.kind(slot);
        if kind.is_fixed() {
            return Proxy::default();
        }
        let mut proxy = self.records[slot as usize].proxy();
        if let Some(padding) = self.steps.padding.get(slot as usize) {
            proxy.ball.radius += padding;
        }
        if kind.is_curved() {
            proxy.horizon = 0.0;
            if self.steps.padding.is_empty() {
                proxy = Proxy::default();
            }
        }
        proxy
    }
}

//! The latest tick's bodies, each in a slot that stays its own from tick to tick.

use std::{ops::Range, sync::OnceLock};

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use bevy_math::DVec2;

use super::crafts::{Crafts, Linker};
use super::engine_rules::Exclusions;
use super::extras::{Extras, ExtrasTable};
use super::order::OrderKey;
use super::record::BodyRecord;
use super::shape_table::ShapeTable;
use super::steps::{Step, Steps};
use crate::broad_phase::{Changes, Proxies, Proxy};
use crate::buffers::prefetch;
use crate::components::PredictionKey;
use crate::geometry::PredictionVector;
use crate::motion::{Course, EulerStep, Field, Gravity};
use crate::settings::{CheckedSettings, FOR_EVER, PredictionPlane};
use crate::shapes::Placed;

#[derive(Default)]
pub(crate) struct BodyStore<V: PredictionVector> {
    pub(super) records: Vec<BodyRecord<V>>,
    pub(super) changes: Changes,
    /// Whether each slot is vacant or has been written in this tick.
    pub(super) seen: Vec<bool>,
    pub(super) vacant: Vec<u32>,
    /// By entity index. An entry counts only if that slot holds the entity.
    pub(super) slots: Vec<u32>,
    /// A loaded body may have been despawned, and its index given to another that is loaded too.
    pub(super) displaced: EntityHashMap<usize>,
    pub crafts: Crafts,
    pub exclusions: Exclusions,
    pub(super) linker: Linker,
    /// By slot, or empty while no body has a key.
    pub(super) keys: Vec<OrderKey>,
    /// For each body whose margin is an ancestor's: that ancestor.
    pub(super) margin_hosts: EntityHashMap<Entity>,
    pub(super) steps: Steps<V>,
    pub(super) extras: ExtrasTable<V>,
    pub(super) shapes: ShapeTable,
    /// By slot: whether it was on a curve on the tick before. Empty if none was.
    pub(super) was_curved: Vec<bool>,
    pub gravity: Gravity,
    pub(super) settings: CheckedSettings,
    /// The integration step of most crafts that the game moves.
    pub(super) learned_step: EulerStep,
    /// These two are made when they are first asked for.
    pub(super) reach: OnceLock<(f32, bool)>,
    pub(super) field: OnceLock<Field>,
}

impl<V: PredictionVector> BodyStore<V> {
    /// Whether a mass despawn has left so many slots that they slow every tick.
    pub fn is_mostly_vacant(&self) -> bool {
        self.vacant.len() > 64 + 3 * self.len()
    }

    /// The furthest that any body looks along a curve, leaving aside how far an endless horizon goes on.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.horizons().0
    }

    /// Whether any body has a horizon that [goes on](CheckedSettings::is_endless) beyond the [reach](Self::reach).
    #[inline]
    pub fn is_endless(&self) -> bool {
        self.horizons().1
    }

    #[inline]
    fn horizons(&self) -> (f32, bool) {
        *self.reach.get_or_init(|| {
            self.records
                .iter()
                .fold((0.0, false), |(reach, is_endless), record| {
                    (
                        self.settings.on_curves(record.horizon).max(reach),
                        is_endless | self.settings.is_endless(record.horizon),
                    )
                })
        })
    }

    /// How far an endless horizon follows a craft on this `course`, or one that flies straight.
    pub fn endless_horizon(&self, course: Option<&Course<V>>) -> f32 {
        let least = self.settings.on_curves(f32::INFINITY);
        match self.settings.is_endless(f32::INFINITY) {
            true => course.map_or(FOR_EVER, |course| {
                (self.gravity.laps(course) as f32).clamp(least, FOR_EVER)
            }),
            false => least,
        }
    }

    /// How far any pair may follow such a craft.
    #[inline]
    pub fn reach_along(&self, course: Option<&Course<V>>) -> f32 {
        match self.is_endless() {
            true => self.reach().max(self.endless_horizon(course)),
            false => self.reach(),
        }
    }

    /// The integration step of a craft that does not exist.
    pub fn step_for(&self, course: &Course<V>) -> EulerStep {
        match self.settings.integration_step {
            0.0 => course.usable_step(self.learned_step),
            set => EulerStep::of(set),
        }
    }

    /// The attractors, followed as far as any craft that they pull is.
    #[inline]
    pub fn field(&self) -> &Field {
        self.field.get_or_init(|| {
            let pulled = self
                .is_endless()
                .then(|| self.curved_slots())
                .into_iter()
                .flatten();
            let courses = pulled.filter_map(|slot| Some(&self.extras(slot)?.course));
            let reaches = courses
                .filter(|it| it.is_attracted && it.plan.is_none())
                .map(|it| self.reach_along(Some(it)));
            self.gravity.until(
                reaches.fold(self.reach(), f32::max).into(),
                self.attracted(),
            )
        })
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

    /// How many are on curves that must be integrated. Those that are on no layer never are.
    pub fn attracted(&self) -> usize {
        self.extras.attracted
    }

    #[inline(always)]
    pub fn is_curved(&self, slot: u32) -> bool {
        self.extras.is_curved(slot)
    }

    /// The slots of the bodies that are on curves, and on some layer.
    pub fn curved_slots(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.extras.is_curved)
            .filter_map(|(slot, is_curved)| is_curved.then_some(slot))
            .filter(|&slot| self.records[slot as usize].filter.is_active())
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
    pub(super) fn slot_of_index(&self, entity: Entity) -> Option<usize> {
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

//! Saves and loads the bodies of a store, for a snapshot or to move them into fresh buffers.

use crate::support::id::{Id, IdMap, IdMapper};

use super::bodies::BodyStore;
use super::crafts::{Crafts, Linker};
use super::exclusions::Exclusions;
use super::extras::{Extras, ExtrasTable, Rules};
use super::order::OrderKey;
use super::record::BodyRecord;
use super::shape_table::Stance;
use super::surfaces::Surfaces;
use crate::geometry::PredictionVector;
use crate::index::Filter;
use crate::motion::{Course, EulerStep, Gravity};
use crate::shape::Placed;
use crate::world::settings::Settings;

/// The parts of a [`BodyStore`] that cannot be recomputed.
#[derive(Clone, Default)]
pub(crate) struct SavedBodies<V: PredictionVector> {
    records: Vec<BodyRecord<V>>,
    keys: Vec<OrderKey>,
    crafts: Crafts,
    exclusions: Exclusions,
    surfaces: Surfaces,
    linker: Linker,
    margin_hosts: IdMap<Id>,
    usual_seconds: f64,
    travels: Vec<(V, f32)>,
    usual_step: EulerStep,
    extras: ExtrasTable<V>,
    /// The lifetime of the plain ball in each slot. The list is empty if none has one.
    lifetimes: Vec<f32>,
    spent: IdMap<Id>,
    shapes: Vec<Option<Placed>>,
    gravity: Gravity,
    settings: Settings,
    watchers: Vec<Id>,
}

impl<V: PredictionVector> SavedBodies<V> {
    pub fn map_ids(&mut self, map: IdMapper) {
        for record in self.records.iter_mut().filter(|record| !record.is_vacant()) {
            record.id = map(record.id);
        }
        self.crafts.map_ids(map);
        self.exclusions.map_ids(map);
        self.surfaces.map_ids(map);
        self.linker.map_ids(map);
        self.extras.map_ids(map);
        self.gravity.map_ids(map);
        self.watchers.iter_mut().for_each(|id| *id = map(*id));
        for pairs in [&mut self.margin_hosts, &mut self.spent] {
            *pairs = pairs
                .iter()
                .map(|(&one, &other)| (map(one), map(other)))
                .collect();
        }
    }
}

impl<V: PredictionVector> BodyStore<V> {
    pub(crate) fn save(&self) -> SavedBodies<V> {
        SavedBodies {
            records: self.records.clone(),
            keys: self.keys.clone(),
            crafts: self.crafts.clone(),
            exclusions: self.exclusions.clone(),
            surfaces: self.surfaces.clone(),
            linker: self.linker.unkept(),
            watchers: self.watchers.clone(),
            spent: self.spent.clone(),
            margin_hosts: self.margin_hosts.clone(),
            usual_seconds: self.steps.usual_seconds,
            travels: self.steps.travels.clone(),
            usual_step: self.usual_step,
            extras: self.extras.clone(),
            lifetimes: match self.lifetimes.is_empty() {
                true => Vec::new(),
                false => self
                    .records
                    .iter()
                    .map(|record| self.lifetimes.of(record.id))
                    .collect(),
            },
            shapes: self.shapes.placed.clone(),
            gravity: self.gravity.clone(),
            settings: self.settings,
        }
    }

    /// Makes a store that has the saved bodies in new slots, with none vacant.
    pub(crate) fn load(saved: &SavedBodies<V>) -> Self {
        let mut store = Self {
            crafts: saved.crafts.clone(),
            exclusions: saved.exclusions.clone(),
            surfaces: saved.surfaces.clone(),
            linker: saved.linker.clone(),
            watchers: saved.watchers.clone(),
            spent: saved.spent.clone(),
            margin_hosts: saved.margin_hosts.clone(),
            gravity: saved.gravity.clone(),
            settings: saved.settings,
            wrap: saved.settings.wrap.arranged::<V>(saved.settings.plane),
            usual_step: saved.usual_step,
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
        let mut craft_ids = IdMap::default();
        for (slot, &(mut record)) in saved
            .records
            .iter()
            .enumerate()
            .filter(|(_, record)| !record.is_vacant())
        {
            // The ids may have been mapped since the save, so each craft is given a new number.
            if record.filter.craft != Filter::SCENERY {
                let craft = store.crafts.craft_of(record.id);
                record.filter.craft = *craft_ids.entry(craft).or_insert(slot as u32);
            }
            if let Some(held) = store.slot_of_index(record.id) {
                store.displaced.insert(store.records[held].id, held);
            }
            let place = store.set_record(&record);
            store.steps.travels.extend(saved.travels.get(slot));
            let shape = saved.shapes.get(slot).cloned().flatten();
            let has_shape = shape.is_some();
            if let Some(shape) = shape {
                store.shapes.insert(place, shape, Stance::default());
            }
            let extras = saved.extras.get(slot as u32).map(|extras| Extras {
                journey: None,
                ..extras.clone()
            });
            // Two loaded ids may have the same index, which the table of lifetimes could not tell apart.
            let expiring = saved
                .lifetimes
                .get(slot)
                .filter(|it| it.is_finite())
                .map(|&seconds| {
                    let course =
                        Course::straight(record.id, record.ball.position, record.ball.velocity);
                    Extras::on_path(course, None, Rules::expiring_in(seconds))
                });
            store.set_kind(place, extras.or(expiring), has_shape);
            if let Some(&key) = saved.keys.get(slot) {
                store.set_key(place, key);
            }
        }
        store.find_watched();
        store
    }
}

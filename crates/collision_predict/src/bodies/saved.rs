//! A store's bodies, for a snapshot or for moving them into fresh buffers.

use bevy_ecs::entity::{EntityHashMap, EntityMapper, MapEntities};
use bevy_ecs::prelude::*;

use super::crafts::{Crafts, Linker};
use super::engine_rules::Exclusions;
use super::extras::ExtrasTable;
use super::order::OrderKey;
use super::record::BodyRecord;
use super::store::BodyStore;
use crate::broad_phase::Filter;
use crate::geometry::PredictionVector;
use crate::motion::{EulerStep, Gravity};
use crate::settings::CheckedSettings;
use crate::shapes::Placed;

/// All that a [`BodyStore`] cannot work out again.
#[derive(Clone, Default)]
pub(crate) struct SavedBodies<V: PredictionVector> {
    records: Vec<BodyRecord<V>>,
    keys: Vec<OrderKey>,
    crafts: Crafts,
    exclusions: Exclusions,
    linker: Linker,
    margin_hosts: EntityHashMap<Entity>,
    usual_seconds: f64,
    travels: Vec<(V, f32)>,
    learned_step: EulerStep,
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
        self.exclusions.map_entities(mapper);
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
            exclusions: self.exclusions.clone(),
            linker: self.linker.clone(),
            margin_hosts: self.margin_hosts.clone(),
            usual_seconds: self.steps.usual_seconds,
            travels: self.steps.travels.clone(),
            learned_step: self.learned_step,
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
            exclusions: saved.exclusions.clone(),
            linker: saved.linker.clone(),
            margin_hosts: saved.margin_hosts.clone(),
            gravity: saved.gravity.clone(),
            settings: saved.settings,
            learned_step: saved.learned_step,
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
            let place = store.set(record.entity, record);
            store.steps.travels.extend(saved.travels.get(slot));
            if let Some(extras) = saved.extras.get(slot as u32) {
                store.set_extras(place, |old| old.clone_from(extras));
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
}

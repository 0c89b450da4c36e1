//! The open threats and the lists, for a snapshot.

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
    system::SystemState,
};

use super::list::{Threat, Threats};
use super::tracking::{OpenThreat, ThreatTracker};
use crate::disabled::EvenDisabled;

#[derive(Clone, Default)]
pub(crate) struct SavedThreats {
    open: Vec<OpenThreat>,
    lists: Vec<(Entity, Vec<Threat>)>,
}

impl SavedThreats {
    pub fn take(world: &World) -> Self {
        let tracker = world.get_resource::<ThreatTracker>();
        let open = tracker.map_or_else(Vec::new, |tracker| tracker.open.clone());
        // Whatever is in a list is open, so only these can have any.
        let watchers = open.chunk_by(|one, other| one.pair[0] == other.pair[0]);
        let list = |watcher: Entity| Some((watcher, world.get::<Threats>(watcher)?.list.clone()));
        let lists = watchers.filter_map(|open| list(open[0].pair[0])).collect();
        Self { open, lists }
    }

    pub fn restore(&self, world: &mut World) {
        let Some(mut tracker) = world.get_resource_mut::<ThreatTracker>() else {
            return;
        };
        tracker.open.clone_from(&self.open);
        let mut lists = SystemState::<EvenDisabled<&mut Threats>>::new(world);
        if let Ok(mut lists) = lists.get_mut(world) {
            let filled = lists.iter_mut().filter(|threats| !threats.is_empty());
            filled.for_each(|mut threats| threats.list.clear());
        }
        for (entity, list) in &self.lists {
            if let Some(mut threats) = world.get_mut::<Threats>(*entity) {
                threats.list.clone_from(list);
            }
        }
    }
}

impl MapEntities for SavedThreats {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for (entity, list) in &mut self.lists {
            entity.map_entities(mapper);
            list.map_entities(mapper);
        }
        for open in &mut self.open {
            open.pair = open.pair.map(|entity| mapper.get_mapped(entity));
        }
        self.open.sort_by_key(|open| open.pair);
        self.open.dedup_by_key(|open| open.pair);
    }
}

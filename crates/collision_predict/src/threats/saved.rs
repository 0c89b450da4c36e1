//! Saves the open threats and the list in each `Threats` component, for a snapshot.

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use collision_predict_core::support::sort::sort_by_key;

use super::list::Threats;
use super::tracking::{OpenThreat, ThreatTracker};
use crate::remembered::each;

#[derive(Clone, Default)]
pub(crate) struct SavedThreats {
    open: Vec<OpenThreat>,
    lists: Vec<(Entity, Threats)>,
}

impl SavedThreats {
    pub fn take(world: &World) -> Self {
        let tracker = world.get_resource::<ThreatTracker>();
        let open = tracker.map_or_else(Vec::new, |tracker| tracker.open.clone());
        let filled = each::<Threats>(world).filter(|(_, threats)| !threats.is_blank());
        let lists = filled
            .map(|(entity, threats)| (entity, threats.clone()))
            .collect();
        Self { open, lists }
    }

    pub fn restore(&self, world: &mut World) {
        let Some(mut tracker) = world.get_resource_mut::<ThreatTracker>() else {
            return;
        };
        tracker.open.clone_from(&self.open);
        let (blank, now) = (Threats::default(), Self::take(world).lists);
        let cleared = now.iter().map(|(entity, _)| (entity, &blank));
        for (entity, saved) in
            cleared.chain(self.lists.iter().map(|(entity, saved)| (entity, saved)))
        {
            if let Some(mut threats) = world.get_mut::<Threats>(*entity) {
                (threats.list, threats.is_truncated) = (saved.list.clone(), saved.is_truncated);
            }
        }
    }
}

impl MapEntities for SavedThreats {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for (entity, list) in &mut self.lists {
            entity.map_entities(mapper);
            MapEntities::map_entities(list, mapper);
        }
        for open in &mut self.open {
            open.pair = open.pair.map(|entity| mapper.get_mapped(entity));
        }
        sort_by_key(&mut self.open, |open| open.pair);
        self.open.dedup_by_key(|open| open.pair);
    }
}

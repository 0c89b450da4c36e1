//! What a physics engine's bridge says of its bodies: that they are its own, and which pairs it rules out beyond what layers can say.

use std::sync::Arc;

use bevy_ecs::{
    entity::{EntityHashMap, EntityMapper, MapEntities},
    prelude::*,
};

/// Marks what a physics engine moves. `MoveBodiesPlugin` leaves it alone, and its step is the engine's, which need not be learned.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct EngineBody;

/// What a bridge puts on a collider that some such rule concerns. A body without one pairs with any.
#[derive(Component, Clone, Debug, Default, PartialEq, MapEntities)]
pub struct EngineRules {
    /// Colliders of one rigid body never pair, wherever they are in the hierarchy.
    #[entities]
    pub body: Option<Entity>,
    /// The rigid bodies that it never pairs with, such as those across a joint.
    #[entities]
    pub joined: Vec<Entity>,
    /// A bit for its own kind of body.
    pub kind: u8,
    /// The bits of the kinds that it does not ask to meet. Two pair if either asks.
    pub unmet_kinds: u8,
    /// Whether it is still a body while its entity is `Disabled`.
    pub outlasts_disabling: bool,
}

/// Those of one tick, by collider. Clones share their data.
#[derive(Clone, Default)]
pub(crate) struct Exclusions(Arc<EntityHashMap<EngineRules>>);

impl Exclusions {
    pub(super) fn update<'a>(
        &mut self,
        rules: impl Iterator<Item = (Entity, &'a EngineRules)> + Clone,
    ) {
        let is_known = |(entity, rules)| self.0.get(&entity) == Some(rules);
        if rules.clone().count() != self.0.len() || !rules.clone().all(is_known) {
            self.0 = Arc::new(
                rules
                    .map(|(entity, rules)| (entity, rules.clone()))
                    .collect(),
            );
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the engine lets two colliders pass through each other unnoticed.
    #[inline]
    pub fn parts(&self, a: Entity, b: Entity) -> bool {
        !self.is_empty()
            && self.0.get(&a).zip(self.0.get(&b)).is_some_and(|(a, b)| {
                b.body
                    .is_some_and(|body| a.body == Some(body) || a.joined.contains(&body))
                    || (a.unmet_kinds & b.kind != 0 && b.unmet_kinds & a.kind != 0)
            })
    }
}

impl MapEntities for Exclusions {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let mapped = self.0.iter().map(|(&entity, rules)| {
            let mut rules = rules.clone();
            MapEntities::map_entities(&mut rules, mapper);
            (mapper.get_mapped(entity), rules)
        });
        self.0 = Arc::new(mapped.collect());
    }
}

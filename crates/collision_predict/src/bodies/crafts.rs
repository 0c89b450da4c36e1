//! Which bodies an entity stands for: those that take its velocity, or the scenery under it.

use std::sync::OnceLock;

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Link {
    owner: Entity,
    member: Entity,
    /// A craft is linked straight to its bodies. Scenery is linked to its parent, and so on up.
    gives_velocity: bool,
}

/// The links of one tick. A body with no parent has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crafts {
    /// Sorted by owner, once finished.
    links: Vec<Link>,
    /// Each body that takes an ancestor's velocity, with that ancestor, sorted. Made when first asked for.
    by_member: OnceLock<Vec<(Entity, Entity)>>,
}

impl Crafts {
    pub(super) fn clear(&mut self) {
        self.links.clear();
        self.by_member.take();
    }

    pub(super) fn link(&mut self, owner: Entity, member: Entity, gives_velocity: bool) {
        self.links.push(Link {
            owner,
            member,
            gives_velocity,
        });
    }

    pub(super) fn finish(&mut self) {
        self.links
            .sort_unstable_by_key(|link| (link.owner.to_bits(), link.member.to_bits()));
        self.links.dedup();
    }

    /// `entity` itself, and each entity that it stands for, in no particular order.
    pub fn members(&self, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
        let (mut first, mut rest) = (Some(entity), Vec::new());
        core::iter::from_fn(move || {
            let owner = first.take().or_else(|| rest.pop())?;
            let from = self
                .links
                .partition_point(|link| link.owner.to_bits() < owner.to_bits());
            let links = self.links[from..]
                .iter()
                .take_while(|link| link.owner == owner);
            rest.extend(links.map(|link| link.member));
            Some(owner)
        })
    }

    /// The ancestor that gives a body its velocity, or else the entity itself.
    pub fn craft_of(&self, entity: Entity) -> Entity {
        let by_member = self.by_member.get_or_init(|| {
            let links = self.links.iter().filter(|link| link.gives_velocity);
            let mut pairs: Vec<_> = links.map(|link| (link.member, link.owner)).collect();
            pairs.sort_unstable();
            pairs
        });
        by_member
            .binary_search_by_key(&entity, |&(member, _)| member)
            .map_or(entity, |index| by_member[index].1)
    }
}

impl MapEntities for Crafts {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for link in &mut self.links {
            link.owner.map_entities(mapper);
            link.member.map_entities(mapper);
        }
        // Entities that were mapped to nothing are all one now, and could be linked in a loop.
        self.links
            .retain(|link| ![link.owner, link.member].contains(&Entity::PLACEHOLDER));
        self.by_member.take();
        self.finish();
    }
}

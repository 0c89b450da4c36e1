//! Which bodies an entity stands for: those that take its velocity, or the scenery under it.

use std::sync::OnceLock;

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use bevy_math::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Link {
    owner: Entity,
    member: Entity,
    /// Where the owner is, if it is a craft. That is linked straight to its bodies. Scenery is linked to
    /// its parent, and so on up.
    origin: Option<Vec3>,
}

/// The links of one tick. A body with no parent has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crafts {
    /// Sorted by owner, once finished.
    links: Vec<Link>,
    /// The same, sorted by member. Made when first asked for.
    by_member: OnceLock<Vec<Link>>,
}

impl Crafts {
    pub(super) fn clear(&mut self) {
        self.links.clear();
        self.by_member.take();
    }

    pub(super) fn link(&mut self, owner: Entity, member: Entity, origin: Option<Vec3>) {
        self.links.push(Link {
            owner,
            member,
            origin,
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
            rest.extend(self.links_from(owner).map(|link| link.member));
            Some(owner)
        })
    }

    fn links_from(&self, owner: Entity) -> impl Iterator<Item = &Link> {
        let from = (self.links).partition_point(|link| link.owner.to_bits() < owner.to_bits());
        (self.links[from..].iter()).take_while(move |link| link.owner == owner)
    }

    fn link_to(&self, member: Entity) -> Option<&Link> {
        let by_member = self.by_member.get_or_init(|| {
            let mut links = self.links.clone();
            links.sort_unstable_by_key(|link| link.member);
            links
        });
        let index = by_member.binary_search_by_key(&member, |link| link.member);
        by_member.get(index.ok()?)
    }

    /// The ancestor that is a body's craft, or else the entity itself.
    pub fn craft_of(&self, entity: Entity) -> Entity {
        let link = self.link_to(entity).filter(|link| link.origin.is_some());
        link.map_or(entity, |link| link.owner)
    }

    /// Where a craft is, in the coordinates of its dimension, if it carries a body besides itself.
    pub fn origin(&self, craft: Entity) -> Option<Vec3> {
        self.links_from(craft).find_map(|link| link.origin)
    }

    /// Whether `entity` is among the [`members`](Self::members) of `owner`.
    #[inline]
    pub fn stands_for(&self, owner: Entity, entity: Entity) -> bool {
        let mut owners =
            core::iter::successors(Some(entity), |&member| Some(self.link_to(member)?.owner));
        owner == entity || (self.links_from(owner).next().is_some() && owners.any(|it| it == owner))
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

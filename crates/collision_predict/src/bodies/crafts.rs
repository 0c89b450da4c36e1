//! Which bodies an entity stands for: those that take its velocity, or the scenery under it.

use std::sync::{Arc, OnceLock};

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use bevy_math::Vec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    owner: Entity,
    member: Entity,
    /// A craft is linked straight to its bodies. Scenery is linked to its parent, and so on up.
    is_craft: bool,
}

/// Each order is made when it is first asked for, and lasts while the links are read the same.
#[derive(Clone, Debug, Default)]
struct Links {
    as_read: Vec<Link>,
    by_owner: OnceLock<Vec<Link>>,
    by_member: OnceLock<Vec<Link>>,
}

/// The links of one tick. A body with no parent has none. Clones share their data.
#[derive(Clone, Debug, Default)]
pub(crate) struct Crafts(Arc<Links>);

impl Crafts {
    fn new(as_read: Vec<Link>) -> Self {
        Self(Arc::new(Links {
            as_read,
            ..Links::default()
        }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_read.is_empty()
    }

    /// `entity` itself, and then each entity that it stands for, in no particular order.
    pub fn members(&self, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
        let (mut first, mut rest) = (Some(entity), Vec::new());
        core::iter::from_fn(move || {
            let owner = first.take().or_else(|| rest.pop())?;
            rest.extend(self.links_from(owner).map(|link| link.member));
            Some(owner)
        })
    }

    fn links_from(&self, owner: Entity) -> impl Iterator<Item = &Link> {
        let links = self.0.by_owner.get_or_init(|| {
            let mut links = self.0.as_read.clone();
            links.sort_unstable();
            links.dedup();
            links
        });
        let from = links.partition_point(|link| link.owner < owner);
        links[from..]
            .iter()
            .take_while(move |link| link.owner == owner)
    }

    fn link_to(&self, member: Entity) -> Option<&Link> {
        let by_member = self.0.by_member.get_or_init(|| {
            let mut links = self.0.as_read.clone();
            links.sort_unstable_by_key(|link| link.member);
            links
        });
        let index = by_member.binary_search_by_key(&member, |link| link.member);
        by_member.get(index.ok()?)
    }

    /// The ancestor that is a body's craft, or else the entity itself.
    pub fn craft_of(&self, entity: Entity) -> Entity {
        let link = self.link_to(entity).filter(|link| link.is_craft);
        link.map_or(entity, |link| link.owner)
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
        let mapped = self.0.as_read.iter().map(|&link| Link {
            owner: mapper.get_mapped(link.owner),
            member: mapper.get_mapped(link.member),
            ..link
        });
        // Entities that were mapped to nothing are all one now, and could be linked in a loop.
        let is_real = |link: &Link| ![link.owner, link.member].contains(&Entity::PLACEHOLDER);
        *self = Self::new(mapped.filter(is_real).collect());
    }
}

/// Takes in a tick's links, and keeps where the crafts are.
#[derive(Clone, Default)]
pub(super) struct Linker {
    /// How many links have been just those of the last tick, and all that came after.
    same: usize,
    others: Vec<Link>,
    /// In the coordinates of their dimension. A craft may come more than once.
    origins: Vec<(Entity, Vec3)>,
    sorted_origins: OnceLock<Vec<(Entity, Vec3)>>,
}

impl Linker {
    pub fn begin(&mut self) {
        let wanted = 2 * self.origins.len();
        self.origins.clear();
        self.origins.shrink_to(wanted);
        self.sorted_origins.take();
        self.same = 0;
    }

    /// `origin` is where the owner is, if it is a craft.
    #[inline(always)]
    pub fn link(&mut self, last: &Crafts, [owner, member]: [Entity; 2], origin: Option<Vec3>) {
        let link = Link {
            owner,
            member,
            is_craft: origin.is_some(),
        };
        if self.others.is_empty() && last.0.as_read.get(self.same) == Some(&link) {
            self.same += 1;
        } else {
            self.others.push(link);
        }
        if let Some(origin) = origin
            && self.origins.last().is_none_or(|&(last, _)| last != owner)
        {
            self.origins.push((owner, origin));
        }
    }

    pub fn finish(&mut self, crafts: &mut Crafts) {
        let (last, others) = (&crafts.0.as_read, core::mem::take(&mut self.others));
        if self.same < last.len() || !others.is_empty() {
            *crafts = Crafts::new([&last[..self.same], &others].concat());
        }
    }

    /// Where a craft is, if it carries a body besides itself.
    pub fn origin(&self, craft: Entity) -> Option<Vec3> {
        let sorted = self.sorted_origins.get_or_init(|| {
            let mut origins = self.origins.clone();
            origins.sort_unstable_by_key(|&(craft, _)| craft);
            origins
        });
        Some(
            sorted[sorted
                .binary_search_by_key(&craft, |&(craft, _)| craft)
                .ok()?]
            .1,
        )
    }
}

impl MapEntities for Linker {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.origins
            .iter_mut()
            .for_each(|(craft, _)| craft.map_entities(mapper));
        self.origins
            .retain(|&(craft, _)| craft != Entity::PLACEHOLDER);
        self.sorted_origins.take();
    }
}

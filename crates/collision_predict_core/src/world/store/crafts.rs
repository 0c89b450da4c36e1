//! Which bodies an id *stands for*. A craft stands for the bodies that take its velocity, and an ancestor of scenery stands for
//! the scenery under it.

use std::sync::{Arc, OnceLock};

use bevy_math::Vec3;

use crate::support::id::{Id, IdMap, IdMapper};
use crate::support::sort::sort_by_key;

/// Says that `owner` stands for `member`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    owner: Id,
    member: Id,
    /// A craft is linked directly to each of its bodies. Scenery is linked to its parent, that parent to its own, and so on.
    is_craft: bool,
}

/// The links in three orders. Each sorted list is made on first use, and is kept for as long as the links do not change.
#[derive(Clone, Debug, Default)]
struct Links {
    as_read: Vec<Link>,
    by_owner: OnceLock<Vec<Link>>,
    by_member: OnceLock<Vec<Link>>,
}

/// The links of one tick. A body with no parent has none. Clones share their data.
#[derive(Clone, Debug, Default)]
pub struct Crafts(Arc<Links>);

impl Crafts {
    fn new(as_read: Vec<Link>) -> Self {
        Self(Arc::new(Links {
            as_read,
            ..Links::default()
        }))
    }

    /// Whether no id stands for any body but its own.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.as_read.is_empty()
    }

    /// `id` itself, and then each id that it stands for, in no particular order.
    pub fn members(&self, id: Id) -> impl Iterator<Item = Id> + '_ {
        let (mut first, mut rest) = (Some(id), Vec::new());
        core::iter::from_fn(move || {
            let owner = first.take().or_else(|| rest.pop())?;
            rest.extend(self.links_from(owner).map(|link| link.member));
            Some(owner)
        })
    }

    fn links_from(&self, owner: Id) -> impl Iterator<Item = &Link> {
        let links = self.0.by_owner.get_or_init(|| {
            let mut links = self.0.as_read.clone();
            sort_by_key(&mut links, |&link| link);
            links.dedup();
            links
        });
        let from = links.partition_point(|link| link.owner < owner);
        links[from..]
            .iter()
            .take_while(move |link| link.owner == owner)
    }

    fn link_to(&self, member: Id) -> Option<&Link> {
        let by_member = self.0.by_member.get_or_init(|| {
            let mut links = self.0.as_read.clone();
            sort_by_key(&mut links, |link| link.member);
            links
        });
        let index = by_member.binary_search_by_key(&member, |link| link.member);
        by_member.get(index.ok()?)
    }

    /// The id of the ancestor that is this body's craft, or `id` itself if there is no such ancestor.
    pub fn craft_of(&self, id: Id) -> Id {
        let link = self.link_to(id).filter(|link| link.is_craft);
        link.map_or(id, |link| link.owner)
    }

    /// Whether `id` is among the [`members`](Self::members) of `owner`.
    #[inline]
    pub(crate) fn stands_for(&self, owner: Id, id: Id) -> bool {
        let mut owners =
            core::iter::successors(Some(id), |&member| Some(self.link_to(member)?.owner));
        owner == id || (self.links_from(owner).next().is_some() && owners.any(|it| it == owner))
    }
}

impl Crafts {
    /// Replaces every id in it.
    pub fn map_ids(&mut self, map: IdMapper) {
        let mapped = self.0.as_read.iter().map(|&link| Link {
            owner: map(link.owner),
            member: map(link.member),
            ..link
        });
        // All the ids that were mapped to `Id::NONE` are now equal, so their links could form a loop.
        let is_real = |link: &Link| ![link.owner, link.member].contains(&Id::NONE);
        *self = Self::new(mapped.filter(is_real).collect());
    }
}

/// Collects a tick's links, and records where each craft is. If the links are the same as on the last tick, nothing is rebuilt.
#[derive(Clone, Default)]
pub(super) struct Linker {
    /// The links of the kept bodies and of their ancestors: each member's owner, and where the owner is if it is a craft.
    kept: IdMap<(Id, Option<Vec3>)>,
    /// How many links at the start of the last tick's list were kept ones, and whether those have changed since.
    kept_before: usize,
    has_new_kept: bool,
    /// How many further links have matched those of the last tick. `others` holds all the links from the first mismatch on.
    same: usize,
    others: Vec<Link>,
    /// Each craft's origin, in the coordinates of its own dimension. A craft may be listed more than once.
    origins: Vec<(Id, Vec3)>,
    sorted_origins: OnceLock<Vec<(Id, Vec3)>>,
}

impl Linker {
    pub fn begin(&mut self) {
        let wanted = 2 * self.origins.len();
        self.origins.clear();
        self.origins.shrink_to(wanted);
        self.sorted_origins.take();
        self.same = 0;
    }

    /// Adds a link. `last` holds the links of the last tick, and `origin` is where the owner is, if the owner is a craft.
    #[inline(always)]
    pub fn link(&mut self, last: &Crafts, [owner, member]: [Id; 2], origin: Option<Vec3>) {
        let link = Link {
            owner,
            member,
            is_craft: origin.is_some(),
        };
        if self.others.is_empty() && last.0.as_read.get(self.kept_before + self.same) == Some(&link)
        {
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

    /// Makes a link that stays until its member is [released](Self::release).
    pub fn keep(&mut self, [owner, member]: [Id; 2], origin: Option<Vec3>) {
        self.has_new_kept |= self
            .kept
            .insert(member, (owner, origin))
            .is_none_or(|old| old.0 != owner);
    }

    pub fn release(&mut self, member: Id) {
        self.has_new_kept |= self.kept.remove(&member).is_some();
    }

    pub fn release_all(&mut self) {
        (self.kept, self.has_new_kept) = (IdMap::default(), true);
    }

    /// Replaces `crafts` if the links have changed.
    pub fn finish(&mut self, crafts: &mut Crafts) {
        let (last, others) = (
            crafts.0.as_read.get(self.kept_before..).unwrap_or_default(),
            core::mem::take(&mut self.others),
        );
        if core::mem::take(&mut self.has_new_kept) || self.same < last.len() || !others.is_empty() {
            let kept = self.kept.iter().map(|(&member, &(owner, origin))| Link {
                owner,
                member,
                is_craft: origin.is_some(),
            });
            let links = kept
                .chain(last[..self.same].iter().copied())
                .chain(others)
                .collect();
            (*crafts, self.kept_before) = (Crafts::new(links), self.kept.len());
        }
    }

    /// A copy in which no link is kept, for a store whose bodies must all be written again.
    pub fn unkept(&self) -> Self {
        Self {
            origins: self.all_origins(),
            has_new_kept: true,
            ..Self::default()
        }
    }

    fn all_origins(&self) -> Vec<(Id, Vec3)> {
        let kept = self
            .kept
            .values()
            .filter_map(|&(owner, origin)| Some((owner, origin?)));
        self.origins.iter().copied().chain(kept).collect()
    }

    /// Where a craft is, if it carries a body besides itself.
    pub fn origin(&self, craft: Id) -> Option<Vec3> {
        let sorted = self.sorted_origins.get_or_init(|| {
            let mut origins = self.all_origins();
            sort_by_key(&mut origins, |&(craft, _)| craft);
            origins
        });
        Some(
            sorted[sorted
                .binary_search_by_key(&craft, |&(craft, _)| craft)
                .ok()?]
            .1,
        )
    }

    pub fn map_ids(&mut self, map: IdMapper) {
        self.origins
            .iter_mut()
            .for_each(|(craft, _)| *craft = map(*craft));
        self.origins.retain(|&(craft, _)| craft != Id::NONE);
        self.sorted_origins.take();
    }
}

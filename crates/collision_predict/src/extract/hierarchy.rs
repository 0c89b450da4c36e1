//! Finds the ancestors of many bodies at once, straight from their tables.
//!
//! A body is carried through its nearest ancestors one by one. Any beyond those are composed once for all the bodies
//! under them, so that a chain takes time in proportion to its length.

use core::slice;

use bevy_ecs::{
    entity::{Entities, EntityHashMap},
    prelude::*,
    query::QueryData,
    system::{ParamBuilder, SystemParam},
};
use bevy_transform::components::Transform;

use super::carriers::Carriers;
use super::record::Inheritable;
use super::world_pose::{Ascent, Composed, NEAR_LEVELS, Walk, WorldPose};
use crate::components::{Dimension, PredictionKey};
use crate::disabled::{Builder, even_disabled};
use collision_predict_core::{
    geometry::PredictionPlane,
    support::{buffers::prefetch_line, sort::sort_by_key},
};

/// A transform is fetched this many rows before it is likely to be read.
const AHEAD: usize = 24;

/// A bit for each kind of component that matters to the bodies under an entity.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits(u8);

impl Traits {
    const KINDS: usize = 7;
    const VELOCITY: usize = 0;
    const RARE: usize = 1;

    fn has(self, kind: usize) -> bool {
        self.0 >> kind & 1 != 0
    }

    pub fn has_rare(self) -> bool {
        self.has(Self::RARE)
    }

    /// Whether there is anything to inherit, or to warn of in its place.
    pub fn has_bequest(self) -> bool {
        self.0 >> Self::RARE > 1
    }
}

type Placing<V> = (
    Option<&'static Transform>,
    Option<&'static ChildOf>,
    Option<&'static <V as Dimension>::Velocity>,
);

/// What an ancestor can hand down, and what may need a warning.
#[derive(QueryData)]
pub(super) struct Bequest<V: Dimension> {
    pub has_wrong_velocity: Has<<V as Dimension>::WrongVelocity>,
    pub key: Option<&'static PredictionKey>,
    pub inheritable: Inheritable,
}

/// A disabled ancestor still carries its children.
#[derive(SystemParam)]
#[system_param(builder)]
pub(super) struct AncestorQueries<'w, 's, V: Dimension> {
    entities: &'w Entities,
    parents: Query<'w, 's, (Entity, Placing<V>), With<Children>>,
    any: Query<'w, 's, (Placing<V>, Bequest<V>)>,
}

impl<V: Dimension> AncestorQueries<'static, 'static, V> {
    pub fn builder() -> impl Builder<Self> {
        AncestorQueriesBuilder {
            entities: ParamBuilder,
            parents: even_disabled(),
            any: even_disabled(),
        }
    }
}

/// One ancestor.
#[derive(Clone, Copy)]
pub(super) struct Link<'a, V> {
    pub entity: Entity,
    pub transform: Option<&'a Transform>,
    pub velocity: Option<&'a V>,
    pub parent: Option<Entity>,
    traits: Traits,
}

struct Table<'a, V: Dimension> {
    transforms: Option<&'a [Transform]>,
    parents: Option<&'a [ChildOf]>,
    velocities: Option<&'a [V::Velocity]>,
    traits: Traits,
}

/// An ancestor that is far above some body, with all that are above it.
struct Far<'a, V> {
    link: Link<'a, V>,
    composed: Composed,
    /// The places of its parent, and for each trait of the nearest that has it, itself included. Those are all earlier.
    parent: Option<usize>,
    nearest: [Option<usize>; Traits::KINDS],
}

/// The ancestors of one entity, nearest first.
#[derive(Default)]
pub(super) struct Lineage<'a, V> {
    /// Of the far ones only those that matter, and without their transforms.
    pub links: Vec<Link<'a, V>>,
    /// The transforms of the far ones.
    pub outer: Option<Composed>,
    /// What any of them has.
    pub traits: Traits,
}

impl<'a, V: Dimension> Lineage<'a, V> {
    #[inline(always)]
    pub fn transforms(&self) -> impl Iterator<Item = &'a Transform> + Clone {
        self.links.iter().filter_map(|link| link.transform)
    }
}

/// It lasts for one tick.
pub(super) struct Hierarchy<'a, 'w, 's, V: Dimension> {
    queries: &'a AncestorQueries<'w, 's, V>,
    carriers: &'a Carriers<'w, 's, V>,
    plane: PredictionPlane,
    /// The tables of entities that have children, by table id. They are listed when the first child is placed.
    tables: Vec<Option<Table<'a, V>>>,
    has_tables: bool,
    far: Vec<Far<'a, V>>,
    /// The place of each of those, or `None` if its ancestors form a loop.
    places: EntityHashMap<Option<usize>>,
}

impl<'a, 'w, 's, V: Dimension> Hierarchy<'a, 'w, 's, V> {
    pub fn new(
        queries: &'a AncestorQueries<'w, 's, V>,
        carriers: &'a Carriers<'w, 's, V>,
        plane: PredictionPlane,
    ) -> Self {
        Self {
            queries,
            carriers,
            plane,
            tables: Vec::new(),
            has_tables: false,
            far: Vec::new(),
            places: EntityHashMap::default(),
        }
    }

    /// What an `ancestor` has to hand down.
    pub fn bequest(&self, ancestor: Entity) -> Option<BequestItem<'a, 's, V>> {
        Some(self.queries.any.get(ancestor).ok()?.1)
    }

    #[cold]
    fn list_tables(&mut self) {
        let queries = self.queries;
        self.has_tables = true;
        for (entities, (transforms, parents, velocities)) in
            queries.parents.contiguous_iter().into_iter().flatten()
        {
            if let Some(&first) = entities.first()
                && let Ok(location) = queries.entities.get_spawned(first)
            {
                let (id, traits) = (location.table_id.as_usize(), self.table_of(first).traits);
                let tables = &mut self.tables;
                tables.resize_with(tables.len().max(id + 1), || None);
                tables[id] = Some(Table {
                    transforms,
                    parents,
                    velocities,
                    traits,
                });
            }
        }
    }

    #[inline(always)]
    pub fn link(&self, entity: Entity) -> Link<'a, V> {
        let location = self.queries.entities.get_spawned(entity).ok();
        let listed = location.and_then(|at| {
            Some((
                self.tables.get(at.table_id.as_usize())?.as_ref()?,
                at.table_row.index(),
            ))
        });
        let unlisted;
        let (table, row) = match listed {
            Some(listed) => listed,
            None => {
                unlisted = self.table_of(entity);
                (&unlisted, 0)
            }
        };
        // The ancestors of the bodies that come next were mostly spawned next.
        table
            .transforms
            .inspect(|all| prefetch_line(all, row + AHEAD));
        Link {
            entity,
            transform: table.transforms.map(|all| &all[row]),
            velocity: table.velocities.map(|all| &*all[row]),
            parent: table.parents.map(|all| all[row].parent()),
            traits: table.traits,
        }
    }

    /// A table of just this entity, which may be gone or have no `Children` yet.
    #[cold]
    fn table_of(&self, entity: Entity) -> Table<'a, V> {
        let Ok(((transform, child_of, velocity), given)) = self.queries.any.get(entity) else {
            return Table {
                transforms: None,
                parents: None,
                velocities: None,
                traits: Traits::default(),
            };
        };
        let traits: [bool; Traits::KINDS] = [
            velocity.is_some(),
            self.carriers.rare.contains(entity),
            given.has_wrong_velocity,
            given.key.is_some(),
            given.inheritable.layers.is_some(),
            given.inheritable.look_ahead.is_some(),
            given.inheritable.margin.is_some(),
        ];
        Table {
            transforms: transform.map(slice::from_ref),
            parents: child_of.map(slice::from_ref),
            velocities: velocity.map(slice::from_ref),
            traits: Traits(
                traits
                    .iter()
                    .rfold(0, |bits, &has| bits << 1 | u8::from(has)),
            ),
        }
    }

    /// Places a child of `parent` that has this `local` transform, and fills in its `lineage`. `None` if that is a loop.
    #[inline(always)]
    pub fn place(
        &mut self,
        local: &'a Transform,
        parent: Option<Entity>,
        lineage: &mut Lineage<'a, V>,
    ) -> Option<WorldPose<V>> {
        if parent.is_some() && !self.has_tables {
            self.list_tables();
        }
        lineage.links.clear();
        (lineage.outer, lineage.traits) = (None, Traits::default());
        // Each lookup waits for the last, and so does each lift. In one loop they wait together.
        let (mut ascent, mut next) = (Ascent::new(local, self.plane), parent);
        while let Some(ancestor) = next {
            if lineage.links.len() == NEAR_LEVELS {
                self.trace_far(ancestor, lineage)?;
                break;
            }
            let link = self.link(ancestor);
            if let Some(parent) = link.transform {
                ascent.lift(parent);
            }
            (lineage.traits.0, next) = (lineage.traits.0 | link.traits.0, link.parent);
            lineage.links.push(link);
        }
        Some(ascent.finish(lineage.transforms(), lineage.outer.as_ref()))
    }

    #[inline(never)]
    fn trace_far(&mut self, first: Entity, lineage: &mut Lineage<'a, V>) -> Option<()> {
        let place = self.compose(first)?;
        let Far {
            composed, nearest, ..
        } = self.far[place];
        // Every spin on the way to the craft counts, but of any other trait only the nearest.
        let has_craft = lineage.traits.has(Traits::VELOCITY);
        let next_rare = |&place: &usize| self.far[self.far[place].parent?].nearest[Traits::RARE];
        let rare = core::iter::successors(nearest[Traits::RARE], next_rare)
            .take_while(|&place| !has_craft && Some(place) > nearest[Traits::VELOCITY]);
        let mut places: Vec<_> = nearest.into_iter().flatten().chain(rare).collect();
        sort_by_key(&mut places, |&place| place);
        places.dedup();
        for link in places.into_iter().rev().map(|place| self.far[place].link) {
            lineage.traits.0 |= link.traits.0;
            lineage.links.push(Link {
                transform: None,
                ..link
            });
        }
        lineage.outer = Some(composed);
        Some(())
    }

    /// Gives `entity` and all its ancestors a place among the far ones, and returns its own. `None` for a loop.
    fn compose(&mut self, entity: Entity) -> Option<usize> {
        let (mut next, mut walk, mut unknown) = (Some(entity), Walk::default(), Vec::new());
        let (mut parent, mut has_loop) = (None, false);
        while let Some(ancestor) = next {
            let known = if walk.has_looped(ancestor) {
                Some(&None)
            } else {
                self.places.get(&ancestor)
            };
            if let Some(&known) = known {
                (parent, has_loop) = (known, known.is_none());
                break;
            }
            let link = self.link(ancestor);
            unknown.push(link);
            next = link.parent;
        }
        for link in unknown.into_iter().rev() {
            if !has_loop {
                let (above, place) = (parent.map(|place| &self.far[place]), self.far.len());
                let composed = Composed::new::<V>(
                    link.transform,
                    above.map(|above| &above.composed),
                    self.plane,
                );
                let nearest = core::array::from_fn(|kind| match link.traits.has(kind) {
                    true => Some(place),
                    false => above?.nearest[kind],
                });
                self.far.push(Far {
                    link,
                    composed,
                    parent,
                    nearest,
                });
                parent = Some(place);
            }
            self.places.insert(link.entity, parent);
        }
        parent
    }
}

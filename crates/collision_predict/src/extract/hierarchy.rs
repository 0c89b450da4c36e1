//! Finds the ancestors of many bodies quickly, by reading their ECS tables directly.
//!
//! The transforms of a body's [`NEAR_LEVELS`] nearest ancestors are applied one by one. The ancestors beyond those are *far*.
//! Their transforms are composed once for all the bodies under them, so that a long chain of bodies takes linear time.

use core::slice;

use bevy_ecs::{
    entity::{Entities, EntityHashMap},
    prelude::*,
    query::QueryData,
    system::{ParamBuilder, SystemParam},
};
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::PredictionPlane,
    support::{buffers::prefetch_line, sort::sort_by_key},
};

use super::carriers::Carriers;
use super::record::Inheritable;
use super::world_pose::{Ascent, Composed, NEAR_LEVELS, Walk, WorldPose};
use crate::components::{Dimension, PredictionKey};
use crate::disabled::{Builder, even_disabled};

/// A transform is prefetched this many rows before it is likely to be read.
const PREFETCH_DISTANCE: usize = 24;

/// A bit for each kind of component that matters to the bodies under an entity. [`Hierarchy::table_of`] lists the kinds in
/// order.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags(u8);

impl Flags {
    const KINDS: usize = 7;
    const VELOCITY: usize = 0;
    const RARE: usize = 1;

    fn has(self, kind: usize) -> bool {
        self.0 >> kind & 1 != 0
    }

    pub fn has_rare(self) -> bool {
        self.has(Self::RARE)
    }

    /// Whether any bit above `RARE` is set: there is a component to inherit, or a velocity of the wrong dimension to warn of.
    pub fn has_inheritance(self) -> bool {
        self.0 >> Self::RARE > 1
    }
}

type LinkData<V> = (
    Option<&'static Transform>,
    Option<&'static ChildOf>,
    Option<&'static <V as Dimension>::Velocity>,
);

/// The components that bodies can inherit from an ancestor, and whether its velocity is of the wrong dimension.
#[derive(QueryData)]
pub(super) struct Inheritance<V: Dimension> {
    pub has_wrong_velocity: Has<<V as Dimension>::WrongVelocity>,
    pub key: Option<&'static PredictionKey>,
    pub inheritable: Inheritable,
}

/// The queries behind a [`Hierarchy`]. They include disabled entities, since a disabled ancestor still carries its children.
#[derive(SystemParam)]
#[system_param(builder)]
pub(super) struct AncestorQueries<'w, 's, V: Dimension> {
    entities: &'w Entities,
    parents: Query<'w, 's, (Entity, LinkData<V>), With<Children>>,
    any: Query<'w, 's, (LinkData<V>, Inheritance<V>)>,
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

/// One ancestor in the chain above a body.
#[derive(Clone, Copy)]
pub(super) struct Link<'a, V> {
    pub entity: Entity,
    pub transform: Option<&'a Transform>,
    pub velocity: Option<&'a V>,
    pub parent: Option<Entity>,
    pub flags: Flags,
}

/// The columns of one ECS table of ancestors. All the entities of a table have the same flags.
struct Table<'a, V: Dimension> {
    transforms: Option<&'a [Transform]>,
    parents: Option<&'a [ChildOf]>,
    velocities: Option<&'a [V::Velocity]>,
    flags: Flags,
}

/// A far ancestor of some body, with a summary of all the ancestors above it.
struct FarAncestor<'a, V> {
    link: Link<'a, V>,
    composed: Composed,
    /// The index of its parent in `Hierarchy::far`. A parent always has a lower index than its child.
    parent: Option<usize>,
    /// For each flag, the index of the nearest entity that has the flag, among this entity and its ancestors.
    nearest: [Option<usize>; Flags::KINDS],
}

/// The ancestors of one entity, nearest first.
#[derive(Default)]
pub(super) struct Lineage<'a, V> {
    /// Every near ancestor, and then only those far ancestors that the body may inherit from or move with, without their
    /// transforms.
    pub links: Vec<Link<'a, V>>,
    /// The composed transform of all the far ancestors.
    pub outer: Option<Composed>,
    /// The union of the ancestors' flags.
    pub flags: Flags,
}

impl<'a, V: Dimension> Lineage<'a, V> {
    #[inline(always)]
    pub fn transforms(&self) -> impl Iterator<Item = &'a Transform> + Clone {
        self.links.iter().filter_map(|link| link.transform)
    }
}

/// Places bodies under their ancestors during one tick, and caches the tables and the far ancestors that it meets.
pub(super) struct Hierarchy<'a, 'w, 's, V: Dimension> {
    queries: &'a AncestorQueries<'w, 's, V>,
    carriers: &'a Carriers<'w, 's, V>,
    plane: PredictionPlane,
    /// The tables of entities that have children, by table id. They are listed when the first child is placed.
    tables: Vec<Option<Table<'a, V>>>,
    has_tables: bool,
    far: Vec<FarAncestor<'a, V>>,
    /// The index in `far` of each far ancestor, or `None` if its ancestors form a loop.
    indices: EntityHashMap<Option<usize>>,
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
            indices: EntityHashMap::default(),
        }
    }

    /// The components that bodies can inherit from an `ancestor`.
    pub fn inheritance(&self, ancestor: Entity) -> Option<InheritanceItem<'a, 's, V>> {
        Some(self.queries.any.get(ancestor).ok()?.1)
    }

    /// Makes [`link`](Self::link) quick.
    #[inline(always)]
    pub fn prepare(&mut self) {
        if !self.has_tables {
            self.list_tables();
        }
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
                let (id, flags) = (location.table_id.as_usize(), self.table_of(first).flags);
                let tables = &mut self.tables;
                tables.resize_with(tables.len().max(id + 1), || None);
                tables[id] = Some(Table {
                    transforms,
                    parents,
                    velocities,
                    flags,
                });
            }
        }
    }

    /// Looks up one ancestor, in the listed tables if it is there.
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
        // Bodies tend to be read in the order in which they were spawned, so the next ancestors are probably in the next rows.
        table
            .transforms
            .inspect(|all| prefetch_line(all, row + PREFETCH_DISTANCE));
        Link {
            entity,
            transform: table.transforms.map(|all| &all[row]),
            velocity: table.velocities.map(|all| &*all[row]),
            parent: table.parents.map(|all| all[row].parent()),
            flags: table.flags,
        }
    }

    /// A table of just this entity. It also serves for a parent that is in no listed table, because it is gone or has no
    /// `Children` yet.
    #[cold]
    fn table_of(&self, entity: Entity) -> Table<'a, V> {
        let Ok(((transform, child_of, velocity), given)) = self.queries.any.get(entity) else {
            return Table {
                transforms: None,
                parents: None,
                velocities: None,
                flags: Flags::default(),
            };
        };
        let flags: [bool; Flags::KINDS] = [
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
            flags: Flags(
                flags
                    .iter()
                    .rfold(0, |bits, &has| bits << 1 | u8::from(has)),
            ),
        }
    }

    /// The world pose of a child of `parent` that has this `local` transform. Also fills in the child's `lineage`. `None` if
    /// the ancestors form a loop.
    #[inline(always)]
    pub fn place(
        &mut self,
        local: &'a Transform,
        parent: Option<Entity>,
        lineage: &mut Lineage<'a, V>,
    ) -> Option<WorldPose<V>> {
        if parent.is_some() {
            self.prepare();
        }
        lineage.links.clear();
        (lineage.outer, lineage.flags) = (None, Flags::default());
        // Each lookup depends on the previous lookup, and each lift on the previous lift. Doing both in one loop overlaps their
        // latencies.
        let (mut ascent, mut next) = (Ascent::new(local, self.plane), parent);
        while let Some(ancestor) = next {
            if lineage.links.len() == NEAR_LEVELS {
                self.trace_far(ancestor, lineage)?;
                break;
            }
            let link = self.link(ancestor);
            if let Some(parent) = link.transform {
                ascent.lift(parent, self.plane);
            }
            (lineage.flags.0, next) = (lineage.flags.0 | link.flags.0, link.parent);
            lineage.links.push(link);
        }
        Some(ascent.finish(
            [local].into_iter().chain(lineage.transforms()),
            lineage.outer.as_ref(),
            self.plane,
        ))
    }

    /// Adds the far ancestors to a `lineage`, starting with `first`. `None` if they form a loop.
    #[inline(never)]
    fn trace_far(&mut self, first: Entity, lineage: &mut Lineage<'a, V>) -> Option<()> {
        let index = self.compose(first)?;
        let FarAncestor {
            composed, nearest, ..
        } = self.far[index];
        // Every ancestor with a rare component counts, up to the craft, since each may spin. For any other flag only the
        // nearest ancestor counts.
        let has_craft = lineage.flags.has(Flags::VELOCITY);
        let next_rare = |&index: &usize| self.far[self.far[index].parent?].nearest[Flags::RARE];
        let rare = core::iter::successors(nearest[Flags::RARE], next_rare)
            .take_while(|&index| !has_craft && Some(index) > nearest[Flags::VELOCITY]);
        let mut indices: Vec<_> = nearest.into_iter().flatten().chain(rare).collect();
        sort_by_key(&mut indices, |&index| index);
        indices.dedup();
        for link in indices.into_iter().rev().map(|index| self.far[index].link) {
            lineage.flags.0 |= link.flags.0;
            lineage.links.push(Link {
                transform: None,
                ..link
            });
        }
        lineage.outer = Some(composed);
        Some(())
    }

    /// Adds `entity` and all its ancestors to `far`, unless they are there already, and returns the entity's index. `None` for
    /// a loop.
    fn compose(&mut self, entity: Entity) -> Option<usize> {
        let (mut next, mut walk, mut unknown) = (Some(entity), Walk::default(), Vec::new());
        let (mut parent, mut has_loop) = (None, false);
        while let Some(ancestor) = next {
            let known = if walk.has_looped(ancestor) {
                Some(&None)
            } else {
                self.indices.get(&ancestor)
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
                let (above, index) = (parent.map(|index| &self.far[index]), self.far.len());
                let composed = Composed::new::<V>(
                    link.transform,
                    above.map(|above| &above.composed),
                    self.plane,
                );
                let nearest = core::array::from_fn(|kind| match link.flags.has(kind) {
                    true => Some(index),
                    false => above?.nearest[kind],
                });
                self.far.push(FarAncestor {
                    link,
                    composed,
                    parent,
                    nearest,
                });
                parent = Some(index);
            }
            self.indices.insert(link.entity, parent);
        }
        parent
    }
}

//! Reads the bodies that may be *idle*: scenery, and what rests in a physics engine.
//!
//! The store keeps an idle body until that body or one of its ancestors changes. Whether a child is scenery or a part of a craft
//! shows only once it has been read, so every body that has no velocity of its own comes through here. The same scan for
//! changes looks after the [mounts](super::mounts) of the parts.

use bevy_ecs::{
    entity::EntityHashSet,
    prelude::*,
    system::{ParamBuilder, SystemParam},
};
use bevy_transform::components::Transform;
use collision_predict_core::support::sort::sort_by_key;

use super::mounts::Mounts;
use super::reader::{AnyBody, AnyBodyItem, Reader};
use crate::changes::{ChangeScan, Changes, columns};
use crate::components::contacts::{Bounces, Walks};
use crate::components::motion::{Attractor, Deceleration, GroundClearance, LinearDrag};
use crate::components::pair_rules::{ExpiresIn, Ignores};
use crate::components::{
    Dimension, EngineRest, EngineRules, EngineSurface, EngineTraits, IsBody, LookAhead,
    NearMissMargin, PredictionLayers,
};
use crate::disabled::{Builder, even_disabled};
use crate::ids::id_of;

/// Looking one body up costs as much as going past this many in their tables.
const ROWS_PER_LOOK_UP: usize = 8;
/// Balls are mounted on one tick in this many. A ball on an animated limb loses its mount at once, which costs as much as reading it.
const TICKS_PER_MOUNTING: u32 = 16;

type MayBeIdle<V> = (
    IsBody<V>,
    Or<(Without<<V as Dimension>::Velocity>, With<EngineRest>)>,
);
/// The components of a body, or of an ancestor, whose values matter while the body is idle. Adding or removing any component moves
/// an entity to another table, which counts as a change too.
type Inherited<V> = columns![
    Transform,
    ChildOf,
    <V as Dimension>::Velocity,
    <V as Dimension>::Acceleration,
    <V as Dimension>::Spin,
    PredictionLayers,
    LookAhead,
    NearMissMargin,
    ExpiresIn,
    Ignores,
    GroundClearance,
    Attractor,
    LinearDrag,
    Deceleration,
    Bounces,
    Walks,
    EngineTraits,
];
type Own<V> = columns![
    <V as Dimension>::Ball,
    <V as Dimension>::Shape,
    EngineSurface,
    EngineRules
];

#[derive(SystemParam)]
#[system_param(builder)]
pub(super) struct IdleBodies<'w, 's, V: Dimension> {
    bodies: Query<'w, 's, AnyBody<V>, MayBeIdle<V>>,
    body_ticks: Query<'w, 's, (Entity, (Own<V>, Inherited<V>)), MayBeIdle<V>>,
    /// The parents that are children too, and those that are roots. Crafts that are roots change on every tick, and no mount needs to know.
    inner_ticks: Query<'w, 's, (Entity, Inherited<V>), (With<Children>, With<ChildOf>)>,
    root_ticks: Query<'w, 's, (Entity, Inherited<V>), (With<Children>, Without<ChildOf>)>,
    children: Query<'w, 's, &'static Children>,
    body_scan: ChangeScan<'w, 's>,
    inner_scan: ChangeScan<'w, 's>,
    root_scan: ChangeScan<'w, 's>,
    known: Local<'s, Known<V>>,
}

#[derive(Default)]
pub(super) struct Known<V> {
    /// The bodies that are neither kept by the store nor mounted, and that must be read on each tick.
    restless: Vec<Entity>,
    mounts: Mounts<V>,
    /// The ancestors of the kept bodies, and the ancestors between a mounted ball and its craft.
    ancestors: EntityHashSet,
    /// Whether any of those may be a root.
    has_roots: bool,
    ticks: u32,
}

impl<V: Dimension> IdleBodies<'static, 'static, V> {
    pub fn builder() -> impl Builder<Self> {
        IdleBodiesBuilder {
            bodies: ParamBuilder,
            body_ticks: ParamBuilder,
            inner_ticks: even_disabled(),
            root_ticks: even_disabled(),
            children: even_disabled(),
            body_scan: ParamBuilder,
            inner_scan: ParamBuilder,
            root_scan: ParamBuilder,
            known: ParamBuilder,
        }
    }
}

impl<V: Dimension> IdleBodies<'_, '_, V> {
    /// Reads the bodies that are not kept. This must come before any other body is read: that body may have been idle on the last
    /// tick, and releasing it afterwards would remove the new record.
    pub fn read<'a>(&'a mut self, reader: &mut Reader<'a, '_, '_, V>) {
        if !reader.writer.remembers() {
            self.body_scan.forget();
            *self.known = Known::default();
        }
        let Known {
            restless,
            mounts,
            ancestors,
            has_roots,
            ticks,
        } = &mut *self.known;
        let Changes {
            mut outdated,
            mut fresh,
        } = self.body_scan.scan(&self.body_ticks);
        let had_ancestors = !ancestors.is_empty();
        *has_roots &= had_ancestors;
        let had_roots = *has_roots;
        if had_ancestors {
            let inner = self.inner_scan.scan(&self.inner_ticks);
            let roots = if had_roots {
                self.root_scan.scan(&self.root_ticks)
            } else {
                Changes::default()
            };
            let mut moved = [
                inner.outdated,
                inner.fresh,
                roots.outdated,
                roots.fresh,
                outdated.clone(),
            ]
            .concat();
            while let Some(entity) = moved.pop() {
                if ancestors.remove(&entity) {
                    let below = self
                        .children
                        .get(entity)
                        .map_or(&[][..], |children| children);
                    moved.extend(below);
                    for list in [&mut outdated, &mut fresh] {
                        list.extend(below.iter().chain([&entity]));
                    }
                }
            }
        }
        for entity in outdated {
            reader.writer.release(id_of(entity));
            mounts.remove(entity);
        }
        mounts.read(reader, &mut fresh);
        // The first tick finds every body fresh, so the second is the first on which any can be mounted.
        let may_mount = *ticks % TICKS_PER_MOUNTING == 1;
        *ticks = ticks.wrapping_add(1);

        // A body that has just changed is likely to change again, so it is kept only after a tick in which it has not.
        let (unchanged, mut has_fault) = (core::mem::take(restless), false);
        // A change is found only in an ancestor that lists its children.
        let is_scanned = |parent: Entity| self.children.contains(parent);
        let mut read = |body: AnyBodyItem<'a, '_, V>, may_keep: bool| {
            if !reader.writer.has(id_of(body.entity)) {
                let is_valid = reader.read(&body);
                has_fault |= !is_valid;
                let is_unchanged = is_valid && may_keep;
                if is_unchanged && reader.keep(body.entity) {
                    *has_roots |= reader.ancestors().next().is_some();
                    ancestors.extend(reader.ancestors());
                } else if is_unchanged
                    && may_mount
                    && reader.ancestors().all(is_scanned)
                    && let Some(between) = mounts.add(&body, reader)
                {
                    ancestors.extend(reader.ancestors().take(between));
                } else {
                    restless.push(body.entity);
                }
            }
        };
        fresh
            .into_iter()
            .filter_map(|entity| self.bodies.get(entity).ok())
            .for_each(|body| read(body, false));
        if unchanged.len() * ROWS_PER_LOOK_UP > self.bodies.count() {
            self.bodies.iter().for_each(|body| read(body, true));
        } else {
            unchanged
                .into_iter()
                .filter_map(|entity| self.bodies.get(entity).ok())
                .for_each(|body| read(body, true));
        }
        // Parents are scanned only while some are such ancestors. The first such scan just notes how they are now.
        if !had_ancestors && !ancestors.is_empty() {
            self.inner_scan.scan(&self.inner_ticks);
        }
        if !had_roots && *has_roots {
            self.root_scan.scan(&self.root_ticks);
        }
        // A body that is not valid may have been read twice.
        if has_fault {
            sort_by_key(restless, |&entity| entity);
            restless.dedup();
        }
    }
}

//! Finds every body's components in the world, and works out which craft it belongs to.

use bevy_ecs::{entity::EntityHashSet, prelude::*, system::SystemParam};
use bevy_transform::components::Transform;

use super::dimension::Dimension;
use super::order::OrderKey;
use super::reader::{Inheritable, InheritableItem, Reader};
use super::store::BodyStore;
use super::world_pose::Ancestry;
use crate::broad_phase::{EscapeCheck, Filter};
use crate::components::PredictionKey;
use crate::disabled::EvenDisabled;
use crate::settings::{CheckedSettings, PredictionPlane};
use crate::warnings::Warnings;

type Components<V> = (
    Entity,
    &'static Transform,
    &'static <V as Dimension>::Shape,
    Option<&'static <V as Dimension>::Velocity>,
    Inheritable,
);
type Roots<'w, 's, V> = Query<'w, 's, Components<V>, Without<ChildOf>>;

/// What an ancestor can hand down.
type Ancestor<V> = (
    Option<&'static <V as Dimension>::Velocity>,
    Has<<V as Dimension>::WrongVelocity>,
    Has<<V as Dimension>::Shape>,
    Option<&'static PredictionKey>,
    Inheritable,
);

/// All that is read from the world for one dimension.
#[derive(SystemParam)]
pub(crate) struct WorldBodies<'w, 's, V: Dimension> {
    roots: Roots<'w, 's, V>,
    children: Query<'w, 's, (Components<V>, &'static ChildOf)>,
    keys: Query<'w, 's, (Entity, &'static PredictionKey), With<<V as Dimension>::Shape>>,
    mismatched: Query<
        'w,
        's,
        Entity,
        (
            With<<V as Dimension>::Shape>,
            With<<V as Dimension>::WrongVelocity>,
            Without<<V as Dimension>::Velocity>,
        ),
    >,
    /// A disabled ancestor still carries its children.
    ancestors: EvenDisabled<'w, 's, Ancestor<V>>,
    ancestry: Ancestry<'w, 's>,
    warnings: Local<'s, Warnings>,
}

impl<V: Dimension> WorldBodies<'_, '_, V> {
    /// Brings `bodies` up to date.
    pub fn gather(
        &mut self,
        bodies: &mut BodyStore<V>,
        escape_check: EscapeCheck<V>,
        settings: &CheckedSettings,
    ) {
        bodies.begin(self.roots.count() + self.children.count(), settings);
        let mut warnings = core::mem::take(&mut *self.warnings);
        let mut reader = Reader {
            bodies,
            warnings: &mut warnings,
            escape_check,
            default_horizon: settings.horizon,
        };
        // As a constant, the plane costs the loop nothing.
        match settings.plane {
            PredictionPlane::Xz if V::AXES == 2 => {
                gather_roots(&self.roots, &mut reader, PredictionPlane::Xz)
            }
            _ => gather_roots(&self.roots, &mut reader, PredictionPlane::Xy),
        }
        self.gather_children(&mut reader, settings);
        for (entity, key) in &self.keys {
            reader.bodies.set_key(entity, |_| key.into());
        }
        for entity in &self.mismatched {
            if reader
                .bodies
                .get(entity)
                .is_some_and(|body| body.filter.craft == Filter::SCENERY)
            {
                reader.report_wrong_velocity(entity);
            }
        }
        bodies.finish(settings);
        warnings.end_tick();
        *self.warnings = warnings;
    }

    fn gather_children(&self, reader: &mut Reader<V>, settings: &CheckedSettings) {
        let plane = settings.plane;
        let (mut chain, mut linked) = (Vec::new(), EntityHashSet::default());
        // Siblings come one after another, and share a pivot.
        let mut origin = (Entity::PLACEHOLDER, None);
        for ((entity, transform, shape, velocity, mut own), child_of) in &self.children {
            chain.clear();
            let Some(pose) =
                self.ancestry
                    .place(transform, Some(child_of.parent()), plane, |ancestor| {
                        chain.push(ancestor)
                    })
            else {
                reader.leave_out(entity, "ChildOf", "a loop of ancestors");
                continue;
            };
            let ancestors = chain
                .iter()
                .filter_map(|&ancestor| Some((ancestor, self.ancestors.get(ancestor).ok()?)));
            let craft = match velocity {
                Some(velocity) => Some((entity, **velocity)),
                None => ancestors
                    .clone()
                    .find_map(|(ancestor, (velocity, ..))| Some((ancestor, **velocity?))),
            };

            // A craft's bodies inherit from it alone, and scenery from every ancestor, nearest first.
            let mut inherited_key = None;
            let givers =
                ancestors.filter(|(ancestor, _)| craft.is_none_or(|(owner, _)| owner == *ancestor));
            for (ancestor, (_, has_wrong_velocity, has_shape, key, given)) in
                givers.take(if velocity.is_some() { 0 } else { usize::MAX })
            {
                inherited_key = inherited_key.or(key);
                own.look_ahead = own.look_ahead.or(given.look_ahead);
                if own.margin.is_none() && given.margin.is_some() {
                    own.margin = given.margin;
                    reader.bodies.margin_hosts.insert(entity, ancestor);
                }
                if craft.is_some() {
                    own.layers = own.layers.or(given.layers);
                    reader.bodies.crafts.link(ancestor, entity, true);
                    break;
                } else if has_wrong_velocity {
                    reader.report_wrong_velocity(entity);
                } else if given.layers.is_some() && own.layers.is_none() && !has_shape {
                    let fault = "has PredictionLayers, which the scenery under it does not take. \
                                 Put them on each body";
                    reader.warnings.report(ancestor, "layers", fault);
                }
            }
            if craft.is_none() {
                // Siblings share the rest of their chain, which is linked only once.
                reader.bodies.crafts.link(chain[0], entity, false);
                for &[member, owner] in chain
                    .array_windows()
                    .take_while(|[member, _]| linked.insert(*member))
                {
                    reader.bodies.crafts.link(owner, member, false);
                }
            }

            let position = pose.position;
            reader.add(entity, pose, shape, craft, own);
            let pivot = craft.map_or(chain[0], |(owner, _)| owner);
            if settings.has_margins && origin.0 != pivot {
                origin = (pivot, self.ancestry.origin::<V>(pivot, plane));
            }
            if let Some(origin) = origin.1 {
                reader
                    .bodies
                    .set_arm(entity, (position - origin).to_world().length());
            }
            if let Some(key) = inherited_key {
                reader
                    .bodies
                    .set_key(entity, |ball| OrderKey::inherited(key, ball));
            }
        }
    }
}

#[inline(always)]
fn gather_roots<V: Dimension>(roots: &Roots<V>, reader: &mut Reader<V>, plane: PredictionPlane) {
    let Ok(tables) = roots.contiguous_iter() else {
        // A game's own sparse disabling component rules out reading whole tables.
        for (entity, transform, shape, velocity, own) in roots {
            reader.add_root(entity, transform, shape, velocity, own, plane);
        }
        return;
    };
    for (entities, transforms, shapes, velocities, columns) in tables {
        let rows = entities.iter().zip(transforms).zip(shapes);
        let (layers, look_aheads, margins) = (columns.layers, columns.look_ahead, columns.margin);
        // Most bodies are this plain, and a loop of their own spares them every other check.
        if let (Some(velocities), None, None, None) = (velocities, layers, look_aheads, margins) {
            for (((&entity, transform), shape), velocity) in rows.zip(velocities) {
                reader.add_root(
                    entity,
                    transform,
                    shape,
                    Some(velocity),
                    InheritableItem::NONE,
                    plane,
                );
            }
            continue;
        }
        for (row, ((&entity, transform), shape)) in rows.enumerate() {
            let own = InheritableItem {
                layers: layers.map(|all| &all[row]),
                look_ahead: look_aheads.map(|all| &all[row]),
                margin: margins.map(|all| &all[row]),
            };
            reader.add_root(
                entity,
                transform,
                shape,
                velocities.map(|all| &all[row]),
                own,
                plane,
            );
        }
    }
}

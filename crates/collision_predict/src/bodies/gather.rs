//! Finds every body's components in the world, and works out which craft it belongs to.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::Allow, system::SystemParam};
use bevy_transform::components::Transform;

use super::dimension::Dimension;
use super::reader::{Inheritable, InheritableItem, Reader};
use super::store::BodyStore;
use super::world_pose::Ancestry;
use crate::broad_phase::EscapeCheck;
use crate::settings::CheckedSettings;
use crate::warnings::EntityWarnings;

type Components<V> = (
    Entity,
    &'static Transform,
    &'static <V as Dimension>::Shape,
    Option<&'static <V as Dimension>::Velocity>,
    Inheritable,
);
type Roots<'w, 's, V> = Query<'w, 's, Components<V>, Without<ChildOf>>;

/// All that is read from the world for one dimension.
#[derive(SystemParam)]
pub(crate) struct WorldBodies<'w, 's, V: Dimension> {
    roots: Roots<'w, 's, V>,
    children: Query<'w, 's, (Components<V>, &'static ChildOf)>,
    crafts:
        Query<'w, 's, (Entity, &'static <V as Dimension>::Velocity, Inheritable), Allow<Disabled>>,
    ancestry: Ancestry<'w, 's>,
    warnings: Local<'s, EntityWarnings>,
}

impl<V: Dimension> WorldBodies<'_, '_, V> {
    /// Brings `bodies` up to date.
    pub fn gather(
        &mut self,
        bodies: &mut BodyStore<V>,
        escape_check: EscapeCheck<V>,
        settings: &CheckedSettings,
    ) {
        let Self {
            roots,
            children,
            crafts,
            ancestry,
            warnings,
        } = self;
        bodies.begin(roots.count() + children.count(), settings.look_back > 0.0);
        let mut reader = Reader {
            bodies,
            warnings,
            escape_check,
            default_horizon: settings.horizon,
        };
        gather_roots(roots, &mut reader);

        for ((entity, transform, shape, velocity, mut inheritable), child_of) in &*children {
            let mut craft = velocity.map(|velocity| (entity, **velocity));
            let pose = ancestry.place(transform, Some(child_of.parent()), |ancestor| {
                if craft.is_none()
                    && let Ok((owner, velocity, inherited)) = crafts.get(ancestor)
                {
                    craft = Some((owner, **velocity));
                    inheritable.layers = inheritable.layers.or(inherited.layers);
                    inheritable.look_ahead = inheritable.look_ahead.or(inherited.look_ahead);
                    inheritable.margin = inheritable.margin.or(inherited.margin);
                }
            });
            match pose {
                Some(pose) => reader.add(entity, pose, shape, craft, inheritable),
                None => reader.leave_out(entity, "ChildOf", "a loop of ancestors"),
            }
            if let Some((owner, _)) = craft.filter(|&(owner, _)| owner != entity) {
                reader.bodies.add_part(owner, entity);
            }
        }

        bodies.finish();
        warnings.end_tick();
    }
}

#[inline(always)]
fn gather_roots<V: Dimension>(roots: &Roots<V>, reader: &mut Reader<V>) {
    let Ok(tables) = roots.contiguous_iter() else {
        // A game's own sparse disabling component rules out reading whole tables.
        for (entity, transform, shape, velocity, inheritable) in roots {
            reader.add_root(entity, transform, shape, velocity, inheritable);
        }
        return;
    };
    for (entities, transforms, shapes, velocities, inheritable) in tables {
        let rows = entities.iter().zip(transforms).zip(shapes);
        let (layers, look_aheads, margins) = (
            inheritable.layers,
            inheritable.look_ahead,
            inheritable.margin,
        );
        // Most bodies are this plain, and a loop of their own spares them every other check.
        if let (Some(velocities), None, None, None) = (velocities, layers, look_aheads, margins) {
            for (((&entity, transform), shape), velocity) in rows.zip(velocities) {
                reader.add_root(
                    entity,
                    transform,
                    shape,
                    Some(velocity),
                    InheritableItem::NONE,
                );
            }
            continue;
        }
        for (row, ((&entity, transform), shape)) in rows.enumerate() {
            let inheritable = InheritableItem {
                layers: layers.map(|all| &all[row]),
                look_ahead: look_aheads.map(|all| &all[row]),
                margin: margins.map(|all| &all[row]),
            };
            reader.add_root(
                entity,
                transform,
                shape,
                velocities.map(|all| &all[row]),
                inheritable,
            );
        }
    }
}

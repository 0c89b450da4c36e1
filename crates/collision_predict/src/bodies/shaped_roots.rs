//! Reads the shapes that have no parent and nothing rare. Those that are scenery are read only when they change.

use bevy_ecs::{
    change_detection::{ContiguousRef, Tick},
    component::{ComponentId, Components as ComponentTypes},
    lifecycle::RemovedComponentMessages,
    prelude::*,
    resource::IsResource,
    system::{SystemChangeTick, SystemParam},
};
use bevy_transform::components::Transform;

use super::carriers::WithoutRare;
use super::dimension::Dimension;
use super::reader::{Inheritable, InheritableItem, Reader};
use super::shape_table::{KeptTable, Stance};
use super::world_pose::{WorldPose, shape_pose};
use crate::components::{LookAhead, NearMissMargin, PredictionLayers};
use crate::motion::Spin;
use crate::settings::PredictionPlane;
use crate::shapes::Shape;

/// Changes are sought among this many rows at a time, with vector instructions.
const ROWS: usize = 256;

type IsPlain<V> = (Without<ChildOf>, WithoutRare<V>);
type Components<V> = (
    Entity,
    &'static Transform,
    &'static <V as Dimension>::Shape,
    Option<&'static <V as Dimension>::Velocity>,
    Inheritable,
);
type Watched<V> = (
    Entity,
    Ref<'static, Transform>,
    Ref<'static, <V as Dimension>::Shape>,
    Option<Ref<'static, PredictionLayers>>,
    Option<Ref<'static, LookAhead>>,
    Option<Ref<'static, NearMissMargin>>,
);

type Columns<'a, V> = (
    ContiguousRef<'a, Transform>,
    ContiguousRef<'a, <V as Dimension>::Shape>,
    Option<ContiguousRef<'a, PredictionLayers>>,
    Option<ContiguousRef<'a, LookAhead>>,
    Option<ContiguousRef<'a, NearMissMargin>>,
);

#[derive(SystemParam)]
pub(super) struct ShapedRoots<'w, 's, V: Dimension> {
    all: Query<'w, 's, Components<V>, IsPlain<V>>,
    crafts: Query<'w, 's, Components<V>, (IsPlain<V>, With<<V as Dimension>::Velocity>)>,
    scenery: Query<'w, 's, Watched<V>, (IsPlain<V>, Without<<V as Dimension>::Velocity>)>,
    ticks: SystemChangeTick,
    removals: &'w RemovedComponentMessages,
    types: &'w ComponentTypes,
    removals_seen: Local<'s, usize>,
}

impl<V: Dimension> ShapedRoots<'_, '_, V> {
    pub fn count(&self) -> usize {
        self.all.count()
    }

    /// It comes before any other body is read. `is_new_plane` tells whether the plane has changed.
    pub fn gather(&mut self, reader: &mut Reader<V>, plane: PredictionPlane, is_new_plane: bool) {
        let kept = reader.bodies.kept_tables();
        let (gone, changed) = match self.is_as_it_was(kept) && !is_new_plane {
            true => Default::default(),
            false => self.compare(kept, is_new_plane),
        };
        gone.into_iter()
            .for_each(|entity| reader.bodies.keep(entity, false));
        for (entity, transform, shape, _, own) in changed
            .into_iter()
            .filter_map(|entity| self.all.get(entity).ok())
        {
            add(
                reader,
                (entity, transform, V::shape(shape)),
                None,
                own,
                plane,
            );
            reader.bodies.keep(entity, true);
        }
        self.crafts
            .iter()
            .for_each(|(entity, transform, shape, velocity, own)| {
                let (shape, velocity) = (V::shape(shape), velocity.map(|velocity| **velocity));
                let stance = Stance::new(shape, transform);
                match reader
                    .bodies
                    .with_stance(entity, &stance)
                    .filter(|_| !is_new_plane)
                {
                    Some((slot, radius)) => {
                        let position =
                            V::from_world(plane.arrange::<V>(transform.translation) + 0.0);
                        let craft = velocity.map(|velocity| (entity, velocity));
                        reader.add(
                            entity,
                            WorldPose {
                                position,
                                scale: 1.0,
                            },
                            radius,
                            craft,
                            own,
                        );
                        reader.bodies.set_same_shape(slot);
                    }
                    None => {
                        add(reader, (entity, transform, shape), velocity, own, plane);
                        if shape.is_centred() {
                            reader.bodies.set_stance(entity, stance);
                        }
                    }
                }
            });
    }

    /// `Tick::is_newer_than`, without the clamp that slows its vector form. Bevy keeps ticks from wrapping.
    fn is_new(&self) -> impl Fn(&Tick) -> bool + use<V> {
        let now = self.ticks.this_run().get();
        let idle = now.wrapping_sub(self.ticks.last_run().get());
        move |tick| now.wrapping_sub(tick.get()) < idle
    }

    fn has_news(&self, ticks: &[Tick]) -> bool {
        let is_new = self.is_new();
        ticks
            .iter()
            .fold(0, |any, tick| any | -i32::from(is_new(tick)))
            != 0
    }

    /// Whether the entities need no comparing. While nothing in the world loses a component, one can come to a table
    /// only with a new tick, or from a table that shrinks.
    fn is_as_it_was(&mut self, kept: &[KeptTable]) -> bool {
        if kept.is_empty() {
            return false;
        }
        // Bevy takes resources out of the world and puts them back all the time.
        let marker = self.types.component_id::<IsResource>();
        let is_resource = |id: ComponentId| {
            (self.types.get_info(id)).is_some_and(|info| {
                info.required_components()
                    .iter_ids()
                    .any(|it| Some(it) == marker)
            })
        };
        let removals = self.removals.iter().filter(|(id, _)| !is_resource(**id));
        let counts = removals.map(|(_, all)| all.oldest_message_count() + all.len());
        let removals = counts.fold(0, usize::wrapping_add);
        let mut kept = kept.iter();
        core::mem::replace(&mut *self.removals_seen, removals) == removals
            && self.scenery.contiguous_iter().is_ok_and(|mut tables| {
                tables.all(
                    |(entities, transforms, shapes, layers, look_aheads, margins)| {
                        let ticks =
                            change_ticks::<V>((transforms, shapes, layers, look_aheads, margins));
                        kept.next().is_some_and(|old| {
                            old.entities.len() == entities.len()
                                && old.entities.first() == entities.first()
                        }) && !ticks.iter().flatten().any(|column| self.has_news(column))
                    },
                )
            })
            && kept.next().is_none()
    }

    /// Brings `kept` up to date with the world's tables. Returns the entities that have left their rows or changed, and
    /// those that must be read.
    fn compare(
        &self,
        kept: &mut Vec<KeptTable>,
        has_all_changed: bool,
    ) -> (Vec<Entity>, Vec<Entity>) {
        let (mut gone, mut changed, mut count) = (Vec::new(), Vec::new(), 0);
        let Ok(tables) = self.scenery.contiguous_iter() else {
            // A game's own sparse disabling component rules out reading whole tables.
            let entities: Vec<_> = self.scenery.iter().map(|row| row.0).collect();
            let old = core::mem::replace(
                kept,
                vec![KeptTable {
                    columns: 0,
                    entities: entities.clone(),
                }],
            );
            return (
                old.into_iter().flat_map(|table| table.entities).collect(),
                entities,
            );
        };
        let is_new = self.is_new();
        for (entities, transforms, shapes, layers, look_aheads, margins) in tables {
            let ticks = change_ticks::<V>((transforms, shapes, layers, look_aheads, margins));
            let columns = ticks
                .iter()
                .fold(0, |bits, column| bits << 1 | u8::from(column.is_some()));
            count += 1;
            kept.resize_with(kept.len().max(count), KeptTable::default);
            let old = &mut kept[count - 1];
            if core::mem::replace(&mut old.columns, columns) != columns || has_all_changed {
                gone.append(&mut old.entities);
            }
            gone.extend(old.entities.drain(entities.len().min(old.entities.len())..));
            for (first, (before, now)) in (0..)
                .step_by(ROWS)
                .zip(old.entities.chunks_mut(ROWS).zip(entities.chunks(ROWS)))
            {
                let rows = first..first + before.len();
                let moved = before.iter().zip(now).fold(0, |bits, (before, now)| {
                    bits | (before.to_bits() ^ now.to_bits())
                });
                if moved == 0
                    && !ticks
                        .iter()
                        .flatten()
                        .any(|column| self.has_news(&column[rows.clone()]))
                {
                    continue;
                }
                for (row, (before, &now)) in rows.zip(before.iter_mut().zip(now)) {
                    if *before != now || ticks.iter().flatten().any(|column| is_new(&column[row])) {
                        gone.push(core::mem::replace(before, now));
                        changed.push(now);
                    }
                }
            }
            changed.extend(&entities[old.entities.len()..]);
            old.entities.extend(&entities[old.entities.len()..]);
        }
        gone.extend(kept.drain(count..).flat_map(|table| table.entities));
        (gone, changed)
    }
}

fn change_ticks<'a, V: Dimension>(
    (transforms, shapes, layers, look_aheads, margins): Columns<'a, V>,
) -> [Option<&'a [Tick]>; 5] {
    [
        Some(transforms.changed_ticks_slice()),
        Some(shapes.changed_ticks_slice()),
        layers.map(|column| column.changed_ticks_slice()),
        look_aheads.map(|column| column.changed_ticks_slice()),
        margins.map(|column| column.changed_ticks_slice()),
    ]
}

#[inline(never)]
fn add<V: Dimension>(
    reader: &mut Reader<V>,
    (entity, transform, shape): (Entity, &Transform, &Shape),
    velocity: Option<V>,
    own: InheritableItem,
    plane: PredictionPlane,
) {
    let (pose, scale) = (
        shape_pose::<V>([transform], None, plane),
        WorldPose::<V>::of_root(transform, plane).scale,
    );
    if let Some((centre, radius)) = reader.ball_of(entity, shape, &pose, scale) {
        reader.add(
            entity,
            centre,
            radius,
            velocity.map(|velocity| (entity, velocity)),
            own,
        );
        reader
            .bodies
            .set_shape(entity, (shape, &pose, scale), Spin::default());
    }
}

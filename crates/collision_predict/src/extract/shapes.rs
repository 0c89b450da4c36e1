//! The fast paths for shapes that have no parent and no rare component.
//!
//! A craft's shape is placed again only when the shape, its rotation or its scale changes. Scenery is read only when it
//! changes. Its change ticks are scanned a whole column at a time, since over a large level a `Changed` filter would take
//! longer than the rest of the tick.

use bevy_ecs::{
    change_detection::Tick,
    prelude::*,
    system::{SystemChangeTick, SystemParam},
};
use bevy_transform::components::Transform;
use collision_predict_core::world::Stance;

use super::carriers::WithoutRare;
use super::reader::{AnyBody, Reader};
use crate::components::{Dimension, LookAhead, NearMissMargin, PredictionLayers};
use crate::ids::id_of;

/// Changes are sought in chunks of this many rows, with SIMD instructions.
const CHUNK_ROWS: usize = 256;

type IsPlainShape<V> = (
    With<<V as Dimension>::Shape>,
    Without<ChildOf>,
    WithoutRare<V>,
);
/// The components of scenery that its record depends on, with their change ticks.
type SceneryData<V> = (
    Entity,
    Ref<'static, Transform>,
    Ref<'static, <V as Dimension>::Shape>,
    Option<Ref<'static, PredictionLayers>>,
    Option<Ref<'static, LookAhead>>,
    Option<Ref<'static, NearMissMargin>>,
);

/// One of the world's tables of scenery, as it was last read.
#[derive(Default)]
pub(super) struct KnownTable {
    /// Whether the table has `PredictionLayers`, `LookAhead` and `NearMissMargin`.
    columns: [bool; 3],
    entities: Vec<Entity>,
}

/// The shapes that have no parent and no rare component, and what is known of the scenery among them.
#[derive(SystemParam)]
pub(super) struct Shapes<'w, 's, V: Dimension> {
    crafts: Query<'w, 's, AnyBody<V>, (IsPlainShape<V>, With<<V as Dimension>::Velocity>)>,
    scenery: Query<'w, 's, SceneryData<V>, (IsPlainShape<V>, Without<<V as Dimension>::Velocity>)>,
    ticks: SystemChangeTick,
    known: Local<'s, Vec<KnownTable>>,
}

impl<V: Dimension> Shapes<'_, '_, V> {
    /// Reads the shapes. This must come before any other body is read: that body may have been scenery on the last tick, and
    /// releasing the scenery afterwards would remove the new record.
    pub fn read<'a>(&'a mut self, reader: &mut Reader<'a, '_, '_, V>) {
        if !reader.writer.keeps_any() {
            self.known.clear();
        }
        let (gone, changed) = self.compare();
        gone.into_iter()
            .for_each(|entity| reader.writer.release(id_of(entity)));
        for entity in changed {
            reader.read_entity(entity);
            reader.writer.keep(id_of(entity));
        }

        let (plane, horizon) = (reader.settings.plane, reader.settings.horizon);
        self.crafts.iter().for_each(|body| {
            let (entity, transform) = (body.entity, body.transform);
            let stance = body
                .shape
                .map(|shape| Stance::new(V::shape(shape), transform.rotation, transform.scale));
            let record = |radius| {
                // Adding zero turns -0.0 into 0.0, as `Placed::ball` does for the general reader.
                let position = V::from_world(plane.arrange::<V>(transform.translation) + 0.0);
                body.own.record(
                    entity,
                    (position, radius),
                    body.velocity.map(|it| (entity, **it)),
                    horizon,
                )
            };
            if !stance.is_some_and(|stance| {
                reader
                    .writer
                    .write_same_shape(id_of(entity), &stance, record)
            }) {
                reader.read(&body);
            }
        });
    }

    /// Compares the tables of scenery with the known tables, and brings those up to date. Returns two lists: the entities whose
    /// old records must be released, because they have changed or left their rows, and the entities that must be read.
    fn compare(&mut self) -> (Vec<Entity>, Vec<Entity>) {
        let (known, mut gone, mut changed, mut count) =
            (&mut *self.known, Vec::new(), Vec::new(), 0);
        let Ok(tables) = self.scenery.contiguous_iter() else {
            // Whole tables cannot be read if the game has a disabling component with sparse-set storage, so all scenery counts
            // as changed.
            changed.extend(self.scenery.iter().map(|row| row.0));
            known.resize_with(1, KnownTable::default);
            return (
                core::mem::replace(&mut known[0].entities, changed.clone()),
                changed,
            );
        };
        // This is `Tick::is_newer_than` without its clamp, which slows the SIMD form. Bevy keeps ticks from wrapping.
        let this_run = self.ticks.this_run().get();
        let idle = this_run.wrapping_sub(self.ticks.last_run().get());
        let is_new = |tick: &Tick| this_run.wrapping_sub(tick.get()) < idle;

        for (entities, transforms, shapes, layers, look_aheads, margins) in tables {
            let optional = [
                layers.map(|column| column.changed_ticks_slice()),
                look_aheads.map(|column| column.changed_ticks_slice()),
                margins.map(|column| column.changed_ticks_slice()),
            ];
            let required = [
                transforms.changed_ticks_slice(),
                shapes.changed_ticks_slice(),
            ];
            let ticks = || required.into_iter().chain(optional.into_iter().flatten());
            count += 1;
            known.resize_with(known.len().max(count), KnownTable::default);
            let KnownTable {
                columns,
                entities: old,
            } = &mut known[count - 1];
            let has_same_columns =
                core::mem::replace(columns, optional.map(|it| it.is_some())) == *columns;
            gone.extend(old.drain(
                if has_same_columns {
                    entities.len().min(old.len())
                } else {
                    0
                }..,
            ));

            for (first, (before, now)) in (0..)
                .step_by(CHUNK_ROWS)
                .zip(old.chunks_mut(CHUNK_ROWS).zip(entities.chunks(CHUNK_ROWS)))
            {
                let rows = first..first + before.len();
                // The compiler vectorizes a fold, but not a search that stops early.
                let moved = before.iter().zip(now).fold(0, |bits, (before, now)| {
                    bits | (before.to_bits() ^ now.to_bits())
                });
                // The sign bit is set for a new tick, unless the system has been idle for half the range of ticks.
                let sign =
                    |tick: &Tick| self.ticks.last_run().get().wrapping_sub(tick.get()) as i32;
                let has_news = |column: &[Tick]| {
                    column[rows.clone()]
                        .iter()
                        .fold(0, |any, tick| any | sign(tick))
                        < 0
                };
                if moved == 0 && idle <= i32::MAX as u32 && !ticks().any(has_news) {
                    continue;
                }
                for (row, (before, &now)) in rows.zip(before.iter_mut().zip(now)) {
                    if *before != now || ticks().any(|column| is_new(&column[row])) {
                        gone.push(core::mem::replace(before, now));
                        changed.push(now);
                    }
                }
            }
            changed.extend(&entities[old.len()..]);
            old.extend(&entities[old.len()..]);
        }
        gone.extend(known.drain(count..).flat_map(|table| table.entities));
        (gone, changed)
    }
}

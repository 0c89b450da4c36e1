//! Tracks which entities are *due* to be mirrored on a tick. Any other is asleep or static and has not changed, and costs nothing.

use core::marker::PhantomData;

use bevy::{
    ecs::{query::IterQueryData, query::QueryFilter},
    prelude::*,
};
use collision_predict::{
    bridging::{AllowDisabled, ChangeScan, Columns, columns},
    prelude::*,
};

use crate::ownership::Mirrored;
use crate::space::{Components, Space};

/// An entity stays due for this many ticks after a change. An engine may not take a change in until its next frame, and Bevy runs
/// up to 16 fixed ticks in one frame.
const TICKS: u8 = 32;
/// Looking one entity up costs as much as going past this many in their tables.
const ROWS_PER_LOOK_UP: usize = 16;

/// The entities that must be mirrored on this tick.
#[derive(Resource, Default)]
pub struct Due<V: Space> {
    /// Their indices.
    indices: Vec<u32>,
    /// By index: the entity that last had that index, and for how many more ticks it is due.
    ticks_left: Vec<(Entity, u8)>,
    space: PhantomData<V>,
}

impl<V: Space> Due<V> {
    /// Makes an `entity` due, from this tick on. It must exist, or it could take the place of one that does.
    #[inline]
    pub fn wake(&mut self, entity: Entity) {
        let index = entity.index_u32() as usize;
        if index >= self.ticks_left.len() {
            self.ticks_left.resize(index + 1, (Entity::PLACEHOLDER, 0));
        }
        if core::mem::replace(&mut self.ticks_left[index], (entity, TICKS)).1 == 0 {
            self.indices.push(entity.index_u32());
        }
    }

    /// Whether an `entity` is due.
    #[inline]
    pub fn has(&self, entity: Entity) -> bool {
        self.ticks_left
            .get(entity.index_u32() as usize)
            .is_some_and(|&(own, ticks)| own == entity && ticks > 0)
    }

    /// The entities that are due. Some may no longer exist.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.indices
            .iter()
            .map(|&index| self.ticks_left[index as usize].0)
    }

    /// Calls `visit` with each due entity of a `query`, and with a list to which it can add the entities to wake.
    #[inline]
    pub fn each<D: IterQueryData, F: QueryFilter>(
        &mut self,
        query: &mut Query<(Entity, D), F>,
        mut visit: impl FnMut(D::Item<'_, '_>, &mut Vec<Entity>),
    ) {
        let mut woken = Vec::new();
        if self.indices.len() * ROWS_PER_LOOK_UP > query.count() {
            query
                .iter_mut()
                .filter(|(entity, _)| self.has(*entity))
                .for_each(|(_, item)| visit(item, &mut woken));
        } else {
            for entity in self.entities() {
                query
                    .get_mut(entity)
                    .into_iter()
                    .for_each(|(_, item)| visit(item, &mut woken));
            }
        }
        woken.into_iter().for_each(|entity| self.wake(entity));
    }
}

/// The components whose changes matter with any engine. A change to an ancestor shows in the `GlobalTransform`.
type Common<V> = columns![
    Transform,
    GlobalTransform,
    Mirrored<V>,
    <V as Components>::Ball,
    <V as Components>::Shape,
    <V as Components>::Velocity,
    PredictionLayers,
];

/// Starts a tick, and wakes the entities that have changed. `E` holds the engine's own components.
pub(crate) fn find_changes<V: Space, E: Columns>(
    ticks: Query<(Entity, (Common<V>, E)), (With<Mirrored<V>>, AllowDisabled)>,
    mut scan: ChangeScan,
    mut due: ResMut<Due<V>>,
) {
    let Due {
        indices,
        ticks_left,
        ..
    } = &mut *due;
    indices.retain(|&index| {
        let ticks = &mut ticks_left[index as usize].1;
        *ticks -= 1;
        *ticks > 0
    });
    scan.scan(&ticks)
        .fresh
        .into_iter()
        .for_each(|entity| due.wake(entity));
}

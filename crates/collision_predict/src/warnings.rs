//! Says what is wrong once, not on every tick.

use core::fmt::Display;

use bevy_ecs::{entity::EntityHashSet, prelude::*};

/// Warns about each entity once for as long as its fault lasts.
#[derive(Default)]
pub(crate) struct EntityWarnings {
    last_tick: EntityHashSet,
    this_tick: EntityHashSet,
}

impl EntityWarnings {
    #[cold]
    pub fn report(&mut self, entity: Entity, fault: impl Display) {
        if self.this_tick.insert(entity) && !self.last_tick.contains(&entity) {
            log::warn!("Entity {entity} {fault}.");
        }
    }

    pub fn end_tick(&mut self) {
        core::mem::swap(&mut self.last_tick, &mut self.this_tick);
        self.this_tick.clear();
    }
}

/// Remembers the value that was last warned about.
#[derive(Default)]
pub(crate) struct WarnedAbout<T>(Option<T>);

impl<T: PartialEq + Copy> WarnedAbout<T> {
    /// Whether `value` has yet to be warned about. From now on it has.
    pub fn is_new(&mut self, value: T) -> bool {
        self.0.replace(value) != Some(value)
    }
}

//! Logs each warning once, and not on every tick.

use core::{fmt::Display, hash::Hash};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

/// A fault that has been absent for this many ticks is forgotten, so that despawned entities do not pile up. That is about a
/// minute at 64 Hz, which is long enough that a fault that comes and goes is not reported again.
const TICKS_REMEMBERED: u64 = 4096;

/// Warns once of each kind of fault in each subject, even if the fault comes and goes. A subject is usually an entity.
pub(crate) struct Warnings<T = Entity> {
    /// The tick on which each subject last had each kind of fault.
    seen: HashMap<(T, &'static str), u64>,
    tick: u64,
}

impl<T> Default for Warnings<T> {
    fn default() -> Self {
        Self {
            seen: HashMap::default(),
            tick: 0,
        }
    }
}

impl<T: Hash + Eq> Warnings<T> {
    /// Records that the `subject` has this `kind` of fault, and returns whether that still needs a warning.
    #[cold]
    pub fn is_new(&mut self, subject: T, kind: &'static str) -> bool {
        self.seen.insert((subject, kind), self.tick).is_none()
    }

    pub fn end_tick(&mut self) {
        self.tick += 1;
        if self.tick.is_multiple_of(TICKS_REMEMBERED) {
            self.seen
                .retain(|_, last| self.tick - *last <= TICKS_REMEMBERED);
            self.seen.shrink_to_fit();
        }
    }
}

impl Warnings {
    /// Logs "Entity `entity` `fault`.", unless this `kind` of fault has already been reported for the entity.
    #[cold]
    pub fn report(&mut self, entity: Entity, kind: &'static str, fault: impl Display) {
        if self.is_new(entity, kind) {
            log::warn!("Entity {entity} {fault}.");
        }
    }
}

/// Remembers the value that was last warned about.
#[derive(Default)]
pub(crate) struct WarnedAbout<T>(Option<T>);

impl<T: PartialEq + Copy> WarnedAbout<T> {
    /// Records the `value`, and returns whether it differs from the last value that was warned about.
    pub fn is_new(&mut self, value: T) -> bool {
        self.0.replace(value) != Some(value)
    }
}

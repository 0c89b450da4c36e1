//! Says what is wrong once, not on every tick.

use core::{fmt::Display, hash::Hash};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

/// A fault that has been absent for this many ticks is forgotten, so that the despawned are too.
/// That is about a minute, which outlasts any flicker.
const MEMORY: u64 = 4096;

/// Warns once of each kind of fault in each subject, even one that comes and goes.
pub(crate) struct Warnings<T = Entity> {
    /// The tick on which each was last seen.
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
    /// Whether this fault has yet to be warned of. From now on it has.
    #[cold]
    pub fn is_new(&mut self, subject: T, kind: &'static str) -> bool {
        self.seen.insert((subject, kind), self.tick).is_none()
    }

    pub fn end_tick(&mut self) {
        self.tick += 1;
        if self.tick.is_multiple_of(MEMORY) {
            self.seen.retain(|_, last| self.tick - *last <= MEMORY);
            self.seen.shrink_to_fit();
        }
    }
}

impl Warnings {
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
    /// Whether `value` has yet to be warned about. From now on it has.
    pub fn is_new(&mut self, value: T) -> bool {
        self.0.replace(value) != Some(value)
    }
}

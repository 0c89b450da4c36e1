//! Learns the velocity that a game gives a character before each step. After the step, only what a wall has left of it can be seen.

use bevy::{
    ecs::{change_detection::Tick, system::SystemChangeTick},
    prelude::*,
};
use collision_predict::prelude::*;

use crate::ownership::Mirrored;
use crate::space::Space;

/// A game drives a character if it has set the velocity twice in the last eight ticks, and once in this many. A game that sets it on
/// each frame misses three ticks in a row at 16 frames a second.
const PATIENCE: u32 = 4;

/// What a game has lately done to the velocity of one character.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reins {
    /// A bit for each of the last ticks, which is set if the game wrote the velocity before that tick's step. The lowest is the latest.
    writes: u8,
    /// The velocity that the game last wrote.
    wanted: Vec3,
    /// The velocity after the last step, and Bevy's change tick then. A rollback loses that tick.
    actual: Vec3,
    pub seen_at: Option<Tick>,
}

impl Reins {
    /// Notes that the game has given the character this `velocity` for the present step.
    pub fn pull(&mut self, velocity: Vec3) {
        (self.wanted, self.writes) = (velocity, self.writes | 1);
    }

    /// Ends a tick at which the character has this `velocity`. Returns the velocity that it is driven with, if it is driven.
    pub fn end_tick(&mut self, velocity: Vec3, now: Tick) -> Option<Vec3> {
        let is_driven = self.writes.count_ones() >= 2 && self.writes.trailing_zeros() < PATIENCE;
        (self.writes, self.actual, self.seen_at) = (self.writes << 1, velocity, Some(now));
        is_driven.then_some(self.wanted)
    }
}

/// A system that must run just before an engine's step. `velocity` reads the engine's component `C`.
pub(crate) fn watch<V: Space, C: Component>(
    velocity: fn(&C) -> Vec3,
) -> impl FnMut(Query<(Ref<C>, &mut Mirrored<V>), With<Walks>>, SystemChangeTick) {
    move |mut characters, ticks| {
        for (own, mut mirrored) in &mut characters {
            let (reins, velocity) = (
                &mut mirrored.bypass_change_detection().gait.reins,
                velocity(&own),
            );
            let is_written = match reins.seen_at {
                Some(then) => own.last_changed().is_newer_than(then, ticks.this_run()),
                None => velocity != reins.actual || reins.writes & 2 != 0,
            };
            if is_written {
                reins.pull(velocity);
            }
        }
    }
}

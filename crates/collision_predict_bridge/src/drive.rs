//! Learns the velocity that a game gives a character before each step. After the step, only what a wall has left of it can be seen.
//!
//! It goes by the velocities alone. Bevy's change detection would tell more, but a rollback does not restore that.

use bevy::prelude::*;

/// A character is no longer driven once its game has let this many ticks pass without restoring its velocity. A game that sets it
/// on each frame misses three ticks in a row at 16 frames a second.
const PATIENCE: u8 = 4;
/// Two velocities are the same if they differ by less than this share.
const SAME: f32 = 1e-3;

/// What a game has lately done to the velocity of one character.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reins {
    /// The velocity before the present step, and that after the last step.
    pub before: Option<Vec3>,
    after: Vec3,
    /// The sideways velocity that the game last gave it, and for how many ticks the game has since left it with another.
    wanted: Option<Vec3>,
    misses: u8,
    /// Whether the game was seen to change that velocity before the last step.
    pub was_pulled: bool,
}

impl Reins {
    /// Ends a tick at which the character has this `velocity`. Returns the sideways velocity that it is driven with, if it is driven.
    /// Until its game shows otherwise, it is driven with the velocity that it first has, if it `seems_driven`.
    pub fn end_tick(&mut self, velocity: Vec3, down: Vec3, seems_driven: bool) -> Option<Vec3> {
        let [after, before] = [
            core::mem::replace(&mut self.after, velocity),
            self.before.take().unwrap_or(velocity),
        ]
        .map(|it| it.reject_from_normalized(down));
        let is_same = |other: Vec3| before.distance(other) <= SAME * other.length();
        self.was_pulled = self.wanted.is_some() && !is_same(after);
        match self.wanted {
            None => {
                (self.wanted, self.misses) = (Some(before), if seems_driven { 0 } else { PATIENCE })
            }
            Some(_) if self.was_pulled => (self.wanted, self.misses) = (Some(before), 0),
            Some(wanted) => self.misses = self.misses.saturating_add((!is_same(wanted)).into()),
        }
        self.wanted.filter(|_| self.misses < PATIENCE)
    }
}

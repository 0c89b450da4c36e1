//! Tells a character from a loose body by how it has moved over the last few ticks, since an engine does not know which is which.

use bevy::prelude::*;

use crate::drive::Reins;
use crate::state::BodyState;

/// A habit counts once it has lasted for this many ticks. A single tick may be a bump or a teleport.
const HABIT: u8 = 2;
/// A character that its game has driven counts as coasting only after this many ticks. Rough ground slows it for several in a row.
const NEW_HABIT: u8 = 6;
/// A speed that changes by less than this share in a tick is being held. A damping of 0.01 takes more than that.
const HELD: f32 = 1e-4;
/// The accelerations of two ticks are the same if they differ by less than this share.
const SAME_FALL: f32 = 0.05;

/// What a body did on the last tick, and for how long it has been doing that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gait {
    centre: Vec3,
    velocity: Vec3,
    /// A dynamic body: for how many of its ticks on the ground its game has not held its speed. A kinematic body: for how many
    /// ticks something has kept it from sinking.
    ticks: u8,
    /// Its downward speed, and how quickly it gained that.
    fall: f32,
    gain: f32,
    pub reins: Reins,
    /// Whether a dynamic body last lost speed on the ground, and whether its game has been seen to keep its speed up.
    is_slowing: bool,
    is_driven: bool,
    /// The last steady `gain` that it had, or zero.
    gravity: f32,
    /// How a kinematic body stood on the last tick.
    footfall: Footfall,
    /// Whether no time has passed on this tick. Such a tick says nothing of a body's habits.
    pub is_paused: bool,
}

/// How a kinematic body stands toward the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Footfall {
    /// It moves as its velocity says.
    #[default]
    Free,
    /// Its game keeps it on the ground. It would fall with this acceleration, which is zero if it has not yet been seen to.
    Standing(f32),
    /// It gains downward speed steadily, with this acceleration.
    Falling(f32),
}

impl Gait {
    fn count(&mut self, goes_on: bool) -> bool {
        self.ticks = if goes_on {
            self.ticks.saturating_add(1)
        } else {
            0
        };
        self.ticks >= HABIT
    }

    /// Notes a tick of a dynamic body that is locked upright. Returns whether it coasts: friction or damping slows it, or a slope
    /// speeds it up, and its game does not make up for that.
    /// `ground` is the velocity of what it stands on.
    pub fn coasts(&mut self, body: &BodyState, down: Vec3, ground: Option<Vec3>) -> bool {
        let velocity = body.velocity - ground.unwrap_or_default();
        let [old, new] = [self.velocity, velocity]
            .map(|velocity| velocity.reject_from_normalized(down).length());
        self.velocity = velocity;
        let is_downhill = velocity.dot(down) > HELD.sqrt() * new;
        if ground.is_some() && !self.is_paused {
            let is_slowing = new < (1.0 - HELD) * old;
            if core::mem::replace(&mut self.is_slowing, is_slowing) != is_slowing {
                self.ticks = 0;
            }
            self.count(is_slowing || (new > (1.0 + HELD) * old && is_downhill));
            self.is_driven =
                self.ticks < NEW_HABIT && (self.is_driven || (self.ticks == 0 && old > 0.0));
        }
        self.ticks >= HABIT && !self.is_driven && !self.reins.was_pulled
    }

    /// Notes a tick of a kinematic body, which lasted this many of the engine's `seconds`.
    /// A controller may stall for one step on level ground, so the body then keeps the velocity that it had.
    pub fn footfall(&mut self, body: &mut BodyState, down: Vec3, seconds: f32) -> Footfall {
        if self.is_paused {
            // A body that is moved by its position has no velocity while the engine takes no step.
            if body.velocity == Vec3::ZERO && self.velocity != Vec3::ZERO {
                (body.velocity, body.is_still) = (self.velocity, false);
            }
            return self.footfall;
        }
        let before = self.velocity;
        let [old, new] = [self.velocity, body.velocity].map(|velocity| velocity.dot(down));
        // A wall makes a controller's real fall uneven, so the fall that it was told to make counts.
        let fall = body
            .controller
            .and_then(|controller| controller.wanted_move)
            .map_or(new, |way| way.dot(down) / seconds);
        let (due, gain) = (
            old.min(new) * seconds,
            (fall - core::mem::replace(&mut self.fall, fall)) / seconds,
        );
        let is_held = self.count(due > 0.0 && (body.centre - self.centre).dot(down) < due / 2.0);
        let is_falling = gain > 0.0 && (gain - self.gain).abs() < SAME_FALL * gain;
        (self.centre, self.velocity, self.gain) = (body.centre, body.velocity, gain);
        if body
            .controller
            .is_some_and(|controller| controller.is_grounded && controller.is_stalled)
        {
            body.velocity = before;
        }
        self.footfall = if is_held
            || body
                .controller
                .is_some_and(|controller| controller.is_grounded)
        {
            Footfall::Standing(self.gravity)
        } else if is_falling {
            self.gravity = gain;
            Footfall::Falling(gain)
        } else {
            Footfall::Free
        };
        self.footfall
    }
}

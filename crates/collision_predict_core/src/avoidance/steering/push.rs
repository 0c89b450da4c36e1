//! The push of a body that advances on a craft, and what that push asks of the craft and of its neighbour.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::agent::{Agent, LAST_GAP};
use crate::geometry::{Nearness, WideVector};

/// A push is passed on if the body will have used up the room within this many ticks, beside the time that the craft needs to yield.
const NOTICE: f64 = 14.0;

/// What a craft is about to be pushed with.
#[derive(Clone, Copy)]
pub(super) struct Push {
    /// The velocity of the body.
    velocity: DVec3,
    /// The seconds until the body has used up the room behind the craft.
    pub due: f64,
}

impl Push {
    /// The push of a `piece` on an `agent`, if it is due soon.
    pub fn of<W: WideVector>(piece: &Nearness<W>, agent: &Agent<W>, tick: f64) -> Option<Self> {
        let (closing, room) = (
            -piece.normal.dot(piece.velocity),
            (piece.gap - agent.flush()).max(0.0),
        );
        (room < closing * (NOTICE * tick + agent.yielding_time(tick))).then(|| Self {
            velocity: piece.velocity.to_3d(),
            due: room / closing,
        })
    }

    /// How far from the centre of an `agent` that has this push a neighbour can be, and still be pushed in its turn.
    pub fn reach<W: WideVector>(&self, agent: &Agent<W>, tick: f64) -> f64 {
        self.velocity.length() * (NOTICE * tick + agent.yielding_time(tick) - self.due).max(0.0)
            + (1.0 + LAST_GAP) * agent.radius
    }

    /// Keeps rounding from making this push come sooner than its `cause`.
    pub fn no_sooner_than(self, cause: Self) -> Self {
        Self {
            due: self.due.max(cause.due),
            ..self
        }
    }

    /// The slowest velocity in the body's own direction that keeps an `agent` ahead of it.
    pub fn least_velocity<W: WideVector>(&self, agent: &Agent<W>, tick: f64) -> W {
        W::from_3d(self.velocity) * (1.0 - self.due / agent.yielding_time(tick)).max(0.0)
    }

    /// The craft that is `pushed`, as a piece that its neighbour `own` must keep off. `None` unless it is pushed toward that neighbour.
    pub fn as_piece<W: WideVector>(&self, [own, pushed]: [&Agent<W>; 2]) -> Option<Nearness<W>> {
        let (offset, velocity) = (pushed.position - own.position, W::from_3d(self.velocity));
        let normal = offset.unit().filter(|normal| normal.dot(velocity) < 0.0)?;
        let between =
            offset.length() - own.radius - pushed.radius - LAST_GAP * own.radius.min(pushed.radius);
        let gap = between.max(0.0) + own.flush() - normal.dot(velocity) * self.due;
        Some(Nearness {
            normal,
            gap,
            corners: SmallVec::new(),
            radius: 0.0,
            level: gap + own.radius,
            velocity,
        })
    }
}

//! Passes the push of a body that advances on a crowd from each craft to the next, so that the whole crowd backs away together.
//!
//! A craft that is near such a body must back away, even into a neighbour. So on the next tick, that neighbour keeps off the craft as
//! it would off the body itself, with the gaps of the whole chain as its room. A push travels by one craft on each tick.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::agent::{Agent, LAST_GAP};
use crate::geometry::{Nearness, WideVector};

/// A push is passed on if the body will have used up the room within this many ticks, beside the time that the craft needs to stop.
const NOTICE: f64 = 16.0;
/// Each craft of a chain adds at least this share of its radius to the room. So a push dies out even if it goes right round a world that wraps.
const LEAST_LINK: f64 = 0.005;

/// What a craft is about to be pushed with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Push {
    /// The least velocity that keeps it ahead of the body.
    velocity: DVec3,
    /// How far the body can come before then.
    room: f64,
}

impl Push {
    /// The push of a `piece` on an `agent`, if it is due soon.
    pub fn of<W: WideVector>(piece: &Nearness<W>, agent: &Agent<W>, tick: f64) -> Option<Self> {
        let (speed, room) = (-piece.normal.dot(piece.velocity), piece.gap.max(0.0));
        (room < speed * (NOTICE * tick + agent.stopping_time)).then(|| Self {
            velocity: piece.normal.to_3d() * -speed,
            room,
        })
    }

    /// The one of two pushes that is due sooner.
    pub fn or_sooner(self, other: Self) -> Self {
        match other.room * self.velocity.length() < self.room * other.velocity.length() {
            true => other,
            false => self,
        }
    }

    /// The craft that is `pushed`, as a piece that its neighbour `own` must keep off. `None` unless it is pushed toward that neighbour.
    pub fn as_piece<W: WideVector>(&self, [own, pushed]: [&Agent<W>; 2]) -> Option<Nearness<W>> {
        let (offset, velocity) = (pushed.position - own.position, W::from_3d(self.velocity));
        let normal = offset.unit().filter(|normal| normal.dot(velocity) < 0.0)?;
        let between =
            offset.length() - own.radius - pushed.radius - LAST_GAP * own.radius.min(pushed.radius);
        let gap = self.room + between.max(LEAST_LINK * own.radius);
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

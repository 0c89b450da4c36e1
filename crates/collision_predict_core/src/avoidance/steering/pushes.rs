//! Passes the push of a body that advances on a crowd from each craft to the next, so that the whole crowd backs away together.
//!
//! A craft that is near such a body must back away, even toward a neighbour. So that neighbour keeps off the craft as it would off
//! the body itself, with the gaps of the whole chain as its room. If nothing else is open to them, all the crafts of a chain move in
//! the body's own direction, each no slower than the one behind it needs. So crafts that are quick enough are never pressed together.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::agent::{Agent, LAST_GAP};
use super::members::{Craft, Member};
use super::neighbours::KdTree;
use crate::geometry::{Nearness, WideVector};

/// A push is passed on if the body will have used up the room within this many ticks, beside the time that the craft needs to yield.
const NOTICE: f64 = 14.0;

/// A push is passed on until this many crafts have been looked at for each craft of the crowd. Only a pile has so many close together.
const MOST_LOOKS: usize = 256;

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

/// The pushes of one tick. A craft is named by its rank, which it shares with its images in a world that wraps.
#[derive(Default)]
pub(super) struct Pushes {
    /// The soonest push on each craft. It is empty until the pushes have been spread.
    soonest: Vec<Option<Push>>,
    /// Whether a neighbour is about to push each craft.
    is_passed_on: Vec<bool>,
}

impl Pushes {
    pub fn clear(&mut self) {
        self.soonest.clear();
        self.is_passed_on.clear();
    }

    pub fn are_spread(&self) -> bool {
        !self.soonest.is_empty()
    }

    pub fn get(&self, rank: u32) -> Option<Push> {
        *self.soonest.get(rank as usize)?
    }

    /// Whether the craft of this `rank` has a neighbour that is about to push it.
    pub fn is_passed_on_to(&self, rank: u32) -> bool {
        self.is_passed_on.get(rank as usize) == Some(&true)
    }

    /// Passes the `direct` pushes of bodies on through the crowd, soonest first, as in Dijkstra's algorithm. `indices` has the
    /// index of the craft of each rank, and `may_meet` tells whether two crafts matter to each other.
    pub fn spread<W: WideVector>(
        &mut self,
        direct: impl Iterator<Item = (u32, Push)>,
        (tree, crafts, indices): (&KdTree, &[Craft<W>], &[usize]),
        may_meet: &dyn Fn([&Member; 2]) -> bool,
        tick: f64,
    ) {
        self.soonest.resize(indices.len(), None);
        self.is_passed_on.resize(indices.len(), false);
        // No time is negative, so their bits sort as they do.
        let mut queue = BinaryHeap::new();
        for (rank, push) in direct {
            self.soonest[rank as usize] = Some(push);
            queue.push(Reverse((push.due.to_bits(), rank as usize)));
        }
        let mut looks = 0;
        while let Some(Reverse((due, rank))) =
            queue.pop().filter(|_| looks < MOST_LOOKS * indices.len())
        {
            let (member, agent) = &crafts[indices[rank]];
            let Some(push) = self.soonest[rank].filter(|it| it.due.to_bits() == due) else {
                continue;
            };
            let reach = push.velocity.length()
                * (NOTICE * tick + agent.yielding_time(tick) - push.due).max(0.0)
                + (1.0 + LAST_GAP) * agent.radius;
            tree.each_within(
                indices[rank],
                agent.position.to_3d(),
                reach,
                &mut |profile| {
                    let ((theirs, other), rank) =
                        (&crafts[profile.index as usize], profile.rank as usize);
                    looks += 1;
                    let Some(next) = push
                        .as_piece([other, agent])
                        .and_then(|piece| Push::of(&piece, other, tick))
                        .filter(|_| !theirs.is_holding && may_meet([member, theirs]))
                    else {
                        return;
                    };
                    // Rounding must not make a push come sooner than the one that causes it.
                    let next = Push {
                        due: next.due.max(push.due),
                        ..next
                    };
                    self.is_passed_on[rank] = true;
                    if self.soonest[rank].is_none_or(|old| next.due < old.due) {
                        self.soonest[rank] = Some(next);
                        queue.push(Reverse((next.due.to_bits(), rank)));
                    }
                },
            );
        }
    }
}

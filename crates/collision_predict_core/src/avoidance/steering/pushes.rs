//! Passes the push of a body that advances on a crowd from each craft to the next, so that the whole crowd backs away together.
//!
//! A craft that is near such a body must back away, even toward a neighbour. So that neighbour keeps off the craft as it would off
//! the body itself, with the gaps of the whole chain as its room. If nothing else is open to them, all the crafts of a chain move in
//! the body's own direction, each no slower than the one behind it needs. So crafts that are quick enough are never pressed together.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use super::members::{Craft, Member};
use super::neighbours::KdTree;
use super::push::Push;
use crate::geometry::WideVector;

/// A push is passed on until this many crafts have been looked at for each craft of the crowd. Only a pile has so many close together.
const MOST_LOOKS: usize = 256;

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
            let reach = push.reach(agent, tick);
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

                    let next = next.no_sooner_than(push);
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

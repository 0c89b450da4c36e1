//! Finds the crafts that need a plan to get past each other.

use super::group::Group;
use super::progress::WEDGED;
use super::settling::each_touching;
use super::wayfinding::{Terrain, flat};
use crate::geometry::{PredictionVector, WideVector};

/// A craft looks at what it pushes once in this many ticks. Each plan that it asks for doubles that, up to this many times.
const LOOK_TICKS: [u32; 2] = [16, 3];
/// A craft passes another only if it can move aside by this many radii: its width, and the least margin between two crafts.
pub(super) const ABREAST: f64 = 2.2;

impl<V: PredictionVector> Group<V> {
    /// The first two crafts that cannot get past each other without a plan. A craft that is barred asks again by itself, and is then both.
    pub(super) fn first_impasse(&self, terrain: &mut dyn Terrain) -> Option<[usize; 2]> {
        self.standoffs().into_iter().find(|&pair| {
            pair[0] == pair[1]
                || (self.progress[pair[1]].passing.is_none() && self.is_impasse(terrain, pair))
        })
    }

    /// Each craft that must get past another which stands on its own goal or pushes back, with that other craft.
    fn standoffs(&self) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for (rank, index) in (0_u32..).zip(self.ranking.indices()) {
            let (agent, own) = (&self.crafts[index].1, &self.progress[index]);
            if own.is_barred && own.wait <= 0.0 {
                pairs.push([index; 2]);
            }
            if !own.is_moving()
                || own.wait > 0.0
                || own.retreat.is_some()
                || agent.awaits_way
                || !own
                    .age
                    .wrapping_add(rank)
                    .is_multiple_of(LOOK_TICKS[0] << own.plans.min(LOOK_TICKS[1]))
            {
                continue;
            }
            each_touching(&self.tree, &self.crafts, index, &mut |other, toward| {
                let ((member, their_agent), theirs) = (&self.crafts[other], &self.progress[other]);
                let is_opposed = toward.dot(their_agent.preferred) < 0.0;
                let is_deadlocked = is_opposed && own.is_stalled(agent) && theirs.retreat.is_none();
                let resists = theirs.is_there()
                    || (is_opposed && theirs.has_arrived)
                    || is_deadlocked
                    || (theirs.is_barred && own.is_stalled(agent));
                let is_in_the_way = toward.dot(agent.preferred) > 0.0
                    && agent.distance_left > agent.radius + their_agent.radius;
                // In a lane that is all but wide enough, the two get stuck side by side.
                let is_wedged = own.is_stalled(agent)
                    && theirs.is_stalled(their_agent)
                    && agent.preferred.dot(their_agent.preferred) < 0.0;
                if ((resists && is_in_the_way) || is_wedged)
                    && theirs.goal.is_some_and(|goal| Some(goal) != own.goal)
                    && !member.is_holding
                {
                    pairs.push([index, other]);
                }
            });
        }
        pairs
    }

    /// Whether the two crafts of a standoff cannot pass where they are.
    fn is_impasse(&self, terrain: &mut dyn Terrain, pair: [usize; 2]) -> bool {
        let own = &self.crafts[pair[0]].1;
        let across = flat(own.preferred).normalize_or_zero().perp() * (ABREAST * own.radius);
        // A bend seems to have room across its outer corner, so the places of both crafts are tried. If a craft has been cornered, which gives
        // it urgency, or has been wedged for long, then backing away has failed.
        pair.into_iter().any(|index| {
            let agent = &self.crafts[index].1;
            let room = [across, -across]
                .map(|way| terrain.clear_share(index, flat(agent.position), way, agent.radius));
            let progress = &self.progress[index];
            room[0] + room[1] < 1.0
                || progress.urgency > 0
                || progress.stalled > WEDGED * agent.stall_time
        })
    }
}

//! Lets a craft get past another that has arrived in a lane, or that it meets head on there, where there is no room for two abreast.
//!
//! Both go to the nearest fork, and each takes one branch. The craft that led then comes back first, so the two have changed places.
//! This is the swap of Luna and Bekris's Push and Swap.

use std::sync::Arc;

use bevy_math::DVec2;

use super::group::Group;
use super::progress::{Passing, Progress, SteeringStatus, Way};
use super::routes::{Errand, Sought};
use super::settling::each_touching;
use super::wayfinding::{RELAY, Terrain, flat};
use crate::geometry::{PredictionVector, WideVector};

/// The two give up after this many times the time that the way to the further bay should take, plus a few stalls.
const PATIENCE: [f32; 2] = [3.0, 6.0];
/// The two go before any craft that has only been cornered, which could never gain so much urgency that way.
const URGENCY: u32 = 1 << 16;
/// A craft looks at what it pushes once in this many ticks.
const LOOK_TICKS: u32 = 8;

impl<V: PredictionVector> Group<V> {
    /// Each craft that must get past another which stands on its own goal or pushes back, with that other craft.
    fn standoffs(&self) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for (rank, index) in (0_u32..).zip(self.ranking.indices()) {
            let (agent, own) = (&self.crafts[index].1, &self.progress[index]);
            if !own.is_moving()
                || own.retreat.is_some()
                || agent.awaits_way
                || !own.age.wrapping_add(rank).is_multiple_of(LOOK_TICKS)
            {
                continue;
            }
            each_touching(&self.tree, &self.crafts, index, &mut |other, toward| {
                let ((member, their_agent), theirs) = (&self.crafts[other], &self.progress[other]);
                let is_opposed = toward.dot(their_agent.preferred) < 0.0;

                let is_deadlocked = is_opposed && own.is_stalled(agent) && theirs.retreat.is_none();
                let resists =
                    theirs.is_there() || (is_opposed && theirs.has_arrived) || is_deadlocked;
                let is_in_the_way = toward.dot(agent.preferred) > 0.0
                    && agent.distance_left > agent.radius + their_agent.radius;
                if resists
                    && is_in_the_way
                    && theirs.goal.is_some_and(|goal| Some(goal) != own.goal)
                    && !member.is_holding
                {
                    pairs.push([index, other]);
                }
            });
        }
        pairs
    }

    /// Sends the crafts of each standoff to their bays, if they cannot pass where they are. It takes effect on the next tick.
    pub fn plan_passing(&mut self, terrain: &mut dyn Terrain) {
        for pair in self.standoffs() {
            let [own, other] = pair.map(|index| &self.crafts[index].1);
            let (place, axis) = (flat(other.position), flat(own.preferred));
            let across = axis.normalize_or_zero().perp() * (2.0 * own.radius);
            // A bend seems to have room across its outer corner, so the places of both crafts are tried.
            let is_narrow = pair.iter().any(|&index| {
                let agent = &self.crafts[index].1;
                [across, -across]
                    .map(|offset| {
                        terrain.clear_share(index, flat(agent.position), offset, agent.radius)
                    })
                    .iter()
                    .sum::<f64>()
                    < 1.0
            });
            // A craft with any urgency has been cornered, so backing away has failed.
            let was_cornered = pair.iter().any(|&index| self.progress[index].urgency > 0);
            if !(is_narrow || was_cornered)
                || pair
                    .iter()
                    .any(|&index| self.progress[index].passing.is_some())
            {
                continue;
            }
            let (meeting, radius, pace) = (
                place.midpoint(flat(own.position)),
                own.radius.max(other.radius),
                own.cruise.min(other.cruise),
            );
            let mut route = |index: usize| {
                let (sought, room) = (Sought::Bay { axis, index }, radius + own.wall_margin);
                terrain.route(
                    pair[0],
                    Errand {
                        ends: [meeting; 2],
                        sought,
                        radius,
                        room,
                        discs: &[],
                    },
                    &mut 0,
                )
            };
            let Some((near, far)) = route(0).and_then(|near| Some((near, route(1)?))) else {
                continue;
            };
            let bearing = far.bearing(meeting, far.next_portal(meeting, 0), meeting);
            let seconds_left =
                PATIENCE[0] * (bearing.left_to_go / pace) as f32 + PATIENCE[1] * own.stall_time;
            let [first, second] = if bearing.offset.dot(axis) > 0.0 {
                [pair[1], pair[0]]
            } else {
                pair
            };
            for (index, route) in [(first, far), (second, near)] {
                let progress = &mut self.progress[index];
                *progress = Progress {
                    goal: progress.goal,
                    planned_for: progress.goal,
                    anchor: progress.anchor,
                    way: Way::Route(Arc::new(route), 0),
                    passing: Some(Passing {
                        meeting: Some(meeting),
                        leads: index == first,
                        seconds_left,
                    }),
                    urgency: URGENCY,
                    status: SteeringStatus::Moving,
                    ..Progress::default()
                };
            }
        }
    }

    /// Sends each leader back once it and its partner are in their bays. The partner follows when the leader should be past the fork.
    pub fn end_passing(&mut self) {
        let in_bay = |index: usize| {
            let (agent, Progress { passing, way, .. }) =
                (&self.crafts[index].1, &self.progress[index]);
            let (Some(Passing { meeting, leads, .. }), Way::Route(route, _)) = (*passing, way)
            else {
                return None;
            };
            let bay = route.relay?.0;
            (bay.distance(flat(agent.position)) < RELAY * agent.radius)
                .then_some((index, meeting?, leads, bay))
        };
        let waiting: Vec<(usize, DVec2, bool, DVec2)> =
            self.ranking.indices().filter_map(in_bay).collect();
        for &(leader, meeting, _, bay) in waiting.iter().filter(|it| it.2) {
            if let Some(&(follower, .., other_bay)) =
                waiting.iter().find(|it| !it.2 && it.1 == meeting)
            {
                let agent = &self.crafts[leader].1;
                let seconds_left =
                    (bay.distance(other_bay) / agent.cruise) as f32 + agent.stall_time / 2.0;
                self.progress[follower].passing = Some(Passing {
                    meeting: None,
                    leads: false,
                    seconds_left,
                });
                self.progress[leader].stop_passing();
            }
        }
    }
}

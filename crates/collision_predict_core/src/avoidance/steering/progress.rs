//! What a craft remembers of its way to a goal, from one tick to the next.

use core::cmp::Reverse;
use std::sync::Arc;

use bevy_math::{DVec2, DVec3, Vec3};
use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use super::agent::Agent;

use super::routes::Route;
use crate::geometry::WideVector;

/// A craft has been teleported, or has wrapped round, if it has moved by this many times its radius and its longest step. Its way is
/// then of no use.
const TELEPORT: f64 = 4.0;
/// A craft makes another back away once it has stalled for this many times its stall time. A queue moves on sooner than that.
pub(super) const JAM: f32 = 3.0;
/// A craft does not fit a gap if it has stalled there for this many times its stall time.
pub(super) const WEDGED: f32 = 10.0;
/// A craft looks this many times for a free place within its arrival radius, which takes about half a minute.
pub(super) const MOST_PLANS: u32 = 16;

/// How far a craft has got with its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default)]
#[type_path = "collision_predict::steering::component"]
pub enum SteeringStatus {
    /// It is on its way. A craft that has no goal is always moving, even if it prefers to stand.
    #[default]
    Moving,
    /// It is at its goal, or has settled among the crafts that are.
    Arrived,
    /// There is no way to its goal. It goes as far toward the goal as it can in a straight line, and waits there for a way to open.
    /// If its way is barred by crafts that it cannot get past, it waits where it is.
    Blocked,
}

/// The way that a craft has found to its goal.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Way {
    /// It heads straight there.
    #[default]
    Straight,
    /// It follows a route, and must pass the portal with this index next.
    Route(Arc<Route>, usize),
    /// There is none. It is to stop at this point, unless it has stopped already.
    None(Option<DVec2>),
}

/// Of two crafts in a jam, the one with the lower value goes first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Precedence {
    pub urgency: Reverse<u32>,
    pub has_arrived: bool,
    pub distance_left: f32,
}

/// A craft that backs away, to let another pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Retreat {
    /// The direction away from the craft that pushes it, and the nearest one in which no wall is in its way.
    pub away: Vec3,
    pub heading: Vec3,
    pub seconds_left: f32,
    /// For how many seconds it has tried to back away without getting anywhere.
    pub cornered: f32,
    /// The precedence of the craft that it makes way for. Any craft behind it that comes after that one must back away too.
    pub precedence: Precedence,
}

/// A craft that has stopped short of its goal: beside other crafts or a wall, or within its arrival radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Settled {
    /// How far from its goal it was then.
    pub distance: f32,
    /// The direction toward the craft that it stopped against, if there was one.
    pub against: Option<Vec3>,
    /// Whether that craft has the same goal.
    pub is_joiner: bool,
}

/// A place that a craft goes to, on its way past other crafts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stop {
    /// The point that it goes by, and the place itself.
    pub points: [DVec2; 2],
    /// The seat of the craft that is there before it, and how many stops that craft has made once it has gone on.
    pub after: Option<(usize, usize)>,
}

/// A craft's part in a plan by which some crafts get past each other.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Passing {
    /// The stops of each craft, and which of those lists is its own.
    pub plan: Arc<[Vec<Stop>]>,
    pub seat: usize,
    /// How many of the points of its stops it has reached, and the seconds since the last of them.
    pub reached: usize,
    pub idle: f32,
}

/// One craft's progress.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub(super) status: SteeringStatus,
    /// The goal on the last tick, and the goal for which the way was found.
    pub(super) goal: Option<Vec3>,
    pub(super) planned_for: Option<Vec3>,
    pub(super) way: Way,
    /// The ticks since the way was found.
    pub(super) age: u32,
    /// A point that the craft has not yet got a radius away from, and the seconds since it was there.
    pub(super) anchor: DVec3,
    pub(super) stalled: f32,
    /// Whether it has stalled on the way to this goal, and whether it has been there.
    pub(super) has_stalled: bool,
    pub(super) has_arrived: bool,
    /// Whether it has given up its margin from walls, to get through a gap.
    pub(super) squeezes: bool,
    pub(super) settled: Option<Settled>,
    pub(super) retreat: Option<Retreat>,
    pub(super) passing: Option<Passing>,
    /// It rises above that of the craft that it makes way for, each time that it is cornered.
    pub(super) urgency: u32,
    /// How often it has asked for a plan to get past other crafts or a way round them, on the way to this goal.
    pub(super) plans: u32,
    /// The seconds until it may ask again, if no plan was found.
    pub(super) wait: f32,
    /// Whether it has stopped because other crafts are in its way, and there is no room to get past them anywhere.
    pub(super) is_barred: bool,
    /// The place of a craft that it could not get past, and that it goes round by another lane while any craft is there.
    pub(super) shunned: Option<Box<DVec2>>,
}

impl Progress {
    /// The status of a craft that now has this `goal`.
    pub fn status(&self, goal: Option<Vec3>) -> SteeringStatus {
        if goal == self.goal {
            self.status
        } else {
            SteeringStatus::Moving
        }
    }

    /// Whether it has a goal, and has neither arrived nor settled.
    #[inline]
    pub(super) fn is_under_way(&self) -> bool {
        self.goal.is_some() && !self.is_there()
    }

    /// Whether it is under way, and is not blocked.
    #[inline]
    pub(super) fn is_moving(&self) -> bool {
        self.is_under_way() && self.status == SteeringStatus::Moving
    }

    /// Whether it has arrived, or has settled as near as it can get.
    #[inline]
    pub(super) fn is_there(&self) -> bool {
        self.status == SteeringStatus::Arrived || self.settled.is_some()
    }

    /// Whether the craft of an `agent` has stalled.
    #[inline]
    pub(super) fn is_stalled<W>(&self, agent: &Agent<W>) -> bool {
        self.stalled > agent.stall_time
    }

    /// Whether it has stalled, or is still getting over that.
    #[inline]
    pub(super) fn is_hindered<W>(&self, agent: &Agent<W>) -> bool {
        self.stalled >= agent.stall_time || self.squeezes || self.retreat.is_some()
    }

    /// Has it look for the way to its goal again, if it was getting past other crafts.
    #[inline]
    pub(super) fn stop_passing(&mut self) {
        if self.passing.take().is_some() {
            (self.planned_for, self.stalled, self.urgency) = (None, 0.0, 0);
        }
    }

    /// Starts a tick of this many `seconds`, for an `agent` that has this `goal`.
    #[inline(always)]
    pub(super) fn begin<W: WideVector>(
        &mut self,
        goal: Option<Vec3>,
        agent: &Agent<W>,
        seconds: f32,
    ) {
        let position = agent.position.to_3d();
        let old_goal = core::mem::replace(&mut self.goal, goal);
        if old_goal != goal {
            // A craft that stood still before this order has not stalled on it.
            if self.status != SteeringStatus::Moving || self.settled.is_some() {
                (self.stalled, self.planned_for, self.way) = (0.0, None, Way::Straight);
            }
            (
                self.status,
                self.settled,
                self.has_stalled,
                self.has_arrived,
            ) = (SteeringStatus::Moving, None, false, false);
            // A goal that only drifts, as that of a chase does, is no new order.
            if old_goal
                .zip(goal)
                .is_none_or(|(old, new)| f64::from(old.distance(new)) > agent.radius)
            {
                (self.plans, self.wait, self.is_barred, self.shunned) = (0, 0.0, false, None);
                self.stop_passing();
            }
        }
        let step = TELEPORT * (agent.radius + agent.fastest * f64::from(seconds));
        if position.distance_squared(self.anchor) > step * step {
            (self.planned_for, self.way, self.passing) = (None, Way::Straight, None);
        }
        let is_stalled = self.is_stalled(agent);
        if self.is_there() {
            (self.has_arrived, self.urgency) = (true, 0);
        }
        if position.distance_squared(self.anchor) > agent.radius * agent.radius
            || !self.is_under_way()
        {
            // A craft that has squeezed into a gap keeps its margin again after a further radius.
            (self.anchor, self.stalled, self.squeezes) =
                (position, 0.0, is_stalled && self.is_under_way());
        } else if is_stalled && self.status == SteeringStatus::Moving {
            (self.squeezes, self.has_stalled) = (true, true);
        }
        // A craft that waits for a way to open is not wedged in a gap, however long it waits.
        if !(is_stalled && self.status == SteeringStatus::Blocked) {
            self.stalled += seconds;
        }
        (self.age, self.wait) = (self.age.saturating_add(1), self.wait - seconds);
        if let Some(passing) = &mut self.passing {
            passing.idle += seconds;
        }
        self.retreat.take_if(|retreat| {
            (retreat.seconds_left, retreat.cornered) = (
                retreat.seconds_left - seconds,
                (retreat.cornered + seconds).min(self.stalled),
            );
            retreat.seconds_left < 0.0
        });
    }
}

//! A path that is laid out through given points.

use std::sync::Arc;

use bevy_reflect::prelude::*;

use super::cubic::State;
use super::legs::Legs;
use super::path_points::PathPoints;
use super::planned_legs::PlannedLegs;
use super::planner::Planner;
use crate::geometry::{PredictionVector, WideVector, is_length};

/// A leg that is shorter than this many rounding errors may be a *sliver*, whose direction cannot be trusted. At this length the
/// direction is good to a hundredth of a degree.
const SLIVER: f64 = 1e3;
/// An upper bound, in seconds, on the rounding error of an `f32` time step of up to a quarter of a second.
const STEP_ROUNDING: f64 = 1e-7;
/// How many legs are laid out at first, which is the whole of most paths. Each further run is twice as long as the one before.
const FIRST_LEGS: usize = 8;

/// The way that a craft will go from where it is now. It holds the values of the plugin's `PlannedPath`.
#[derive(Clone, Debug, Default)]
pub struct Plan<V: PredictionVector> {
    /// How the time of arrival at each point is decided.
    pub pace: Pace,
    /// The points that are still to be reached, in world space.
    pub points: PathPoints<V>,
    /// The seconds that have already been flown, which are subtracted from the points' times.
    pub elapsed: f64,
    /// What happens after the last point.
    pub end: PathEnd,
    /// The planner that made the plan from the craft's velocity, or `None` if the game laid out the plan itself.
    pub planner: Option<Planner<V, Plan<V>>>,
}

/// What a craft does after the last point of its `PlannedPath`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default)]
#[non_exhaustive]
#[type_path = "collision_predict::motion::planned_path"]
pub enum PathEnd {
    /// The craft stays at the last point.
    #[default]
    Stop,
    /// The craft flies straight on, at the velocity with which it arrived. If the path has no points, it keeps its own velocity.
    Coast,
}

/// How the time of arrival at each point of a plan is decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "collision_predict::motion::planned_path"]
pub enum Pace {
    /// The craft flies straight to each point at this speed.
    Speed(f32),
    /// The craft flies straight to each point, and arrives at that point's time.
    #[default]
    Timed,
    /// The craft flies along a cubic to each point, and arrives at that point's time with that point's velocity.
    Smooth,
}

impl<V: PredictionVector> Plan<V> {
    /// A plan that is worked out from a craft's `velocity`, such as a slide along walls. The `planner` takes a velocity, and the
    /// seconds for which its plan must be right. A longer plan must begin with the points of a shorter one.
    ///
    /// A question that tries another velocity, or that looks beyond these `seconds`, calls the planner again.
    pub fn replannable(
        planner: Arc<dyn Fn(V, f32) -> Self + Send + Sync>,
        velocity: V,
        seconds: f32,
    ) -> Self {
        Self::made_by(Planner {
            plan: planner,
            velocity,
            seconds,
        })
    }

    fn made_by(planner: Planner<V, Self>) -> Self {
        let plan = (planner.plan)(planner.velocity, planner.seconds);
        Self {
            planner: Some(planner),
            ..plan
        }
    }

    /// Whether the plan is worked out from the craft's velocity. Any other plan overrides that velocity.
    pub fn is_replannable(&self) -> bool {
        self.planner.is_some()
    }

    /// The plan for a craft that sets out at another `velocity`, or `None` if that would not change this plan.
    pub(super) fn replanned(&self, velocity: V) -> Option<Self> {
        let planner = self.planner.clone().filter(|it| it.velocity != velocity)?;
        Some(Self::made_by(Planner {
            velocity,
            ..planner
        }))
    }

    /// Flies a craft with this `position` and `velocity` for some `seconds`, and drops the points that it reaches. Returns its
    /// new position and velocity. If any value is invalid, nothing changes.
    pub fn advance(&mut self, position: V, velocity: V, seconds: f32) -> (V, V) {
        let is_valid = position.all_finite() && velocity.all_finite() && is_length(seconds);
        if !is_valid || self.fault().is_some() {
            return (position, velocity);
        }
        let (mut legs, mut last) = (
            Legs::default(),
            State::new(V::Wide::default(), velocity.widen()),
        );
        let flown = self.lay_out(position, (&mut legs, &mut last), seconds.into(), usize::MAX);
        let state = legs.leg(seconds.into()).0.state(seconds.into());
        self.points.drop_first(flown);
        self.elapsed += f64::from(seconds);
        (
            V::narrow(position.widen() + state.position),
            V::narrow(state.velocity),
        )
    }

    /// What is wrong with the plan, if anything is.
    pub(super) fn fault(&self) -> Option<&'static str> {
        let soundness = self.points.soundness();
        match self.pace {
            _ if !(soundness.is_finite && self.elapsed.is_finite()) => {
                Some("one with a point that is not finite")
            }
            Pace::Speed(speed) => {
                (!is_length(speed)).then_some("one with a negative or endless speed")
            }
            _ => (!soundness.is_in_order).then_some("one whose times do not rise"),
        }
    }

    /// The legs of a craft that sets out from `origin` with this `velocity`, after a `delay` in seconds.
    pub(super) fn legs(&self, origin: V, velocity: V, delay: f64) -> PlannedLegs<V::Wide> {
        let delayed = Self {
            elapsed: self.elapsed + delay,
            ..self.clone()
        };
        let start = State::new(V::Wide::default(), velocity.widen());
        delayed.into_legs(origin, (Legs::default(), start), FIRST_LEGS)
    }

    /// Lays out the next `count` legs, starting from the state `last`. The rest are laid out when they are needed.
    fn into_legs(
        mut self,
        origin: V,
        (mut legs, mut last): (Legs<V::Wide>, State<V::Wide>),
        count: usize,
    ) -> PlannedLegs<V::Wide> {
        if let Some(planner) = self.planner.take_if(|_| self.points.is_empty()) {
            // The short plan is used up, so the whole plan is fetched. `lay_out` skips those of its points whose times have passed.
            let whole = (planner.plan)(planner.velocity, f32::INFINITY);
            (self.points, self.end) = (whole.points, whole.end);
        }
        let laid = self.lay_out(origin, (&mut legs, &mut last), f64::INFINITY, count);
        self.points.drop_first(laid);
        let sequel = legs.sequel();
        PlannedLegs::new(legs, move || {
            self.into_legs(origin, (sequel, last), 2 * count)
        })
    }

    /// Converts the plan to another space. `place` converts a point, and `turn` converts a direction.
    pub(super) fn map<U: PredictionVector>(
        &self,
        place: impl Fn(V) -> U,
        turn: impl Fn(V) -> U,
    ) -> Plan<U> {
        let points = self.points.iter();
        let points = points.map(|point| (point.time, place(point.position), turn(point.velocity)));
        Plan {
            pace: self.pace,
            points: PathPoints::new(points),
            elapsed: self.elapsed,
            end: self.end,
            planner: None,
        }
    }

    /// Adds to `legs`, which end in the state `last`, until they cover the time `until` or there are `most` of them. Positions
    /// are relative to `origin`. Returns how many points have been reached.
    fn lay_out(
        &self,
        origin: V,
        (legs, last): (&mut Legs<V::Wide>, &mut State<V::Wide>),
        until: f64,
        most: usize,
    ) -> usize {
        for (reached, point) in self.points.iter().enumerate() {
            if legs.len() == most {
                return reached;
            }
            let position = point.position.widen() - origin.widen();
            let leg = position - last.position;
            let arrival = match self.pace {
                Pace::Speed(_) if leg == V::Wide::default() => legs.end,
                Pace::Speed(speed) => legs.end + leg.length() / f64::from(speed.abs()),
                Pace::Timed | Pace::Smooth => f64::from(point.time) - self.elapsed,
            };
            if arrival > legs.end && self.pace == Pace::Smooth {
                let next = State::new(position, point.velocity.widen());
                legs.push_cubic(core::mem::replace(last, next), next, arrival);
            } else if arrival > legs.end {
                let (seconds, is_first) = (arrival - legs.end, legs.end == 0.0);
                legs.push_line(State::new(last.position, leg / seconds), arrival);
                // If only a sliver of a leg is left, its direction is mostly rounding error, so the craft keeps its own velocity.
                let rounding = f64::from(4.0 * f32::EPSILON * origin.taxicab())
                    + STEP_ROUNDING * last.velocity.taxicab();
                let is_sliver = is_first
                    && leg.taxicab() <= SLIVER * rounding
                    && (leg - last.velocity * seconds).taxicab() <= rounding;
                *last = State::new(
                    position,
                    if is_sliver {
                        last.velocity
                    } else {
                        leg / seconds
                    },
                );
            }
            if arrival > until || arrival == f64::INFINITY {
                return reached;
            }
        }
        if self.planner.is_some() && until == f64::INFINITY {
            // The planner has more points, which `into_legs` will ask it for.
            return self.points.len();
        }
        if self.end == PathEnd::Stop {
            last.velocity = V::Wide::default();
        }
        legs.push_line(*last, f64::INFINITY);
        self.points.len()
    }
}

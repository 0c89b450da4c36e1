//! A path that is laid out through given points.

use std::sync::Arc;

use bevy_reflect::prelude::*;

use super::cubic::State;
use super::legs::Legs;
use super::path_points::PathPoints;
use super::planned_legs::PlannedLegs;
use super::planner::Planner;
use crate::geometry::{PredictionVector, WideVector, is_length};

/// A leg of this many roundings has a direction that is good to a hundredth of a degree.
const SLIVER: f64 = 1e3;
/// In seconds: more than the rounding of an `f32` step of a quarter of a second.
const STEP_ROUNDING: f64 = 1e-7;
/// So many legs are laid out at first, which is all of most paths. Each further run is twice as long as the last.
const FIRST_LEGS: usize = 8;

/// The way that a craft will go, from where it is now. It is the plugin's `PlannedPath`.
#[derive(Clone, Debug, Default)]
pub struct Plan<V: PredictionVector> {
    /// What tells when each point is reached.
    pub pace: Pace,
    /// The points that are still to be reached, in world space.
    pub points: PathPoints<V>,
    /// The seconds that have been flown, which are taken off the points' times.
    pub elapsed: f64,
    /// What happens after the last point.
    pub end: PathEnd,
    /// What made it, if it follows from the craft's velocity. It is `None` for a plan of the game's own.
    pub planner: Option<Planner<V, Plan<V>>>,
}

/// What a craft does after the last point of its `PlannedPath`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default)]
#[non_exhaustive]
#[type_path = "collision_predict::motion::planned_path"]
pub enum PathEnd {
    /// It stays there.
    #[default]
    Stop,
    /// It flies straight on as it arrived, or with no points at its own velocity.
    Coast,
}

/// What tells when each point of a plan is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "collision_predict::motion::planned_path"]
pub enum Pace {
    /// It flies straight to each point at this speed.
    Speed(f32),
    /// It flies straight to each point, to be there at that point's time.
    #[default]
    Timed,
    /// It flies along a cubic to each point, to be there at that point's time and with its velocity.
    Smooth,
}

impl<V: PredictionVector> Plan<V> {
    /// A plan that follows from a craft's `velocity`, as a slide does. The `planner` takes a velocity, and the seconds for which
    /// its plan must be right. A longer plan must begin with the points of a shorter one.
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

    /// Whether it follows from the craft's velocity. If not, it takes the place of that.
    pub fn is_replannable(&self) -> bool {
        self.planner.is_some()
    }

    /// The plan for a craft that sets out at another `velocity`. `None` if this one stays as it is.
    pub(super) fn replanned(&self, velocity: V) -> Option<Self> {
        let planner = self.planner.clone().filter(|it| it.velocity != velocity)?;
        Some(Self::made_by(Planner {
            velocity,
            ..planner
        }))
    }

    /// Flies a craft with this `position` and `velocity` for some `seconds`, and drops the points that it
    /// reaches. Returns its new position and velocity. With a bad value anywhere, nothing changes.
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

    /// What is wrong with it, if anything is.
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

    /// How far a craft goes from its `origin`, if it sets out with this `velocity` after a `delay` in seconds.
    pub(super) fn legs(&self, origin: V, velocity: V, delay: f64) -> PlannedLegs<V::Wide> {
        let delayed = Self {
            elapsed: self.elapsed + delay,
            ..self.clone()
        };
        let start = State::new(V::Wide::default(), velocity.widen());
        delayed.into_legs(origin, (Legs::default(), start), FIRST_LEGS)
    }

    /// Adds `count` legs to a legs that ends in the state `last`, and leaves the rest for later.
    fn into_legs(
        mut self,
        origin: V,
        (mut legs, mut last): (Legs<V::Wide>, State<V::Wide>),
        count: usize,
    ) -> PlannedLegs<V::Wide> {
        if let Some(planner) = self.planner.take_if(|_| self.points.is_empty()) {
            // Points that are due already are passed over.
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

    /// The same plan in another space.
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

    /// Adds legs to a legs that ends in the state `last`, as far as the time `until`, or until it has the `most`.
    /// Positions count from `origin`. Returns how many points it has reached.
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
                // The last sliver of a leg is mostly rounding, and the craft's velocity tells its way better.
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
            // The planner has more, which `into_legs` asks it for.
            return self.points.len();
        }
        if self.end == PathEnd::Stop {
            last.velocity = V::Wide::default();
        }
        legs.push_line(*last, f64::INFINITY);
        self.points.len()
    }
}

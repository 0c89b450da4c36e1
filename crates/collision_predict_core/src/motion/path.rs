//! How far one body moves from where it is now: the legs of its craft's origin, and any spin on top of those.
//!
//! Solvers see one leg at a time, as a cubic with a bound on its error. They do not need to know what kind of motion made the leg.

use std::sync::Arc;

use super::ballistic::{Ballistic, Parabola};
use super::cubic::{Cubic, State};
use super::legs::{Leg, Legs};
use super::planned_legs::PlannedLegs;
use super::spin::Spin;
use crate::geometry::WideVector;

/// The seconds that stand in for an infinite time on a curve. That is 32 years, by when an `f32` counts time in whole minutes.
pub const FOR_EVER: f32 = 1e9;

/// The legs of a craft's origin. Each kind of motion has its own storage, because its legs become known in a different way.
#[derive(Clone, Debug)]
pub(super) enum Route<W> {
    /// One leg of free flight, which never ends.
    Ballistic(Ballistic<W>),
    /// The legs of a plan, which are laid out lazily.
    Planned(Arc<PlannedLegs<W>>),
    /// The forces other than attraction, and the legs that have been integrated so far.
    Attracted(Ballistic<W>, Legs<W>),
}

/// How far a body moves from where it is now, at each time.
#[derive(Clone, Debug)]
pub struct Path<W> {
    pub(super) route: Route<W>,
    pub(crate) spin: Spin,
    /// The time at which the body appears. The times of its route and its spin count from then.
    pub(crate) start: f64,
}

impl<W: WideVector> Path<W> {
    /// A straight line at a constant `velocity`.
    #[inline]
    pub fn straight(velocity: W) -> Self {
        Self::accelerating(velocity, W::default())
    }

    /// A parabola.
    #[inline]
    pub fn accelerating(velocity: W, acceleration: W) -> Self {
        Self::new(Route::Ballistic(Ballistic {
            velocity,
            acceleration,
            drag: 0.0,
        }))
    }

    #[inline]
    pub(super) fn new(route: Route<W>) -> Self {
        Self {
            route,
            spin: Spin::default(),
            start: 0.0,
        }
    }

    /// The same path, with a `spin` on top of it.
    #[inline]
    pub fn with_spin(self, spin: Spin) -> Self {
        Self { spin, ..self }
    }

    /// The path as a parabola, or `None` unless it starts now and has no plan, drag, attraction or spin.
    #[inline(always)]
    pub(crate) fn parabola(&self) -> Option<Parabola<W>> {
        let is_plain = self.spin.is_still() && self.start == 0.0;
        match self.route {
            Route::Ballistic(law) if is_plain && law.drag == 0.0 => Some(Parabola {
                velocity: law.velocity,
                acceleration: law.acceleration,
            }),
            _ => None,
        }
    }

    /// Whether the path is attracted, and its integration has not begun.
    #[inline]
    pub(crate) fn awaits_gravity(&self) -> bool {
        matches!(&self.route, Route::Attracted(_, legs) if legs.len() == 0)
    }

    /// An upper bound on how many stored legs come before `time`. A ballistic path stores none.
    #[inline]
    pub(crate) fn legs_until(&self, time: f64) -> usize {
        match &self.route {
            Route::Ballistic(_) => 0,
            Route::Planned(legs) => legs.count_until(time - self.start),
            Route::Attracted(_, legs) => legs.len(),
        }
    }

    /// The time up to which the path is known. It is finite only for an attracted path.
    #[inline]
    pub(crate) fn known_until(&self) -> f64 {
        match &self.route {
            Route::Attracted(_, legs) => self.start + legs.end,
            Route::Ballistic(_) | Route::Planned(_) => f64::INFINITY,
        }
    }

    /// The state at this `time`. Any time before the start gives the state at the start.
    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let time = time.max(self.start);
        self.leg(time).state(time)
    }

    /// The leg that the path follows from `time` on.
    #[inline(always)]
    pub(super) fn leg(&self, time: f64) -> CurrentLeg<'_, W> {
        let (law, end) = match &self.route {
            Route::Ballistic(law) => (Current::Ballistic(law), f64::INFINITY),
            Route::Attracted(law, legs) if legs.len() == 0 => (Current::Ballistic(law), 0.0),
            Route::Attracted(_, legs) => Current::of(legs.leg(time - self.start)),
            Route::Planned(legs) => Current::of(legs.leg(time - self.start)),
        };
        CurrentLeg {
            path: self,
            law,
            // The end must be after `time` despite rounding, or a loop over the legs would never advance.
            end: (self.start + end).max(time.next_up()),
        }
    }
}

/// Where the motion of a [`CurrentLeg`] is stored.
#[derive(Clone, Copy)]
enum Current<'a, W> {
    Ballistic(&'a Ballistic<W>),
    Listed(&'a Leg<W>),
}

impl<'a, W: WideVector> Current<'a, W> {
    #[inline(always)]
    fn of((leg, end): (&'a Leg<W>, f64)) -> (Self, f64) {
        (Self::Listed(leg), end)
    }
}

/// The leg that a path follows at some time, with the path's spin on top.
#[derive(Clone, Copy)]
pub(super) struct CurrentLeg<'a, W> {
    path: &'a Path<W>,
    law: Current<'a, W>,
    pub end: f64,
}

impl<W: WideVector> CurrentLeg<'_, W> {
    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let (time, spin) = (time - self.path.start, &self.path.spin);
        let state = match self.law {
            Current::Ballistic(law) => law.state(time),
            Current::Listed(leg) => leg.state(time),
        };
        if spin.is_still() {
            state
        } else {
            state + spin.state(time)
        }
    }

    /// Returns the cubic for a span, and a rough lower bound on how far the body has travelled before that span.
    #[inline(never)]
    pub fn cubic(&self, from: f64, until: f64) -> (Cubic<W>, f64) {
        let Path { spin, start, .. } = self.path;
        let (from, until) = (from - start, until - start);
        let (cubic, travelled) = match self.law {
            Current::Ballistic(law) => (law.cubic(from, until), 0.0),
            Current::Listed(leg) => (leg.cubic(from, until), leg.travelled),
        };
        let travelled = travelled.max(cubic.start.position.largest());
        if spin.is_still() {
            (cubic, travelled)
        } else {
            (
                cubic + spin.cubic(from, until),
                travelled.max(spin.travelled(from)),
            )
        }
    }
}

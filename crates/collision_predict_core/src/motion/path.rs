//! How far one body moves from where it is now: the legs of its craft's origin, and any spin on top of those.
//!
//! Solvers see one leg at a time, as a cubic with a bound on its error. They do not need to know what kind of motion made the leg.

use std::sync::Arc;

use super::ballistic::{Ballistic, Parabola};
use super::burning::Burning;
use super::burns::Schedule;
use super::cubic::{Cubic, State};
use super::legs::{Leg, Legs};
use super::planned_legs::PlannedLegs;
use super::spin::Spin;
use crate::geometry::{PredictionVector, WideVector};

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
    /// The legs between a craft's contacts or its burns, and the time up to which they are known. The last leg never ends.
    Followed(Arc<Legs<W>>, f64),
    /// One such leg by itself, while the next contact is being sought.
    Alone(Arc<Leg<W>>),
    /// The legs of an attracted craft that an earlier tick has integrated, and how far the craft has got along them.
    Kept(Arc<Legs<W>>, Flown<W>),
}

/// How far a craft has got since some legs were laid out for it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flown<W> {
    pub seconds: f64,
    pub offset: W,
}

impl<W: WideVector> Route<W> {
    /// The route of a craft that is not attracted, and that starts on a `schedule` of burns at the time `start`.
    #[inline(never)]
    pub fn burning<V: PredictionVector<Wide = W>>(
        schedule: &Schedule<V>,
        law: Ballistic<W>,
        start: f64,
    ) -> Self {
        let mut legs = Burning::new(schedule, (law, None), f64::INFINITY).legs;
        let known = start + legs.end;
        if legs.end.is_finite() {
            legs.push_leg(&Leg::flight(legs.end, W::default(), law), f64::INFINITY);
        }
        Self::Followed(Arc::new(legs), known)
    }
}

/// How far a body moves from where it is now, at each time.
#[derive(Clone, Debug)]
pub struct Path<W> {
    pub(super) route: Route<W>,
    pub(crate) spin: Spin,
    /// The time at which the body appears. The times of its route and its spin count from then.
    pub(crate) start: f64,
    /// Whether it starts from a position in `f64`. The tolerance of two such paths depends only on their relative motion.
    pub(super) is_precise: bool,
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

    /// The `legs` of a craft that appears at the time `start`, and that has been followed through its contacts `until` some time.
    pub(crate) fn followed(mut legs: Legs<W>, [start, until]: [f64; 2]) -> Self {
        legs.end = f64::INFINITY;
        Self {
            start,
            ..Self::new(Route::Followed(Arc::new(legs), until))
        }
    }

    /// What is left of some `legs` that have been kept.
    pub(crate) fn kept(legs: Arc<Legs<W>>, flown: Flown<W>, is_precise: bool) -> Self {
        Self {
            is_precise,
            ..Self::new(Route::Kept(legs, flown))
        }
    }

    /// The legs that have been integrated, if the path is attracted.
    pub(crate) fn into_orbit(self) -> Option<Legs<W>> {
        match self.route {
            Route::Attracted(_, legs) => Some(legs),
            _ => None,
        }
    }

    /// Has an attracted path start with these `legs`, from whose end it may be integrated further.
    pub(crate) fn begin_with(&mut self, first: Legs<W>) {
        if let Route::Attracted(_, legs) = &mut self.route {
            *legs = first;
        }
    }

    /// What is left of a followed path after some `seconds`, as a path from a point that has `moved` that far from its start.
    pub(crate) fn after(&self, seconds: f64, moved: W) -> Self {
        match &self.route {
            Route::Followed(legs, until) if seconds > 0.0 || moved != W::default() => {
                Self::followed(
                    legs.after(seconds, moved),
                    [0.0, (until - seconds).max(0.0)],
                )
            }
            _ => self.clone(),
        }
    }

    /// One endless `leg` of a craft that appears at the time `start`.
    pub(crate) fn along(leg: Leg<W>, start: f64) -> Self {
        Self {
            start,
            ..Self::new(Route::Alone(Arc::new(leg)))
        }
    }

    /// Replaces the route with one endless `leg`, without allocating if the route is such a leg already.
    pub(crate) fn set_leg(&mut self, leg: Leg<W>) {
        match &mut self.route {
            Route::Alone(old) => *Arc::make_mut(old) = leg,
            route => *route = Route::Alone(Arc::new(leg)),
        }
    }

    /// The leg of the craft's origin that goes on from `time`, and the time at which it ends. The leg's own times count from the
    /// start of the path.
    pub(crate) fn leg_at(&self, time: f64) -> (Leg<W>, f64) {
        let CurrentLeg { law, end, .. } = self.leg(time);
        match law {
            Current::Ballistic(law) => (Leg::flight(0.0, W::default(), *law), end),
            Current::Listed(leg) => (*leg, end),
            Current::Kept(leg, flown) => (leg.moved(-flown.offset).delayed(-flown.seconds), end),
        }
    }

    #[inline]
    pub(super) fn new(route: Route<W>) -> Self {
        Self {
            route,
            spin: Spin::default(),
            start: 0.0,
            is_precise: false,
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

    /// The state at some `time` and the acceleration, if the path is one endless leg with no drag and no spin.
    #[inline(always)]
    pub(crate) fn parabola_from(&self, time: f64) -> Option<(State<W>, W)> {
        let leg = match &self.route {
            Route::Ballistic(law) => &Leg::flight(0.0, W::default(), *law),
            Route::Alone(leg) => &**leg,
            _ => return None,
        };
        leg.parabola_from(time - self.start)
            .filter(|_| self.spin.is_still())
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
            Route::Ballistic(_) | Route::Alone(_) => 0,
            Route::Followed(legs, _) | Route::Kept(legs, _) => legs.len(),
            Route::Planned(legs) => legs.count_until(time - self.start),
            Route::Attracted(_, legs) => legs.len(),
        }
    }

    /// The times at which a path that has been followed through its contacts goes from one leg to the next.
    pub(super) fn corners(&self) -> impl Iterator<Item = f64> {
        let legs = if let Route::Followed(legs, _) = &self.route {
            Some(legs)
        } else {
            None
        };
        legs.into_iter()
            .flat_map(|legs| legs.knots())
            .map(|time| self.start + time)
    }

    /// The time up to which the path is known. It is finite only for a path that is attracted, or followed through contacts.
    #[inline]
    pub(crate) fn known_until(&self) -> f64 {
        match &self.route {
            Route::Attracted(_, legs) => self.start + legs.end,
            Route::Followed(_, until) => *until,
            Route::Kept(legs, flown) => legs.end - flown.seconds,
            Route::Ballistic(_) | Route::Planned(_) | Route::Alone(_) => f64::INFINITY,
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
            Route::Followed(legs, _) => Current::of(legs.leg(time - self.start)),
            Route::Alone(leg) => Current::of((leg, f64::INFINITY)),
            Route::Kept(legs, flown) => {
                // Rounding must not lead back to a leg that has just ended.
                let (leg, end) = legs.leg((time - self.start + flown.seconds).next_up());
                (Current::Kept(leg, flown), end - flown.seconds)
            }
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
    Kept(&'a Leg<W>, &'a Flown<W>),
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
    pub fn is_precise(&self) -> bool {
        self.path.is_precise
    }

    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let (time, spin) = (time - self.path.start, &self.path.spin);
        let state = match self.law {
            Current::Ballistic(law) => law.state(time),
            Current::Listed(leg) => leg.state(time),
            Current::Kept(leg, flown) => {
                leg.state(time + flown.seconds) - State::new(flown.offset, W::default())
            }
        };
        if spin.is_still() {
            state
        } else {
            state + spin.state(time)
        }
    }

    /// The net acceleration at a `time`, if the leg is free flight and no spin moves the body.
    #[inline(always)]
    pub fn acceleration(&self, time: f64) -> Option<W> {
        let time = time - self.path.start;
        match self.law {
            _ if !self.path.spin.is_still_from(time) => None,
            Current::Ballistic(law) => Some(law.acceleration_at(time)),
            Current::Listed(leg) => leg.acceleration(time),
            Current::Kept(..) => None,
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
            Current::Kept(leg, flown) => (
                leg.cubic(from + flown.seconds, until + flown.seconds)
                    .shifted(-flown.offset),
                leg.travelled,
            ),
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

//! A craft's motion as the game states it, and the path that follows from that.

use std::sync::Arc;

use crate::support::id::Id;

use super::ballistic::{Ballistic, Parabola};

use super::burns::Schedule;
use super::cubic::State;
use super::euler::{EulerMatch, EulerStep};
use super::legs::Legs;
use super::path::{Path, Route};
use super::plan::Plan;
use super::response::Response;
use crate::geometry::{PredictionVector, is_length};

/// The name of an invalid field, and a description of its value.
pub type BadValue = (&'static str, String);

/// A craft's velocity and all that changes it, from which its path follows.
#[derive(Clone, Debug)]
pub struct Course<V: PredictionVector> {
    /// The id of the craft. The craft's own attractors do not pull it.
    pub craft: Id,
    /// The point that has the velocity: the craft's origin, or the pivot that it spins about.
    pub origin: V,
    /// The velocity of the origin now.
    pub velocity: V,
    /// A constant acceleration.
    pub acceleration: V,
    /// The linear drag k, which adds −k × velocity to the acceleration.
    pub drag: f32,
    /// Whether attractors pull it.
    pub is_attracted: bool,
    /// A planned path, which takes the place of all the forces.
    pub plan: Option<Arc<Plan<V>>>,
    /// The integration step in which the game or the plugin moves the craft.
    pub step: EulerStep,
    /// What it does at a contact, if it is followed through its contacts.
    pub response: Option<Arc<Response>>,
    /// The burns that it makes on top of its forces.
    pub burns: Option<Arc<Schedule<V>>>,
    /// The origin and its velocity in `f64`, if they are known so well. The two fields above are then rounded from these.
    pub precise: Option<Arc<State<V::Wide>>>,
}

impl<V: PredictionVector> Course<V> {
    /// A course with no forces.
    #[inline]
    pub fn straight(craft: Id, origin: V, velocity: V) -> Self {
        Self {
            craft,
            origin,
            velocity,
            acceleration: V::default(),
            drag: 0.0,
            is_attracted: false,
            plan: None,
            step: EulerStep::default(),
            response: None,
            burns: None,
            precise: None,
        }
    }

    /// Sets the origin and its velocity in `f64`.
    pub fn set_precise(&mut self, state: State<V::Wide>) {
        (self.origin, self.velocity) = (V::narrow(state.position), V::narrow(state.velocity));
        self.precise = Some(Arc::new(state));
    }

    /// The origin and its velocity, as well as they are known.
    #[inline(always)]
    pub fn state(&self) -> State<V::Wide> {
        match &self.precise {
            Some(state) => **state,
            None => State::new(self.origin.widen(), self.velocity.widen()),
        }
    }

    /// Whether every value is valid. The other methods may be called only on a valid course.
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        self.origin.all_finite()
            & self.velocity.all_finite()
            & self.acceleration.all_finite()
            & is_length(self.drag)
            & self.step.suits(self.drag)
            & self.plan.as_deref().and_then(Plan::fault).is_none()
            & self.response.as_deref().and_then(Response::fault).is_none()
            & self.burns.as_deref().and_then(Schedule::fault).is_none()
    }

    /// Like [`is_valid`](Self::is_valid), but tells which value is wrong.
    #[inline]
    pub fn validate(&self) -> Result<(), BadValue> {
        Err(if self.is_valid() {
            return Ok(());
        } else if !self.origin.all_finite() {
            ("position", format!("{:?}", self.origin))
        } else if !self.velocity.all_finite() {
            ("velocity", format!("{:?}", self.velocity))
        } else if !self.acceleration.all_finite() {
            ("acceleration", format!("{:?}", self.acceleration))
        } else if !is_length(self.drag) {
            ("LinearDrag", self.drag.to_string())
        } else if let Some(fault) = self.plan.as_deref().and_then(Plan::fault) {
            ("PlannedPath", fault.to_owned())
        } else if let Some(fault) = self.burns.as_deref().and_then(Schedule::fault) {
            ("Burns", fault.to_owned())
        } else if let Some((name, value)) = self.response.as_deref().and_then(Response::fault) {
            (name, value.to_string())
        } else {
            (
                "LinearDrag",
                format!("{}, which stops it within one integration_step", self.drag),
            )
        })
    }

    /// Whether the craft keeps a constant velocity, which an `f32` holds. Attraction bends its path only if the world `has_attractors`.
    #[inline(always)]
    pub fn is_straight(&self, has_attractors: bool) -> bool {
        self.plan.is_none()
            && self.response.is_none()
            && self.burns.is_none()
            && self.precise.is_none()
            && self.acceleration == V::default()
            && (self.drag == 0.0 || self.velocity == V::default())
            && !(self.is_attracted && has_attractors)
    }

    /// The path of the craft's origin, if the craft appears at the time `start`, leaving any response aside. The path of an
    /// attracted craft is not known until a [`Field`](super::Field) has integrated it.
    #[inline(always)]
    pub fn path(&self, start: f64) -> Path<V::Wide> {
        let route = if let Some(plan) = &self.plan {
            Route::Planned(Arc::new(plan.legs(self.origin, self.velocity, start)))
        } else if self.is_attracted {
            Route::Attracted(self.ballistic(), Legs::default())
        } else if let Some(burns) = &self.burns {
            Route::burning(burns, self.ballistic(), start)
        } else {
            Route::Ballistic(self.ballistic())
        };
        Path {
            start,
            is_precise: self.precise.is_some(),
            ..Path::new(route)
        }
    }

    /// The craft's path as a parabola, or `None` if it has more than a velocity and an acceleration, or is precise.
    #[inline(always)]
    pub(crate) fn parabola(&self) -> Option<Parabola<V::Wide>> {
        if self.plan.is_some()
            || self.response.is_some()
            || self.is_attracted
            || self.drag != 0.0
            || self.burns.is_some()
            || self.precise.is_some()
        {
            return None;
        }
        let Ballistic {
            velocity,
            acceleration,
            ..
        } = self.ballistic();
        Some(Parabola {
            velocity,
            acceleration,
        })
    }

    /// A copy that keeps its forces but sets out at another `velocity`. A plan that the game laid out is dropped.
    pub(crate) fn redirected(&self, velocity: V) -> Self {
        let mut course = self.clone();
        course.plan.take_if(|plan| !plan.is_replannable());
        course.set_velocity(velocity);
        course
    }

    /// Sets the velocity. A plan that was worked out from the old velocity is worked out again.
    pub fn set_velocity(&mut self, velocity: V) {
        if self.precise.is_some() && velocity != self.velocity {
            self.set_precise(State::new(self.state().position, velocity.widen()));
        }
        self.velocity = velocity;
        if let Some(plan) = self.plan.as_ref().and_then(|plan| plan.replanned(velocity)) {
            self.plan = Some(Arc::new(plan));
        }
    }

    /// Whether the craft has a plan that the game laid out, which overrides its velocity.
    pub(crate) fn has_games_plan(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| !plan.is_replannable())
    }

    /// Returns a learned `step`, unless this craft's drag would stop it within that step. In that case the true curve is used.
    #[inline(always)]
    pub(crate) fn usable_step(&self, step: EulerStep) -> EulerStep {
        if step.suits(self.drag) {
            step
        } else {
            EulerStep::default()
        }
    }

    /// Whether the path could bend if the craft set out at some other velocity, without any plan of the game's.
    pub(crate) fn has_forces(&self, has_attractors: bool) -> bool {
        self.acceleration != V::default()
            || self.response.is_some()
            || self.burns.is_some()
            || self.drag != 0.0
            || (self.is_attracted && has_attractors)
            || (self.plan.is_some() && !self.has_games_plan())
    }

    /// The curve that passes through the points of the game's Euler steps, leaving attraction aside.
    #[inline(always)]
    pub(crate) fn ballistic(&self) -> Ballistic<V::Wide> {
        let (matched, acceleration) = (
            EulerMatch::new(self.drag, self.step),
            self.acceleration.widen(),
        );
        Ballistic {
            velocity: matched.to_curve(self.state().velocity, acceleration),
            acceleration: acceleration * matched.gain,
            drag: matched.drag,
        }
    }

    /// The velocity that the game must give the craft in free flight, where its curve has this `velocity` and `acceleration`.
    pub(crate) fn game_velocity(&self, velocity: V::Wide, acceleration: V::Wide) -> V::Wide {
        EulerMatch::new(self.drag, self.step).to_game(velocity, acceleration)
    }

    /// Converts the course to another space. `place` converts a point, and `turn` converts a direction.
    pub fn map<U: PredictionVector>(
        &self,
        place: impl Fn(V) -> U,
        turn: impl Fn(V) -> U,
    ) -> Course<U> {
        // What rounding takes off a vector is small enough to convert in two parts, with no loss.
        let rest = |exact: V::Wide, rounded: V| {
            let first = V::narrow(exact - rounded.widen());
            turn(first).widen() + turn(V::narrow(exact - rounded.widen() - first.widen())).widen()
        };
        let precise = self.precise.as_deref().map(|state| {
            let position = place(self.origin).widen() + rest(state.position, self.origin);
            Arc::new(State::new(
                position,
                turn(self.velocity).widen() + rest(state.velocity, self.velocity),
            ))
        });
        Course {
            precise,
            burns: self.burns.as_ref().map(|burns| Arc::new(burns.map(&turn))),
            craft: self.craft,
            origin: place(self.origin),
            velocity: turn(self.velocity),
            acceleration: turn(self.acceleration),
            drag: self.drag,
            is_attracted: self.is_attracted,
            step: self.step,
            response: self.response.clone(),
            plan: (self.plan.as_ref()).map(|plan| Arc::new(plan.map(place, turn))),
        }
    }
}

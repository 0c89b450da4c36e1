//! A craft's motion as the game states it, and the path that follows from that.

use std::sync::Arc;

use crate::support::id::Id;

use super::ballistic::{Ballistic, Parabola};
use super::euler::{EulerMatch, EulerStep};
use super::legs::Legs;
use super::path::{Path, Route};
use super::plan::Plan;
use crate::geometry::{PredictionVector, is_length};

/// The name of a field, and what it is.
pub type BadValue = (&'static str, String);

/// A craft's velocity and all that changes it, from which its path follows.
#[derive(Clone, Debug)]
pub struct Course<V: PredictionVector> {
    /// The entity that has the velocity. Its own attractors do not pull it.
    pub craft: Id,
    /// The point that has the velocity: the craft's origin, or the pivot that it spins about.
    pub origin: V,
    /// The velocity of the origin now.
    pub velocity: V,
    /// A constant acceleration.
    pub acceleration: V,
    /// The share of its velocity that it loses in a second.
    pub drag: f32,
    /// Whether attractors pull it.
    pub is_attracted: bool,
    /// A planned path, which takes the place of all the forces.
    pub plan: Option<Arc<Plan<V>>>,
    /// The step of whatever moves it.
    pub step: EulerStep,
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
        }
    }

    /// Nothing else may be asked of a course that fails this.
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        self.origin.all_finite()
            & self.velocity.all_finite()
            & self.acceleration.all_finite()
            & is_length(self.drag)
            & self.step.suits(self.drag)
            & self.plan.as_deref().and_then(Plan::fault).is_none()
    }

    /// The same, with what is wrong.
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
        } else {
            (
                "LinearDrag",
                format!("{}, which stops it within one integration_step", self.drag),
            )
        })
    }

    /// Whether nothing bends it. Without attractors, attraction does not.
    #[inline(always)]
    pub fn is_straight(&self, has_attractors: bool) -> bool {
        self.plan.is_none()
            && self.acceleration == V::default()
            && (self.drag == 0.0 || self.velocity == V::default())
            && !(self.is_attracted && has_attractors)
    }

    /// The path of its origin, if it appears at `start`. That of an attracted craft is not known until
    /// [`Gravity`](super::Gravity) has followed it.
    #[inline(always)]
    pub fn path(&self, start: f64) -> Path<V::Wide> {
        let route = if let Some(plan) = &self.plan {
            Route::Planned(Arc::new(plan.legs(self.origin, self.velocity, start)))
        } else if self.is_attracted {
            Route::Attracted(self.law(), Legs::default())
        } else {
            Route::Ballistic(self.law())
        };
        Path {
            start,
            ..Path::new(route)
        }
    }

    /// The same path, if that is a parabola.
    #[inline(always)]
    pub(crate) fn parabola(&self) -> Option<Parabola<V::Wide>> {
        if self.plan.is_some() || self.is_attracted || self.drag != 0.0 {
            return None;
        }
        let Ballistic {
            velocity,
            acceleration,
            ..
        } = self.law();
        Some(Parabola {
            velocity,
            acceleration,
        })
    }

    /// The same craft with its forces, setting out at another `velocity` in place of any plan of the game's.
    pub(crate) fn redirected(&self, velocity: V) -> Self {
        let mut course = self.clone();
        course.plan.take_if(|plan| !plan.is_replannable());
        course.set_velocity(velocity);
        course
    }

    /// A plan that follows from the velocity is made anew.
    pub fn set_velocity(&mut self, velocity: V) {
        self.velocity = velocity;
        if let Some(plan) = self.plan.as_ref().and_then(|plan| plan.replanned(velocity)) {
            self.plan = Some(Arc::new(plan));
        }
    }

    /// Whether it has a plan that takes the place of its velocity.
    pub(crate) fn has_games_plan(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| !plan.is_replannable())
    }

    /// A step that was learned, or the true curve if the drag would stop this craft within that step.
    #[inline(always)]
    pub(crate) fn usable_step(&self, step: EulerStep) -> EulerStep {
        if step.suits(self.drag) {
            step
        } else {
            EulerStep::default()
        }
    }

    /// Whether anything would bend its path at some velocity, if it had no plan of the game's.
    pub(crate) fn has_forces(&self, has_attractors: bool) -> bool {
        self.acceleration != V::default()
            || self.drag != 0.0
            || (self.is_attracted && has_attractors)
            || (self.plan.is_some() && !self.has_games_plan())
    }

    #[inline(always)]
    pub(super) fn law(&self) -> Ballistic<V::Wide> {
        let (matched, acceleration) = (
            EulerMatch::new(self.drag, self.step),
            self.acceleration.widen(),
        );
        Ballistic {
            velocity: matched.to_curve(self.velocity.widen(), acceleration),
            acceleration: acceleration * matched.gain,
            drag: matched.drag,
        }
    }

    /// The same course in another space, given what becomes of a point and of a direction.
    pub fn map<U: PredictionVector>(
        &self,
        place: impl Fn(V) -> U,
        turn: impl Fn(V) -> U,
    ) -> Course<U> {
        Course {
            craft: self.craft,
            origin: place(self.origin),
            velocity: turn(self.velocity),
            acceleration: turn(self.acceleration),
            drag: self.drag,
            is_attracted: self.is_attracted,
            step: self.step,
            plan: (self.plan.as_ref()).map(|plan| Arc::new(plan.map(place, turn))),
        }
    }
}

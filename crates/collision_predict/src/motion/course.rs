//! A craft's motion as the game states it, and the path that follows from that.

use std::sync::Arc;

use bevy_ecs::entity::Entity;

use super::ballistic::{Ballistic, EulerMatch, Parabola};
use super::path::{Drive, Path};
use super::planned_path::PlannedPath;
use super::spline::Spline;
use crate::geometry::{PredictionVector, is_length};

/// The name of a field, and what it is.
pub(crate) type BadValue = (&'static str, String);

#[derive(Clone, Debug)]
pub(crate) struct Course<V: PredictionVector> {
    /// The entity that has the velocity. Its own attractors do not pull it.
    pub craft: Entity,
    pub origin: V,
    pub velocity: V,
    pub acceleration: V,
    pub drag: f32,
    pub is_attracted: bool,
    pub plan: Option<Arc<PlannedPath<V>>>,
}

impl<V: PredictionVector> Course<V> {
    #[inline]
    pub fn straight(craft: Entity, origin: V, velocity: V) -> Self {
        Self {
            craft,
            origin,
            velocity,
            acceleration: V::default(),
            drag: 0.0,
            is_attracted: false,
            plan: None,
        }
    }

    /// `step` is the game's integration step. Nothing else may be asked of a course that fails this.
    #[inline(always)]
    pub fn is_valid(&self, step: f32) -> bool {
        self.origin.all_finite()
            & self.velocity.all_finite()
            & self.acceleration.all_finite()
            & is_length(self.drag)
            & (self.drag * step < 1.0)
            & self.plan.as_deref().and_then(PlannedPath::fault).is_none()
    }

    /// The same, with what is wrong.
    #[inline]
    pub fn validate(&self, step: f32) -> Result<(), BadValue> {
        Err(if self.is_valid(step) {
            return Ok(());
        } else if !self.origin.all_finite() {
            ("position", format!("{:?}", self.origin))
        } else if !self.velocity.all_finite() {
            ("velocity", format!("{:?}", self.velocity))
        } else if !self.acceleration.all_finite() {
            ("acceleration", format!("{:?}", self.acceleration))
        } else if !is_length(self.drag) {
            ("LinearDrag", self.drag.to_string())
        } else if let Some(fault) = self.plan.as_deref().and_then(PlannedPath::fault) {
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
    pub fn path(&self, start: f64, step: f32) -> Path<V::Wide> {
        let drive = if let Some(plan) = &self.plan {
            Drive::Planned(self.lay_out(plan, start))
        } else if self.is_attracted {
            Drive::Attracted(self.law(step), Spline::default())
        } else {
            Drive::Ballistic(self.law(step))
        };
        Path {
            start,
            ..Path::new(drive)
        }
    }

    /// The same path, if that is a parabola.
    #[inline(always)]
    pub fn parabola(&self, step: f32) -> Option<Parabola<V::Wide>> {
        (self.plan.is_none() && !self.is_attracted && self.drag == 0.0).then(|| {
            let Ballistic {
                velocity,
                acceleration,
                ..
            } = self.law(step);
            Parabola {
                velocity,
                acceleration,
            }
        })
    }

    fn lay_out(&self, plan: &PlannedPath<V>, start: f64) -> Arc<Spline<V::Wide>> {
        let delayed = (start > 0.0).then(|| plan.clone().delayed(start));
        let plan = delayed.as_ref().unwrap_or(plan);
        Arc::new(plan.lay_out(self.origin, self.velocity, f64::INFINITY).0)
    }

    #[inline(always)]
    pub(super) fn law(&self, step: f32) -> Ballistic<V::Wide> {
        let (matched, acceleration) = (EulerMatch::new(self.drag, step), self.acceleration.widen());
        Ballistic {
            velocity: matched.to_curve(self.velocity.widen(), acceleration),
            acceleration: acceleration * matched.gain,
            drag: f64::from(self.drag) * matched.gain,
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
            plan: (self.plan.as_ref()).map(|plan| Arc::new(plan.map(place, turn))),
        }
    }
}

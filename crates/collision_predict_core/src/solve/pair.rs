//! The dispatcher, which picks the solver for a pair of bodies.

use super::budget::{Budget, CutShort};
use super::collider::Collider;
use super::curved::CurvedPair;
use super::outcome::Outcome;
use super::shaped::{ShapedBodies, foresee_boxes, foresee_cells, foresee_spinning_boxes};
use crate::geometry::{Approach, Encounter, PredictionVector, Touching, WideVector};
use crate::motion::FOR_EVER;

/// Two bodies, and how far ahead to look at them.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a, V: PredictionVector> {
    pub colliders: [Collider<'a, V>; 2],
    /// In seconds, and zero or more. It may be infinite only if neither body is on a curve or turns.
    pub horizon: f32,
}

enum Solver {
    /// Two balls on straight lines, which a quadratic solves exactly.
    Lines,
    /// Two balls, at least one of them on a curve.
    Curves,
    /// A pair with at least one shape, on any paths.
    Shapes,
}

impl<V: PredictionVector> Pair<'_, V> {
    #[inline(always)]
    fn solver(&self) -> Solver {
        let [a, b] = self.colliders;
        if a.shape.or(b.shape).is_some() {
            Solver::Shapes
        } else if a.curve.or(b.curve).is_some() {
            Solver::Curves
        } else {
            Solver::Lines
        }
    }

    /// What happens to the pair within its horizon. With a negative `margin`, no near miss is sought.
    #[inline(always)]
    pub fn foresee(
        &self,
        margin: f32,
        touching: Touching,
        budget: &mut Budget,
    ) -> Result<Outcome<V>, CutShort> {
        let [a, b] = self.colliders;
        match self.solver() {
            Solver::Lines => Ok(Outcome::of_lines(
                a.ball,
                b.ball,
                self.horizon,
                margin,
                touching,
            )),
            Solver::Curves => {
                budget.spend(|work| self.as_curves(|pair| pair.foresee(margin, touching, work)))
            }
            Solver::Shapes
                if margin < 0.0
                    && let Some(outcome) = self.closed_form() =>
            {
                Ok(outcome)
            }
            Solver::Shapes => self.as_shapes(budget, |pair| pair.foresee(margin, touching)),
        }
    }

    /// The outcome in 2D for two boxes, or for a circle that flies straight in a tile map. These special cases take two thirds of the
    /// time of the general solver, and far less if the boxes spin. `None` leaves the pair to that solver, as in every borderline case.
    #[inline(always)]
    fn closed_form(&self) -> Option<Outcome<V>> {
        let [a, b] = self.colliders;
        match (a.shape, b.shape) {
            _ if V::AXES == 3 => None,
            _ if a.turn.or(b.turn).is_some() => {
                foresee_spinning_boxes(self.colliders, self.horizon)
            }
            _ if a.is_bent() || b.is_bent() => None,
            (Some(ours), Some(theirs)) => foresee_boxes(
                [a.ball, b.ball],
                [ours.half_axes()?, theirs.half_axes()?],
                self.horizon,
            ),
            _ => foresee_cells(self.colliders, self.horizon),
        }
    }

    /// The first contact at the time `from` or later.
    pub fn foresee_from(
        &self,
        from: f32,
        touching: Touching,
        budget: &mut Budget,
    ) -> Result<Outcome<V>, CutShort> {
        self.as_shapes(budget, |pair| {
            pair.starting_at(from.into()).foresee(-1.0, touching)
        })
    }

    /// When the bodies first touch, at the time `from` or later. This saves the work of following the contact to its end.
    pub fn first_touch(
        &self,
        from: f32,
        touching: Touching,
        budget: &mut Budget,
    ) -> Result<Option<f32>, CutShort> {
        let [a, b] = self.colliders;
        match self.solver() {
            Solver::Shapes => self.as_shapes(budget, |pair| pair.first_touch(from, touching)),
            Solver::Lines if from == 0.0 => {
                let impact = Encounter::new(a.ball, b.ball).impact(self.horizon, touching);
                Ok(impact.map(|impact| impact.time))
            }
            Solver::Lines | Solver::Curves => {
                budget.spend(|work| self.as_curves(|pair| pair.first_touch(from, touching, work)))
            }
        }
    }

    /// When and how closely they pass within the horizon.
    pub fn approach(&self, budget: &mut Budget) -> Result<Approach, CutShort> {
        let [a, b] = self.colliders;
        match self.solver() {
            Solver::Shapes => self.as_shapes(budget, |pair| pair.nearest()),
            Solver::Lines
                if let approach = Encounter::new(a.ball, b.ball).approach()
                    && approach.time <= self.horizon =>
            {
                Ok(approach)
            }
            Solver::Lines | Solver::Curves => {
                budget.spend(|work| self.as_curves(|pair| pair.nearest(work)))
            }
        }
    }

    /// The distance between the bodies' surfaces now. Its sign is not exact, and it is infinite if the work runs out.
    #[inline]
    pub fn gap(&self) -> f64 {
        let [a, b] = self.colliders.map(|collider| collider.ball);
        match self.solver() {
            Solver::Shapes => {
                let gap = self.as_shapes(&mut Budget::for_question(), |pair| pair.gap());
                gap.unwrap_or(f64::INFINITY)
            }
            Solver::Lines | Solver::Curves => {
                let distance = (b.position.widen() - a.position.widen()).length();
                distance - f64::from(a.radius) - f64::from(b.radius)
            }
        }
    }

    /// Puts a question to the solver for shapes, which also accepts balls.
    #[inline(always)]
    pub fn as_shapes<T>(&self, budget: &mut Budget, ask: impl FnOnce(ShapedBodies<V>) -> T) -> T {
        budget.spend(|work| ShapedBodies::with(self.colliders, self.horizon, work, ask))
    }

    /// Puts a question to the solver for balls on curves, which also accepts straight lines.
    #[inline(always)]
    fn as_curves<T>(&self, ask: impl FnOnce(CurvedPair<V>) -> T) -> T {
        let [a, b] = self.colliders;
        let horizon = if self.horizon.is_finite() {
            self.horizon
        } else {
            FOR_EVER
        };
        ask(CurvedPair::new(
            [a.ball, b.ball],
            [&a.path(), &b.path()],
            horizon,
        ))
    }
}

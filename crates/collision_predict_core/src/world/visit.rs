//! One body's stay within the margin of another, and when that makes a pass.

use super::last_step::LastStep;
use crate::geometry::{PredictionVector, Touching, dot};

#[derive(Clone, Copy)]
pub(super) struct Visit<V: PredictionVector> {
    /// The visitor's last movement relative to the host, and its relative velocity then.
    travel: V,
    velocity: V,
    phase: Phase<V>,
    least_clearance: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase<V> {
    /// It was not seen to draw nearer, so it has nothing to complete.
    Idle,
    Closing,
    /// It has passed or hit going this way, and must turn round before it can pass again.
    Spent(V),
}

impl<V: PredictionVector> Default for Visit<V> {
    fn default() -> Self {
        Self {
            travel: V::default(),
            velocity: V::default(),
            phase: Phase::Idle,
            least_clearance: f64::INFINITY,
        }
    }
}

impl<V: PredictionVector> Visit<V> {
    /// Takes a forward step for each of the host's bodies, and returns the clearance if that completes a pass.
    pub fn advance(
        &mut self,
        steps: &[LastStep<V>],
        margin: f64,
        touching: Touching,
    ) -> Option<f64> {
        // The bodies of a turning craft differ a little, and their order is not the same in every app.
        let nearest = steps.iter().min_by(|one, other| {
            one.clearance_within(1.0)
                .total_cmp(&other.clearance_within(1.0))
        })?;
        let (travel, velocity) = (nearest.travel(), nearest.velocity);
        let is_against = |now: V::Wide, before: V| dot::<V>(now, before.widen()) < 0.0;
        let has_turned_round = match self.phase {
            // At once, or bit by bit. One that only circles its host is never still closing after a step.
            Phase::Spent(then) => {
                is_against(velocity, self.velocity)
                    || (is_against(velocity, then) && nearest.nearest() > 1.0)
            }
            _ => is_against(travel, self.travel),
        };
        if has_turned_round {
            *self = Self::default();
        }
        (self.travel, self.velocity) = (V::narrow(travel), V::narrow(velocity));

        let mut more_to_come = false;
        for step in steps {
            self.least_clearance = self.least_clearance.min(step.clearance_within(1.0));
            more_to_come |= step.is_closing() && step.clearance_within(1.0) <= margin;
            if step.nearest() > 0.0 && step.clearance_within(f64::INFINITY) <= margin {
                more_to_come |= step.nearest() > 1.0;
                if self.phase == Phase::Idle {
                    self.phase = Phase::Closing;
                }
            }
        }
        let clearance = self.least_clearance;
        let has_hit = clearance < 0.0 || (clearance == 0.0 && touching == Touching::Collides);
        let has_passed =
            self.phase == Phase::Closing && !has_hit && !more_to_come && clearance <= margin;
        if has_passed || (has_hit && !matches!(self.phase, Phase::Spent(_))) {
            // The way that it came, since it may have turned or stopped at the end of the step.
            self.phase = Phase::Spent(self.travel);
        }
        has_passed.then_some(clearance)
    }
}

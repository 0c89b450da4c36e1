//! Follows one body while it is within the margin of another, and decides when it has passed.

use super::last_step::LastStep;
use crate::geometry::{PredictionVector, Touching, dot};

/// The state of one visitor's stay within the margin of one host.
#[derive(Clone, Copy)]
pub(super) struct Visit<V: PredictionVector> {
    /// The visitor's last movement relative to the host, and its relative velocity then.
    travel: V,
    velocity: V,
    phase: Phase<V>,
    least_clearance: f64,
}

/// How far a visit has got.
#[derive(Clone, Copy, PartialEq)]
enum Phase<V> {
    /// The visitor has not been seen to approach, so it has no pass to complete.
    Idle,
    /// The visitor has been seen to approach, and will complete a pass at its closest point.
    Closing,
    /// The visitor has passed or hit while moving in this direction, and must turn round before it can pass again.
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
    /// Takes in the visitor's last step relative to each of the host's bodies, and whether a contact `has_turned` either.
    /// Returns the clearance if that completes a pass.
    pub fn advance(
        &mut self,
        (steps, has_turned): (&[LastStep<V>], bool),
        margin: f64,
        touching: Touching,
    ) -> Option<f64> {
        let least = if has_turned {
            f64::NEG_INFINITY
        } else {
            f64::INFINITY
        };
        self.least_clearance = self.least_clearance.min(least);
        // The bodies of a turning craft move a little differently, and their order varies between apps, so the nearest one is used.
        let nearest = steps.iter().min_by(|one, other| {
            one.clearance_within(1.0)
                .total_cmp(&other.clearance_within(1.0))
        })?;
        let (travel, velocity) = (nearest.travel(), nearest.velocity);
        let is_against = |now: V::Wide, before: V| dot::<V>(now, before.widen()) < 0.0;
        let has_turned_round = match self.phase {
            // The visitor may turn round at once or gradually. A gradual turn counts only if the visitor is still closing after
            // the step, which one that merely circles its host never is.
            Phase::Spent(then) => {
                is_against(velocity, self.velocity)
                    || (is_against(velocity, then) && nearest.nearest() > 1.0)
            }
            _ => is_against(travel, self.travel),
        };
        if has_turned_round {
            *self = Self {
                least_clearance: least,
                ..Self::default()
            };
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
        if has_turned {
            self.phase = Phase::Spent(self.velocity);
        } else if has_passed || (has_hit && !matches!(self.phase, Phase::Spent(_))) {
            // Keep the direction of travel and not the velocity, since the visitor may have turned or stopped at
            // the end of the step.
            self.phase = Phase::Spent(self.travel);
        }
        has_passed.then_some(clearance)
    }
}

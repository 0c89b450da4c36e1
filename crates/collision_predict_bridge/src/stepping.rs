//! Finds the velocity, acceleration and drag whose predicted path goes through the points of an engine's steps.

use bevy::prelude::*;

/// When drag times the step is below this, the closed forms lose their precision, and their limits are used instead.
const SMALL: f64 = 1e-7;

/// How an engine integrates: some substeps of `v += a·dt; x += v·dt`, and `v /= 1 + damping·step` once a step.
#[derive(Clone, Copy, Debug)]
pub struct Stepping {
    /// In the engine's seconds.
    pub step: f32,
    /// In the engine's seconds.
    pub substep: f32,
    /// Whether damping comes before the substeps, and not after them.
    pub damps_first: bool,
    /// The engine's seconds in one of the game's. Zero while it is paused.
    pub pace: f32,
}

/// Motion under constant forces: v′ = acceleration − drag × v.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flight {
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub drag: f32,
}

impl Stepping {
    /// The substep in the game's seconds.
    pub(crate) fn integration_step(&self) -> f32 {
        self.substep / self.pace
    }

    /// The mean share of a velocity that this `damping` leaves during some `seconds` of the engine's, if a game restores that velocity
    /// after each such stretch.
    pub(crate) fn share_left_by_damping(&self, damping: f32, seconds: f32) -> f32 {
        let mean_age = if self.damps_first {
            seconds + self.step
        } else {
            seconds - self.step
        } / 2.0;
        1.0 / (1.0 + damping * mean_age.max(0.0))
    }

    /// Converts the engine's `flight` to the game's seconds, and adjusts it so that a plugin with this `integration_step`
    /// predicts the engine's path.
    #[inline]
    pub(crate) fn matched(&self, flight: Flight, integration_step: f32) -> Flight {
        if flight.drag != 0.0 && self.step > 0.0 {
            return self.matched_with_drag(flight, integration_step.into());
        }
        let acceleration = flight.acceleration * (self.pace * self.pace);
        let lead = (self.integration_step() - integration_step) / 2.0;
        Flight {
            velocity: flight.velocity * self.pace + acceleration * lead,
            acceleration,
            drag: flight.drag * self.pace,
        }
    }

    fn matched_with_drag(&self, flight: Flight, plugins_step: f64) -> Flight {
        let [step, substep, pace] = [self.step, self.substep, self.pace].map(f64::from);
        let lost = f64::from(flight.drag) * step;
        let velocity = flight.velocity.as_dvec3() / if self.damps_first { 1.0 + lost } else { 1.0 };

        // The true curve through the engine's points, in the game's seconds.
        let share = if lost.abs() < SMALL {
            1.0
        } else {
            libm::log1p(lost) / lost
        };
        let (kept, lag) = (share * (1.0 + lost), step.midpoint(substep));
        let lead = lag
            + if lost.abs() < SMALL {
                -step / 2.0
            } else {
                step * (1.0 - kept) / lost
            };
        let drag = f64::from(flight.drag) * share;
        let velocity = (velocity * kept + flight.acceleration.as_dvec3() * lead) * pace;
        let acceleration = flight.acceleration.as_dvec3() * (share + drag * lag) * pace * pace;

        // The plugin makes the same correction for its own step, so apply the inverse of that correction.
        let constants = drag * pace * plugins_step;
        let lost = -libm::expm1(-constants);
        let excess = if lost.abs() < SMALL {
            0.5
        } else {
            (constants / lost - 1.0) / lost
        };
        let gain = 1.0 + lost * excess;
        let (acceleration, lead) = (acceleration / gain, plugins_step * (gain - excess));
        Flight {
            velocity: ((velocity - acceleration * lead) / ((1.0 - lost) * gain)).as_vec3(),
            acceleration: acceleration.as_vec3(),
            drag: (drag * pace / gain) as f32,
        }
    }
}

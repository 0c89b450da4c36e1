//! The result of testing one pair.

use crate::geometry::{Approach, Body, Encounter, Impact, PredictionVector, Touching};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome<V: PredictionVector> {
    /// Neither a hit nor a near miss within the horizon.
    Clear,
    /// The bodies pass within the margin without colliding.
    NearMiss(Approach),
    /// The bodies' first contact, and their closest approach during it.
    Hit(Impact<V>, Approach),
}

impl<V: PredictionVector> Outcome<V> {
    /// The outcome for two balls on straight lines. With a negative `margin`, no near miss is sought.
    #[inline(always)]
    pub fn of_lines(
        a: &Body<V>,
        b: &Body<V>,
        horizon: f32,
        margin: f32,
        touching: Touching,
    ) -> Self {
        let encounter = Encounter::new(a, b);
        if let Some(impact) = encounter.impact(horizon, touching) {
            return Self::Hit(impact, encounter.approach());
        }
        if margin < 0.0 {
            return Self::Clear;
        }
        let approach = encounter.approach();
        let misses =
            approach.clearance > 0.0 || (approach.clearance == 0.0 && touching == Touching::Misses);
        let is_near = misses
            && approach.clearance <= margin
            && approach.time > 0.0
            && approach.time <= horizon;
        if is_near {
            Self::NearMiss(approach)
        } else {
            Self::Clear
        }
    }
}

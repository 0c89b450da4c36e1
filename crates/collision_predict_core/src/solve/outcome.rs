//! What is to come of one pair.

use crate::geometry::{Approach, Body, Encounter, Impact, PredictionVector, Touching};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Outcome<V: PredictionVector> {
    Clear,
    NearMiss(Approach),
    /// Their first contact.
    Hit(Impact<V>, Approach),
}

impl<V: PredictionVector> Outcome<V> {
    /// For two balls on straight lines. A negative `margin` is none.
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

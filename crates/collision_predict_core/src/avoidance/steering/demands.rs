//! What the things around a craft ask of its velocity.
//!
//! A *wish* is a half-space that costs the square of how far it is overstepped, so that wishes which cannot all be met
//! give a compromise that changes smoothly. A *rule* is one that is never overstepped while there is any way not to.

use super::request::Choice;
use crate::geometry::{Envelope, HalfSpace, PredictionVector, WideVector};

#[derive(Clone, Copy)]
pub(super) struct Wish<W> {
    pub half_space: HalfSpace<W>,
    /// That of the preferred velocity is 1.
    pub weight: f64,
    /// By how much it can be overstepped before that means a touch.
    pub leeway: f64,
}

#[derive(Default)]
pub(super) struct Demands<W> {
    /// What takes the place of its preferred velocity.
    pub way_round: Option<W>,
    /// Where they conflict, the earlier wins.
    pub rules: Vec<HalfSpace<W>>,
    /// Those for the sake of bodies that do not steer.
    pub wishes: Vec<Wish<W>>,
    /// Whether it is in trouble that those do not show.
    pub is_in_doubt: bool,
}

impl<W: WideVector> Demands<W> {
    #[inline]
    pub fn clear(&mut self) {
        self.rules.clear();
        self.wishes.clear();
        (self.way_round, self.is_in_doubt) = (None, false);
    }

    /// The nearest velocity to `target` that obeys the rules.
    #[inline]
    pub fn answer<V: PredictionVector<Wide = W>>(
        &mut self,
        target: W,
        limits: &Envelope<W>,
    ) -> Choice<V> {
        let (velocity, is_obeyed) = limits.nearest_or_least_bad(target, &mut self.rules);
        // Numbers at the very ends of the range of an `f32` may overflow.
        if !V::narrow(velocity).all_finite() {
            return Choice::holding(V::narrow(limits.present));
        }
        let is_met = self
            .wishes
            .iter()
            .all(|wish| wish.half_space.excess(velocity) <= wish.leeway);
        Choice {
            velocity: limits.rounded(velocity),
            is_clear: is_obeyed && is_met && !self.is_in_doubt,
            is_chosen: true,
        }
    }
}

//! The constraints that the bodies around a craft put on its velocity. Each is a half-space of velocities.
//!
//! A *wish* is a soft constraint. Breaking it costs the square of the excess, so wishes that cannot all be met give a compromise
//! that changes smoothly. A *rule* is a hard constraint, which is broken only if no velocity obeys it.

use super::push::Push;
use super::request::Choice;
use crate::geometry::{Envelope, HalfSpace, Nearness, PredictionVector, WideVector};
use crate::support::id::Id;

/// A soft constraint.
#[derive(Clone, Copy)]
pub(super) struct Wish<W> {
    pub half_space: HalfSpace<W>,
    /// How much it counts, where staying near the preferred velocity counts 1.
    pub weight: f64,
}

/// A body that the craft wishes to dodge.
#[derive(Clone, Copy)]
pub(super) struct Dodged<W> {
    /// The craft's body, and then the other.
    pub ids: [Id; 2],
    /// The velocities that keep the margin. Any other velocity may or may not lead to a hit.
    pub safe: HalfSpace<W>,
    pub horizon: f32,
}

/// One thread's scratch buffers, for the bodies that do not steer.
#[derive(Default)]
pub(super) struct ObstacleBuffers<W> {
    pub slots: Vec<u32>,
    pub near: Vec<Nearness<W>>,
}

/// What the walls do to a craft.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hindrance {
    #[default]
    None,
    /// One of them is near enough to limit where the craft can go.
    Near,
    /// One of them keeps the craft from its preferred velocity.
    InTheWay,
}

/// The constraints on one craft for one tick.
#[derive(Default)]
pub(super) struct Demands<W> {
    /// The velocity of a detour, which replaces the preferred velocity.
    pub way_round: Option<W>,
    /// Where two rules conflict, the earlier one wins.
    pub rules: Vec<HalfSpace<W>>,
    /// The wishes due to bodies that do not steer. Those due to neighbours go straight into the `Compromise`.
    pub wishes: Vec<Wish<W>>,
    pub dodged: Vec<Dodged<W>>,
    /// Whether the craft may be unsafe even if it meets all these constraints, as when it overlaps a body or a search was cut
    /// off.
    pub is_in_doubt: bool,
    pub hindrance: Hindrance,
    /// The push that is due soonest.
    pub push: Option<Push>,
    /// If there is one, the velocity that the craft falls back on if its rules leave it no other.
    pub forced: Option<W>,
}

impl<W: WideVector> Demands<W> {
    #[inline]
    pub fn clear(&mut self) {
        self.rules.clear();
        self.wishes.clear();
        self.dodged.clear();
        (self.push, self.forced) = (None, None);
        (self.way_round, self.is_in_doubt, self.hindrance) = (None, false, Hindrance::None);
    }

    /// Loosens the rules to admit a `forced` velocity, if no velocity obeys them all. Otherwise the craft would fling itself sideways to
    /// break them a little less, although the neighbours ahead of it are backing away too.
    #[cold]
    fn make_room_for(&mut self, forced: W, limits: &Envelope<W>) {
        if limits.nearest(forced, &self.rules).is_none() {
            self.rules
                .iter_mut()
                .for_each(|rule| rule.offset = rule.offset.max(rule.normal.dot(forced)));
            self.is_in_doubt = true;
        }
    }

    /// Chooses the velocity nearest to `target` that is within the `limits` and obeys the rules.
    #[inline(always)]
    pub fn answer<V: PredictionVector<Wide = W>>(
        &mut self,
        target: W,
        limits: &Envelope<W>,
    ) -> Choice<V> {
        if let Some(forced) = self.forced {
            self.make_room_for(forced, limits);
        }
        let (velocity, is_obeyed) = limits.nearest_or_least_bad(target, &mut self.rules);
        // Numbers at the very ends of the range of an `f32` may overflow.
        if !V::narrow(velocity).all_finite() {
            return Choice::holding(V::narrow(limits.present));
        }
        Choice {
            velocity: limits.rounded(velocity),
            is_clear: is_obeyed && !self.is_in_doubt,
            is_chosen: true,
        }
    }
}

//! One body, as the plain numbers that every later stage works from.

use bevy_ecs::entity::Entity;

use crate::broad_phase::{Filter, Proxy};
use crate::geometry::{Body, PredictionVector};

/// A valid body, and the rules for pairing it. The default is a vacant slot, and never pairs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct BodyRecord<V: PredictionVector> {
    /// A pair is searched to the larger of its horizons.
    pub horizon: f32,
    /// Its shape and motion, in world space.
    pub ball: Body<V>,
    pub filter: Filter,
    /// How near a miss matters. Negative if none does.
    pub margin: f32,
    pub entity: Entity,
}

/// The [`BodyRecord::margin`] of a body that has none.
pub(super) const NO_MARGIN: f32 = -1.0;

impl<V: PredictionVector> Default for BodyRecord<V> {
    fn default() -> Self {
        Self {
            horizon: 0.0,
            ball: Body::default(),
            filter: Filter::default(),
            margin: NO_MARGIN,
            entity: Entity::PLACEHOLDER,
        }
    }
}

impl<V: PredictionVector> BodyRecord<V> {
    #[inline(always)]
    pub fn has_margin(&self) -> bool {
        self.margin >= 0.0
    }

    pub fn is_vacant(&self) -> bool {
        self.entity == Entity::PLACEHOLDER
    }

    /// Whether it is scenery that does not look ahead.
    pub fn is_blind(&self) -> bool {
        self.filter.craft == Filter::SCENERY && self.horizon == 0.0
    }

    /// What stands for it in the broad phase: its ball, widened by its margin.
    #[inline(always)]
    pub fn proxy(&self) -> Proxy<V> {
        let radius = self.ball.radius + self.margin.max(0.0);
        Proxy {
            ball: Body {
                radius,
                ..self.ball
            },
            horizon: self.horizon,
            filter: self.filter,
        }
    }

    /// `radius` is the one before any scale, as it is below.
    #[inline(always)]
    pub(super) fn is_valid(&self, radius: f32) -> bool {
        self.ball.is_valid() & (radius >= 0.0) & (self.horizon >= 0.0)
    }

    /// Whether `new` is this valid record in another place, and so is valid too.
    #[inline(always)]
    pub(super) fn has_only_moved(&self, new: &Self, radius: f32) -> bool {
        self.has_course_of(new) && radius >= 0.0 && new.ball.position.taxicab() <= f32::MAX
    }

    /// Whether the two are alike in all but position.
    #[inline(always)]
    fn has_course_of(&self, other: &Self) -> bool {
        // As integers, so that all the fields take one branch between them.
        let differ = |a: f32, b: f32| a.to_bits() ^ b.to_bits();
        let (ours, theirs) = (self.filter, other.filter);
        let rules = (ours.memberships ^ theirs.memberships)
            | (ours.filters ^ theirs.filters)
            | (ours.craft ^ theirs.craft);
        let sizes = differ(self.ball.radius, other.ball.radius)
            | differ(self.horizon, other.horizon)
            | differ(self.margin, other.margin);
        (0..V::AXES).fold(rules | sizes, |bits, axis| {
            bits | differ(self.ball.velocity[axis], other.ball.velocity[axis])
        }) == 0
    }
}

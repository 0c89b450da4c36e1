//! One body, as the plain numbers that every later stage works from.

use crate::support::id::Id;

use crate::geometry::{Body, PredictionVector};
use crate::index::{Filter, Proxy};

/// A valid body, and the rules for pairing it. The default is a vacant slot, and never pairs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BodyRecord<V: PredictionVector> {
    /// How many seconds ahead the body looks. A pair is searched to the larger of its two horizons.
    pub horizon: f32,
    /// The body in world space, or a ball that bounds its shape.
    pub ball: Body<V>,
    /// What it may pair with.
    pub filter: Filter,
    /// The widest gap that counts as a near miss, or [`NO_MARGIN`].
    pub margin: f32,
    /// The body's id.
    pub id: Id,
}

/// The [`BodyRecord::margin`] of a body that has none.
pub const NO_MARGIN: f32 = -1.0;

impl<V: PredictionVector> Default for BodyRecord<V> {
    fn default() -> Self {
        Self {
            horizon: 0.0,
            ball: Body::default(),
            filter: Filter::default(),
            margin: NO_MARGIN,
            id: Id::NONE,
        }
    }
}

impl<V: PredictionVector> BodyRecord<V> {
    #[inline(always)]
    pub(crate) fn has_margin(&self) -> bool {
        self.margin >= 0.0
    }

    pub(crate) fn is_vacant(&self) -> bool {
        self.id == Id::NONE
    }

    /// Whether it is scenery that does not look ahead.
    pub fn is_blind(&self) -> bool {
        self.filter.craft == Filter::SCENERY && self.horizon == 0.0
    }

    /// The body's stand-in in the broad phase, which is its ball widened by its margin.
    #[inline(always)]
    pub(crate) fn proxy(&self) -> Proxy<V> {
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

    #[inline(always)]
    pub(super) fn is_valid(&self) -> bool {
        self.ball.is_valid() & (self.horizon >= 0.0)
    }

    /// Makes the record differ from every valid one, so that whatever is written over it counts as altered.
    #[inline(always)]
    pub(super) fn invalidate(&mut self) {
        // Records are compared bit by bit, so this must be a NaN that no game will produce.
        self.horizon = f32::from_bits(u32::MAX - 1);
    }

    /// Whether `new` is this valid record at another finite position, and so is valid too.
    #[inline(always)]
    pub(super) fn has_only_moved(&self, new: &Self) -> bool {
        self.equals_but_for_position(new) && new.ball.position.taxicab() <= f32::MAX
    }

    /// Whether the two records are equal in everything but position.
    #[inline(always)]
    pub(super) fn equals_but_for_position(&self, other: &Self) -> bool {
        // Fields that lie side by side are compared as one integer.
        let words = |it: &Self| {
            let (Self { ball, filter, .. }, join) = (it, |low: u32, high: u32| {
                u64::from(low) | u64::from(high) << 32
            });
            let third = if V::AXES == 3 {
                ball.velocity[2].to_bits()
            } else {
                0
            };
            [
                join(ball.velocity[0].to_bits(), ball.velocity[1].to_bits()),
                u64::from(third),
                u64::from(ball.radius.to_bits()),
                u64::from(it.horizon.to_bits()),
                join(filter.memberships, filter.filters),
                join(filter.craft, it.margin.to_bits()),
            ]
        };
        words(self)
            .into_iter()
            .zip(words(other))
            .all(|(ours, theirs)| ours == theirs)
    }
}

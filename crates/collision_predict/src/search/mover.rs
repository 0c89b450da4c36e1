//! A body as the search sees it.

use crate::geometry::{Body, PredictionVector};

/// Who may pair with whom. A group's filter admits whatever any member's does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Filter {
    pub memberships: u32,
    pub filters: u32,
    /// Bodies of one craft never pair.
    pub craft: u32,
}

impl Filter {
    /// The craft of all scenery.
    pub const SCENERY: u32 = u32::MAX;
    /// The craft of a group whose members differ, or of a body that belongs to none.
    pub const NO_CRAFT: u32 = u32::MAX - 1;

    /// Whether the layers allow any pair at all.
    #[inline]
    pub fn is_active(self) -> bool {
        (self.memberships != 0) & (self.filters != 0)
    }

    #[inline]
    pub fn admits(self, other: Self) -> bool {
        (self.memberships & other.filters != 0)
            & (other.memberships & self.filters != 0)
            & ((self.craft != other.craft) | (self.craft == Self::NO_CRAFT))
    }
}

/// A valid body, and the rules for pairing it. The default is a vacant slot, and never pairs.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Mover<V: PredictionVector> {
    /// A pair is searched to the larger of its horizons.
    pub horizon: f32,
    pub body: Body<V>,
    pub filter: Filter,
    /// How near a miss matters. Negative if none does.
    pub margin: f32,
    /// The caller's name for the body. It travels with the numbers, to save a cache miss.
    pub id: u64,
}

impl<V: PredictionVector> Mover<V> {
    pub const NO_MARGIN: f32 = -1.0;

    #[inline(always)]
    pub fn has_margin(&self) -> bool {
        self.margin >= 0.0
    }

    /// How far from its centre the body matters.
    #[inline(always)]
    pub(super) fn reach(&self) -> f32 {
        self.body.radius + self.margin.max(0.0)
    }

    /// The same path as a body that set out `age` seconds ago, as wide as its reach and the rounding.
    #[inline(always)]
    pub(super) fn rewound(&self, age: f32) -> Self {
        let Body {
            position, velocity, ..
        } = self.body;
        let travel = velocity * age;
        let rounding =
            (position.taxicab() + travel.taxicab() + self.reach()) * (2.0 * f32::EPSILON);
        Self {
            body: Body::new(position - travel, velocity, self.reach() + rounding),
            horizon: (self.horizon + age) * (1.0 + 2.0 * f32::EPSILON),
            ..*self
        }
    }

    /// Whether the two are alike in all but position.
    #[inline(always)]
    pub fn has_course_of(&self, other: &Self) -> bool {
        // As integers, so that all the fields take one branch between them.
        let differ = |a: f32, b: f32| a.to_bits() ^ b.to_bits();
        let (ours, theirs) = (self.filter, other.filter);
        let rules = (ours.memberships ^ theirs.memberships)
            | (ours.filters ^ theirs.filters)
            | (ours.craft ^ theirs.craft);
        let sizes = differ(self.body.radius, other.body.radius)
            | differ(self.horizon, other.horizon)
            | differ(self.margin, other.margin);
        (0..V::AXES).fold(rules | sizes, |bits, axis| {
            bits | differ(self.body.velocity[axis], other.body.velocity[axis])
        }) == 0
    }
}

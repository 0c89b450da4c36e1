//! Collision filtering by layers and crafts.

/// Who may pair with whom. A group's filter admits whatever any member's does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// The layers that it is on, one to a bit.
    pub memberships: u32,
    /// The layers that it may pair with.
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
    pub(crate) fn admits(self, other: Self) -> bool {
        (self.memberships & other.filters != 0)
            & (other.memberships & self.filters != 0)
            & ((self.craft != other.craft) | (self.craft == Self::NO_CRAFT))
    }
}

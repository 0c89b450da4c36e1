//! Collision filtering by layers and crafts.

/// Decides which bodies may pair. The filter of a group, such as a node of a tree, admits whatever any member's filter admits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// The layers that the body is on, with a bit for each layer.
    pub memberships: u32,
    /// The layers that the body may pair with.
    pub filters: u32,
    /// The number of the body's craft. Bodies of one craft never pair.
    pub craft: u32,
}

impl Filter {
    /// The craft number that all scenery shares, so that scenery never pairs with scenery.
    pub const SCENERY: u32 = u32::MAX;
    /// The craft number of a body that belongs to no craft, or of a group whose members belong to several. It never prevents a
    /// pair.
    pub const NO_CRAFT: u32 = u32::MAX - 1;

    /// Whether the layers allow any pair at all.
    #[inline]
    pub fn is_active(self) -> bool {
        (self.memberships != 0) & (self.filters != 0)
    }

    /// Whether the two may pair: each is on a layer that the other accepts, and they are not of the same craft.
    #[inline]
    pub(crate) fn admits(self, other: Self) -> bool {
        (self.memberships & other.filters != 0)
            & (other.memberships & self.filters != 0)
            & ((self.craft != other.craft) | (self.craft == Self::NO_CRAFT))
    }
}

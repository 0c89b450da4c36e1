//! Whether a search or a query left anything out because of a limit on its work.

use core::ops::{BitOr, BitOrAssign, ControlFlow};

/// How complete an answer is. The variants run from best to worst, and `|` gives the worse of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    /// Nothing is missing.
    #[default]
    Whole,
    /// Every candidate pair was found, but some took too much work to solve. Only the results of those pairs are missing.
    Unresolved,
    /// The search stopped at a limit, so any pair may be missing.
    CutOff,
}

impl Completeness {
    /// Whether nothing is missing.
    pub fn is_whole(self) -> bool {
        self == Self::Whole
    }

    /// The completeness of a search that found `count` items, and that stops once it has more than `limit`.
    pub(crate) fn within(count: usize, limit: usize) -> Self {
        if count <= limit {
            Self::Whole
        } else {
            Self::CutOff
        }
    }
}

/// A search that breaks off has left something out.
impl<T> From<ControlFlow<(), T>> for Completeness {
    fn from(flow: ControlFlow<(), T>) -> Self {
        if flow.is_continue() {
            Self::Whole
        } else {
            Self::CutOff
        }
    }
}

impl BitOr for Completeness {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.max(other)
    }
}

impl BitOrAssign for Completeness {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

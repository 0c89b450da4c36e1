//! How complete an answer is.

use core::ops::{BitOr, BitOrAssign, ControlFlow};

/// How complete an answer is. The `|` of two parts is the worse of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    /// Nothing is missing.
    #[default]
    Whole,
    /// Every pair was found, but some took too much work to follow to the end. Only their results are missing.
    Unresolved,
    /// The search stopped at a limit, so any pair may be missing.
    CutOff,
}

impl Completeness {
    /// Whether nothing is missing.
    pub fn is_whole(self) -> bool {
        self == Self::Whole
    }

    /// That of a search which has found `count` things, and stops past the `limit`.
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

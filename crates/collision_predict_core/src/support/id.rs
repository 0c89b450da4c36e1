//! The name by which the core knows a body or a craft.

use core::hash::{Hash, Hasher};

use bevy_platform::{collections::HashMap, hash::PassHash};

/// Names a body, a craft or an ancestor of scenery. The plugin makes one from each `Entity`.
///
/// No two things that exist at once have the same index, and indices are small enough to index a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u64);

impl Id {
    /// Names nothing. It is what Bevy's `Entity::PLACEHOLDER` becomes.
    pub const NONE: Self = Self::new(u32::MAX - 1, 0);

    /// Makes an id. The `generation` tells apart things that have had the same `index` at different times.
    #[inline(always)]
    pub const fn new(index: u32, generation: u32) -> Self {
        Self((generation as u64) << 32 | index as u64)
    }

    /// The index that it was made with.
    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0 as u32
    }

    /// The generation that it was made with.
    #[inline(always)]
    pub const fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

impl Hash for Id {
    /// The low half of the hash is the index itself, so consecutive ids land in consecutive buckets of an `IdMap`. The high
    /// half is scrambled by Fibonacci hashing.
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.wrapping_mul(0x9e37_79b9_0000_0001));
    }
}

/// A hash map whose keys are ids.
pub(crate) type IdMap<T> = HashMap<Id, T, PassHash>;

/// Maps an old id to its replacement, after a rollback has respawned entities.
pub type IdMapper<'a> = &'a mut dyn FnMut(Id) -> Id;

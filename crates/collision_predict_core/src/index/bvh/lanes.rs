//! What leaves and nodes share: eight filters side by side for SIMD, and an iterator over the bits of a test's result.

use fearless_simd::{mask32x8, prelude::*, u32x8};

use crate::index::filter::Filter;
pub(super) use crate::support::parallel::LANES;

/// A [`Filter`] for each lane. A lane with no memberships is empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Filters {
    memberships: [u32; LANES],
    filters: [u32; LANES],
    craft: [u32; LANES],
}

impl Filters {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Filter {
        Filter {
            memberships: self.memberships[lane],
            filters: self.filters[lane],
            craft: self.craft[lane],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, filter: Filter) {
        self.memberships[lane] = filter.memberships;
        self.filters[lane] = filter.filters;
        self.craft[lane] = filter.craft;
    }

    /// Empties the lanes from `count` on.
    #[inline(always)]
    pub fn truncate(&mut self, count: usize) {
        self.memberships
            .iter_mut()
            .skip(count)
            .for_each(|memberships| *memberships = 0);
    }

    /// The filter that admits whatever any lane does.
    #[inline(always)]
    pub fn whole(&self) -> Filter {
        let union = |masks: &[u32; LANES]| masks.iter().fold(0, |all, mask| all | mask);
        let one_craft = self.craft == [self.craft[0]; LANES];
        Filter {
            memberships: union(&self.memberships),
            filters: union(&self.filters),
            craft: if one_craft {
                self.craft[0]
            } else {
                Filter::NO_CRAFT
            },
        }
    }

    /// The lanes that may not pair with `probe`.
    #[inline(always)]
    pub fn exclude<S: Simd>(&self, simd: S, probe: Filter) -> mask32x8<S> {
        let unseen = (u32x8::load_array_ref(simd, &self.memberships) & probe.filters).simd_eq(0);
        let unseeing = (u32x8::load_array_ref(simd, &self.filters) & probe.memberships).simd_eq(0);
        let same_craft = u32x8::load_array_ref(simd, &self.craft).simd_eq(probe.craft)
            & !u32x8::splat(simd, probe.craft).simd_eq(Filter::NO_CRAFT);
        unseen | unseeing | same_craft
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let position = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

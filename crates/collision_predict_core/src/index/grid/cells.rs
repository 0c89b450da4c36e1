//! How space is cut into cells, and which of them a proxy sweeps through.

use core::marker::PhantomData;

use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;

/// The rounding error in one coordinate of a box is below this share of the numbers that went into it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// Adding this to a number leaves the nearest integer in the low bits of the sum, which is faster than a saturating cast.
const LAST_BIT_IS_ONE: f32 = (3 << 22) as f32;
/// Rounding with [`LAST_BIT_IS_ONE`] works for any coordinate within this many cells of the origin.
const FURTHEST_CELL: f32 = (1 << 21) as f32;

/// The bits that each axis has in a cell's number, in 2D and in 3D. Coordinates that need more bits wrap around.
const BITS_PER_AXIS: [u32; 2] = [14, 9];
/// The most cells that a box may span on one axis. Two overlapping boxes then span too few cells for the numbers to wrap around.
const MOST_CELLS_ALONG: u32 = 256;
/// A box with more cells than this is cheaper to test against every proxy.
const MOST_CELLS: u32 = 1024;
/// The multiplier for Fibonacci hashing: 2³² divided by the golden ratio. It is odd, so different cell numbers get different
/// hashes.
const SCATTER: u32 = 0x9e37_79b9;

/// One proxy in one cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// The high 28 bits are the hash of the cell. Bit 3 says whether the proxy is passive. Bits 0 to 2 say, for each axis,
    /// whether the proxy's box began in an earlier cell.
    bits: u32,
    pub slot: u32,
}

impl Entry {
    /// The number of low bits that hold flags.
    const FLAGS: u32 = 4;
    const IS_PASSIVE: u32 = 0b1000;
    const BEGAN_EARLIER: u32 = 0b111;

    /// Skips the top `skipped` bits of the cell's hash, and returns the next `bits` bits.
    #[inline(always)]
    pub fn hash(self, skipped: u32, bits: u32) -> usize {
        let hash = (self.bits >> Self::FLAGS << Self::FLAGS) << skipped;
        (u64::from(hash) << bits >> u32::BITS) as usize
    }

    #[inline(always)]
    pub fn is_passive(self) -> bool {
        self.bits & Self::IS_PASSIVE != 0
    }

    /// Whether the two entries are in the same cell, and that cell should report their pair. Two boxes may share many cells, and
    /// only the lowest of those reports the pair.
    #[inline(always)]
    pub fn owns_pair_with(self, other: Self) -> bool {
        ((self.bits ^ other.bits) >> Self::FLAGS) | (self.bits & other.bits & Self::BEGAN_EARLIER)
            == 0
    }
}

/// The cells that a box overlaps.
#[derive(Clone, Copy)]
pub(super) struct Cover<V> {
    /// The entry for the cell that is lowest on every axis.
    first: Entry,
    /// How many cells the box spans along each axis, beyond the first.
    more: [u32; 3],
    dimension: PhantomData<V>,
}

impl<V: PredictionVector> Cover<V> {
    /// What a step along an axis adds to a cell's hash.
    #[inline(always)]
    fn stride(axis: usize) -> u32 {
        SCATTER.wrapping_shl(Entry::FLAGS + BITS_PER_AXIS[V::AXES - 2] * axis as u32)
    }

    /// The entry for the next cell along `axis`.
    #[inline(always)]
    fn step(entry: Entry, axis: usize) -> Entry {
        Entry {
            bits: entry.bits.wrapping_add(Self::stride(axis)) | 1 << axis,
            ..entry
        }
    }

    /// Whether the box spans at most two cells along each axis, as most boxes do.
    #[inline(always)]
    pub fn is_small(self) -> bool {
        self.more[0] | self.more[1] | self.more[2] <= 1
    }

    /// Writes the entries of a [small](Self::is_small) box without branching, and returns how many there are. `room` must hold
    /// four entries in 2D, and eight in 3D.
    #[inline(always)]
    pub fn corners(self, room: &mut [Entry]) -> usize {
        let (room, mut count) = (&mut room[..1 << V::AXES], 0);
        for corner in 0..1 << V::AXES {
            let (mut entry, mut is_own) = (self.first, 1);
            for axis in (0..V::AXES).filter(|axis| corner >> axis & 1 == 1) {
                (entry, is_own) = (Self::step(entry, axis), is_own & self.more[axis]);
            }
            room[count] = entry;
            count += is_own as usize;
        }
        count
    }

    /// Gives `visit` an entry for each cell.
    #[inline(always)]
    pub fn entries(self, mut visit: impl FnMut(Entry)) {
        let along = |first: Entry, axis: usize| {
            (0..self.more[axis] + 1).scan(first, move |next, _| {
                Some(core::mem::replace(next, Self::step(*next, axis)))
            })
        };
        along(self.first, 2)
            .for_each(|layer| along(layer, 1).for_each(|row| along(row, 0).for_each(&mut visit)));
    }
}

/// The layout of the grid. It affects only speed, as long as the cell size and the span are finite and not negative.
#[derive(Clone, Copy, Default)]
pub(super) struct Cells<V> {
    /// The velocity of the grid itself. Moving along with the proxies keeps their boxes small.
    pub velocity: V,
    /// Each box encloses its proxy for this many seconds.
    pub span: f32,
    /// The cells per world unit: the reciprocal of a cell's side.
    pub per_unit: f32,
}

impl<V: PredictionVector> Cells<V> {
    /// The cells that a proxy's box overlaps. Returns `None` for an outsider: a proxy whose horizon is longer than the span, or
    /// whose box is too large or too far from the origin.
    #[inline(always)]
    pub fn cover(&self, proxy: &Proxy<V>, slot: u32, is_passive: bool) -> Option<Cover<V>> {
        let (start, radius) = (proxy.ball.position, proxy.ball.radius);
        let travel = (proxy.ball.velocity - self.velocity) * self.span;
        let size = start.taxicab() + travel.taxicab() + radius;
        let half_width = radius + size * ROUNDING + f32::MIN_POSITIVE;
        let fits = (size * self.per_unit < FURTHEST_CELL) & (proxy.horizon <= self.span);

        let cell = |at: f32| (at * self.per_unit + LAST_BIT_IS_ONE).to_bits();
        let (mut bits, mut more) = (u32::from(is_passive) * Entry::IS_PASSIVE, [0; 3]);
        for axis in 0..V::AXES {
            let [from, to] = [start[axis], start[axis] + travel[axis]];
            let low = cell(if from < to { from } else { to } - half_width);
            let high = cell(if from > to { from } else { to } + half_width);
            bits = bits.wrapping_add(low.wrapping_mul(Cover::<V>::stride(axis)));
            more[axis] = high.wrapping_sub(low);
        }
        let cover = Cover {
            first: Entry { bits, slot },
            more,
            dimension: PhantomData,
        };
        let is_bounded = || {
            more[0] | more[1] | more[2] < MOST_CELLS_ALONG
                && (more[0] + 1) * (more[1] + 1) * (more[2] + 1) <= MOST_CELLS
        };
        (fits && (cover.is_small() || is_bounded())).then_some(cover)
    }
}

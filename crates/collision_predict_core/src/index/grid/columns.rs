//! The proxies of one bin as a structure of arrays, and the SIMD test of one proxy against sixteen.
//!
//! Lengths are scaled so that a strip is about 1 wide, and times so that the span is 1. So nothing overflows, and whatever
//! underflows is negligible.

use fearless_simd::{f32x16, prelude::*};

use super::strips::{Entry, Strips};
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;
use crate::support::buffers::prefetch;

/// The proxies in one vector test. At the best width of a strip, most entries overlap no more than this many later ones.
pub(super) const WIDTH: usize = 16;
/// For two proxies that touch, the error in the computed closest approach is below this share of their travel and radii.
const ROUNDING: f32 = 32.0 * f32::EPSILON;
/// Each radius is increased by this much to cover underflow.
const SMALL: f32 = 1e-15;
/// A proxy is prefetched this many entries before it is copied.
const PREFETCH_AHEAD: usize = 48;

/// The buffer behind [`Rows`].
#[derive(Default)]
pub(in crate::index) struct Columns {
    /// Eight columns, one after another. Each has room to load a whole vector after its last row.
    numbers: Vec<f32>,
}

/// The scaled proxies of a bin, with a row for each entry. In 2D the third column of `start` and `travel` is unused.
pub(super) struct Rows<'a> {
    start: [&'a [f32]; 3],
    travel: [&'a [f32]; 3],
    radius: &'a [f32],
    horizon: &'a [f32],
}

impl Columns {
    /// Copies and scales the proxy of each of the `entries` into a row.
    #[inline(always)]
    pub fn fill<V: PredictionVector>(
        &mut self,
        entries: &[Entry],
        proxies: &[Proxy<V>],
        strips: &Strips<V>,
    ) -> Rows<'_> {
        let (count, len) = (entries.len(), entries.len() + WIDTH);
        // A stride of an odd number of cache lines keeps the columns from competing for the same cache sets.
        let stride = (len.div_ceil(WIDTH) | 1) * WIDTH;
        if self.numbers.len() < 8 * stride {
            self.numbers.resize(8 * stride, 0.0);
        }
        let mut columns = self.numbers.chunks_exact_mut(stride);
        let mut column = || &mut columns.next().unwrap_or_default()[..len];
        let (radius, horizon) = (column(), column());
        let (start, travel) = (
            [column(), column(), column()],
            [column(), column(), column()],
        );
        entries
            .iter()
            .take(PREFETCH_AHEAD)
            .for_each(|entry| prefetch(proxies, entry.slot as usize));
        for (row, entry) in entries.iter().enumerate() {
            entries
                .get(row + PREFETCH_AHEAD)
                .inspect(|entry| prefetch(proxies, entry.slot as usize));
            let proxy = &proxies[entry.slot as usize];
            for axis in 0..V::AXES {
                start[axis][row] = proxy.ball.position[axis];
                travel[axis][row] = proxy.ball.velocity[axis];
            }
            (radius[row], horizon[row]) = (proxy.ball.radius, proxy.horizon);
        }

        // A power of two scales without rounding.
        let scale = f32::from_bits(strips.per_unit.to_bits() & f32::INFINITY.to_bits());
        let (span, per_span) = (strips.span, (1.0 + ROUNDING) / strips.span);
        for (radius, horizon) in radius[..count].iter_mut().zip(&mut *horizon) {
            *radius = *radius * scale * (1.0 + 2.0 * ROUNDING) + SMALL;
            *horizon = (*horizon * per_span).min(1.0);
        }
        for axis in 0..V::AXES {
            let common = strips.velocity[axis];
            for ((start, travel), radius) in start[axis][..count]
                .iter_mut()
                .zip(&mut *travel[axis])
                .zip(&mut *radius)
            {
                (*start, *travel) = (*start * scale, (*travel - common) * span * scale);
                *radius += travel.abs() * ROUNDING;
            }
        }
        let ([x, y, z], [dx, dy, dz]) = (start, travel);
        Rows {
            start: [x, y, z],
            travel: [dx, dy, dz],
            radius,
            horizon,
        }
    }
}

impl Rows<'_> {
    /// Tests row `own` against the [`WIDTH`] rows from `first`. Bit `i` is set if it may touch row `first + i` within the larger of
    /// their horizons. The bits for rows past the last entry are meaningless.
    #[inline(always)]
    pub fn touching<V: PredictionVector, S: Simd>(&self, simd: S, own: usize, first: usize) -> u32 {
        let zero = f32x16::splat(simd, 0.0);
        let (mut offset, mut travel) = ([zero; 3], [zero; 3]);
        let (mut closing, mut speed_squared) = (zero, zero + f32::MIN_POSITIVE);
        for axis in 0..V::AXES {
            let [ours, theirs] = sides(simd, self.start[axis], own, first);
            offset[axis] = theirs - ours;
            let [ours, theirs] = sides(simd, self.travel[axis], own, first);
            travel[axis] = ours - theirs;
            closing = offset[axis].mul_add(travel[axis], closing);
            speed_squared = travel[axis].mul_add(travel[axis], speed_squared);
        }
        let [ours, theirs] = sides(simd, self.horizon, own, first);
        let (time, mut nearest) = (
            (closing / speed_squared).max(zero).min(ours.max(theirs)),
            zero,
        );
        for axis in 0..V::AXES {
            let gap = travel[axis].mul_sub(time, offset[axis]);
            nearest = gap.mul_add(gap, nearest);
        }
        let [ours, theirs] = sides(simd, self.radius, own, first);
        let radii = ours + theirs;
        nearest.simd_le(radii * radii).to_bitmask() as u32
    }
}

/// Loads both sides of a test from one column: row `own` in every lane, and the [`WIDTH`] rows from `first`.
#[inline(always)]
fn sides<S: Simd>(simd: S, column: &[f32], own: usize, first: usize) -> [f32x16<S>; 2] {
    [
        f32x16::splat(simd, column[own]),
        f32x16::from_slice(simd, &column[first..first + WIDTH]),
    ]
}

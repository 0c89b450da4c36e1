//! The proxies of one bin as a structure of arrays, and the SIMD test of four proxies against sixteen.
//!
//! Lengths are scaled so that a cell is about 1 wide, and times so that the span is 1. So nothing overflows, and whatever
//! underflows is negligible.

use fearless_simd::{f32x16, prelude::*};

use super::cells::{Cells, Entry};
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;
use crate::support::buffers::prefetch;

/// The number of `f32`s in an AVX-512 register, which is about half of the proxies in a cell.
pub(super) const WIDTH: usize = 16;
/// Each step of a test depends on the step before, so this many tests are interleaved to keep the processor busy.
pub(super) const HEIGHT: usize = 4;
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
        cells: &Cells<V>,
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
        let scale = f32::from_bits(cells.per_unit.to_bits() & f32::INFINITY.to_bits());
        let (span, per_span) = (cells.span, (1.0 + ROUNDING) / cells.span);
        for (radius, horizon) in radius[..count].iter_mut().zip(&mut *horizon) {
            *radius = *radius * scale * (1.0 + 2.0 * ROUNDING) + SMALL;
            *horizon = (*horizon * per_span).min(1.0);
        }
        for axis in 0..V::AXES {
            let common = cells.velocity[axis];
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
    /// Tests the [`HEIGHT`] rows from `own` against the [`WIDTH`] rows from `first`. Bit `i * WIDTH + j` is set if rows `own + i`
    /// and `first + j` may touch within the larger of their horizons. The bits for rows past the last entry are meaningless.
    #[inline(always)]
    pub fn touching<V: PredictionVector, S: Simd>(&self, simd: S, own: usize, first: usize) -> u64 {
        let zero = f32x16::splat(simd, 0.0);
        let (mut offset, mut travel) = ([[zero; HEIGHT]; 3], [[zero; HEIGHT]; 3]);
        let (mut closing, mut speed_squared) = ([zero; HEIGHT], [zero + f32::MIN_POSITIVE; HEIGHT]);
        for axis in 0..V::AXES {
            let (starts, own_starts) = block(simd, self.start[axis], own, first);
            let (travels, own_travels) = block(simd, self.travel[axis], own, first);
            for row in 0..HEIGHT {
                offset[axis][row] = starts - own_starts[row];
                travel[axis][row] = f32x16::splat(simd, own_travels[row]) - travels;
                closing[row] = offset[axis][row].mul_add(travel[axis][row], closing[row]);
                speed_squared[row] =
                    travel[axis][row].mul_add(travel[axis][row], speed_squared[row]);
            }
        }
        let (horizons, own_horizons) = block(simd, self.horizon, own, first);
        let (mut time, mut nearest) = ([zero; HEIGHT], [zero; HEIGHT]);
        for row in 0..HEIGHT {
            time[row] = (closing[row] / speed_squared[row])
                .max(zero)
                .min(horizons.max(own_horizons[row]));
        }
        for axis in 0..V::AXES {
            for row in 0..HEIGHT {
                let gap = travel[axis][row].mul_sub(time[row], offset[axis][row]);
                nearest[row] = gap.mul_add(gap, nearest[row]);
            }
        }
        let ((radii, own_radii), mut bits) = (block(simd, self.radius, own, first), 0);
        for row in 0..HEIGHT {
            let radius_sum = radii + own_radii[row];
            bits |= nearest[row].simd_le(radius_sum * radius_sum).to_bitmask() << (row * WIDTH);
        }
        bits
    }
}

/// Loads both sides of a test from one column: [`WIDTH`] rows from `first`, and [`HEIGHT`] rows from `own`.
#[inline(always)]
fn block<S: Simd>(simd: S, column: &[f32], own: usize, first: usize) -> (f32x16<S>, &[f32]) {
    (
        f32x16::from_slice(simd, &column[first..first + WIDTH]),
        &column[own..own + HEIGHT],
    )
}

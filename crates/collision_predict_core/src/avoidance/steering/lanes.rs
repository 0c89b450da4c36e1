//! SIMD helpers that work on eight crafts at once, with one craft in each lane.

use core::ops::{Add, Mul, Sub};

use fearless_simd::{f32x8, mask32x8, prelude::*};

use crate::geometry::WideVector;
pub(super) use crate::support::parallel::LANES;

/// A vector for each lane.
#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd, const AXES: usize>(pub [f32x8<S>; AXES]);

impl<S: Simd, const AXES: usize> Vectors<S, AXES> {
    /// The vectors that have the first of these `coordinates`.
    #[inline(always)]
    pub fn of(coordinates: [f32x8<S>; 3]) -> Self {
        let mut axes = [coordinates[0]; AXES];
        axes.copy_from_slice(&coordinates[..AXES]);
        Self(axes)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        let mut sum = self.0[0] * other.0[0];
        for axis in 1..AXES {
            sum += self.0[axis] * other.0[axis];
        }
        sum
    }

    /// Puts `vector` in one lane.
    #[inline(always)]
    pub fn set<W: WideVector>(&mut self, lane: usize, vector: W) {
        (0..AXES).for_each(|axis| self.0[axis][lane] = vector[axis] as f32);
    }

    #[inline(always)]
    fn zip(mut self, other: Self, each: impl Fn(f32x8<S>, f32x8<S>) -> f32x8<S>) -> Self {
        for axis in 0..AXES {
            self.0[axis] = each(self.0[axis], other.0[axis]);
        }
        self
    }
}

impl<S: Simd, const AXES: usize> Add for Vectors<S, AXES> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(
            other,
            #[inline(always)]
            |ours, theirs| ours + theirs,
        )
    }
}

impl<S: Simd, const AXES: usize> Sub for Vectors<S, AXES> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(
            other,
            #[inline(always)]
            |ours, theirs| ours - theirs,
        )
    }
}

impl<S: Simd, const AXES: usize> Mul<f32x8<S>> for Vectors<S, AXES> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        self.zip(
            self,
            #[inline(always)]
            |ours, _| ours * factor,
        )
    }
}

/// Turns a row of eight numbers for `each` lane into eight vectors, of which the first holds the first number of every lane.
#[inline(always)]
pub(super) fn transposed<S: Simd>(
    simd: S,
    each: impl Fn(usize) -> [f32; LANES],
) -> [f32x8<S>; LANES] {
    let mut rows = [f32x8::splat(simd, 0.0); LANES];
    for (lane, row) in rows.iter_mut().enumerate() {
        *row = each(lane).simd_into(simd);
    }
    // Each perfect shuffle moves one bit of an index from the row to the column.
    for _ in 0..LANES.ilog2() {
        let old = rows;
        for half in 0..LANES / 2 {
            (rows[2 * half], rows[2 * half + 1]) = old[half].interleave(old[half + LANES / 2]);
        }
    }
    rows
}

/// The lesser number in each lane. Processors' own `min` and `max` differ on NaN and on the sign of zero, but this does not.
#[inline(always)]
pub(super) fn least<S: Simd>(one: f32x8<S>, other: impl SimdInto<f32x8<S>, S>) -> f32x8<S> {
    let other = other.simd_into(one.simd);
    one.simd_lt(other).select(one, other)
}

/// The greater number in each lane, which is as portable as [`least`].
#[inline(always)]
pub(super) fn most<S: Simd>(one: f32x8<S>, other: impl SimdInto<f32x8<S>, S>) -> f32x8<S> {
    let other = other.simd_into(one.simd);
    one.simd_gt(other).select(one, other)
}

/// `value` where `mask` is set, and zero elsewhere.
#[inline(always)]
pub(super) fn only<S: Simd>(mask: mask32x8<S>, value: f32x8<S>) -> f32x8<S> {
    mask.select(value, f32x8::splat(value.simd, 0.0))
}

/// The lanes where `mask` is set.
#[inline(always)]
pub(super) fn set_lanes<S: Simd>(mask: mask32x8<S>) -> impl Iterator<Item = usize> {
    crate::index::set_bits(mask.to_bitmask())
}

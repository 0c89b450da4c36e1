//! A moving axis-aligned bounding box, as in a time-parameterised R-tree.
//!
//! A box around a whole swept path grows with speed × horizon. A moving box is instead stored at the start and at the end of the
//! tree's span, and its faces move linearly between the two. After the span, its faces move at the lowest and highest velocities
//! of its contents. Two moving boxes overlap only if they do so *at the same moment*.

use fearless_simd::{f32x8, prelude::*};

use super::build_params::BuildParams;
use super::lanes::LANES;
use crate::geometry::PredictionVector;
use crate::index::filter::Filter;
use crate::index::proxy::Proxy;

/// The rounding error in one coordinate is below this share of the numbers that went into it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// A sum of a few coordinates below this stays finite. A proxy with larger numbers gets a box that covers everything.
const LARGEST_SAFE: f32 = 1e37;

/// A value at the low and at the high face, on one axis.
#[derive(Clone, Copy, Default)]
pub(super) struct Interval<T> {
    pub low: T,
    pub high: T,
}

/// The faces of a moving box on every axis: their positions at the start and the end of the span, and their velocities after it.
/// `T` is one number for a single box, or a number for each lane of a node.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Extents<V: PredictionVector, T: Copy + Default + Send + Sync + 'static> {
    pub start: V::PerAxis<Interval<T>>,
    pub end: V::PerAxis<Interval<T>>,
    pub velocity: V::PerAxis<Interval<T>>,
}

impl<V: PredictionVector> Extents<V, [f32; LANES]> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, extents: &Extents<V, f32>) {
        let set = |lanes: &mut Interval<[f32; LANES]>, faces: Interval<f32>| {
            (lanes.low[lane], lanes.high[lane]) = (faces.low, faces.high);
        };
        for axis in 0..V::AXES {
            set(&mut self.start[axis], extents.start[axis]);
            set(&mut self.end[axis], extents.end[axis]);
            set(&mut self.velocity[axis], extents.velocity[axis]);
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Extents<V, f32> {
        self.map(
            #[inline(always)]
            |faces| Interval {
                low: faces.low[lane],
                high: faces.high[lane],
            },
        )
    }

    /// The outermost faces of all the lanes.
    #[inline(always)]
    pub fn whole<S: Simd>(&self, simd: S) -> Extents<V, f32> {
        self.map(
            #[inline(always)]
            |faces| Interval {
                low: f32x8::load_array_ref(simd, &faces.low).reduce_min(),
                high: f32x8::load_array_ref(simd, &faces.high).reduce_max(),
            },
        )
    }

    #[inline(always)]
    fn map(&self, pick: impl Fn(&Interval<[f32; LANES]>) -> Interval<f32>) -> Extents<V, f32> {
        let mut extents = Extents::<V, f32>::default();
        for axis in 0..V::AXES {
            extents.start[axis] = pick(&self.start[axis]);
            extents.end[axis] = pick(&self.end[axis]);
            extents.velocity[axis] = pick(&self.velocity[axis]);
        }
        extents
    }
}

/// The bound around one or more proxies: their moving box, their longest horizon and their combined filter.
#[derive(Clone, Copy, Default)]
pub(super) struct MovingAabb<V: PredictionVector> {
    pub extents: Extents<V, f32>,
    pub horizon: f32,
    pub filter: Filter,
}

impl<V: PredictionVector> MovingAabb<V> {
    /// The box around both boxes, with the horizon and the filter of `self`.
    #[inline(always)]
    pub fn union(mut self, other: &Self) -> Self {
        let widen = |faces: &mut Interval<f32>, other: Interval<f32>| {
            *faces = Interval {
                low: faces.low.min(other.low),
                high: faces.high.max(other.high),
            };
        };
        for axis in 0..V::AXES {
            widen(&mut self.extents.start[axis], other.extents.start[axis]);
            widen(&mut self.extents.end[axis], other.extents.end[axis]);
            widen(
                &mut self.extents.velocity[axis],
                other.extents.velocity[axis],
            );
        }
        self
    }

    /// Bounds a proxy, rounding outward.
    #[inline(always)]
    pub fn around(proxy: &Proxy<V>, params: &BuildParams<V>) -> Self {
        let ball = &proxy.ball;
        let travel = (ball.velocity - params.common_velocity) * params.span;
        let size = ball.position.taxicab() + travel.taxicab() + ball.radius;
        let is_safe = size + ball.velocity.taxicab() < LARGEST_SAFE;
        let half_width = ball.radius + size * ROUNDING + f32::MIN_POSITIVE;

        let mut extents = Extents::<V, f32>::default();
        for axis in 0..V::AXES {
            let faces = |centre: f32, half_width: f32| {
                let (centre, half_width) = if is_safe {
                    (centre, half_width)
                } else {
                    (0.0, 2.0 * LARGEST_SAFE)
                };
                Interval {
                    low: centre - half_width,
                    high: centre + half_width,
                }
            };
            extents.start[axis] = faces(ball.position[axis], half_width);
            extents.end[axis] = faces(ball.position[axis] + travel[axis], half_width);
            // Adding zero removes −0, which would flip a division in the overlap test.
            extents.velocity[axis] = faces(ball.velocity[axis] + 0.0, 0.0);
        }
        Self {
            extents,
            horizon: proxy.horizon,
            filter: proxy.filter,
        }
    }
}

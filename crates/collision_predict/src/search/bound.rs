//! A box that moves and grows with the bodies inside it.
//!
//! A box around a whole swept path grows with speed × horizon. This one is given at the start and
//! at the end of the frame's span, and its faces move evenly from one to the other. After that they
//! move at the extreme velocities. Two bounds overlap only if they do so *at the same moment*.

use fearless_simd::{f32x8, prelude::*};

use super::{Filter, Frame, LANES, Mover};
use crate::geometry::PredictionVector;

/// Rounding in one coordinate is below this share of the numbers that went into it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Sums of a few coordinates below this stay finite. A body beyond it is bounded by everything.
const TAME: f32 = 1e37;

/// A value at the low and at the high face, on one axis.
#[derive(Clone, Copy, Default)]
pub(super) struct Faces<T> {
    pub low: T,
    pub high: T,
}

/// The faces on every axis, where `T` is one number or a number for each lane.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Boxes<V: PredictionVector, T: Copy + Default + Send + Sync + 'static> {
    pub start: V::PerAxis<Faces<T>>,
    pub end: V::PerAxis<Faces<T>>,
    pub velocity: V::PerAxis<Faces<T>>,
}

impl<V: PredictionVector> Boxes<V, [f32; LANES]> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, boxes: &Boxes<V, f32>) {
        let set = |lanes: &mut Faces<[f32; LANES]>, faces: Faces<f32>| {
            (lanes.low[lane], lanes.high[lane]) = (faces.low, faces.high);
        };
        for axis in 0..V::AXES {
            set(&mut self.start[axis], boxes.start[axis]);
            set(&mut self.end[axis], boxes.end[axis]);
            set(&mut self.velocity[axis], boxes.velocity[axis]);
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Boxes<V, f32> {
        self.map(
            #[inline(always)]
            |faces| Faces {
                low: faces.low[lane],
                high: faces.high[lane],
            },
        )
    }

    /// The outermost faces of all the lanes.
    #[inline(always)]
    pub fn whole<S: Simd>(&self, simd: S) -> Boxes<V, f32> {
        self.map(
            #[inline(always)]
            |faces| Faces {
                low: f32x8::load_array_ref(simd, &faces.low).reduce_min(),
                high: f32x8::load_array_ref(simd, &faces.high).reduce_max(),
            },
        )
    }

    #[inline(always)]
    fn map(&self, pick: impl Fn(&Faces<[f32; LANES]>) -> Faces<f32>) -> Boxes<V, f32> {
        let mut boxes = Boxes::<V, f32>::default();
        for axis in 0..V::AXES {
            boxes.start[axis] = pick(&self.start[axis]);
            boxes.end[axis] = pick(&self.end[axis]);
            boxes.velocity[axis] = pick(&self.velocity[axis]);
        }
        boxes
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Bound<V: PredictionVector> {
    pub boxes: Boxes<V, f32>,
    pub horizon: f32,
    pub filter: Filter,
}

impl<V: PredictionVector> Bound<V> {
    /// The bound around both, with this one's horizon and filter.
    #[inline(always)]
    pub fn union(mut self, other: &Self) -> Self {
        let widen = |faces: &mut Faces<f32>, other: Faces<f32>| {
            *faces = Faces {
                low: faces.low.min(other.low),
                high: faces.high.max(other.high),
            };
        };
        for axis in 0..V::AXES {
            widen(&mut self.boxes.start[axis], other.boxes.start[axis]);
            widen(&mut self.boxes.end[axis], other.boxes.end[axis]);
            widen(&mut self.boxes.velocity[axis], other.boxes.velocity[axis]);
        }
        self
    }

    /// Bounds a body, rounding outward.
    #[inline(always)]
    pub fn around(mover: &Mover<V>, frame: &Frame<V>) -> Self {
        let body = &mover.body;
        let travel = (body.velocity - frame.drift) * frame.span;
        let size = body.position.taxicab() + travel.taxicab() + body.radius;
        let tame = size + body.velocity.taxicab() < TAME;
        let half_width = body.radius + size * ROUNDING + f32::MIN_POSITIVE;

        let mut boxes = Boxes::<V, f32>::default();
        for axis in 0..V::AXES {
            let faces = |centre: f32, half_width: f32| {
                let (centre, half_width) = if tame {
                    (centre, half_width)
                } else {
                    (0.0, 2.0 * TAME)
                };
                Faces {
                    low: centre - half_width,
                    high: centre + half_width,
                }
            };
            boxes.start[axis] = faces(body.position[axis], half_width);
            boxes.end[axis] = faces(body.position[axis] + travel[axis], half_width);
            // Adding zero removes −0, which would flip a division in the overlap test.
            boxes.velocity[axis] = faces(body.velocity[axis] + 0.0, 0.0);
        }
        Self {
            boxes,
            horizon: mover.horizon,
            filter: mover.filter,
        }
    }
}

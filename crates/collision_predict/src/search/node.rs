//! Eight bounds side by side, and the vector test of one bound against them all.

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};

use super::{
    Filter,
    bound::{Bound, Boxes, Faces},
};
use crate::geometry::PredictionVector;

pub(super) const LANES: usize = 8;

/// The times at which faces cross are each good to a few roundings. This covers them.
const LENIENCE: f32 = 1.0 + 8.0 * f32::EPSILON;

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Node<V: PredictionVector> {
    horizon: [f32; LANES],
    memberships: [u32; LANES],
    filters: [u32; LANES],
    craft: [u32; LANES],
    boxes: Boxes<V, [f32; LANES]>,
}

impl<V: PredictionVector> Node<V> {
    /// Takes `count` bounds, from 1 to [`LANES`].
    #[inline(always)]
    pub fn fill(&mut self, count: usize, bound: impl Fn(usize) -> Bound<V>) {
        for lane in 0..LANES {
            // Spare lanes repeat a real bound, on no layer: they neither widen the whole nor match.
            let Bound {
                boxes,
                horizon,
                filter,
            } = bound(lane.min(count - 1));
            self.horizon[lane] = horizon;
            self.memberships[lane] = if lane < count { filter.memberships } else { 0 };
            self.filters[lane] = filter.filters;
            self.craft[lane] = filter.craft;
            for axis in 0..V::AXES {
                self.boxes.start[axis].set(lane, boxes.start[axis]);
                self.boxes.end[axis].set(lane, boxes.end[axis]);
                self.boxes.velocity[axis].set(lane, boxes.velocity[axis]);
            }
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Bound<V> {
        let lane = lane % LANES;
        Bound {
            boxes: self.map_boxes(
                #[inline(always)]
                |faces| Faces {
                    low: faces.low[lane],
                    high: faces.high[lane],
                },
            ),
            horizon: self.horizon[lane],
            filter: Filter {
                memberships: self.memberships[lane],
                filters: self.filters[lane],
                craft: self.craft[lane],
            },
        }
    }

    /// The bound around all the lanes.
    #[inline(always)]
    pub fn whole<S: Simd>(&self, simd: S) -> Bound<V> {
        let union = |masks: &[u32; LANES]| masks.iter().fold(0, |all, mask| all | mask);
        let one_craft = self.craft == [self.craft[0]; LANES];
        Bound {
            boxes: self.map_boxes(
                #[inline(always)]
                |faces| Faces {
                    low: f32x8::load_array_ref(simd, &faces.low).reduce_min(),
                    high: f32x8::load_array_ref(simd, &faces.high).reduce_max(),
                },
            ),
            horizon: f32x8::load_array_ref(simd, &self.horizon).reduce_max(),
            filter: Filter {
                memberships: union(&self.memberships),
                filters: union(&self.filters),
                craft: if one_craft {
                    self.craft[0]
                } else {
                    Filter::NO_CRAFT
                },
            },
        }
    }

    #[inline(always)]
    fn map_boxes(&self, pick: impl Fn(&Faces<[f32; LANES]>) -> Faces<f32>) -> Boxes<V, f32> {
        let mut boxes = Boxes::<V, f32>::default();
        for axis in 0..V::AXES {
            boxes.start[axis] = pick(&self.boxes.start[axis]);
            boxes.end[axis] = pick(&self.boxes.end[axis]);
            boxes.velocity[axis] = pick(&self.boxes.velocity[axis]);
        }
        boxes
    }

    /// The lanes that may pair with `probe` and overlap it at some moment within either's horizon.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, probe: &Bound<V>, span: f32) -> LaneSet {
        let (ours, theirs) = (&self.boxes, &probe.boxes);
        let horizon = f32x8::load_array_ref(simd, &self.horizon).max(probe.horizon);

        // Within the span, time runs from 0 to 1.
        let mut window = Window::new(simd, (horizon / span).min(1.0));
        for axis in 0..V::AXES {
            let start = ours.start[axis].gaps(simd, theirs.start[axis]);
            let end = ours.end[axis].gaps(simd, theirs.end[axis]);
            window.close(start[0], end[0] - start[0]);
            window.close(start[1], end[1] - start[1]);
        }
        let mut overlaps = window.is_open();

        if horizon.simd_gt(span).any_true() {
            let mut window = Window::new(simd, horizon - span);
            for axis in 0..V::AXES {
                let end = ours.end[axis].gaps(simd, theirs.end[axis]);
                let rate = ours.velocity[axis].gaps(simd, theirs.velocity[axis]);
                window.close(end[0], rate[0]);
                window.close(end[1], rate[1]);
            }
            overlaps |= window.is_open();
        }
        LaneSet((overlaps & !self.excludes(simd, probe.filter)).to_bitmask() as u32)
    }

    #[inline(always)]
    fn excludes<S: Simd>(&self, simd: S, probe: Filter) -> mask32x8<S> {
        let unseen = (u32x8::load_array_ref(simd, &self.memberships) & probe.filters).simd_eq(0);
        let unseeing = (u32x8::load_array_ref(simd, &self.filters) & probe.memberships).simd_eq(0);
        let same_craft = u32x8::load_array_ref(simd, &self.craft).simd_eq(probe.craft)
            & !u32x8::splat(simd, probe.craft).simd_eq(Filter::NO_CRAFT);
        unseen | unseeing | same_craft
    }
}

impl Faces<[f32; LANES]> {
    #[inline(always)]
    fn set(&mut self, lane: usize, faces: Faces<f32>) {
        (self.low[lane], self.high[lane]) = (faces.low, faces.high);
    }

    /// How far each lane lies above `other`, and how far below. Boxes overlap where neither is positive.
    #[inline(always)]
    fn gaps<S: Simd>(&self, simd: S, other: Faces<f32>) -> [f32x8<S>; 2] {
        [
            f32x8::load_array_ref(simd, &self.low) - other.high,
            f32x8::splat(simd, other.low) - f32x8::load_array_ref(simd, &self.high),
        ]
    }
}

/// For each lane, the times at which no gap seen so far is positive.
struct Window<S: Simd> {
    zero: f32x8<S>,
    opens: f32x8<S>,
    shuts: f32x8<S>,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    fn new(simd: S, horizon: f32x8<S>) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self {
            zero,
            opens: zero,
            shuts: horizon,
        }
    }

    /// Keeps the times at which `gap + time × rate` is not positive. A gap that is always zero gives
    /// NaN, and either outcome is then safe: the bodies lie strictly inside their boxes.
    #[inline(always)]
    fn close(&mut self, gap: f32x8<S>, rate: f32x8<S>) {
        let crossing = -gap / rate;
        let shrinking = rate.simd_lt(self.zero);
        self.opens = self.opens.max(shrinking.select(crossing, self.zero));
        self.shuts = shrinking.select(self.shuts, self.shuts.min(crossing));
    }

    #[inline(always)]
    fn is_open(&self) -> mask32x8<S> {
        self.opens
            .simd_le(self.shuts * LENIENCE + f32::MIN_POSITIVE)
    }
}

/// Some of a node's lanes, in rising order.
#[derive(Clone, Copy)]
pub(super) struct LaneSet(u32);

impl LaneSet {
    #[inline(always)]
    pub fn above(self, lane: usize) -> Self {
        Self(self.0 & (!1 << lane))
    }

    #[inline(always)]
    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    #[inline(always)]
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let lane = self.0.trailing_zeros() as usize;
            self.0 &= self.0 - 1;
            lane
        })
    }
}

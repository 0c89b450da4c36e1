//! An inner node: eight moving boxes side by side, and the vector slab test of one box against them all.

use fearless_simd::{f32x8, mask32x8, prelude::*};

use super::lanes::{Filters, LANES};
use super::moving_aabb::{Extents, Interval, MovingAabb};
use crate::geometry::PredictionVector;
use crate::index::filter::Filter;

/// Each time at which two faces cross has a few rounding errors. Multiplying a time by this factor covers them.
const ROUND_UP: f32 = 1.0 + 8.0 * f32::EPSILON;

/// The moving box, the longest horizon and the combined filter of each of eight children.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Node<V: PredictionVector> {
    pub horizon: [f32; LANES],
    pub filters: Filters,
    pub extents: Extents<V, [f32; LANES]>,
}

impl<V: PredictionVector> Node<V> {
    /// Sets the first `count` lanes to `bound(lane)`, and empties the rest. `count` is from 1 to [`LANES`].
    #[inline(always)]
    pub fn fill(&mut self, count: usize, bound: impl Fn(usize) -> MovingAabb<V>) {
        for lane in 0..LANES {
            // Spare lanes repeat a real box, so that they do not enlarge the box around the whole node.
            let MovingAabb {
                extents,
                horizon,
                filter,
            } = if lane < count {
                bound(lane)
            } else {
                self.lane(0)
            };
            self.horizon[lane] = horizon;
            self.filters.set(lane, filter);
            self.extents.set(lane, &extents);
        }
        self.filters.truncate(count);
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> MovingAabb<V> {
        MovingAabb {
            extents: self.extents.lane(lane),
            horizon: self.horizon[lane],
            filter: self.filters.get(lane),
        }
    }

    /// The bound around all the lanes.
    #[inline(always)]
    pub fn whole<S: Simd>(&self, simd: S) -> MovingAabb<V> {
        MovingAabb {
            extents: self.extents.whole(simd),
            horizon: f32x8::load_array_ref(simd, &self.horizon).reduce_max(),
            filter: self.filters.whole(),
        }
    }

    /// A bit for each lane that may pair with `probe` and overlaps it within the larger of their horizons. If `during` is given,
    /// only overlaps between those two times count. `span` is the tree's span.
    #[inline(always)]
    pub fn overlaps_during<S: Simd>(
        &self,
        simd: S,
        probe: &MovingAabb<V>,
        span: f32,
        during: Option<[f32; 2]>,
    ) -> u64 {
        self.slab_test(
            simd,
            (&probe.extents, probe.horizon, probe.filter),
            |faces| *faces,
            span,
            during,
        )
    }

    /// Like [`overlaps_during`](Self::overlaps_during) without `during`, where the probe is one `lane` of another node. The lane
    /// is read in place, because copying it out would stall the loads.
    #[inline(always)]
    pub fn overlaps_lane<S: Simd>(&self, simd: S, other: &Self, lane: usize, span: f32) -> u64 {
        let probe = (&other.extents, other.horizon[lane], other.filters.get(lane));
        self.slab_test(
            simd,
            probe,
            #[inline(always)]
            |faces| Interval {
                low: faces.low[lane],
                high: faces.high[lane],
            },
            span,
            None,
        )
    }

    /// Tests every lane against a probe, which is given as its extents, horizon and filter. `pick` reads the probe's faces from
    /// those extents.
    #[inline(always)]
    fn slab_test<S: Simd, T: Copy + Default + Send + Sync>(
        &self,
        simd: S,
        (theirs, horizon, filter): (&Extents<V, T>, f32, Filter),
        pick: impl Fn(&Interval<T>) -> Interval<f32>,
        span: f32,
        during: Option<[f32; 2]>,
    ) -> u64 {
        let ours = &self.extents;
        let horizon = f32x8::load_array_ref(simd, &self.horizon).max(horizon);
        let (from, horizon) = match during {
            Some([from, until]) => ([from / span, (from - span).max(0.0)], horizon.min(until)),
            None => ([0.0; 2], horizon),
        };

        // Within the span, time runs from 0 to 1.
        let mut window = Window::new(simd, from[0], (horizon / span).min(1.0));
        for axis in 0..V::AXES {
            let start = ours.start[axis].gaps(simd, pick(&theirs.start[axis]));
            let end = ours.end[axis].gaps(simd, pick(&theirs.end[axis]));
            window.narrow(start[0], end[0] - start[0]);
            window.narrow(start[1], end[1] - start[1]);
        }
        let mut overlaps = window.is_open();

        if horizon.simd_gt(span).any_true() {
            let mut window = Window::new(simd, from[1], horizon - span);
            for axis in 0..V::AXES {
                let end = ours.end[axis].gaps(simd, pick(&theirs.end[axis]));
                let rate = ours.velocity[axis].gaps(simd, pick(&theirs.velocity[axis]));
                window.narrow(end[0], rate[0]);
                window.narrow(end[1], rate[1]);
            }
            overlaps |= window.is_open();
        }
        (overlaps & !self.filters.exclude(simd, filter)).to_bitmask()
    }
}

impl Interval<[f32; LANES]> {
    /// How far each lane lies above `other`, and how far below. Boxes overlap where neither is positive.
    #[inline(always)]
    fn gaps<S: Simd>(&self, simd: S, other: Interval<f32>) -> [f32x8<S>; 2] {
        [
            f32x8::load_array_ref(simd, &self.low) - other.high,
            f32x8::splat(simd, other.low) - f32x8::load_array_ref(simd, &self.high),
        ]
    }
}

/// For each lane, the interval of time in which none of the gaps so far is positive.
struct Window<S: Simd> {
    zero: f32x8<S>,
    opens: f32x8<S>,
    shuts: f32x8<S>,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    fn new(simd: S, from: f32, horizon: f32x8<S>) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self {
            zero,
            opens: f32x8::splat(simd, from),
            shuts: horizon,
        }
    }

    /// Narrows the window to the times at which `gap + time × rate` is not positive. A gap that is always zero gives NaN. Either
    /// outcome is then safe, because the proxies lie strictly inside their boxes.
    #[inline(always)]
    fn narrow(&mut self, gap: f32x8<S>, rate: f32x8<S>) {
        let crossing = -gap / rate;
        let shrinking = rate.simd_lt(self.zero);
        self.opens = self.opens.max(shrinking.select(crossing, self.zero));
        self.shuts = shrinking.select(self.shuts, self.shuts.min(crossing));
    }

    #[inline(always)]
    fn is_open(&self) -> mask32x8<S> {
        self.opens
            .simd_le(self.shuts * ROUND_UP + f32::MIN_POSITIVE)
    }
}

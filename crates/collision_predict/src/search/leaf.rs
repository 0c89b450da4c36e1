//! Eight bodies side by side, and the vector test of one body against them all.

use fearless_simd::{f32x8, prelude::*};

use super::{
    Filter, Frame, LANES, Mover,
    bound::{Bound, Boxes},
    branch::Branch,
    lanes::Filters,
};
use crate::geometry::{Body, PredictionVector};

/// The nearest point, as computed, is off by less than this share of the offset.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// With coordinates below `LARGE`, and velocities that are zero or above `SLOW`, nothing in the test
/// overflows, and what underflows is below `SMALL`. Other bodies pass the test unseen.
const LARGE: f32 = 1e18;
const SLOW: f32 = 1e-10;
const SMALL: f32 = 1e-18;

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Leaf<V: PredictionVector> {
    position: V::PerAxis<[f32; LANES]>,
    velocity: V::PerAxis<[f32; LANES]>,
    radius: [f32; LANES],
    horizon: [f32; LANES],
    filters: Filters,
    pub slots: [u32; LANES],
    in_range: bool,
}

impl<V: PredictionVector> Leaf<V> {
    /// Takes from 1 to [`LANES`] bodies, with their slots.
    #[inline(always)]
    pub fn fill(&mut self, bodies: &[(u32, Mover<V>)]) {
        // Empty lanes repeat a real body, so that they do not widen the whole.
        let is_active = |(_, mover): &&(u32, Mover<V>)| mover.filter.is_active();
        let stand_in = bodies.iter().find(is_active).unwrap_or(&bodies[0]);
        for lane in 0..LANES {
            let body = bodies.get(lane).filter(is_active);
            let (slot, mover) = body.unwrap_or(stand_in);
            for axis in 0..V::AXES {
                self.position[axis][lane] = mover.body.position[axis];
                self.velocity[axis][lane] = mover.body.velocity[axis];
            }
            self.radius[lane] = mover.body.radius;
            self.horizon[lane] = mover.horizon;
            let memberships = if body.is_some() {
                mover.filter.memberships
            } else {
                0
            };
            self.filters.set(
                lane,
                Filter {
                    memberships,
                    ..mover.filter
                },
            );
            self.slots[lane] = *slot;
        }
        self.in_range = (0..LANES).fold(true, |all, lane| all & is_in_range(&self.lane(lane)));
    }

    pub fn occupied_slots(&self) -> impl Iterator<Item = u32> {
        (0..LANES)
            .filter(|&lane| self.filter(lane).is_active())
            .map(|lane| self.slots[lane])
    }

    #[inline(always)]
    pub fn filter(&self, lane: usize) -> Filter {
        self.filters.get(lane)
    }

    /// A bit for each lane that may pair with `probe`.
    #[inline(always)]
    pub fn admits<S: Simd>(&self, simd: S, probe: Filter) -> u64 {
        (!self.filters.exclude(simd, probe)).to_bitmask()
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Mover<V> {
        let mut mover = Mover::<V> {
            horizon: self.horizon[lane],
            filter: self.filters.get(lane),
            ..Mover::default()
        };
        mover.body.radius = self.radius[lane];
        for axis in 0..V::AXES {
            mover.body.position[axis] = self.position[axis][lane];
            mover.body.velocity[axis] = self.velocity[axis][lane];
        }
        mover
    }

    /// A bound for each body.
    #[inline(always)]
    pub fn bounds(&self, frame: &Frame<V>) -> Branch<V> {
        let mut boxes = Boxes::<V, [f32; LANES]>::default();
        for lane in 0..LANES {
            boxes.set(lane, &Bound::around(&self.lane(lane), frame).boxes);
        }
        Branch {
            horizon: self.horizon,
            filters: self.filters,
            boxes,
        }
    }

    /// A bit for each lane that may touch `probe` within either's horizon.
    #[inline(always)]
    pub fn touches<S: Simd>(&self, simd: S, probe: &Mover<V>) -> u64 {
        if self.in_range & is_in_range(probe) {
            self.test(simd, probe)
        } else {
            u8::MAX.into()
        }
    }

    /// [`touches`](Self::touches) for a body of another leaf, whose range has been checked already.
    #[inline(always)]
    pub fn touches_lane<S: Simd>(&self, simd: S, other: &Self, lane: usize) -> u64 {
        if self.in_range & other.in_range {
            self.test(simd, &other.lane(lane))
        } else {
            u8::MAX.into()
        }
    }

    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, probe: &Mover<V>) -> u64 {
        let zero = f32x8::splat(simd, 0.0);
        let (mut offset, mut velocity) = ([zero; 3], [zero; 3]);
        for axis in 0..V::AXES {
            offset[axis] =
                f32x8::load_array_ref(simd, &self.position[axis]) - probe.body.position[axis];
            velocity[axis] =
                f32x8::load_array_ref(simd, &self.velocity[axis]) - probe.body.velocity[axis];
        }
        let (offset, velocity) = (&offset[..V::AXES], &velocity[..V::AXES]);

        // With no relative motion any time will do, and this makes it zero.
        let time = -dot(offset, velocity) / dot(velocity, velocity).max(f32::MIN_POSITIVE);
        let horizon = f32x8::load_array_ref(simd, &self.horizon).max(probe.horizon);
        let time = time.max(0.0).min(horizon);
        let mut nearest = [zero; 3];
        for axis in 0..V::AXES {
            nearest[axis] = velocity[axis].mul_add(time, offset[axis]);
        }
        let nearest = &nearest[..V::AXES];

        let radii = f32x8::load_array_ref(simd, &self.radius) + (probe.body.radius + SMALL);
        let reach = taxicab(offset).mul_add(ROUNDING, radii);
        dot(nearest, nearest).simd_le(reach * reach).to_bitmask()
    }
}

#[inline(always)]
fn is_in_range<V: PredictionVector>(mover: &Mover<V>) -> bool {
    let Body {
        position,
        velocity,
        radius,
    } = mover.body;
    let bounded = position.taxicab() + velocity.taxicab() + radius < LARGE;
    (0..V::AXES).fold(bounded, |all, axis| {
        all & ((velocity[axis] == 0.0) | (velocity[axis].abs() > SLOW))
    })
}

#[inline(always)]
fn dot<S: Simd>(a: &[f32x8<S>], b: &[f32x8<S>]) -> f32x8<S> {
    let mut sum = a[0] * b[0];
    for axis in 1..a.len() {
        sum = a[axis].mul_add(b[axis], sum);
    }
    sum
}

#[inline(always)]
fn taxicab<S: Simd>(vector: &[f32x8<S>]) -> f32x8<S> {
    let mut sum = vector[0].abs();
    for part in &vector[1..] {
        sum += part.abs();
    }
    sum
}

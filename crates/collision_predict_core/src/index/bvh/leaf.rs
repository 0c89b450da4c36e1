//! A leaf: eight proxies side by side, and the vector test of one proxy against them all.

use fearless_simd::{f32x8, prelude::*};

use super::build_params::BuildParams;
use super::lanes::{Filters, LANES};
use super::moving_aabb::{Extents, MovingAabb};
use super::node::Node;
use crate::geometry::{Body, PredictionVector};
use crate::index::filter::Filter;
use crate::index::proxy::Proxy;

/// The error in the computed closest approach is below this share of the offset between the two proxies.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// The test is reliable if coordinates are below `LARGE`, and each component of a velocity is zero or above `SLOW`. Nothing then
/// overflows, and whatever underflows is below `SMALL`. Proxies outside that range skip the test, and count as touching.
const LARGE: f32 = 1e18;
const SLOW: f32 = 1e-10;
const SMALL: f32 = 1e-18;

/// Eight proxies and their slots, as a structure of arrays.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Leaf<V: PredictionVector> {
    position: V::PerAxis<[f32; LANES]>,
    velocity: V::PerAxis<[f32; LANES]>,
    radius: [f32; LANES],
    horizon: [f32; LANES],
    filters: Filters,
    pub slots: [u32; LANES],
    /// Whether every lane is within the range in which the test is reliable. See [`LARGE`].
    in_range: bool,
}

impl<V: PredictionVector> Leaf<V> {
    /// Fills the leaf with from 1 to [`LANES`] proxies and their slots. The remaining lanes are empty.
    #[inline(always)]
    pub fn fill(&mut self, proxies: &[(u32, Proxy<V>)]) {
        // Empty lanes repeat a real proxy, so that they do not enlarge the box around the whole leaf.
        let is_active = |(_, proxy): &&(u32, Proxy<V>)| proxy.filter.is_active();
        let stand_in = proxies.iter().find(is_active).unwrap_or(&proxies[0]);
        self.fill_lanes(
            #[inline(always)]
            |lane| {
                let member = proxies.get(lane).filter(is_active);
                let (slot, mut proxy) = *member.unwrap_or(stand_in);
                proxy.filter.memberships *= u32::from(member.is_some());
                (slot, proxy)
            },
        );
    }

    /// Sets each lane to the slot and the proxy that `member` gives for it.
    #[inline(always)]
    pub fn fill_lanes(&mut self, member: impl Fn(usize) -> (u32, Proxy<V>)) {
        for lane in 0..LANES {
            let (slot, proxy) = member(lane);
            for axis in 0..V::AXES {
                self.position[axis][lane] = proxy.ball.position[axis];
                self.velocity[axis][lane] = proxy.ball.velocity[axis];
            }
            self.radius[lane] = proxy.ball.radius;
            self.horizon[lane] = proxy.horizon;
            self.filters.set(lane, proxy.filter);
            self.slots[lane] = slot;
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
    pub fn lane(&self, lane: usize) -> Proxy<V> {
        let mut proxy = Proxy::<V> {
            horizon: self.horizon[lane],
            filter: self.filters.get(lane),
            ..Proxy::default()
        };
        proxy.ball.radius = self.radius[lane];
        for axis in 0..V::AXES {
            proxy.ball.position[axis] = self.position[axis][lane];
            proxy.ball.velocity[axis] = self.velocity[axis][lane];
        }
        proxy
    }

    /// A node that holds the moving box of each proxy.
    #[inline(always)]
    pub fn bounds(&self, params: &BuildParams<V>) -> Node<V> {
        let mut extents = Extents::<V, [f32; LANES]>::default();
        for lane in 0..LANES {
            extents.set(lane, &MovingAabb::around(&self.lane(lane), params).extents);
        }
        Node {
            horizon: self.horizon,
            filters: self.filters,
            extents,
        }
    }

    /// A bit for each lane that may touch `probe` within the larger of their horizons. If `during` is given, only contacts
    /// between those two times count. Filters are not checked.
    #[inline(always)]
    pub fn touches<S: Simd>(&self, simd: S, probe: &Proxy<V>, during: Option<[f32; 2]>) -> u64 {
        if self.in_range & is_in_range(probe) {
            self.test(simd, probe, during)
        } else {
            u8::MAX.into()
        }
    }

    /// Like [`touches`](Self::touches), where the probe is one `lane` of another leaf, whose range has been checked already.
    #[inline(always)]
    pub fn touches_lane<S: Simd>(&self, simd: S, other: &Self, lane: usize) -> u64 {
        if self.in_range & other.in_range {
            self.test(simd, &other.lane(lane), None)
        } else {
            u8::MAX.into()
        }
    }

    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, probe: &Proxy<V>, during: Option<[f32; 2]>) -> u64 {
        let zero = f32x8::splat(simd, 0.0);
        let (mut offset, mut velocity) = ([zero; 3], [zero; 3]);
        for axis in 0..V::AXES {
            offset[axis] =
                f32x8::load_array_ref(simd, &self.position[axis]) - probe.ball.position[axis];
            velocity[axis] =
                f32x8::load_array_ref(simd, &self.velocity[axis]) - probe.ball.velocity[axis];
        }
        let (offset, velocity) = (&offset[..V::AXES], &velocity[..V::AXES]);

        // With no relative motion any time is correct, and the `max` makes the time zero instead of NaN.
        let time = -dot(offset, velocity) / dot(velocity, velocity).max(f32::MIN_POSITIVE);
        let horizon = f32x8::load_array_ref(simd, &self.horizon).max(probe.horizon);
        let time = match during {
            Some([from, until]) => time.max(from).min(horizon.min(until)),
            None => time.max(0.0).min(horizon),
        };
        let mut nearest = [zero; 3];
        for axis in 0..V::AXES {
            nearest[axis] = velocity[axis].mul_add(time, offset[axis]);
        }
        let nearest = &nearest[..V::AXES];

        let radii = f32x8::load_array_ref(simd, &self.radius) + (probe.ball.radius + SMALL);
        let limit = taxicab(offset).mul_add(ROUNDING, radii);
        dot(nearest, nearest).simd_le(limit * limit).to_bitmask()
    }
}

#[inline(always)]
fn is_in_range<V: PredictionVector>(proxy: &Proxy<V>) -> bool {
    let Body {
        position,
        velocity,
        radius,
    } = proxy.ball;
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

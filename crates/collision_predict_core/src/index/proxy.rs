//! Proxies: all that the broad phase knows of a body.

use super::filter::Filter;
use crate::geometry::{Body, PredictionVector, WideVector, first_impact};

/// Two proxies, by slot, in no particular order.
pub(crate) type SlotPair = [u32; 2];

/// The one form of a pair, whichever way round it was found.
#[inline(always)]
pub(crate) fn lower_first([a, b]: SlotPair) -> SlotPair {
    [a.min(b), a.max(b)]
}

/// Orders pairs as their arrays do, in one comparison.
#[inline(always)]
pub(crate) fn pair_key([a, b]: SlotPair) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

/// A ball that flies straight, and holds all of its body that matters until its horizon.
/// The default never pairs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Proxy<V: PredictionVector> {
    pub ball: Body<V>,
    /// A pair is searched to the larger of its horizons.
    pub horizon: f32,
    pub filter: Filter,
}

/// Two times, each moved out by more than a search's rounding.
pub(crate) fn rounded_outward([from, until]: [f64; 2]) -> [f32; 2] {
    const DOUBT: f64 = 4.0 * f32::EPSILON as f64;
    [from * (1.0 - DOUBT), until * (1.0 + DOUBT)].map(|time| time as f32)
}

impl<V: PredictionVector> Proxy<V> {
    /// A ball that goes evenly from one point to another between two times, widened by the rounding.
    #[inline(always)]
    pub fn ball_along([from, to]: [V::Wide; 2], [start, end]: [f64; 2], radius: f64) -> Body<V> {
        let velocity = if end > start {
            (to - from) / (end - start)
        } else {
            V::Wide::default()
        };
        let position = from - velocity * start;
        let size = position.taxicab() + velocity.taxicab() * end + radius;
        let radius = (radius + size * f64::from(4.0 * f32::EPSILON)) as f32;
        let ball = Body::new(V::narrow(position), V::narrow(velocity), radius);
        // What is beyond the range of `f32` may be anywhere.
        if ball.is_valid() {
            ball
        } else {
            Body::new(V::default(), V::default(), f32::MAX)
        }
    }

    /// The same path from `age` seconds ago, widened by the rounding.
    #[inline(always)]
    pub(super) fn rewound(&self, age: f32) -> Self {
        let Body {
            position,
            velocity,
            radius,
        } = self.ball;
        let travel = velocity * age;
        let rounding = (position.taxicab() + travel.taxicab() + radius) * (2.0 * f32::EPSILON);
        Self {
            ball: Body::new(position - travel, velocity, radius + rounding),
            horizon: (self.horizon + age) * (1.0 + 2.0 * f32::EPSILON),
            ..*self
        }
    }

    /// From when until when the two overlap, if they start to within either's horizon.
    #[inline]
    pub(super) fn overlap_times(&self, other: &Self) -> Option<[f32; 2]> {
        if !(self.ball.is_valid() && other.ball.is_valid()) {
            // One that is beyond the range of `f32` may meet anything at any time.
            return Some([0.0, f32::INFINITY]);
        }
        let impact = first_impact(self.ball, other.ball, self.horizon.max(other.horizon))?;
        Some([impact.time, impact.exit_time])
    }
}

/// A tick's proxies. Each keeps its slot from tick to tick, and a vacant slot never pairs.
pub(crate) trait Proxies<V: PredictionVector>: Sync {
    /// The number of slots, vacant ones included.
    fn slots(&self) -> usize;
    fn proxy(&self, slot: u32) -> Proxy<V>;

    /// The same, less those that can never hold a proxy. It is what the cost of a search goes by.
    fn usable_slots(&self) -> usize {
        self.slots()
    }
}

/// What has happened to the slots since the last tick.
#[derive(Default)]
pub(crate) struct Changes {
    /// Each slot that differs in anything but its position.
    pub altered: Vec<u32>,
    /// Each other slot that has left its fat proxy.
    pub escaped: Vec<u32>,
}

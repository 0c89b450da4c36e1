//! Proxies: all that the broad phase knows of a body.

use bevy_math::DVec3;

use super::filter::Filter;
use crate::geometry::{Body, PredictionVector, WideVector, Wrap, first_impact};

/// The slots of two proxies, in no particular order.
pub(crate) type SlotPair = [u32; 2];

/// Puts the lower slot first, so that a pair has the same form whichever way round it was found.
#[inline(always)]
pub(crate) fn lower_first([a, b]: SlotPair) -> SlotPair {
    [a.min(b), a.max(b)]
}

/// A sort key that gives pairs their lexicographic order in a single comparison.
#[inline(always)]
pub(crate) fn pair_key([a, b]: SlotPair) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

/// A ball at constant velocity that encloses a body until its horizon. The default proxy pairs with nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Proxy<V: PredictionVector> {
    pub ball: Body<V>,
    /// How many seconds ahead to search. A pair is searched to the larger of its two horizons.
    pub horizon: f32,
    pub filter: Filter,
}

/// Converts a span of time to `f32`, and widens it at both ends by more than a search's rounding error.
pub(crate) fn rounded_outward([from, until]: [f64; 2]) -> [f32; 2] {
    const DOUBT: f64 = 4.0 * f32::EPSILON as f64;
    [from * (1.0 - DOUBT), until * (1.0 + DOUBT)].map(|time| time as f32)
}

impl<V: PredictionVector> Proxy<V> {
    /// A ball that moves at constant velocity, and is at `from` at time `start` and at `to` at time `end`. Its radius is
    /// increased to cover the rounding error.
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
        // A ball that overflows `f32` may be anywhere, so it is replaced by one that covers everything.
        if ball.is_valid() {
            ball
        } else {
            Body::new(V::default(), V::default(), f32::MAX)
        }
    }

    /// The same path, with time counted from `age` seconds ago. The radius is increased to cover the rounding error.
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

    /// The corners of a box that holds it for some `seconds`.
    pub(super) fn swept_box(&self, seconds: f32) -> [DVec3; 2] {
        let (from, radius) = (
            self.ball.position.widen().to_3d(),
            f64::from(self.ball.radius),
        );
        let to = from + self.ball.velocity.widen().to_3d() * f64::from(seconds);
        [from.min(to) - radius, from.max(to) + radius]
    }

    /// The times at which the two proxies start and stop overlapping, if they start within the larger of their horizons.
    #[inline]
    pub(super) fn overlap_times(&self, other: &Self) -> Option<[f32; 2]> {
        if !(self.ball.is_valid() && other.ball.is_valid()) {
            // A proxy that has overflowed `f32` may meet anything at any time.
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

    /// How the world wraps round.
    fn wrap(&self) -> Wrap {
        Wrap::default()
    }

    /// In a world that wraps, no pair is followed for more than these seconds.
    fn longest_look(&self) -> f32 {
        f32::INFINITY
    }

    fn proxy(&self, slot: u32) -> Proxy<V>;

    /// The number of slots, without those that can never hold a proxy. Estimates of a search's cost use this number.
    fn usable_slots(&self) -> usize {
        self.slots()
    }

    /// Adds those slots to a list.
    fn list_usable(&self, slots: &mut Vec<u32>) {
        slots.extend(0..self.slots() as u32);
    }
}

/// What has happened to the slots since the last tick.
#[derive(Default)]
pub(crate) struct Changes {
    /// The slots in which anything other than the position has changed.
    pub altered: Vec<u32>,
    /// The other slots whose proxy has left its fat proxy in the pair cache. See [`EscapeCheck`](super::EscapeCheck).
    pub escaped: Vec<u32>,
}

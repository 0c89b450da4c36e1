//! Constant acceleration with linear drag, in closed form: v′ = a − kv.

use core::ops::Sub;

use super::cubic::{Cubic, State};
use crate::geometry::WideVector;

/// Below this value of kt, the closed forms lose their precision to cancellation, so Taylor series are used instead.
const SMALL: f64 = 1e-4;
/// Over a span of more time constants (1 / k) than this, a straight line fits the path better than a cubic does.
const SETTLED: f64 = 3.0;

/// The initial velocity, the acceleration a and the drag k of a path that starts at the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ballistic<W> {
    pub velocity: W,
    pub acceleration: W,
    pub drag: f64,
}

impl<W: WideVector> Ballistic<W> {
    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let [decay, by_velocity, by_acceleration] = self.factors(time);
        State::new(
            self.velocity * by_velocity + self.acceleration * by_acceleration,
            self.velocity * decay + self.acceleration * by_velocity,
        )
    }

    /// The net acceleration after this `time`.
    #[inline(always)]
    pub fn acceleration_at(&self, time: f64) -> W {
        match self.drag {
            0.0 => self.acceleration,
            drag => (self.acceleration - self.velocity * drag) * self.factors(time)[0],
        }
    }

    /// Returns e^(−kt), its integral over time, and the integral of that integral.
    #[inline(always)]
    fn factors(&self, time: f64) -> [f64; 3] {
        let x = self.drag * time;
        if x < SMALL {
            let second = 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0));
            let first = 1.0 - x * second;
            return [1.0 - x * first, time * first, time * time * second];
        }
        let lost = -libm::expm1(-x);
        let first = lost / self.drag;
        [1.0 - lost, first, (time - first) / self.drag]
    }

    /// The cubic that stands in for the path between two times.
    #[inline(always)]
    pub(super) fn cubic(&self, from: f64, until: f64) -> Cubic<W> {
        let (start, end, seconds) = (self.state(from), self.state(until), until - from);
        if self.drag == 0.0 {
            return Cubic::hermite(start, end, 0.0, 0.0);
        }
        // The net acceleration and all its derivatives decay exponentially, so each is greatest at the start of the span.
        let acceleration = self.acceleration - self.velocity * self.drag;
        let size = acceleration.length() * libm::exp(-self.drag * from);
        if self.drag * seconds <= SETTLED {
            return Cubic::hermite(start, end, size * self.drag * self.drag, seconds);
        }
        let mean = (end.position - start.position) / seconds;
        let [start, end] = [start, end].map(|state| State::new(state.position, mean));
        Cubic::hermite(start, end, 0.0, 0.0).blurred(size / (self.drag * self.drag))
    }
}

/// A [`Ballistic`] path with no drag.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parabola<W> {
    pub velocity: W,
    pub acceleration: W,
}

impl<W: WideVector> Parabola<W> {
    #[inline(always)]
    pub fn state(&self, time: f64) -> State<W> {
        let gained = self.acceleration * time;
        State::new(
            (self.velocity + gained * 0.5) * time,
            self.velocity + gained,
        )
    }
}

impl<W: WideVector> Sub for Parabola<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            velocity: self.velocity - other.velocity,
            acceleration: self.acceleration - other.acceleration,
        }
    }
}

//! A path that was worked out some ticks ago, and tests of whether its body will still keep near that path.
//!
//! By Grönwall's inequality, two paths under the same forces diverge no faster than the tidal gradient allows. So for most bodies
//! the present position and velocity are enough to decide, and nothing needs to be integrated.

use super::course::Course;
use super::gravity::Field;
use super::path::{Path, Route};
use super::relative::Relative;
use crate::geometry::{PredictionVector, WideVector};

/// Two integrations of one orbit may differ as much as a relative change of this size in the initial velocity would make them.
const INTEGRATION_ERROR: f64 = 1e-6;

/// The path that a body was expected to take when the cache of curves was built.
#[derive(Clone)]
pub(crate) struct Reference<W> {
    /// The expected path, whose start is in the past.
    pub path: Path<W>,
    /// The greatest distance that a unit error of position, and a unit error of velocity, can grow to by the horizon.
    growth: [f32; 2],
}

impl<W: WideVector> Reference<W> {
    /// Makes the reference for a body that may stray by `margin`, and that looks this many `seconds` ahead. `course` is the
    /// course of the body's craft.
    pub fn new<V: PredictionVector<Wide = W>>(
        path: Path<W>,
        course: Option<&Course<V>>,
        field: &Field,
        margin: f64,
        seconds: f64,
    ) -> Self {
        // The margin is doubled, because an attractor may stray as far as the body does.
        let rate = course.map_or(0.0, |course| field.tide(course, &path, 2.0 * margin).sqrt());
        let growth = match rate {
            0.0 => [1.0, seconds],
            _ => [
                libm::cosh(rate * seconds),
                libm::sinh(rate * seconds) / rate,
            ],
        };
        Self {
            path,
            growth: growth.map(|factor| (factor as f32).next_up()),
        }
    }

    /// The time at which the path is nearest to a point that is `offset` from its start. Returns `None` if the path is at rest.
    pub fn seconds_to(&self, offset: W) -> Option<f32> {
        let mut time = 0.0;
        for _ in 0..3 {
            let state = self.path.state(time);
            time +=
                (offset - state.position).dot(state.velocity) / state.velocity.dot(state.velocity);
        }
        Some(time as f32).filter(|time| time.is_finite())
    }

    /// A quick upper bound on how far a body strays from this path by the horizon, or `None` if no quick bound applies. The body
    /// is `offset` from the start of the path, is on this `course`, and has no plan or spin. If it is attracted, `orbit` is
    /// called for its initial velocity and for how far any attractor strays.
    #[inline]
    pub fn quick_bound<V: PredictionVector<Wide = W>>(
        &self,
        offset: W,
        course: &Course<V>,
        orbit: impl FnOnce() -> (W, f64),
    ) -> Option<f64> {
        let new = course.ballistic();
        let (old, (velocity, shift)) = match (&self.path.route, course.is_attracted) {
            _ if !self.path.spin.is_still() || course.burns.is_some() => return None,
            (Route::Ballistic(old), false) => (old, (new.velocity, 0.0)),
            (Route::Attracted(old, _), true) => (old, orbit()),
            _ => return None,
        };
        if (new.acceleration, new.drag) != (old.acceleration, old.drag) {
            return None;
        }
        let (expected, [by_position, by_velocity]) =
            (self.path.state(0.0), self.growth.map(f64::from));
        let faster =
            (velocity - expected.velocity).taxicab() + INTEGRATION_ERROR * velocity.taxicab();
        Some(((offset - expected.position).taxicab() + shift) * by_position + faster * by_velocity)
    }

    /// Whether a body on any `path`, which is now `offset` from this path's start, stays within `margin` for this many `seconds`.
    pub fn holds(&self, offset: W, path: &Path<W>, seconds: f64, margin: f64) -> bool {
        path.known_until() >= seconds
            && Relative::new(&self.path, path, offset).furthest(seconds, margin / 2.0) <= margin
    }
}

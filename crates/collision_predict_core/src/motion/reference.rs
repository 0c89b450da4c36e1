//! A path that was worked out some ticks ago, and whether its body will still keep near it.
//!
//! Two paths under the same forces part no faster than the tide allows, by Grönwall's inequality. So for
//! most bodies the present position and velocity tell, with nothing to integrate.

use super::course::Course;
use super::gravity::Field;
use super::path::{Path, Route};
use super::relative::Relative;
use crate::geometry::{PredictionVector, WideVector};

/// Two integrations of one orbit may differ as if their velocities did by this share.
const INTEGRATION_ERROR: f64 = 1e-6;

#[derive(Clone)]
pub(crate) struct Reference<W> {
    /// It starts in the past.
    pub path: Path<W>,
    /// The most that a difference of position, and one of velocity, can grow to by the horizon.
    growth: [f32; 2],
}

impl<W: WideVector> Reference<W> {
    /// For a body that may stray by `margin`, and looks this many `seconds` ahead. `course` is that of its craft.
    pub fn new<V: PredictionVector<Wide = W>>(
        path: Path<W>,
        course: Option<&Course<V>>,
        field: &Field,
        margin: f64,
        seconds: f64,
    ) -> Self {
        // An attractor may stray as far as the body.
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

    /// In how many seconds it is nearest to a point that is `offset` from where it began. `None` if it is at rest.
    pub fn seconds_to(&self, offset: W) -> Option<f32> {
        let mut time = 0.0;
        for _ in 0..3 {
            let state = self.path.state(time);
            time +=
                (offset - state.position).dot(state.velocity) / state.velocity.dot(state.velocity);
        }
        Some(time as f32).filter(|time| time.is_finite())
    }

    /// A quick bound on how far a body strays by the horizon, if it is `offset` from where this began, and has this
    /// `course` and no plan or spin. `orbit` gives its starting velocity if it is attracted, and how far any attractor
    /// strays. `None` if there is none.
    #[inline]
    pub fn quick_bound<V: PredictionVector<Wide = W>>(
        &self,
        offset: W,
        course: &Course<V>,
        orbit: impl FnOnce() -> (W, f64),
    ) -> Option<f64> {
        let new = course.law();
        let (old, (velocity, shift)) = match (&self.path.route, course.is_attracted) {
            _ if !self.path.spin.is_still() => return None,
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

    /// Whether it keeps within `margin`, for this many `seconds`, on any `path`.
    pub fn holds(&self, offset: W, path: &Path<W>, seconds: f64, margin: f64) -> bool {
        path.known_until() >= seconds
            && Relative::new(&self.path, path, offset).furthest(seconds, margin / 2.0) <= margin
    }
}

//! A turn back and forth about one axis, as a pendulum makes.

use core::fmt;
use std::sync::{Arc, LazyLock};

use bevy_math::{DVec2, DVec3};

use super::cubic::State;
use super::legs::Legs;

/// The angle at each time, as the first coordinate.
type Angles = Legs<DVec2>;

/// The angle of a body on a hinge, at each time.
pub struct Sway {
    /// A unit vector.
    pub(super) axis: DVec3,
    /// The rate of a steady spin that bends a point's path at least as sharply. The solvers take their bounds from it.
    pub(super) rate: f64,
    soon: Angles,
    /// It is worked out by the first question that looks further than `soon` goes.
    later: LazyLock<Angles, Box<dyn FnOnce() -> Angles + Send>>,
}

impl Sway {
    /// A sway about an `axis`. `fastest` bounds both its rate and its natural frequency, in radians a second.
    ///
    /// `knots` lists a time, the angle then and its rate, from time zero on and for a given number of seconds. It is given the
    /// first of these two `seconds` now, and the second if that is needed. Returns `None` if its knots are too few or not finite.
    pub fn new(
        axis: DVec3,
        fastest: f64,
        knots: impl Fn(f32) -> Vec<[f64; 3]> + Send + 'static,
        seconds: [f32; 2],
    ) -> Option<Arc<Self>> {
        let first = knots(seconds[0]);
        // The fourth derivative of a point's position has 15 terms, none above the fourth power of this. So twice this covers it.
        let rate = 2.0
            * first
                .iter()
                .map(|knot| knot[2].abs())
                .fold(fastest, f64::max);
        let is_finite = first
            .as_flattened()
            .iter()
            .chain([&rate])
            .all(|it| it.is_finite());
        let later =
            LazyLock::new(Box::new(move || angles(&knots(seconds[0].max(seconds[1])))) as _);
        (first.len() > 1 && is_finite).then(|| {
            Arc::new(Self {
                axis,
                rate,
                soon: angles(&first),
                later,
            })
        })
    }

    /// The angle and its rate at some `time`. The sway stops at its last knot.
    pub(super) fn at(&self, time: f64) -> [f64; 2] {
        let angles = if time <= self.soon.end {
            &self.soon
        } else {
            &self.later
        };
        let state = angles.leg(time).0.state(time.min(angles.end));
        [
            state.position.x,
            if time > angles.end {
                0.0
            } else {
                state.velocity.x
            },
        ]
    }
}

fn angles(knots: &[[f64; 3]]) -> Angles {
    let state = |[_, angle, rate]: [f64; 3]| State::new(DVec2::X * angle, DVec2::X * rate);
    let mut angles = Angles::default();
    for ends in knots.windows(2) {
        angles.push_cubic(state(ends[0]), state(ends[1]), ends[1][0]);
    }
    angles
}

impl fmt::Debug for Sway {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Sway")
            .field("axis", &self.axis)
            .finish_non_exhaustive()
    }
}

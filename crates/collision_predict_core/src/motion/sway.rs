//! A turn back and forth about one axis, as a pendulum makes.

use bevy_math::{DVec2, DVec3};

use super::cubic::State;
use super::legs::Legs;

/// The angle of a body on a hinge, at each time.
#[derive(Debug)]
pub struct Sway {
    /// A unit vector.
    pub(super) axis: DVec3,
    /// The rate of a steady spin that bends a point's path at least as sharply. The solvers take their bounds from it.
    pub(super) rate: f64,
    /// The angle is the first coordinate.
    angles: Legs<DVec2>,
}

impl Sway {
    /// A sway about an `axis`, with a natural `frequency` in radians a second. Each of the `knots` is a time, the angle then and
    /// its rate, and the first is at time zero. Returns `None` if they are fewer than two or not finite.
    pub fn new(axis: DVec3, frequency: f64, knots: &[[f64; 3]]) -> Option<Self> {
        let state = |[_, angle, rate]: [f64; 3]| State::new(DVec2::X * angle, DVec2::X * rate);
        let mut angles = Legs::default();
        for ends in knots.windows(2) {
            angles.push_cubic(state(ends[0]), state(ends[1]), ends[1][0]);
        }
        // The fourth derivative of a point's position has 15 terms, none above the fourth power of this. So twice this covers it.
        let rate = 2.0
            * knots
                .iter()
                .map(|knot| knot[2].abs())
                .fold(frequency, f64::max);
        let is_finite = knots
            .as_flattened()
            .iter()
            .chain([&rate])
            .all(|it| it.is_finite());
        (knots.len() > 1 && is_finite).then_some(Self { axis, rate, angles })
    }

    /// The angle and its rate at some `time`. The sway stops at its last knot.
    pub(super) fn at(&self, time: f64) -> [f64; 2] {
        let state = self.angles.leg(time).0.state(time.min(self.angles.end));
        [
            state.position.x,
            if time > self.angles.end {
                0.0
            } else {
                state.velocity.x
            },
        ]
    }
}

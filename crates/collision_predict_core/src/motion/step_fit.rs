//! Works out a game's integration step from how one craft moved between two ticks.
//!
//! Over a time T, a craft that the game steps by `v += a·h; x += v·h` moves by its mean velocity times T, plus its change of
//! velocity times h / 2. If the game moves it before it accelerates it, h is negative, and on the true curve h is zero.
//! The change of velocity gives T, so no clock is needed, and the game may move the craft in any schedule.

use super::euler::EulerStep;
use crate::geometry::{PredictionVector, WideVector};

/// Two steps count as equal if they differ by less than this fraction of the time between two ticks. At 980 px/s² and 64 Hz, such
/// a difference moves a craft by a tenth of a pixel after 3 s.
pub(super) const PRECISION: f64 = 0.005;
/// A move may differ from what the forces explain by this fraction of their effect. Beyond that, something else moved the craft.
const STRAY: f64 = 0.05;
/// If rounding makes the step uncertain by more than this fraction of the time between two ticks, the move is ignored.
pub(super) const MOST_BLUR: f64 = 0.25;

/// A craft as one tick saw it.
#[derive(Clone, Copy, Debug)]
pub struct Observation<V: PredictionVector> {
    /// The position of the point that has the velocity.
    pub position: V::Wide,
    /// Its velocity.
    pub velocity: V::Wide,
    /// Its constant acceleration.
    pub thrust: V,
    /// The acceleration that attractors add.
    pub pull: V,
}

/// The error that rounding may have left in one coordinate, which had these two `values`.
///
/// It is at most that of an `f32`. A game that works in `f64`, or in `f32` within the cells of a grid, shows its finer steps by the
/// lowest bit that is set.
pub(super) fn rounding(values @ [_, new]: [f64; 2]) -> f64 {
    let lowest_bit = |value: f64| {
        let bits = value.abs().to_bits();
        match bits << 12 {
            0 => f64::INFINITY,
            _ => value.abs() - f64::from_bits(bits & (bits - 1)),
        }
    };
    (f64::from(f32::EPSILON) * new.abs())
        .min(2.0 * lowest_bit(values[0]).min(lowest_bit(values[1])))
}

/// A step, and by how many seconds its length may be off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepFit {
    pub step: EulerStep,
    pub tolerance: f32,
}

impl StepFit {
    /// Fits a step to the move between two sightings, or returns `None` if the forces alone do not explain that move. `tick` is
    /// the seconds that the clock measured, and is used only to round the answer. If moving first and accelerating first would
    /// both fit, the step gets the sign of the `expected` one.
    pub fn new<V: PredictionVector>(
        [old, new]: [Observation<V>; 2],
        drag: f32,
        tick: f32,
        expected: f32,
    ) -> Option<Self> {
        // A game may set the thrust before it moves the craft, or after.
        let thrusts = [new.thrust]
            .into_iter()
            .chain((old.thrust != new.thrust).then_some(old.thrust));
        let sign = if expected < 0.0 { -1.0 } else { 1.0 };
        let mut cases = thrusts.flat_map(|thrust| [(thrust, sign), (thrust, -sign)]);
        cases.find_map(|(thrust, sign)| {
            Self::fit([old, new], thrust, drag.into(), sign, tick.into())
        })
    }

    /// Fits a step for one guess at the `thrust`, and at the `sign` of the step.
    fn fit<V: PredictionVector>(
        [old, new]: [Observation<V>; 2],
        thrust: V,
        drag: f64,
        sign: f64,
        tick: f64,
    ) -> Option<Self> {
        let gained = new.velocity - old.velocity;
        let mean = (new.velocity + old.velocity) * 0.5;
        let force = thrust.widen() + (new.pull.widen() + old.pull.widen()) * 0.5 - mean * drag;
        let seconds = gained.dot(force) / force.dot(force);
        if !(seconds > 0.0 && seconds.is_finite()) {
            return None;
        }
        // A game evaluates each force at one end of a step and not in its middle, which biases `seconds` in proportion to the step.
        let pull_change = new.pull.widen() - old.pull.widen();
        let seconds_per_step =
            (pull_change - gained * (sign * drag)).dot(force) / (2.0 * force.dot(force));
        let travel_per_step = gained * 0.5 + mean * seconds_per_step;
        let excess = new.position - old.position - mean * seconds;
        let step = excess.dot(travel_per_step) / travel_per_step.dot(travel_per_step);

        let bend = (pull_change.length() + drag * gained.length()) / force.length();

        let along = |way: V::Wide, error: &dyn Fn(usize) -> f64| {
            (0..V::AXES)
                .map(|axis| error(axis) * way[axis].abs())
                .sum::<f64>()
                / way.dot(way)
        };
        // The forces are known only as `f32`, however precise the craft is.
        let time_error = along(force, &|axis| {
            rounding([old.velocity[axis], new.velocity[axis]])
        })
        .max(f64::from(f32::EPSILON) * seconds);
        let travel_error = |axis: usize| {
            rounding([old.position[axis], new.position[axis]]) + time_error * mean[axis].abs()
        };
        let blur = along(travel_per_step, &travel_error);
        let tolerance = blur + (PRECISION + bend) * seconds;

        let stray = (STRAY + bend) * gained.length();
        let is_explained = (gained - force * seconds).length()
            <= stray + f64::from(f32::EPSILON) * mean.taxicab()
            && (excess - travel_per_step * step).length()
                <= stray * seconds + (0..V::AXES).map(travel_error).sum::<f64>()
            && (-tolerance..=seconds + tolerance).contains(&(step * sign));
        if !(is_explained && blur <= MOST_BLUR * seconds) {
            return None;
        }

        // Most games take a whole number of steps between two ticks.
        let seconds = seconds + step * seconds_per_step;
        let is_one_tick =
            (seconds - tick).abs() <= time_error + (PRECISION / 4.0 + bend * bend) * tick;
        let even = if is_one_tick { tick } else { seconds } / (seconds / step).round();
        let rounded = [0.0, even]
            .into_iter()
            .find(|round| (round - step).abs() <= tolerance);
        Some(Self {
            step: EulerStep::of(rounded.unwrap_or(step) as f32),
            tolerance: tolerance as f32,
        })
    }

    /// Whether this may be a measure of a step of these `seconds`.
    pub fn agrees_with(self, seconds: f32) -> bool {
        (self.step.seconds - seconds).abs() <= self.tolerance
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::{Vec2, dvec2, vec2};

    use super::*;

    const TICK: f32 = 1.0 / 64.0;

    /// Moves a shell for one tick in so many `steps`, and then lets the game `meddle` with it.
    fn fitted(
        steps: u8,
        drag: f32,
        moves_first: bool,
        meddle: fn(&mut Observation<Vec2>),
    ) -> Option<f32> {
        let old = Observation {
            position: dvec2(40.0, 300.0),
            velocity: dvec2(200.0, 90.0),
            thrust: vec2(0.0, -980.0),
            pull: Vec2::ZERO,
        };
        let (mut new, step) = (old, TICK / f32::from(steps));
        for _ in 0..steps {
            let before = new.velocity.as_vec2();
            let after = before + (new.thrust - before * drag) * step;
            let position = new.position.as_vec2() + if moves_first { before } else { after } * step;
            (new.position, new.velocity) = (position.as_dvec2(), after.as_dvec2());
        }
        meddle(&mut new);
        StepFit::new([old, new], drag, TICK, 0.0).map(|fit| fit.step.seconds)
    }

    #[test]
    fn the_step_and_its_order_show_in_one_tick() {
        for steps in [1, 2, 4] {
            for drag in [0.0, 0.7] {
                let step = TICK / f32::from(steps);
                assert_eq!(fitted(steps, drag, false, |_| {}), Some(step));
                assert_eq!(fitted(steps, drag, true, |_| {}), Some(-step));
            }
        }
    }

    #[test]
    fn a_teleport_a_kick_or_a_landing_tells_nothing() {
        assert_eq!(fitted(1, 0.0, false, |it| it.position.x += 3.0), None);
        assert_eq!(fitted(1, 0.0, false, |it| it.position.y += 3.0), None);
        assert_eq!(fitted(1, 0.0, false, |it| it.velocity.x += 30.0), None);
        assert_eq!(fitted(1, 0.0, false, |it| it.velocity.y = 0.0), None);
    }
}

//! Root finders that pin down a time on one smooth leg of two balls' relative path, once a sweep has bracketed that time.

use crate::geometry::WideVector;
use crate::motion::{RelativeLeg, State};

/// Two balls count as closing if their relative velocity is more than this many radians from perpendicular to the line between
/// them. A smaller angle may be only the numerical error in an orbit.
const LEAST_CLOSING: f64 = 1e-9;
/// At a graze each step only halves the error, and this many halvings are enough for an `f64`.
const MOST_STEPS: usize = 64;

/// The first time, going from `time` toward `limit`, at which the centres are within `distance`, give or take `rounding`. The
/// squared distance must be convex over that span, so that Newton's method never steps past the root.
#[inline]
pub(super) fn crossing<W: WideVector>(
    leg: &RelativeLeg<W>,
    [mut time, limit]: [f64; 2],
    distance: f64,
    rounding: f64,
) -> Option<f64> {
    if distance < 0.0 {
        return None;
    }
    for _ in 0..MOST_STEPS {
        let step = toward_crossing(leg, [time, limit], distance, rounding);
        if !step.goes_on {
            return step.is_there.then_some(time);
        }
        time = step.next;
    }
    Some(time)
}

/// The result of one step of [`crossing`]. If neither flag is set, there is no crossing.
pub(super) struct CrossingStep {
    /// Whether the time that the step started from is the crossing.
    pub is_there: bool,
    /// Whether the search should continue from `next`.
    pub goes_on: bool,
    pub next: f64,
}

#[inline(always)]
pub(super) fn toward_crossing<W: WideVector>(
    leg: &RelativeLeg<W>,
    [time, limit]: [f64; 2],
    distance: f64,
    rounding: f64,
) -> CrossingStep {
    let State { position, velocity } = leg.state(time);
    let excess = position.dot(position) - distance * distance;
    let step = -excess / (2.0 * position.dot(velocity));
    let is_there = (excess <= (2.0 * distance + rounding) * rounding) | (time + step == time);
    CrossingStep {
        is_there,
        goes_on: !is_there & (0.0..=1.0).contains(&(step / (limit - time))),
        next: time + step,
    }
}

/// Improves a `time` at which the centres are about `distance` apart by one step of Newton's method, if that step reduces the
/// error.
pub(super) fn polished<W: WideVector>(leg: &RelativeLeg<W>, time: f64, distance: f64) -> f64 {
    let State { position, velocity } = leg.state(time);
    let gap = position.length() - distance;
    let step = -gap * position.length() / position.dot(velocity);
    let better = (time + step).clamp(leg.from, leg.until);
    // A longer step would jump to another part of the curve.
    let is_near = step.abs() * velocity.taxicab() <= 1e3 * gap.abs();
    let is_gain = || (leg.state(better).position.length() - distance).abs() < gap.abs();
    if is_near && time > leg.from && is_gain() {
        better
    } else {
        time
    }
}

/// The closing speed times the distance, less the allowance of [`LEAST_CLOSING`]. It is positive while the balls draw nearer.
#[inline(always)]
pub(super) fn closing<W: WideVector>(leg: &RelativeLeg<W>, time: f64) -> f64 {
    let state = leg.state(time);
    -state.position.dot(state.velocity)
        - LEAST_CLOSING * state.position.taxicab() * state.velocity.taxicab()
}

/// Two times, each with its rate of [`closing`].
pub(super) type Bracket = [(f64, f64); 2];

/// Whether the balls are closing at the first time and not at the second.
#[inline(always)]
pub(super) fn holds_turn([(_, before), (_, after)]: Bracket) -> bool {
    (before > 0.0) & (after <= 0.0)
}

/// When the balls stop closing, within a bracket for which [`holds_turn`] is true.
pub(super) fn turning_point<W: WideVector>(leg: &RelativeLeg<W>, mut bracket: Bracket) -> f64 {
    for _ in 0..MOST_STEPS {
        let Some(narrower) = toward_turn(leg, bracket) else {
            break;
        };
        bracket = narrower;
    }
    bracket[1].0
}

/// One step of the Illinois form of false position. `None` if the second time is near enough.
#[inline(always)]
pub(super) fn toward_turn<W: WideVector>(
    leg: &RelativeLeg<W>,
    [old, new]: Bracket,
) -> Option<Bracket> {
    let step = new.1 * (old.0 - new.0) / (new.1 - old.1);
    if step.abs() <= new.0 * f64::from(f32::EPSILON) / 4.0 || !step.is_finite() {
        return None;
    }
    let next = (new.0 + step, closing(leg, new.0 + step));
    let is_same_side = (next.1 > 0.0) == (new.1 > 0.0);
    Some([
        if is_same_side {
            (old.0, old.1 / 2.0)
        } else {
            new
        },
        next,
    ])
}

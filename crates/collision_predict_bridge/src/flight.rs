//! Integrates a body's flight as its engine will, where constant forces cannot describe it: under thrust that turns with the
//! body, at a speed limit, or as it falls asleep.

use bevy::prelude::*;
use collision_predict::prelude::PathEnd;

use crate::state::{BodyState, Sleep};
use crate::stepping::Flight;

/// The points of a path start this many seconds apart...
const FIRST_SPAN: f32 = 1.0 / 16.0;
/// ...and each span is this many times as long as the last, since the far future matters less.
const GROWTH: f32 = 1.03;
/// Thrust turns by at most this many radians between two points.
const WIDEST_TURN: f32 = 0.5;
/// A span takes at most this many steps. For the first few seconds, that is enough to use the engine's own substep.
const MOST_STEPS: f32 = 32.0;
/// After this many points the body flies straight on. They cover a minute, unless it turns more than twice a second.
const MOST_POINTS: usize = 1536;
/// A body that is slower than this share of its sleep threshold is only jittering.
const JITTER: f32 = 0.02;

/// Each point's time, its offset from where the body is now, and its velocity, all in the engine's seconds.
pub(crate) type Points = Vec<(f32, Vec3, Vec3)>;

/// How near a body is to falling asleep at this `speed`, if it is on its way there.
fn drowsiness(body: &BodyState, speed: f32) -> Option<Sleep> {
    // A timer that has run for one step may be reset by a game that sets the velocity on every step.
    body.sleep
        .filter(|it| it.seconds_slow > 1.5 * it.step && speed > JITTER * it.speed)
}

/// Whether a body will depart from its steady `flight` within these `seconds`.
#[inline]
pub(crate) fn is_unsteady(body: &BodyState, flight: Flight, seconds: f32) -> bool {
    let Flight {
        velocity,
        acceleration,
        drag,
    } = flight;
    // With steady forces, the velocity moves along a line.
    let pushed = if drag > 0.0 {
        -libm::expm1f(-drag * seconds) / drag
    } else {
        seconds
    };
    let (speed, last) = (
        velocity.length(),
        velocity + (acceleration - velocity * drag) * pushed,
    );
    body.stepping.substep > 0.0
        && (body.thrust.cross(body.spin) != Vec3::ZERO
            || drowsiness(body, speed).is_some()
            || speed.max(last.length()) > body.max_speed)
}

/// The points that an unsteady body passes within these `seconds`, and what it does after the last.
pub(crate) fn fly(body: &BodyState, flight: Flight, seconds: f32) -> (Points, PathEnd) {
    let Flight {
        mut velocity,
        acceleration,
        drag,
    } = flight;
    let (stepping, turns) = (body.stepping, body.thrust.cross(body.spin) != Vec3::ZERO);
    let mut sleep = drowsiness(body, velocity.length());
    let (mut points, mut time, mut offset, mut span) = (Points::new(), 0.0, Vec3::ZERO, FIRST_SPAN);
    let (steady, mut thrust, mut spin) = (
        acceleration - body.thrust * body.free_thrust,
        body.thrust,
        body.spin,
    );
    while stepping.substep > 0.0 && time < seconds && points.len() < MOST_POINTS {
        let until_asleep = sleep.map_or(f32::INFINITY, |it| it.delay - it.seconds_slow - time);
        let most = if turns {
            WIDEST_TURN / spin.length()
        } else {
            f32::INFINITY
        };
        let substeps = (span.min(most).min(until_asleep) / stepping.substep)
            .round()
            .max(1.0);
        let step = stepping.substep * (substeps / MOST_STEPS).max(1.0);
        let (before, turn) = (velocity, turn(spin * step));
        for _ in 0..substeps.min(MOST_STEPS) as u32 {
            let gained = (steady + thrust * body.free_thrust) * step;
            // A longer step than the engine's must not run further ahead of the true curve.
            let lead = gained * ((step - stepping.substep) / 2.0);
            velocity = (velocity / (1.0 + drag * step) + gained).clamp_length_max(body.max_speed);
            offset += velocity * step
                - if velocity.length() < 0.999 * body.max_speed {
                    lead
                } else {
                    Vec3::ZERO
                };
            thrust = turn * thrust;
        }
        let passed = substeps * stepping.substep;
        (time, span, spin) = (
            time + passed,
            span * GROWTH,
            spin * libm::expf(-body.angular_damping * passed),
        );
        points.push((time, offset, velocity));
        sleep = sleep.filter(|it| velocity.length() < it.speed);
        if sleep.is_some() && until_asleep - passed < stepping.substep {
            return (points, PathEnd::Stop);
        } else if sleep.is_none() && !turns && velocity.distance(before) <= 1e-6 * velocity.length()
        {
            break;
        }
    }
    (points, PathEnd::Coast)
}

/// The rotation whose axis and angle are given by one vector. It uses `libm`, since each platform's own sine differs in its last
/// bits.
fn turn(angle: Vec3) -> Mat3 {
    let (sin, cos) = libm::sincosf(angle.length() / 2.0);
    Mat3::from_quat(Quat::from_vec4(
        (angle.normalize_or_zero() * sin).extend(cos),
    ))
}

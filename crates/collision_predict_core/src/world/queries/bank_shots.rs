//! Aims a shot that bounces, walks, brakes, burns or is attracted, by the shooting method.
//!
//! The shot is tried in evenly spread directions. Each stretch of a trial, from one impact to the next, misses the target by some
//! vector. Where that miss is least among its neighbours', Newton's method turns the direction until the miss is zero.

use core::f64::consts::TAU;

use bevy_math::DVec3;

use super::error::{Answer, QueryError};
use super::probe::Probe;
use super::trial::Trial;
use crate::geometry::{Intercept, PredictionVector, WideVector};
use crate::motion::{Path, Relative};
use crate::support::id::Id;
use crate::support::sort::sort_by;
use crate::world::search::Scene;

/// A shot is sought off at most this many surfaces. Each bounce doubles the error of a real shot.
const MOST_BANKS: usize = 3;
/// The number of directions that are tried, in 2D and in 3D. They are about 2° and 9° apart.
const DIRECTIONS: [usize; 2] = [180, 512];
/// The nearest approach on a leg is sought among this many even steps, and then refined.
const STEPS: u32 = 8;
/// Newton's method takes three or four steps from a good start.
const MOST_TURNS: usize = 10;
/// The directions from which a slope is measured differ by this many radians, which is far more than the rounding of an `f32`.
const NUDGE: f64 = 3e-4;
/// A shot hits if it misses by less than this share of the distance that it has flown.
const HIT: f64 = 2e-5;
/// Rounding excuses a miss of up to this share too. A shot that is rounded more coarsely is too slow to aim.
const COARSEST: f64 = 2e-3;

/// The nearest approach of one stretch of a shot to its target.
#[derive(Clone, Copy)]
struct Miss {
    time: f64,
    offset: DVec3,
}

struct Range<'a, V: PredictionVector> {
    trial: Trial<'a, V>,
    /// The shot's own velocity, and the speed that firing adds.
    velocity: V::Wide,
    speed: f64,
    /// The angle by which a direction is rounded when it is added to the shot's own velocity. It matters only at orbital speeds.
    rounding: f64,
    /// The offset from the shot to the target, and the target's path.
    offset: V::Wide,
    target: &'a Path<V::Wide>,
    until: f64,
    /// Whether the path of any shot that was tried took too much work to follow.
    is_in_doubt: bool,
}

/// Each way to hit a target, soonest first. The target is given as its id, its position and its path.
pub(super) fn bank_shots<V: PredictionVector>(
    scene: &Scene<V>,
    shot: &Probe<V>,
    speed: f32,
    (id, position, path): (Id, V::Wide, &Path<V::Wide>),
    until: f32,
) -> Answer<Vec<Intercept<V>>> {
    let mut probe = shot.clone();
    probe.ignored.push(id);
    probe.max_contacts = Some(MOST_BANKS.min(scene.bodies.settings.max_contacts));
    let mut range = Range {
        trial: Trial::new(scene, &probe, Some(until))?,
        velocity: shot.course.velocity.widen(),
        speed: speed.into(),
        rounding: f64::from(
            f32::EPSILON * shot.course.velocity.taxicab() / speed.max(f32::MIN_POSITIVE),
        )
        .min(COARSEST),
        offset: position - shot.course.state().position,
        target: path,
        until: until.into(),
        is_in_doubt: false,
    };
    let reach = range.trial.body().thickness()
        + scene
            .bodies
            .get(id)
            .map_or(0.0, |target| target.thickness());
    let count = DIRECTIONS[V::AXES - 2];
    let spacing = if V::AXES == 2 {
        TAU / count as f64
    } else {
        (2.0 * TAU / count as f64).sqrt()
    };
    let straight = range.offset.to_3d().try_normalize();
    let tried: Vec<_> = directions(count, V::AXES)
        .chain(straight)
        .map(|way| (way, range.misses(way)))
        .collect();

    let (mut found, near) = (Vec::<Intercept<V>>::new(), libm::cos(1.5 * spacing));
    for banks in 0..=MOST_BANKS {
        let distance = |misses: &[Option<Miss>]| {
            misses[banks].map_or(f64::INFINITY, |miss| miss.offset.length())
        };
        for (way, misses) in &tried {
            let Some(miss) = misses[banks].filter(|miss| {
                shot.course.is_attracted
                    || miss.offset.length() <= 3.0 * spacing * range.speed * miss.time
            }) else {
                continue;
            };
            let is_least = tried.iter().all(|(other, theirs)| {
                other.dot(*way) < near || distance(theirs) >= miss.offset.length()
            });
            let Some((way, miss)) = is_least
                .then(|| range.home_in(*way, miss, banks, spacing))
                .flatten()
            else {
                continue;
            };
            let alike = 4.0 * NUDGE.max(range.rounding);
            let is_known = |old: &Intercept<V>| {
                old.direction.widen().to_3d().distance(way) < alike
                    && (f64::from(old.time) - miss.time).abs() < alike * miss.time.max(1.0)
            };
            // A shot that touches the target on an earlier stretch never makes its later banks.
            let is_early = |miss: &Miss| miss.offset.length() < reach;
            if !found.iter().any(is_known)
                && !range.misses(way)[..banks].iter().flatten().any(is_early)
            {
                let point = position + path.state(miss.time).position;
                found.push(Intercept::new(
                    miss.time as f32,
                    V::narrow(V::Wide::from_3d(way)),
                    V::narrow(point),
                ));
            }
        }
    }
    sort_by(&mut found, |one, other| one.time.total_cmp(&other.time));
    (!(range.is_in_doubt && found.is_empty()))
        .then_some(found)
        .ok_or(QueryError::CutShort)
}

/// Evenly spread unit vectors: round a circle, or over a sphere in a Fibonacci lattice.
fn directions(count: usize, axes: usize) -> impl Iterator<Item = DVec3> {
    /// The golden angle, as a share of a turn.
    const GOLDEN: f64 = 0.381_966_011_250_105;
    (0..count).map(move |index| {
        let (place, count) = (index as f64, count as f64);
        let (turns, height) = if axes == 2 {
            (place / count, 0.0)
        } else {
            (place * GOLDEN, (2.0 * place + 1.0) / count - 1.0)
        };
        let ((sin, cos), across) = (libm::sincos(TAU * turns), (1.0 - height * height).sqrt());
        DVec3::new(cos * across, sin * across, height)
    })
}

impl<V: PredictionVector> Range<'_, V> {
    /// Fires one shot, and returns its miss after each number of impacts.
    fn misses(&mut self, way: DVec3) -> [Option<Miss>; MOST_BANKS + 1] {
        self.trial.redirect(
            V::narrow(self.velocity + V::Wide::from_3d(way) * self.speed),
            -1.0,
        );
        let mut misses = [None::<Miss>; MOST_BANKS + 1];
        let (path, journey) = (self.trial.path(), self.trial.journey());
        self.is_in_doubt |= journey.is_none() && path.known_until() < self.until;
        let relative = Relative::new(&path, self.target, self.offset);
        for leg in relative.legs(path.start, self.until.min(path.known_until())) {
            let at = |time: f64| Miss {
                time,
                offset: leg.state(time).position.to_3d(),
            };
            let nearer = |best: Miss, next: Miss| {
                if next.offset.length_squared() < best.offset.length_squared() {
                    next
                } else {
                    best
                }
            };
            let mut best = (1..=STEPS)
                .map(|step| {
                    at(leg.from + (leg.until - leg.from) * f64::from(step) / f64::from(STEPS))
                })
                .fold(at(leg.from), nearer);
            for _ in 0..4 {
                let velocity = leg.state(best.time).velocity.to_3d();
                best = nearer(
                    best,
                    at(
                        (best.time - best.offset.dot(velocity) / velocity.length_squared())
                            .max(leg.from)
                            .min(leg.until),
                    ),
                );
            }
            if let Some(miss) = misses.get_mut(journey.map_or(0, |journey| {
                journey
                    .impacts_before(leg.from.midpoint(leg.until) as f32)
                    .len()
            })) {
                *miss = Some(miss.map_or(best, |old| nearer(old, best)));
            }
        }
        misses
    }

    /// Turns a direction, by at most `spacing` radians at a time, until the shot hits after so many `banks`.
    fn home_in(
        &mut self,
        mut way: DVec3,
        mut miss: Miss,
        banks: usize,
        spacing: f64,
    ) -> Option<(DVec3, Miss)> {
        for _ in 0..MOST_TURNS {
            if miss.offset.length() <= HIT.max(self.rounding) * self.speed * miss.time {
                return Some((way, miss));
            }
            let (one, other) = if V::AXES == 2 {
                (DVec3::Z.cross(way), DVec3::ZERO)
            } else {
                way.any_orthonormal_pair()
            };
            let nudge = NUDGE.max(self.rounding * NUDGE / HIT);
            let mut slope = |across: DVec3| match across {
                DVec3::ZERO => Some(DVec3::ZERO),
                _ => [nudge, -nudge].into_iter().find_map(|nudge| {
                    Some(
                        (self.misses((way + across * nudge).normalize())[banks]?.offset
                            - miss.offset)
                            / nudge,
                    )
                }),
            };
            let (a, b) = (slope(one)?, slope(other)?);
            // The least-squares step. A little damping makes it work when only one of the two directions has any effect.
            let damping = 1e-9 * (a.dot(a) + b.dot(b));
            let normal = bevy_math::DMat2::from_cols_array(&[
                a.dot(a) + damping,
                a.dot(b),
                a.dot(b),
                b.dot(b) + damping,
            ]);
            let step = (normal.try_inverse()?
                * -bevy_math::DVec2::new(a.dot(miss.offset), b.dot(miss.offset)))
            .clamp_length_max(2.0 * spacing);
            (way, miss) = [1.0, 0.25].into_iter().find_map(|share| {
                let next = (way + (one * step.x + other * step.y) * share).try_normalize()?;
                Some((
                    next,
                    self.misses(next)[banks]
                        .filter(|new| new.offset.length() < miss.offset.length())?,
                ))
            })?;
        }
        None
    }
}

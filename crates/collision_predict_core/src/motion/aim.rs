//! Where to aim a shot that curves at a target that may too.
//!
//! The shots of all directions lie on a ball that grows about the shot of no speed. The target meets that
//! ball's surface at each intercept. Those times are found by halving, with a chord for each of the two.

use super::ballistic::Ballistic;
use super::course::Course;
use super::euler::EulerMatch;
use super::path::{Path, Route};
use super::relative::{Relative, RelativeLeg};
use crate::geometry::{
    Body, Intercept, PredictionVector, WideVector, intercept, is_length, x_axis,
};
use crate::support::id::Id;

/// A time is found to this share of itself, which is finer than an `f32`.
const PRECISION: f64 = 1e-8;
/// Times within this share of each other are one intercept, at the limit of the range.
const SAME: f64 = 1e-6;
/// An intercept takes about a hundred spans.
const MOST_SPANS: usize = 200_000;

/// Leads a target, centre to centre, with a shot that inherits the shooter's velocity and then falls.
/// `gravity` acts on the shot alone.
///
/// Soonest first: the low arc, and then the high. There are none if the target is out of range, or if any
/// value is bad. For drag, a target on a curve or a game that moves its shots in steps, see [`Forecast::aim`](crate::Forecast::aim).
///
/// ```
/// # use bevy_math::Vec2;
/// # use collision_predict_core::{geometry::Body, motion::intercept_ballistic};
/// let mortar = Body::new(Vec2::ZERO, Vec2::ZERO, 1.0);
/// let target = Body::new(Vec2::new(40.0, 10.0), Vec2::ZERO, 1.0);
/// let low = intercept_ballistic(mortar, target, 25.0, Vec2::new(0.0, -10.0)).next().unwrap();
/// assert_eq!((low.time, low.direction), (2.0, Vec2::new(0.8, 0.6)));
/// ```
pub fn intercept_ballistic<V: PredictionVector>(
    shooter: Body<V>,
    target: Body<V>,
    shot_speed: f32,
    gravity: V,
) -> impl Iterator<Item = Intercept<V>> {
    if !(shooter.is_valid() && target.is_valid() && is_length(shot_speed) && gravity.all_finite()) {
        return Vec::new().into_iter();
    }
    let distance = (target.position.widen() - shooter.position.widen()).length();
    let parting = (target.velocity.widen() - shooter.velocity.widen()).length();
    let (speed, fall) = (f64::from(shot_speed), gravity.widen().length());
    // After this the shot has fallen, or the two have drawn apart, by more than the rest can make up.
    let latest = if fall > 0.0 {
        2.0 * (speed + parting) / fall + (2.0 * distance / fall).sqrt()
    } else {
        distance / (speed - parting).abs()
    };
    let shot = Course {
        acceleration: gravity,
        ..Course::straight(Id::NONE, shooter.position, shooter.velocity)
    };
    let (path, span) = (Path::straight(target.velocity.widen()), [0.0, 2.0 * latest]);
    let found = latest
        .is_finite()
        .then(|| intercepts(&shot, shot_speed, (target.position, &path), span));
    let straight = || Vec::from_iter(intercept(shooter, target, shot_speed));
    found.flatten().unwrap_or_else(straight).into_iter()
}

/// Each way to hit a target, given as its position and its path, with a ballistic `shot` that is fired at the
/// start of the span. `None` if it took too much work.
pub(crate) fn intercepts<V: PredictionVector>(
    shot: &Course<V>,
    speed: f32,
    (position, target): (V, &Path<V::Wide>),
    [from, until]: [f64; 2],
) -> Option<Vec<Intercept<V>>> {
    let (law, x) = (shot.law(), x_axis::<V>());
    let fired = |law| Path {
        start: from,
        ..Path::new(Route::Ballistic(law))
    };
    let zero = V::Wide::default();
    let velocity = EulerMatch::new(shot.drag, shot.step).to_curve(x * f64::from(speed), zero);
    let (centre, edge) = (
        fired(law),
        fired(Ballistic {
            velocity,
            acceleration: zero,
            ..law
        }),
    );
    let relative = Relative::new(&centre, target, position.widen() - shot.origin.widen());
    let still = Path::straight(zero);
    let mut search = Search {
        radius: Relative::new(&still, &edge, zero),
        times: Vec::new(),
        spans: MOST_SPANS,
    };
    for leg in relative.legs(from, until) {
        search.halve(&leg, leg.from, leg.until)?;
    }

    let found = search.times.iter().map(|&[first, last]| {
        let time = if first == from {
            from
        } else {
            first.midpoint(last)
        };
        let direction = relative.state(time).position.unit().unwrap_or(x);
        let point = position.widen() + target.state(time).position;
        Intercept::new(time as f32, V::narrow(direction), V::narrow(point))
    });
    Some(found.filter(|aim| aim.time.is_finite()).collect())
}

struct Search<'a, W> {
    /// The radius of the ball of shots, along x.
    radius: Relative<'a, W>,
    /// The spans in which the target may be on its surface.
    times: Vec<[f64; 2]>,
    spans: usize,
}

impl<W: WideVector> Search<'_, W> {
    fn halve(&mut self, leg: &RelativeLeg<W>, from: f64, until: f64) -> Option<()> {
        self.spans = self.spans.checked_sub(1)?;
        let ((target, _), ball) = (leg.chord(from, until), self.radius.chord(from, until));
        let (pad, ends) = (
            target.pad + ball.pad,
            [(target.from, ball.from[0]), (target.to, ball.to[0])],
        );
        // A distance is convex: below the line between its ends, and above its tangent in the middle.
        let outward = target.at(0.5).unit().unwrap_or_default();
        let is_inside = ends
            .iter()
            .all(|&(point, radius)| point.length() + pad < radius);
        let is_outside = ends
            .iter()
            .all(|&(point, radius)| point.dot(outward) - pad > radius);
        if is_inside || is_outside {
            return Some(());
        }
        if until - from > (PRECISION * until).max(f32::MIN_POSITIVE.into()) {
            self.halve(leg, from, from.midpoint(until))?;
            return self.halve(leg, from.midpoint(until), until);
        }
        match self.times.last_mut() {
            Some([_, last]) if from - *last <= SAME * from => *last = until,
            _ => self.times.push([from, until]),
        }
        Some(())
    }
}

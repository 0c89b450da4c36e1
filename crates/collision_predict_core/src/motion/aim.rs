//! Finds where to aim a shot at a target, when either of them may fly on a curve.
//!
//! At any time, the shots fired in all possible directions lie on the surface of a growing ball, which is centred on a shot that
//! was fired with no speed. There is an intercept each time that the target crosses this surface. The times are found by
//! bisection, with one chord that bounds the target's path and one that bounds the ball's radius.

use super::ballistic::Ballistic;
use super::course::Course;
use super::euler::EulerMatch;
use super::path::{Path, Route};
use super::relative::{Relative, RelativeLeg};
use crate::geometry::{
    Body, Intercept, PredictionVector, WideVector, intercept, is_length, x_axis,
};
use crate::support::id::Id;

/// The relative precision to which the time of an intercept is found. It is finer than an `f32` can hold.
const PRECISION: f64 = 1e-8;
/// Times with a relative difference below this count as one intercept. The two arcs merge like this at the limit of the range.
const SAME: f64 = 1e-6;
/// The bisection gives up after this many spans. One intercept takes about a hundred.
const MOST_SPANS: usize = 200_000;

/// Leads a target, centre to centre, with a shot that inherits the shooter's velocity and then falls.
/// `gravity` acts on the shot alone.
///
/// The intercepts come soonest first: the low arc, and then the high one. There are none if the target is out of range, or if any
/// argument is invalid. For drag, a target on a curve or a game that moves its shots in steps, see `Forecast::aim`.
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
    // No intercept can come after this time. By then the shot has fallen, or the target has drawn away, by more than the shot's
    // speed can make up.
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
        .then(|| intercepts(&shot, shot_speed, (target.position.widen(), &path), span));
    let straight = || Vec::from_iter(intercept(shooter, target, shot_speed));
    found.flatten().unwrap_or_else(straight).into_iter()
}

/// Finds each way to hit a target with a ballistic `shot` that is fired at the start of the span. The target is given as its
/// position and its path. Returns `None` if that takes too much work.
pub(crate) fn intercepts<V: PredictionVector>(
    shot: &Course<V>,
    speed: f32,
    (position, target): (V::Wide, &Path<V::Wide>),
    [from, until]: [f64; 2],
) -> Option<Vec<Intercept<V>>> {
    let (law, x) = (shot.ballistic(), x_axis::<V>());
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
    let relative = Relative::new(&centre, target, position - shot.state().position);
    let still = Path::straight(zero);
    let mut search = Bisection {
        radius: Relative::new(&still, &edge, zero),
        times: Vec::new(),
        spans_left: MOST_SPANS,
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
        let point = position + target.state(time).position;
        Intercept::new(time as f32, V::narrow(direction), V::narrow(point))
    });
    Some(found.filter(|aim| aim.time.is_finite()).collect())
}

/// The state of the search for the times at which the target is on the surface of the ball of shots.
struct Bisection<'a, W> {
    /// A path whose x coordinate is the radius of the ball of shots.
    radius: Relative<'a, W>,
    /// The spans of time in which the target may be on the ball's surface.
    times: Vec<[f64; 2]>,
    spans_left: usize,
}

impl<W: WideVector> Bisection<'_, W> {
    /// Discards the span if the target stays inside or outside the ball, and otherwise searches both halves. Returns `None` if
    /// the work runs out.
    fn halve(&mut self, leg: &RelativeLeg<W>, from: f64, until: f64) -> Option<()> {
        self.spans_left = self.spans_left.checked_sub(1)?;
        let ((target, _), ball) = (leg.chord(from, until), self.radius.chord(from, until));
        let (pad, ends) = (
            target.pad + ball.pad,
            [(target.from, ball.from[0]), (target.to, ball.to[0])],
        );
        // Distance from the origin is convex along a chord. So it is below the line between its ends, and above its
        // tangent in the middle.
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

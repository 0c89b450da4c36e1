//! The solver for two balls when at least one of them is on a curve.

use super::budget::CutShort;
use super::outcome::Outcome;
use super::sweep::Sweep;
use crate::geometry::{
    Approach, Body, Encounter, Impact, PredictionVector, Touching, WideVector, x_axis,
};
use crate::motion::{Parabola, Path, Relative, State};

pub(super) struct CurvedPair<'a, V: PredictionVector> {
    balls: [&'a Body<V>; 2],
    paths: [&'a Path<V::Wide>; 2],
    relative: Relative<'a, V::Wide>,
    /// The sum of the two radii.
    radii: f64,
    /// Always finite.
    horizon: f32,
}

impl<'a, V: PredictionVector> CurvedPair<'a, V> {
    #[inline(always)]
    pub fn new([a, b]: [&'a Body<V>; 2], paths: [&'a Path<V::Wide>; 2], horizon: f32) -> Self {
        Self {
            balls: [a, b],
            paths,
            relative: Relative::new(paths[0], paths[1], b.position.widen() - a.position.widen()),
            radii: f64::from(a.radius) + f64::from(b.radius),
            horizon,
        }
    }

    /// The part of the horizon for which both paths are known, and whether that part reaches the end of the horizon.
    #[inline]
    fn span(&self) -> ([f64; 2], bool) {
        let (horizon, known) = (f64::from(self.horizon), self.relative.known_until());
        (
            [self.relative.start(), horizon.min(known)],
            horizon <= known,
        )
    }

    /// What happens to the pair within the horizon. With a negative `margin`, no near miss is sought.
    #[inline]
    pub fn foresee(
        &self,
        margin: f32,
        touching: Touching,
        work: &mut usize,
    ) -> Result<Outcome<V>, CutShort> {
        if let [Some(ours), Some(theirs)] = self.paths.map(Path::parabola)
            && ours.acceleration == theirs.acceleration
        {
            return Ok(foresee_falling_together(
                self.balls,
                [ours, theirs],
                self.horizon,
                margin,
                touching,
            ));
        }
        let ([from, until], is_known) = self.span();
        if from > f64::from(self.horizon) {
            return Ok(Outcome::Clear);
        }
        let until = until.max(from);
        let mut sweep = Sweep::new(self.relative, self.radii, work);
        let entry = match from == 0.0 && self.touch_now(touching) {
            true => Some(0.0),
            false => sweep.entry([from, until], touching)?,
        };
        if let Some(time) = entry {
            let (exit, (when, distance)) = sweep.rest_of_contact(time, until);
            let approach = self.approach(when, distance.min(self.radii));
            if exit.is_none() && !is_known {
                // The balls may part after the known paths end. Using up the work marks the exit time as unreliable.
                *work = 0;
            }
            return Ok(Outcome::Hit(self.impact(time, exit), approach));
        }
        let dip = match margin >= 0.0 {
            true => sweep.first_dip([from, until], margin.into())?,
            false => None,
        };
        if !is_known {
            return Err(CutShort);
        }
        Ok(dip.map_or(Outcome::Clear, |(time, distance)| {
            Outcome::NearMiss(self.approach(time, distance.max(self.radii)))
        }))
    }

    /// When the balls first touch, at the time `from` or later.
    pub fn first_touch(
        &self,
        from: f32,
        touching: Touching,
        work: &mut usize,
    ) -> Result<Option<f32>, CutShort> {
        let ([start, until], is_known) = self.span();
        let from = start.max(from.into());
        let entry = (from <= until)
            .then(|| Sweep::new(self.relative, self.radii, work).entry([from, until], touching));
        match entry.transpose()?.flatten() {
            None if !is_known => Err(CutShort),
            entry => Ok(entry.map(|time| time as f32)),
        }
    }

    /// Whether the balls collide at time zero. This uses the exact test for straight lines.
    #[inline]
    fn touch_now(&self, touching: Touching) -> bool {
        if are_plainly_apart(self.relative.offset, self.radii) {
            return false;
        }
        let now = Encounter::new(self.balls[0], self.balls[1]).impact(0.0, Touching::Collides);
        now.is_some_and(|impact| {
            impact.closing_speed > 0.0 && self.radii > 0.0 && self.horizon > 0.0
                || touching
                    .first_impact(*self.balls[0], *self.balls[1], 0.0)
                    .is_some()
        })
    }

    /// When and how closely they pass within the horizon.
    pub fn nearest(&self, work: &mut usize) -> Result<Approach, CutShort> {
        let (span, is_known) = self.span();
        let (time, distance) = Sweep::new(self.relative, self.radii, work).nearest(span)?;
        is_known
            .then(|| self.approach(time, distance))
            .ok_or(CutShort)
    }

    fn approach(&self, time: f64, distance: f64) -> Approach {
        approach_at(time, distance, self.radii)
    }

    fn impact(&self, time: f64, exit: Option<f64>) -> Impact<V> {
        let relative = self.relative.state(time);
        // Two points that meet have no offset to give a normal, so the normal is the direction of approach.
        let are_points = self.radii == 0.0 && time > self.relative.start();
        let toward = if are_points {
            -relative.velocity
        } else {
            relative.position
        };
        let times = [time, exit.unwrap_or(f64::INFINITY)];
        impact_at(self.balls, self.paths[0], relative, toward, times)
    }
}

/// What happens to two balls that have the same acceleration. Their relative motion is a straight line, so the exact test
/// applies.
#[inline]
pub(crate) fn foresee_falling_together<V: PredictionVector>(
    [a, b]: [&Body<V>; 2],
    [ours, theirs]: [Parabola<V::Wide>; 2],
    horizon: f32,
    margin: f32,
    touching: Touching,
) -> Outcome<V> {
    let mut outcome = Outcome::of_lines(a, b, horizon, margin, touching);
    if let Outcome::Hit(impact, approach) = &mut outcome {
        let time = f64::from(impact.time);
        let fall = ours.state(time).position - a.velocity.widen() * time;
        impact.point = V::narrow(impact.point.widen() + fall);
        if impact.exit_time > horizon {
            impact.exit_time = f32::INFINITY;
        }
        if approach.time > horizon {
            let (horizon, radii) = (
                f64::from(horizon),
                f64::from(a.radius) + f64::from(b.radius),
            );
            let offset =
                (theirs - ours).state(horizon).position + (b.position.widen() - a.position.widen());
            *approach = approach_at(horizon, offset.length().min(radii), radii);
        }
    }
    outcome
}

/// Whether two balls with this `offset` between their centres are too far apart to touch, even allowing for rounding error.
#[inline(always)]
pub(super) fn are_plainly_apart(offset: impl WideVector, radii: f64) -> bool {
    offset.dot(offset) > 1.001 * radii * radii
}

#[inline(always)]
pub(super) fn approach_at(time: f64, distance: f64, radii: f64) -> Approach {
    Approach::new(time as f32, distance as f32, (distance - radii) as f32)
}

/// Describes a contact that lasts from `time` until `exit`.
///
/// `path` is the path of `a`. `relative` is the state of `b` as seen from `a` at `time`, and `toward` points along the normal.
#[inline(always)]
pub(super) fn impact_at<V: PredictionVector>(
    [a, b]: [&Body<V>; 2],
    path: &Path<V::Wide>,
    relative: State<V::Wide>,
    toward: V::Wide,
    [time, exit]: [f64; 2],
) -> Impact<V> {
    let normal = toward.unit().unwrap_or_else(x_axis::<V>);
    let to_point = (relative.position.length() + f64::from(a.radius) - f64::from(b.radius)) / 2.0;
    let point = a.position.widen() + path.state(time).position + normal * to_point;
    Impact::new(
        time as f32,
        exit as f32,
        V::narrow(point),
        V::narrow(normal),
        -relative.velocity.dot(normal) as f32 + 0.0,
    )
}

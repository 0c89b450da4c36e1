//! Sets two bodies up as a pair of shapes, and converts the pair's answers to the public result types.

use core::cell::Cell;

use super::convex::Sample;
use super::flight::{CentrePath, Flight};
use super::passage::Unsure;
use super::pieces::ShapePair;
use super::whole::{Contact, Hit};
use crate::geometry::{Approach, Body, Impact, PredictionVector, Touching, WideVector};
use crate::motion::{Path, Relative, State};
use crate::solve::budget::CutShort;
use crate::solve::collider::Collider;
use crate::solve::outcome::Outcome;

/// Two bodies that are ready to be asked about as shapes.
pub(crate) struct ShapedBodies<'a, V: PredictionVector> {
    pair: ShapePair<'a>,
    /// The first body, and its path unless both bodies fly straight.
    own: (&'a Body<V>, Option<&'a Path<V::Wide>>),
    /// The part of the horizon for which both paths are known.
    span: [f64; 2],
    /// Whether `span` reaches the end of the horizon.
    is_known: bool,
    /// The time until which a contact is followed. In straight flight it is infinite, so an exit may lie beyond the horizon.
    end: f64,
}

#[inline(always)]
pub(super) fn shape_pair<'a, V: PredictionVector>(
    bodies: [Collider<'a, V>; 2],
    centre_path: CentrePath<'a>,
    work: &'a Cell<usize>,
) -> ShapePair<'a> {
    let flight = Flight {
        centre_path,
        turns: [bodies[0].turn, bodies[1].turn],
    };
    let apart = (bodies[1].ball.position.widen() - bodies[0].ball.position.widen()).length();
    ShapePair {
        figures: [bodies[0].figure(), bodies[1].figure()],
        flight,
        axes: V::AXES,
        work,
        apart,
    }
}

/// Describes a relative path as a line where possible, because a line is quicker to solve.
pub(super) fn centre_path_of<'a, W: WideVector>(relative: &'a Relative<'a, W>) -> CentrePath<'a> {
    match relative.steady_velocity() {
        Some(velocity) => CentrePath::Line(State::new(relative.offset.to_3d(), velocity.to_3d())),
        None => CentrePath::Curve(relative),
    }
}

impl<V: PredictionVector> ShapedBodies<'_, V> {
    /// Sets two bodies up and passes them to `ask`. The `horizon` must be finite if either body is on a curve or turns.
    #[inline(always)]
    pub fn with<T>(
        [a, b]: [Collider<V>; 2],
        horizon: f32,
        work: &mut usize,
        ask: impl FnOnce(ShapedBodies<V>) -> T,
    ) -> T {
        let (horizon, offset) = (
            f64::from(horizon),
            b.ball.position.widen() - a.ball.position.widen(),
        );
        let (ours, theirs, relative);
        let (centre_path, path, start, until) = if a.curve.or(b.curve).is_some() {
            (ours, theirs) = (a.path(), b.path());
            relative = Relative::new(&ours, &theirs, offset);
            (
                centre_path_of(&relative),
                Some(&*ours),
                relative.start(),
                horizon.min(relative.known_until()),
            )
        } else {
            let velocity = b.ball.velocity.widen() - a.ball.velocity.widen();
            (
                CentrePath::Line(State::new(offset.to_3d(), velocity.to_3d())),
                None,
                0.0,
                horizon,
            )
        };
        ask(ShapedBodies {
            pair: shape_pair([a, b], centre_path, Cell::from_mut(work)),
            own: (a.ball, path),
            span: [
                start,
                if start <= horizon {
                    until.max(start)
                } else {
                    horizon
                },
            ],
            is_known: until == horizon,
            end: if a.is_bent() || b.is_bent() {
                until.max(start)
            } else {
                f64::INFINITY
            },
        })
    }

    /// The same pair, with everything before the time `from` left out.
    pub fn starting_at(self, from: f64) -> Self {
        Self {
            span: [self.span[0].max(from), self.span[1]],
            ..self
        }
    }

    /// What happens to the pair within the horizon. With a negative `margin`, no near miss is sought.
    pub fn foresee(&self, margin: f32, touching: Touching) -> Result<Outcome<V>, CutShort> {
        let span = self.span;
        if !self.pair.may_come_within(margin.max(0.0).into(), span) {
            return Ok(Outcome::Clear);
        }
        let hit = match self.pair.steady_hit(span, self.end) {
            Ok(hit) => hit,
            Err(Unsure) => self.pair.hit(span, self.end, touching)?,
        };
        if let Some(Hit {
            contact,
            exit,
            deepest,
        }) = hit
        {
            if exit.is_none() && !self.is_known {
                // The bodies may part after the known paths end. Using up the work marks the exit time as unreliable.
                self.pair.work.set(0);
            }
            return Ok(Outcome::Hit(
                self.impact(&contact, exit),
                approach(&deepest, |gap| gap.min(0.0)),
            ));
        }
        let dip = if margin >= 0.0 {
            self.pair.first_dip(span, margin.into())?
        } else {
            None
        };
        match dip {
            _ if !self.is_known => Err(CutShort),
            Some(dip) => Ok(Outcome::NearMiss(approach(&dip, |gap| gap.max(0.0)))),
            None => Ok(Outcome::Clear),
        }
    }

    /// When the bodies first touch, at the time `from` or later.
    pub fn first_touch(&self, from: f32, touching: Touching) -> Result<Option<f32>, CutShort> {
        let span = [self.span[0].max(from.into()), self.span[1]];
        let is_near = self.pair.may_come_within(0.0, span);
        let contact = is_near
            .then(|| self.pair.first_touch(span, touching))
            .transpose()?;
        self.if_known(contact.flatten().map(|contact| contact.sample.time))
    }

    /// When they first sink deeper than this `depth` into each other.
    pub fn sinking(&self, depth: f64) -> Result<Option<f32>, CutShort> {
        self.if_known(self.pair.sinking(self.span, depth)?)
    }

    /// Passes on the time that a search found. Finding no time is an answer only if both paths are known up to the horizon.
    fn if_known(&self, time: Option<f64>) -> Result<Option<f32>, CutShort> {
        (time.is_some() || self.is_known)
            .then_some(time.map(|time| time as f32))
            .ok_or(CutShort)
    }

    /// When and how closely they pass within the horizon.
    pub fn nearest(&self) -> Result<Approach, CutShort> {
        let (pair, [from, until]) = (&self.pair, self.span);
        let mut best = pair.separation(from, f64::INFINITY)?.ok_or(CutShort)?;
        if best.sample.cores.distance > best.sample.noise
            && let Some(found) =
                pair.nearest([from, until], best.sample.gap - 4.0 * best.sample.noise)?
            && found.is_nearer_than(&best.sample, &pair.flight)
        {
            best.sample = found;
        }
        if best.sample.cores.distance <= best.sample.noise {
            best.sample = pair.deepest(&best, pair.exit(&best, until)?, until)?;
        }
        self.is_known
            .then(|| approach(&best.sample, |gap| gap))
            .ok_or(CutShort)
    }

    /// How far apart they are now.
    pub fn gap(&self) -> Result<f64, CutShort> {
        Ok(self.normal_and_gap(0.0)?.1)
    }

    /// The direction from the first body to the second at a `time`, and their gap then.
    pub fn normal_and_gap(&self, time: f64) -> Result<(V::Wide, f64), CutShort> {
        let sample = self
            .pair
            .separation(time, f64::INFINITY)?
            .ok_or(CutShort)?
            .sample;
        Ok((V::Wide::from_3d(sample.cores.normal), sample.gap))
    }

    fn impact(&self, contact @ Contact { sample, .. }: &Contact, exit: Option<f64>) -> Impact<V> {
        let (normal, point) = (sample.cores.normal, contact.point());
        let (ball, path) = self.own;
        let centre = ball.position.widen()
            + path.map_or_else(
                || ball.velocity.widen() * sample.time,
                |path| path.state(sample.time).position,
            );
        let is_sliding = sample.closing_speed().abs() <= SLIDING * sample.velocity.length();
        Impact::new(
            sample.time as f32,
            exit.map_or(f32::INFINITY, |exit| exit.max(sample.time) as f32),
            V::narrow(centre + V::Wide::from_3d(point)),
            V::narrow(V::Wide::from_3d(normal + 0.0)),
            if is_sliding {
                0.0
            } else {
                sample.closing_speed() as f32
            },
        )
    }
}

/// A closing speed below this fraction of the relative speed is reported as zero. It comes only from rounding a slope to `f32`.
const SLIDING: f64 = 4.0 * f32::EPSILON as f64;

/// Converts a sample to an [`Approach`]. `limit` clamps the clearance so that its sign agrees with the verdict of hit or miss.
fn approach(sample: &Sample, limit: impl Fn(f64) -> f64) -> Approach {
    let gap = if sample.gap.abs() <= 4.0 * sample.noise {
        0.0
    } else {
        limit(sample.gap)
    };
    let distance = if sample.cores.distance <= sample.noise {
        0.0
    } else {
        sample.cores.distance
    };
    Approach::new(sample.time as f32, distance as f32, gap as f32)
}

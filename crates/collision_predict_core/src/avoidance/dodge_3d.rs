//! The dodge in 3D, by cutting planes within a branch and bound.
//!
//! Cutting planes lead from any velocity to a safe one nearby. Each obstacle that blocks the velocity is replaced by its tangent
//! plane, and the nearest velocity on the safe side of all those planes is tried next. A best-first search of ever smaller cubes
//! of velocities then makes sure that no safe velocity is much nearer.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::support::id::Id;
use bevy_math::{DVec3, Vec3};

use super::limits::Limits;
use super::sampled_dodge::ExactOutcome;
use super::tangents::{nearnesses, tangent};
use crate::geometry::{Envelope, HalfSpace, Tangent};
use crate::solve::Budget;
use crate::support::sort::sort_by_key;
use crate::world::queries::{Answer, QueryError, Trial};

/// The search ends once no velocity can be nearer than the best by more than this share.
const TOLERANCE: f64 = 0.02;
/// The search gives up after this many tests of a pair, which take some tens of milliseconds.
const MOST_WORK: usize = 100_000;
/// It may make this many more tests for each body, since one velocity may have to be tested against every body.
const WORK_PER_BODY: usize = 64;
/// Testing a velocity that a shape blocks takes some twenty microseconds. After this many such tests, sampling is quicker.
const MOST_SHAPE_TESTS: usize = 12;
/// A cube is not halved more often than this.
const MOST_HALVINGS: u32 = 12;
/// One descent along cutting planes tries at most this many velocities.
const MOST_CUTS: usize = 32;
/// A descent starts from one in this many blocked cubes.
const CUBES_PER_DESCENT: usize = 128;
/// From a safe velocity, a descent steps this share of the way toward the preferred one, to find the tangent planes there.
const PEEK: f64 = 0.01;
/// Two tangent planes of one pair belong to the same face if the cosine between them is above this. The newer replaces the older.
const SAME_FACE: f64 = 0.9;
/// A velocity is moved off a plane by this share of its size, so that it is still on the safe side after rounding to `f32`.
const NUDGE: f64 = 8.0 * f32::EPSILON as f64;
/// If the craft has no limits, the search looks this many times as far as the largest speed in the problem.
const FURTHEST: f64 = 1024.0;

/// Finds the nearest safe velocity, but leaves the job to sampling if the craft has forces or shapes take too long. Speeds far
/// below `slow` count as zero.
pub(super) fn search(
    trial: &mut Trial<Vec3>,
    [preferred, present]: [Vec3; 2],
    limits: Limits,
    slow: f32,
) -> Answer<ExactOutcome<Vec3>> {
    if trial.has_forces() {
        return Ok(ExactOutcome::Unsure(None));
    }
    let search = CubeSearch {
        shape_tests: 0,
        envelope: limits.envelope(present),
        preferred: preferred.as_dvec3(),
        margin: limits.margin,
        slow: slow.into(),
        budget: Budget::for_question(),
        work_left: MOST_WORK + WORK_PER_BODY * trial.scene.bodies.len(),
        best: None,
        trial,
    };
    search.run()
}

/// The state of one dodge.
struct CubeSearch<'a, 'b> {
    trial: &'a mut Trial<'b, Vec3>,
    shape_tests: usize,
    envelope: Envelope<DVec3>,
    preferred: DVec3,
    margin: f32,
    slow: f64,
    budget: Budget,
    work_left: usize,
    /// The nearest safe velocity so far, with its distance from the preferred one.
    best: Option<(f64, Vec3)>,
}

/// A cutting plane: a half-space of velocities that keep one pair of bodies apart.
#[derive(Clone, Copy)]
struct Cut {
    pair: [Id; 2],
    safe: HalfSpace<DVec3>,
}

/// The planes that rule out a velocity. Every velocity within `depth` of that one is blocked too.
struct Blocked {
    cuts: Vec<Cut>,
    depth: f64,
}

impl CubeSearch<'_, '_> {
    fn run(mut self) -> Answer<ExactOutcome<Vec3>> {
        let start = self
            .envelope
            .nearest(self.preferred, &[])
            .ok_or(QueryError::NoSafeVelocity)?;
        let Some(Blocked { cuts, depth }) = self.test(start)? else {
            return Ok(ExactOutcome::Nearest(self.envelope.rounded(start)));
        };
        self.descend(start)?;
        // Standing still is safe from scenery even where nothing else is.
        self.envelope
            .nearest(DVec3::ZERO, &[])
            .map(|still| self.descend(still))
            .transpose()?;

        let Envelope {
            max_speed,
            present,
            max_change,
        } = self.envelope;
        let speeds = cuts
            .iter()
            .map(|cut| cut.safe.offset.abs())
            .fold(self.preferred.length() + self.slow, f64::max);
        let bounds = [
            (DVec3::ZERO, max_speed),
            (present, max_change),
            (self.preferred, self.distance().min(FURTHEST * speeds)),
        ];
        let (centre, half) = bounds
            .into_iter()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        // No safe velocity can be nearer to the preferred one than this.
        let least = (depth - start.distance(self.preferred)).max(start.distance(self.preferred));
        let (mut cubes, mut queue) = (
            vec![(centre, half, 0)],
            BinaryHeap::from([Reverse((least.to_bits(), 0))]),
        );
        let mut blocked = 0;
        while let Some(Reverse((bits, index))) = queue.pop()
            && f64::from_bits(bits) < self.distance() * (1.0 - TOLERANCE)
        {
            let best = self.best.map(|best| best.1);
            if self.shape_tests > MOST_SHAPE_TESTS {
                return Ok(ExactOutcome::Unsure(best));
            } else if self.work_left == 0 {
                return best
                    .map(ExactOutcome::Nearest)
                    .ok_or(QueryError::TooCrowded);
            }
            let (centre, half, halvings): (DVec3, f64, u32) = cubes[index];
            let (point, corner) = (
                self.envelope.nearest(centre, &[]).unwrap_or(start),
                half * 3_f64.sqrt(),
            );
            if point.distance(centre) > corner {
                continue;
            }
            let before = self.distance();
            let depth = self.test(point)?.map(|blocked| blocked.depth);
            blocked += usize::from(depth.is_some());
            if self.distance() < before || (depth.is_some() && blocked % CUBES_PER_DESCENT == 0) {
                self.descend(point)?;
            }
            if halvings == MOST_HALVINGS
                || depth.is_some_and(|depth| depth > corner + point.distance(centre))
            {
                continue;
            }
            for octant in 0..8 {
                let signs = DVec3::from_array(
                    [1, 2, 4].map(|bit| if octant & bit == 0 { -1.0 } else { 1.0 }),
                );
                let (centre, half) = (centre + signs * half / 2.0, half / 2.0);
                let distance = ((self.preferred - centre).abs() - half)
                    .max(DVec3::ZERO)
                    .length();
                queue.push(Reverse((distance.max(least).to_bits(), cubes.len())));
                cubes.push((centre, half, halvings + 1));
            }
        }
        self.best
            .map(|best| ExactOutcome::Nearest(best.1))
            .ok_or(QueryError::NoSafeVelocity)
    }

    /// How far the best velocity so far is from the preferred one.
    fn distance(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |best| best.0)
    }

    /// Follows cutting planes from a velocity, for as long as that finds nearer safe ones.
    fn descend(&mut self, mut velocity: DVec3) -> Answer<()> {
        let (mut cuts, mut nearest) = (Vec::<Cut>::new(), f64::INFINITY);
        for _ in 0..MOST_CUTS {
            let next = match self.test(velocity)? {
                None if velocity.distance(self.preferred) >= nearest * (1.0 - PEEK * PEEK) => break,
                None => {
                    nearest = velocity.distance(self.preferred);
                    self.envelope
                        .nearest(velocity.lerp(self.preferred, PEEK), &[])
                }
                Some(blocked) => {
                    for new in blocked.cuts {
                        cuts.retain(|old| {
                            old.pair != new.pair || old.safe.normal.dot(new.safe.normal) < SAME_FACE
                        });
                        cuts.push(new);
                    }
                    let behind = |nudge: f64| {
                        let nudged = |cut: &Cut| HalfSpace {
                            offset: cut.safe.offset - nudge,
                            ..cut.safe
                        };
                        self.envelope
                            .nearest(self.preferred, &cuts.iter().map(nudged).collect::<Vec<_>>())
                    };
                    // A gap of no width has no room for a nudge.
                    behind(0.0).map(|exact| {
                        behind(NUDGE * (exact.length() + velocity.length() + self.slow))
                            .unwrap_or(exact)
                    })
                }
            };
            let Some(next) = next else { break };
            velocity = next;
        }
        Ok(())
    }

    /// Tests a velocity after rounding it to `f32`. If it is safe, this returns `None`, and records it if it is the best so far.
    fn test(&mut self, exact: DVec3) -> Answer<Option<Blocked>> {
        let velocity: Vec3 = self.envelope.rounded(exact);
        let (wide, margin) = (velocity.as_dvec3(), self.margin);
        let (mut found, mut depth, budget) = (Vec::new(), 0.0_f64, &mut self.budget);
        let mut has_shape = false;
        self.trial.redirect(velocity, margin);
        self.trial
            .each_pair(0.0, &mut |pair @ [own, other], horizon| {
                let mut block = |normal: DVec3, slack: f64, sure: f64| {
                    let safe = HalfSpace {
                        normal,
                        offset: normal.dot(wide) + slack,
                    };
                    found.push(Cut {
                        pair: [own.id, other.id],
                        safe,
                    });
                    depth = depth.max(sure);
                    has_shape |= own.shape.or(other.shape).is_some();
                };
                nearnesses(pair, margin.into(), budget, &mut |near| {
                    let slack = near.normal.dot(near.velocity);
                    if slack < 0.0 {
                        block(near.normal, slack, -slack);
                    }
                })?;
                if let Some((Tangent { normal, slack, .. }, sure)) =
                    tangent(pair, [horizon, margin, 0.0], budget)?
                {
                    block(normal, slack.min(0.0), sure);
                }
                Ok(())
            })?;
        // Only pairs that block count as work, because the other candidates depend on the broad phase's cache.
        self.work_left = self.work_left.saturating_sub(1 + found.len());
        if found.is_empty() && self.trial.hits()?.iter().all(|hit| hit.impact.time == 0.0) {
            let distance = wide.distance(self.preferred);
            self.best = self
                .best
                .filter(|best| best.0 <= distance)
                .or(Some((distance, velocity)));
            return Ok(None);
        }
        // With no cut, the velocity is blocked by a hit that tangent planes miss. Sampling handles that too.
        self.shape_tests += usize::from(has_shape || found.is_empty());
        // The planes are sorted by their own numbers, so that the answer does not depend on entity ids.
        sort_by_key(&mut found, |cut| {
            (
                cut.safe.offset.to_bits(),
                cut.safe.normal.to_array().map(f64::to_bits),
            )
        });
        Ok(Some(Blocked { cuts: found, depth }))
    }
}

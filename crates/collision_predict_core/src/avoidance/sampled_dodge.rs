//! The dodge by trying velocities, in either dimension. It needs no velocity obstacles, so it works for any path and any shape.
//!
//! Ever wider rings of velocities around the preferred one are tried until one velocity is safe. Then each direction gets a
//! chance to beat the best so far, and a pattern search refines the winner.

use core::f64::consts::TAU;

use bevy_math::DVec3;

use super::blocking::{Blocker, find_blocker};
use super::limits::Limits;
use crate::geometry::{Envelope, PredictionVector, WideVector};
use crate::world::queries::{Answer, QueryError, Trial};

/// The number of directions in a coarse ring, in 2D and in 3D.
const COARSE: [usize; 2] = [8, 14];
/// The number in a fine ring. Every direction is within 8° of one of these, so the dodge from a flat wall is at most 1% too long.
const FINE: [usize; 2] = [48, 192];
/// The radius of the first ring is this share of the speeds in the problem. Each further ring is twice as wide.
const FIRST_RING: f64 = 1.0 / 16.0;
/// If the craft has no limits, the radius of the last ring is this many times those speeds.
const LAST_RING: f64 = 1024.0;
/// A velocity must be nearer by this share to be worth a try.
const GAIN: f64 = 0.005;
/// The pattern search starts with steps of this share of the distance, and halves them down to the [`GAIN`].
const FIRST_STEP: f64 = 1.0 / 8.0;
/// The pattern search takes at most this many steps.
const MOST_STEPS: usize = 16;

/// The result of an exact search.
pub(crate) enum ExactOutcome<V> {
    Nearest(V),
    /// The search gave up. This holds the nearest safe velocity that it met, if any.
    Unsure(Option<V>),
}

impl<V: PredictionVector> ExactOutcome<V> {
    /// The exact answer if there is one, and otherwise an answer by sampling. Speeds far below `slow` count as zero.
    pub fn or_sampled(
        self,
        trial: &mut Trial<V>,
        [preferred, present]: [V; 2],
        limits: Limits,
        slow: f32,
    ) -> Answer<V> {
        match self {
            Self::Nearest(velocity) => Ok(velocity),
            Self::Unsure(best) => {
                let (envelope, margin) = (limits.envelope(present), limits.margin);
                Sampler {
                    trial,
                    envelope,
                    margin,
                    preferred: preferred.widen(),
                    best,
                    blocker: None,
                }
                .run(slow.into())
            }
        }
    }
}

struct Sampler<'a, 'b, V: PredictionVector> {
    trial: &'a mut Trial<'b, V>,
    envelope: Envelope<V::Wide>,
    margin: f32,
    preferred: V::Wide,
    /// The nearest safe velocity so far.
    best: Option<V>,
    /// What ruled out the last velocity that was not safe.
    blocker: Option<Blocker>,
}

impl<V: PredictionVector> Sampler<'_, '_, V> {
    fn run(mut self, slow: f64) -> Answer<V> {
        let (
            preferred,
            Envelope {
                max_speed,
                present,
                max_change,
            },
        ) = (self.preferred, self.envelope);
        if !self.try_at(preferred)? {
            // Standing still is safe from scenery even where nothing else is.
            self.try_toward(V::Wide::default())?;
            self.try_toward(present)?;
            let speeds = preferred.length() + present.length() + slow;
            let furthest =
                (preferred.length() + max_speed).min((preferred - present).length() + max_change);
            let rings = [
                FIRST_RING * furthest.min(speeds),
                furthest.min(LAST_RING * speeds),
            ];
            self.try_rings(rings, COARSE)?;
            if self.best.is_none() {
                self.try_rings(rings, FINE)?;
            }
            if self.best.is_some() {
                for way in directions::<V::Wide>(FINE) {
                    self.try_toward(preferred + way * (self.distance() * (1.0 - 2.0 * GAIN)))?;
                }
                self.polish()?;
            }
        }
        self.best.ok_or(QueryError::NoSafeVelocity)
    }

    /// How far the best velocity so far is from the preferred one.
    fn distance(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |best| {
            (best.widen() - self.preferred).length()
        })
    }

    /// Tries ever wider rings, between two radii, until they are no nearer than the best.
    fn try_rings(&mut self, [mut radius, widest]: [f64; 2], counts: [usize; 2]) -> Answer<()> {
        while 0.0 < radius && radius < self.distance().min(2.0 * widest) {
            for way in directions::<V::Wide>(counts) {
                self.try_toward(self.preferred + way * radius)?;
            }
            radius *= 2.0;
        }
        Ok(())
    }

    /// The pattern search: tries velocities beside the best one that are slightly nearer to the preferred one.
    fn polish(&mut self) -> Answer<()> {
        let mut step = FIRST_STEP;
        for _ in 0..MOST_STEPS {
            let (Some(best), true) = (self.best, step >= GAIN) else {
                break;
            };
            let distance = self.distance();
            for way in directions::<V::Wide>(COARSE) {
                let aside = best.widen() + way * (step * distance) - self.preferred;
                self.try_toward(
                    self.preferred + aside * (self.distance() * (1.0 - GAIN) / aside.length()),
                )?;
            }
            if self.distance() == distance {
                step /= 2.0;
            }
        }
        Ok(())
    }

    /// Tries a velocity. If it is the best so far, bisection finds how much nearer to the preferred one it can safely be moved.
    fn try_toward(&mut self, velocity: V::Wide) -> Answer<()> {
        if !self.try_at(velocity)? {
            return Ok(());
        }
        let way = self.best.map_or(velocity, V::widen) - self.preferred;
        let (mut blocked, mut safe) = (0.0, 1.0);
        for _ in 0..u32::BITS {
            if safe - blocked <= GAIN * safe {
                break;
            }
            let share = f64::midpoint(blocked, safe);
            *(if self.try_at(self.preferred + way * share)? {
                &mut safe
            } else {
                &mut blocked
            }) = share;
        }
        Ok(())
    }

    /// Clamps a velocity to the limits. If the result is safe and the best so far, this records it and returns `true`.
    fn try_at(&mut self, velocity: V::Wide) -> Answer<bool> {
        let Some(velocity) = self.envelope.nearest(velocity, &[]) else {
            return Ok(false);
        };
        let velocity: V = self.envelope.rounded(velocity);
        if (velocity.widen() - self.preferred).length() >= self.distance() {
            return Ok(false);
        }
        let blocker = find_blocker(self.trial, (velocity, self.margin), self.blocker)?;
        match blocker {
            Some(_) => self.blocker = blocker,
            None => self.best = Some(velocity),
        }
        Ok(blocker.is_none())
    }
}

/// Evenly spread unit vectors. `counts` holds their number in 2D and in 3D. Each vector is far from the one before it.
fn directions<W: WideVector>(counts: [usize; 2]) -> impl Iterator<Item = W> {
    /// The golden angle, as a share of a turn, gives a Fibonacci lattice.
    const GOLDEN: f64 = 0.381_966_011_250_105;
    /// A prime that divides none of the counts, and so steps through all the directions out of order.
    const STRIDE: usize = 29;
    let count = counts[W::DIMENSIONS - 2];
    (0..count).map(move |index| {
        let place = (index * STRIDE % count) as f64;
        let (turns, height) = match W::DIMENSIONS {
            2 => (place / count as f64, 0.0),
            _ => (place * GOLDEN, (2.0 * place + 1.0) / count as f64 - 1.0),
        };
        let ((sin, cos), across) = (libm::sincos(TAU * turns), (1.0 - height * height).sqrt());
        W::from_3d(DVec3::new(cos * across, sin * across, height))
    })
}

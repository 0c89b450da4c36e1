//! The dodge by trying velocities, in either dimension. It needs no obstacles, so it serves any path and any shape.
//!
//! Rings of velocities round the preferred one find one that is safe. Then each direction gets a chance to beat the best so far,
//! and a pattern search polishes the winner.

use core::f64::consts::TAU;

use bevy_math::DVec3;

use super::blocking::{Blocker, find_blocker};
use super::limits::Limits;
use crate::geometry::{Envelope, PredictionVector, WideVector};
use crate::world::queries::{Answer, QueryError, Trial};

/// The directions in a coarse ring and in a fine one, in 2D and in 3D. Those of a fine ring come within 8° of any other,
/// which costs 1% at a flat wall.
const COARSE: [usize; 2] = [8, 14];
const FINE: [usize; 2] = [48, 192];
/// The first ring has this share of the speeds at hand, and each further one is twice as wide.
const FIRST_RING: f64 = 1.0 / 16.0;
/// With no limits, the last ring is this many times the speeds at hand.
const LAST_RING: f64 = 1024.0;
/// A velocity must be nearer by this share to be worth a try.
const GAIN: f64 = 0.005;
/// The pattern search starts with steps of this share of the distance, and halves them down to the [`GAIN`].
const FIRST_STEP: f64 = 1.0 / 8.0;
/// It takes at most this many steps.
const MOST_STEPS: usize = 16;

/// What an exact search has come to.
pub(crate) enum Found<V> {
    Nearest(V),
    /// It has given up, with the nearest safe velocity that it met.
    Unsure(Option<V>),
}

impl<V: PredictionVector> Found<V> {
    /// The answer, by sampling if need be. Speeds far below `slow` count as zero.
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
            // To stand still is safe from scenery even where nothing else is.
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

    /// Tries a velocity. If it is safe, this goes on toward the preferred one for as far as is safe, by bisection.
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

    /// Whether the nearest velocity within the limits is both safe and the best so far. If so it is noted.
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

/// Unit vectors that are spread evenly all round, with one of the `counts` for 2D and one for 3D. Each is far from the last.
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

//! The relative motion of two balls, reduced to the few numbers that every result is computed from.
//!
//! With p the offset from a to b, v the relative velocity and R the sum of the radii, the edges meet where |p + tv|² − R² = 0.
//! Every subtraction that could suffer cancellation happens here, and is redone in integers when it does. The formulas that use
//! these numbers only multiply, divide and add numbers of the same sign.

use super::body::Body;
use super::exact;
use super::terms::Terms;
use super::vector::{PredictionVector, dot};

/// A sum that is at least this share of the size of its terms has lost at most 26 of its 53 bits. Its sign is then certain, and
/// its relative error is below 1e-7.
const TRUSTED_SHARE: f64 = 1.0 / (1 << 26) as f64;

/// Two valid bodies, with the position and velocity of `b` relative to `a`.
pub(crate) struct Encounter<'a, V: PredictionVector> {
    pub(super) a: &'a Body<V>,
    pub(super) b: &'a Body<V>,
    pub(super) offset: V::Wide,
    pub(super) velocity: V::Wide,
    pub(super) radii: f64,
    pub(super) speed_squared: f64,
    pub(super) terms: Terms,
}

impl<'a, V: PredictionVector> Encounter<'a, V> {
    /// Both bodies must be [valid](Body::is_valid).
    #[inline(always)]
    pub(crate) fn new(a: &'a Body<V>, b: &'a Body<V>) -> Self {
        let (mut encounter, trusted) = Self::rounded(a, b);
        if !trusted {
            encounter.terms = exact::terms(a, b);
        }
        encounter
    }

    /// Computes the terms in `f64` only, and also returns whether they are accurate enough to use.
    #[inline(always)]
    pub(super) fn rounded(a: &'a Body<V>, b: &'a Body<V>) -> (Self, bool) {
        let offset = b.position.widen() - a.position.widen();
        let velocity = b.velocity.widen() - a.velocity.widen();
        let radii = f64::from(a.radius) + f64::from(b.radius);
        let speed_squared = dot::<V>(velocity, velocity);
        let (terms, trusted) = rounded_terms::<V>(offset, velocity, radii, speed_squared);
        (
            Self {
                a,
                b,
                offset,
                velocity,
                radii,
                speed_squared,
                terms,
            },
            trusted,
        )
    }

    /// |p × v|².
    #[inline(always)]
    pub(super) fn cross_squared(&self) -> f64 {
        length_squared::<V>(self.terms.cross)
    }

    /// The distance between the centres now.
    #[inline(always)]
    pub(super) fn distance_now(&self) -> f64 {
        dot::<V>(self.offset, self.offset).sqrt()
    }

    /// The least distance between the centres, and between the edges, at any time in the past or the future. The relative
    /// velocity must not be zero.
    #[inline(always)]
    pub(super) fn course_distance_and_clearance(&self) -> (f64, f64) {
        let per_speed_squared = self.speed_squared.recip();
        let distance = (self.cross_squared() * per_speed_squared).sqrt();
        let excess = -self.terms.discriminant * per_speed_squared;
        (distance, self.clearance(distance, excess))
    }

    /// Computes `distance` − R from `excess` = distance² − R², which avoids cancellation.
    #[inline(always)]
    pub(super) fn clearance(&self, distance: f64, excess: f64) -> f64 {
        if excess == 0.0 {
            0.0
        } else {
            excess / (distance + self.radii)
        }
    }
}

#[inline(always)]
fn length_squared<V: PredictionVector>(cross: [f64; 3]) -> f64 {
    cross[..V::PLANES.len()]
        .iter()
        .map(|part| part * part)
        .sum()
}

/// The terms in `f64`, and whether all of them kept enough significant bits.
#[inline(always)]
fn rounded_terms<V: PredictionVector>(
    p: V::Wide,
    v: V::Wide,
    radii: f64,
    speed_squared: f64,
) -> (Terms, bool) {
    let closing = -dot::<V>(p, v);
    let closing_size: f64 = (0..V::AXES).map(|axis| (p[axis] * v[axis]).abs()).sum();

    let (distance_squared, radii_squared) = (dot::<V>(p, p), radii * radii);
    let excess = distance_squared - radii_squared;

    let mut cross = [0.0; 3];
    let mut cross_size = 0.0;
    for (part, &(i, j)) in cross.iter_mut().zip(V::PLANES) {
        *part = p[i] * v[j] - p[j] * v[i];
        cross_size += (p[i] * v[j]).abs() + (p[j] * v[i]).abs();
    }
    let cross_length: f64 = cross[..V::PLANES.len()].iter().map(|part| part.abs()).sum();

    let swept = radii_squared * speed_squared;
    let discriminant = swept - length_squared::<V>(cross);

    let holds = |value: f64, size: f64| value.abs() >= size * TRUSTED_SHARE;
    let trusted = holds(closing, closing_size)
        & holds(excess, distance_squared + radii_squared)
        & holds(cross_length, cross_size)
        & holds(discriminant, swept + 2.0 * cross_length * cross_size);
    (
        Terms {
            closing,
            excess,
            cross,
            discriminant,
        },
        trusted,
    )
}

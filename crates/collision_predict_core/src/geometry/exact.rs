//! The rare path, for pairs too close to call in `f64`.
//!
//! Every `f32` is an integer times a power of two. Counted in the smallest such power among the
//! inputs they are all integers, and the polynomials that decide a verdict have no rounding at all.

use core::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, float::FloatCore};

use super::body::Body;
use super::terms::Terms;
use super::vector::PredictionVector;

/// Inputs this narrow keep a polynomial of degree four within `i128`. Worlds laid out on a grid
/// are full of exact ties, and this spares them the allocations of a big integer.
const NARROW_BITS: i32 = 29;

/// The [`Terms`] of a pair, each rounded once from its exact value.
#[cold]
pub(super) fn terms<V: PredictionVector>(a: &Body<V>, b: &Body<V>) -> Terms {
    let (unit, bits) = common_unit(numbers(a).chain(numbers(b)));
    if bits <= NARROW_BITS {
        Relative::<i128>::new(a, b, unit).terms::<V>(unit)
    } else {
        Relative::<BigInt>::new(a, b, unit).terms::<V>(unit)
    }
}

/// How the time of first contact compares with a finite `horizon`, for bodies that are apart now
/// and on course to touch.
#[cold]
pub(super) fn compare_contact<V: PredictionVector>(
    a: &Body<V>,
    b: &Body<V>,
    horizon: f32,
) -> Ordering {
    let (unit, _) = common_unit(numbers(a).chain(numbers(b)));
    let Relative { p, v, radii } = Relative::<BigInt>::new(a, b, unit);
    // The horizon is the fraction `time / second`.
    let time_unit = common_unit([horizon, 1.0].into_iter()).0;
    let [time, second] = [horizon, 1.0].map(|value| count::<BigInt>(value, time_unit));

    let then: [BigInt; 3] = core::array::from_fn(|axis| &p[axis] * &second + &v[axis] * &time);
    let excess_then = dot(&then, &then) - (radii * second).pow(2);
    let past_closest = dot(&then, &v).is_positive();
    if past_closest {
        Ordering::Less
    } else {
        excess_then.cmp(&BigInt::ZERO)
    }
}

trait Integer: Signed + Clone + From<i64> + ToPrimitive + core::ops::Shl<u32, Output = Self> {}

impl Integer for i128 {}
impl Integer for BigInt {}

/// b as seen from a. A 2D pair has zero for z.
struct Relative<N> {
    p: [N; 3],
    v: [N; 3],
    radii: N,
}

impl<N: Integer> Relative<N> {
    fn new<V: PredictionVector>(a: &Body<V>, b: &Body<V>, unit: i32) -> Self {
        let difference = |from: V, to: V| {
            let (from, to) = (from.to_world(), to.to_world());
            core::array::from_fn(|axis| count::<N>(to[axis], unit) - count(from[axis], unit))
        };
        Self {
            p: difference(a.position, b.position),
            v: difference(a.velocity, b.velocity),
            radii: count::<N>(a.radius, unit) + count(b.radius, unit),
        }
    }

    fn terms<V: PredictionVector>(self, unit: i32) -> Terms {
        let Self { p, v, radii } = self;
        let cross: [N; 3] = core::array::from_fn(|plane| {
            V::PLANES.get(plane).map_or_else(N::zero, |&(i, j)| {
                p[i].clone() * v[j].clone() - p[j].clone() * v[i].clone()
            })
        });
        let radii_squared = radii.clone() * radii;
        let discriminant = radii_squared.clone() * dot(&v, &v) - dot(&cross, &cross);
        Terms {
            closing: to_float(&-dot(&p, &v), 2 * unit),
            excess: to_float(&(dot(&p, &p) - radii_squared), 2 * unit),
            cross: cross.map(|part| to_float(&part, 2 * unit)),
            discriminant: to_float(&discriminant, 4 * unit),
        }
    }
}

fn dot<N: Integer>(a: &[N; 3], b: &[N; 3]) -> N {
    (0..3).fold(N::zero(), |sum, axis| {
        sum + a[axis].clone() * b[axis].clone()
    })
}

fn numbers<V: PredictionVector>(body: &Body<V>) -> impl Iterator<Item = f32> {
    (0..V::AXES)
        .flat_map(|axis| [body.position[axis], body.velocity[axis]])
        .chain([body.radius])
}

/// `value` as an odd integer and the power of two that it is multiplied by. `None` for zero.
fn split(value: f32) -> Option<(i64, i32)> {
    let (mantissa, exponent, sign) = value.integer_decode();
    let zeros = mantissa.trailing_zeros();
    (mantissa != 0).then(|| {
        (
            (mantissa >> zeros) as i64 * i64::from(sign),
            i32::from(exponent) + zeros as i32,
        )
    })
}

/// The greatest power of two that divides all the values, and the bits that the largest then needs.
fn common_unit(values: impl Iterator<Item = f32>) -> (i32, i32) {
    values
        .filter_map(split)
        .map(|(odd, power)| (power, power + 1 + odd.abs().ilog2() as i32))
        .reduce(|(low, high), (from, to)| (low.min(from), high.max(to)))
        .map_or((0, 0), |(low, high)| (low, high - low))
}

/// How many times 2^`unit` goes into `value`.
fn count<N: Integer>(value: f32, unit: i32) -> N {
    split(value).map_or_else(N::zero, |(odd, power)| {
        N::from(odd) << (power - unit) as u32
    })
}

/// `integer` × 2^`power`. The product always fits an `f64`, but the integer alone may not.
fn to_float<N: Integer>(integer: &N, power: i32) -> f64 {
    const SHIFT: i32 = 512;
    match integer.to_f64().filter(|value| value.is_finite()) {
        Some(value) => value * FloatCore::powi(2.0, power),
        None => to_float(
            &(integer.clone() / (N::one() << SHIFT as u32)),
            power + SHIFT,
        ),
    }
}

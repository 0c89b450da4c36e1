//! Exact integer arithmetic, for the rare pairs that are too close to call in `f64`.
//!
//! Every `f32` is an integer times a power of two. In units of the smallest such power among the inputs, all the inputs are
//! integers, so the polynomials that decide a hit or a miss can be evaluated without rounding.

use core::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, float::FloatCore};

use super::body::Body;
use super::terms::Terms;
use super::vector::PredictionVector;

/// If every input fits in this many bits, a polynomial of degree four fits in an `i128`. Worlds that are laid out on a grid are
/// full of exact ties, and this spares them the allocations of a `BigInt`.
const NARROW_BITS: i32 = 29;

/// The [`Terms`] of a pair, each rounded once from its exact value.
#[cold]
pub(super) fn terms<V: PredictionVector>(a: &Body<V>, b: &Body<V>) -> Terms {
    let (unit, bits) = common_unit(numbers(a).chain(numbers(b)));
    if bits <= NARROW_BITS {
        IntegerPair::<i128>::new(a, b, unit).terms::<V>(unit)
    } else {
        IntegerPair::<BigInt>::new(a, b, unit).terms::<V>(unit)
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
    let IntegerPair { p, v, radii } = IntegerPair::<BigInt>::new(a, b, unit);
    // The horizon is the fraction `time / second`.
    let time_unit = common_unit([horizon, 1.0].into_iter()).0;
    let [time, second] = [horizon, 1.0].map(|value| in_units::<BigInt>(value, time_unit));

    let then: [BigInt; 3] = core::array::from_fn(|axis| &p[axis] * &second + &v[axis] * &time);
    let excess_then = dot(&then, &then) - (radii * second).pow(2);
    let past_closest = dot(&then, &v).is_positive();
    if past_closest {
        Ordering::Less
    } else {
        excess_then.cmp(&BigInt::ZERO)
    }
}

/// The arithmetic that `i128` and `BigInt` share.
trait Integer: Signed + Clone + From<i64> + ToPrimitive + core::ops::Shl<u32, Output = Self> {}

impl Integer for i128 {}
impl Integer for BigInt {}

/// The position `p` and velocity `v` of `b` relative to `a`, and the sum of their radii, as integers. In 2D, z is zero.
struct IntegerPair<N> {
    p: [N; 3],
    v: [N; 3],
    radii: N,
}

impl<N: Integer> IntegerPair<N> {
    fn new<V: PredictionVector>(a: &Body<V>, b: &Body<V>, unit: i32) -> Self {
        let difference = |from: V, to: V| {
            let (from, to) = (from.to_world(), to.to_world());
            core::array::from_fn(|axis| in_units::<N>(to[axis], unit) - in_units(from[axis], unit))
        };
        Self {
            p: difference(a.position, b.position),
            v: difference(a.velocity, b.velocity),
            radii: in_units::<N>(a.radius, unit) + in_units(b.radius, unit),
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

/// The coordinates and the radius of a body.
fn numbers<V: PredictionVector>(body: &Body<V>) -> impl Iterator<Item = f32> {
    (0..V::AXES)
        .flat_map(|axis| [body.position[axis], body.velocity[axis]])
        .chain([body.radius])
}

/// Splits `value` into an odd integer and the exponent of the power of two that multiplies it. Returns `None` for zero.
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

/// The exponent of the greatest power of two that divides all the values, and how many bits the largest value needs in that unit.
fn common_unit(values: impl Iterator<Item = f32>) -> (i32, i32) {
    values
        .filter_map(split)
        .map(|(odd, power)| (power, power + 1 + odd.abs().ilog2() as i32))
        .reduce(|(low, high), (from, to)| (low.min(from), high.max(to)))
        .map_or((0, 0), |(low, high)| (low, high - low))
}

/// `value` / 2^`unit`, which must be a whole number.
fn in_units<N: Integer>(value: f32, unit: i32) -> N {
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

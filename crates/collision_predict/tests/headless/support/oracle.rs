//! The definition of a collision, in exact rational arithmetic. It shares no formula with the crate's own test.

use collision_predict::prelude::*;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

pub struct Answer {
    pub hit: bool,
    pub strict_hit: bool,
    /// When the overlap starts, ignoring the horizon. This and `exit_time` are meaningless for a miss.
    pub time: f64,
    pub exit_time: f64,
    pub closest_time: f64,
    pub distance: f64,
    pub clearance: f64,
}

fn exact(value: f32) -> BigRational {
    BigRational::from_float(value).unwrap()
}

fn float(value: &BigRational) -> f64 {
    value.to_f64().unwrap()
}

fn dot(a: &[BigRational], b: &[BigRational]) -> BigRational {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn answer<V: PredictionVector>(a: Body<V>, b: Body<V>, horizon: f32) -> Answer {
    let difference = |from: V, to: V| -> Vec<_> {
        (0..V::AXES)
            .map(|axis| exact(to[axis]) - exact(from[axis]))
            .collect()
    };
    let (p, v) = (
        difference(a.position, b.position),
        difference(a.velocity, b.velocity),
    );
    let reach = exact(a.radius) + exact(b.radius);
    let (pp, closing, vv) = (dot(&p, &p), -dot(&p, &v), dot(&v, &v));
    let excess = |t: &BigRational| &pp - (&closing + &closing - &vv * t) * t - &reach * &reach;

    let now = BigRational::zero();
    let closest = if closing.is_positive() {
        &closing / &vv
    } else {
        now.clone()
    };
    let (at_start, at_closest) = (excess(&now), excess(&closest));
    let cut_short = horizon.is_finite() && exact(horizon) < closest;
    let lowest = if cut_short {
        excess(&exact(horizon))
    } else {
        at_closest.clone()
    };

    let root = float(&(&closing * &closing - &vv * &at_start)).sqrt();
    let distance = float(&(&at_closest + &reach * &reach)).sqrt();
    Answer {
        hit: !lowest.is_positive(),
        strict_hit: lowest.is_negative(),
        time: if at_start.is_positive() {
            float(&at_start) / (float(&closing) + root)
        } else {
            0.0
        },
        exit_time: match (vv.is_zero(), closing.is_negative()) {
            (true, _) => f64::INFINITY,
            (false, true) => float(&at_start) / (float(&closing) - root),
            (false, false) => (float(&closing) + root) / float(&vv),
        },
        closest_time: float(&closest),
        distance,
        clearance: if at_closest.is_zero() {
            0.0
        } else {
            float(&at_closest) / (distance + float(&reach))
        },
    }
}

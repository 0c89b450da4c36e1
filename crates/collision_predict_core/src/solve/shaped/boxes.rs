//! Solves two 2D boxes in straight flight, by the separating axis test. Borderline cases are left to the general solver.

use bevy_math::DVec2;

use super::convex::NOISE;
use super::passage::doubt;
use super::steady::SHALLOWEST;
use super::whole::CLEAR_OF_NOISE;
use crate::geometry::{Approach, Body, Impact, PredictionVector, WideVector};
use crate::solve::outcome::Outcome;

/// What happens within `horizon` seconds to two boxes with these half axes. Near misses are not sought. Returns `None` if the
/// boxes overlap now or the case is borderline, as a graze is.
pub(crate) fn foresee_boxes<V: PredictionVector>(
    [a, b]: [&Body<V>; 2],
    [[a0, a1], [b0, b1]]: [[DVec2; 2]; 2],
    horizon: f32,
) -> Option<Outcome<V>> {
    let flat = |vector: V| vector.to_world().truncate().as_dvec2();
    let offset = flat(b.position) - flat(a.position);
    let velocity = flat(b.velocity) - flat(a.velocity);
    let (axes, speed) = ([a0, a1, b0, b1], velocity.length());
    let size = offset.abs().element_sum() + f64::from(a.radius) + f64::from(b.radius);
    let blur = CLEAR_OF_NOISE * NOISE * size;

    // Along the normal of each half axis: the sum of the boxes' half extents, and the second box's position and speed. All three
    // are multiplied by the length of that half axis.
    let (mut reaches, mut places, mut rates, mut lengths) =
        ([0.0; 4], [0.0; 4], [0.0; 4], [0.0; 4]);
    for (lane, axis) in axes.iter().enumerate() {
        reaches[lane] = axes.iter().map(|&other| axis.perp_dot(other).abs()).sum();
        (places[lane], rates[lane], lengths[lane]) = (
            axis.perp_dot(offset),
            axis.perp_dot(velocity),
            axis.length(),
        );
    }
    let breadth: f64 = rates.iter().map(|rate| rate.abs()).sum();
    let (miss, graze) = (
        velocity.perp_dot(offset).abs() - breadth,
        doubt(blur, size) * speed,
    );
    if miss > graze {
        return Some(Outcome::Clear);
    } else if miss >= -graze || lengths.contains(&0.0) {
        return None;
    }

    let (mut first, mut exit) = ((f64::NEG_INFINITY, 0), f64::INFINITY);
    for lane in 0..4 {
        let (ahead, pace) = (
            -places[lane] * 1.0_f64.copysign(rates[lane]),
            rates[lane].abs().recip(),
        );
        let (enters, leaves) = (
            (ahead - reaches[lane]) * pace,
            (ahead + reaches[lane]) * pace,
        );
        first = core::hint::select_unpredictable(enters > first.0, (enters, lane), first);
        exit = if leaves < exit { leaves } else { exit };
    }
    let ((entry, face), horizon) = (first, f64::from(horizon));
    let (closing, slack) = (rates[face].abs() / lengths[face], doubt(blur, size) / speed);
    let middle = entry.midpoint(exit);
    let depths = (0..4)
        .map(|lane| (reaches[lane] - (places[lane] + rates[lane] * middle).abs()) / lengths[lane]);
    let depth = depths.fold(
        f64::INFINITY,
        |least, depth| if depth < least { depth } else { least },
    );
    if !(closing >= SHALLOWEST * speed && depth > blur) {
        return None;
    } else if entry > horizon + slack || exit < -slack {
        return Some(Outcome::Clear);
    } else if entry <= slack || entry >= horizon - slack {
        return None;
    }

    let normal = axes[face].perp() / -lengths[face].copysign(rates[face]);
    // The contact point is the other box's deepest corner, clamped to the face in case the boxes meet face to face.
    let (apart, is_ours) = (offset + velocity * entry, face < 2);
    let (to_other, outward, other) = core::hint::select_unpredictable(
        is_ours,
        (apart, normal, [b0, b1]),
        (-apart, -normal, [a0, a1]),
    );
    let inward = |axis: DVec2| axis * -1.0_f64.copysign(axis.dot(outward));
    let (along, across) = (axes[face], -inward(axes[face ^ 1]));
    let corner = to_other + inward(other[0]) + inward(other[1]);
    let share =
        Some(corner.perp_dot(across) / along.perp_dot(across)).filter(|share| share.is_finite())?;
    let point = across + along * share.clamp(-1.0, 1.0) + if is_ours { DVec2::ZERO } else { apart };
    let narrow = |vector: DVec2| V::narrow(V::Wide::from_3d(vector.extend(0.0)));
    let point = narrow(flat(a.position) + flat(a.velocity) * entry + point);
    Some(Outcome::Hit(
        Impact::new(
            entry as f32,
            exit as f32,
            point,
            narrow(normal + 0.0),
            closing as f32,
        ),
        Approach::new(middle as f32, 0.0, -depth as f32),
    ))
}

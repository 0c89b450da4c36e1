//! Finds the distance between two convex hulls by brute force, by trying every axis that could separate them.

use bevy_math::DVec3;

use super::*;

/// A random point within `size` of the origin on each axis.
pub fn any_point<V: Space>(rng: &mut Rng, size: f32) -> Vec3 {
    V::of(Vec3::from([(); 3].map(|()| 2.0 * rng.f32() - 1.0)) * size).to_world()
}

pub fn any_rotation<V: Space>(rng: &mut Rng) -> Quat {
    let turn = any_point::<V>(rng, 3.0);
    Quat::from_scaled_axis(if V::AXES == 2 { Vec3::Z * turn.x } else { turn })
}

/// The distance between the hulls of `a` and `b`, or minus the depth of their overlap.
pub fn signed_distance<V: Space>(a: &[DVec3], b: &[DVec3]) -> f64 {
    let edges = |points: &[DVec3]| -> Vec<[DVec3; 2]> {
        let from = |index: usize| {
            points[..index]
                .iter()
                .map(move |&to| [points[index], to - points[index]])
        };
        (0..points.len()).flat_map(from).collect()
    };
    let mut best = f64::NEG_INFINITY;
    let mut try_both_ways = |direction: DVec3| {
        if let Some(direction) = direction.try_normalize() {
            let range = |points: &[DVec3]| {
                let heights = points.iter().map(|point| point.dot(direction));
                heights.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], height| {
                    [low.min(height), high.max(height)]
                })
            };
            let ([a_low, a_high], [b_low, b_high]) = (range(a), range(b));
            best = best.max(b_low - a_high).max(a_low - b_high);
        }
    };
    a.iter()
        .for_each(|&own| b.iter().for_each(|&other| try_both_ways(other - own)));
    let (ours, theirs) = (edges(a), edges(b));
    for (edges, points) in [(&ours, b), (&theirs, a)] {
        for &[from, along] in edges {
            points
                .iter()
                .for_each(|&point| try_both_ways(along.cross((point - from).cross(along))));
        }
    }
    if V::AXES == 3 {
        let all = [ours, theirs].concat();
        for (index, one) in all.iter().enumerate() {
            all[..index]
                .iter()
                .for_each(|other| try_both_ways(one[1].cross(other[1])));
        }
    }
    best
}

/// The least value of `gap` from 0 to `until`. Each local minimum among evenly spaced samples is refined by ternary search.
pub fn least(gap: &impl Fn(f32) -> f64, until: f32) -> f64 {
    const SAMPLES: usize = 200;
    let time = |sample: usize| until * (sample.min(SAMPLES) as f32 / SAMPLES as f32);
    let gaps: Vec<_> = (0..=SAMPLES).map(|sample| gap(time(sample))).collect();
    let is_dip = |&sample: &usize| {
        gaps[sample.saturating_sub(2)..(sample + 3).min(SAMPLES + 1)]
            .iter()
            .filter(|&&other| other < gaps[sample])
            .count()
            < 2
    };
    let bottoms = (0..=SAMPLES).filter(is_dip).map(|sample| {
        let [mut from, mut to] = [time(sample.saturating_sub(1)), time(sample + 1)];
        for _ in 0..30 {
            let third = (to - from) / 3.0;
            if gap(from + third) < gap(to - third) {
                to -= third
            } else {
                from += third
            }
        }
        gap(from).min(gap(to)).min(gaps[sample])
    });
    bottoms.fold(f64::INFINITY, f64::min)
}

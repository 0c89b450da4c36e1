//! The directions in which a craft cannot fly.

use core::f64::consts::TAU;

use crate::support::id::Id;
use bevy_math::{DVec2, Vec2};
use bevy_reflect::Reflect;

use super::obstacles::Obstacles;
use super::sampled_headings::blocked_ranges;
use crate::geometry::{Edge, VelocityObstacle, is_length};
use crate::support::sort::sort_by;
use crate::world::queries::{self, Answer, ForecastArgument, Trial};
use crate::world::search::Scene;

/// A small angle in radians, which still changes an `f32` when it is added to 2π.
const GRAZE: f64 = 2e-6;

/// A range of headings, in radians from +x toward the plane's second axis.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::forecast::headings"]
pub struct BlockedArc {
    /// The heading at which the arc begins, from 0 up to 2π.
    pub start: f32,
    /// The angle that the arc covers, up to 2π. An arc that crosses +x is not split, so `start + sweep` may be more than 2π.
    pub sweep: f32,
}

impl BlockedArc {
    /// An arc with the given values, for your own tests.
    pub const fn new(start: f32, sweep: f32) -> Self {
        Self { start, sweep }
    }

    /// Whether the arc holds `heading`, which may be any angle.
    pub fn contains(&self, heading: f32) -> bool {
        (heading - self.start).rem_euclid(core::f32::consts::TAU) <= self.sweep
    }
}

/// The headings at which the craft of `id` would collide if it set out at `speed`, merged and sorted by their starts.
pub fn blocked_headings(scene: &Scene<Vec2>, id: Id, speed: f32) -> Answer<Vec<BlockedArc>> {
    let probe = queries::probe(scene, id)?.redirected(Vec2::ZERO);
    ForecastArgument::Speed.require(is_length(speed))?;
    let (trial, mut found) = (&mut Trial::new(scene, &probe, None)?, Vec::new());
    let is_whole = match Obstacles::of(trial).filter(|_| !trial.is_endless()) {
        Some(mut obstacles) => {
            obstacles.each(trial, [0.0, speed], &mut |obstacle, _| found.push(obstacle))?
        }
        None => false,
    };
    if !is_whole {
        return blocked_ranges(trial, speed).map(merged);
    }
    let (mut ranges, mut angles) = (Vec::new(), Vec::new());
    for obstacle in &found {
        add_ranges(obstacle, speed.into(), &mut angles, &mut ranges);
    }
    Ok(merged(ranges))
}

/// Adds the ranges of headings that one `obstacle` blocks at this `speed`. `angles` is a scratch buffer.
///
/// A range can end only where the circle of velocities of that speed crosses an edge of the obstacle. Angles come from `libm`,
/// because each platform's own functions differ in their last bits.
fn add_ranges(
    obstacle: &VelocityObstacle,
    speed: f64,
    angles: &mut Vec<f64>,
    ranges: &mut Vec<[f64; 2]>,
) {
    let headings = Edge::disc(DVec2::ZERO, speed);
    let crossings = obstacle
        .edges()
        .into_iter()
        .flat_map(|edge| headings.crossings(edge));
    angles.clear();
    angles.extend(
        crossings
            .filter(|point| point.is_finite())
            .map(|point| libm::atan2(point.y, point.x).rem_euclid(TAU) + 0.0),
    );
    angles.extend([0.0, TAU]);
    angles.sort_unstable_by(f64::total_cmp);
    angles.dedup();

    let is_blocked = |angle: f64| {
        let (y, x) = libm::sincos(angle);
        obstacle.blocks_roughly(DVec2::new(x, y) * speed)
    };
    for &[from, to] in angles
        .array_windows()
        .filter(|[from, to]| is_blocked(from.midpoint(*to)))
    {
        // If a graze is allowed, the arc stops just short of it. Otherwise a gap of no width between two obstacles would close.
        let inset = |end: f64, outward: f64| {
            let is_graze = obstacle.is_open() && !is_blocked(end + outward * GRAZE);
            if is_graze { end - outward * GRAZE } else { end }
        };
        let range = [inset(from, -1.0), inset(to, 1.0)];
        ranges.extend((range[0] < range[1]).then_some(range));
    }
}

/// Sorts the ranges and joins those that overlap or meet, also across +x.
fn merged(mut ranges: Vec<[f64; 2]>) -> Vec<BlockedArc> {
    sort_by(&mut ranges, |one, other| one[0].total_cmp(&other[0]));
    ranges.dedup_by(|[from, to], [_, end]| {
        let joins = from <= end;
        if joins {
            *end = end.max(*to);
        }
        joins
    });
    if let [[0.0, first_end], .., [_, last_end @ TAU]] = &mut ranges[..] {
        *last_end += *first_end;
        ranges.remove(0);
    }
    let last_start = core::f32::consts::TAU.next_down();
    ranges
        .into_iter()
        .map(|[from, to]| BlockedArc::new((from as f32).min(last_start), (to - from) as f32))
        .collect()
}

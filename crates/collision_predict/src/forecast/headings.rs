//! The directions in which a craft cannot fly.

use core::f64::consts::TAU;

use bevy_ecs::prelude::*;
use bevy_math::{DVec2, Vec2};
use bevy_reflect::Reflect;

use super::questions::{Forecast, require};
use super::results::ForecastError;
use crate::geometry::{Edge, VelocityObstacle, is_length};
use crate::narrow_phase;

/// A range of headings, in radians anticlockwise from +x.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BlockedArc {
    /// From 0 up to 2π.
    pub start: f32,
    /// Up to 2π. An arc across +x is one arc, which ends beyond 2π.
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

impl Forecast<'_, Vec2> {
    /// The headings at which the craft of `entity` would collide if it flew at `speed`, merged and
    /// sorted by start. Headings that lead out of an overlap that exists now are not blocked by it.
    pub fn blocked_headings(
        &self,
        entity: Entity,
        speed: f32,
    ) -> Result<Vec<BlockedArc>, ForecastError> {
        let craft = self.craft(entity)?;
        require(is_length(speed))?;
        let (mut ranges, mut angles) = (Vec::new(), Vec::new());
        for (own, other) in self.pairs_at(&craft, Vec2::ZERO, speed) {
            add_ranges(
                &narrow_phase::velocity_obstacle(own, other),
                speed.into(),
                &mut angles,
                &mut ranges,
            );
        }
        Ok(merged(ranges))
    }
}

/// The verdict can change only where the circle of headings crosses one of the obstacle's edges.
fn add_ranges(
    obstacle: &VelocityObstacle,
    speed: f64,
    angles: &mut Vec<f64>,
    ranges: &mut Vec<[f64; 2]>,
) {
    let headings = Edge::disc(DVec2::ZERO, speed);
    let crossings = obstacle.edges().flat_map(|edge| headings.crossings(edge));
    angles.clear();
    angles.extend(
        crossings
            .filter(|point| point.is_finite())
            .map(|point| point.to_angle().rem_euclid(TAU)),
    );
    angles.extend([0.0, TAU]);
    angles.sort_unstable_by(f64::total_cmp);
    angles.dedup();
    let is_blocked = |&[from, to]: &[f64; 2]| {
        obstacle.blocks_roughly(DVec2::from_angle(from.midpoint(to)) * speed)
    };
    ranges.extend(angles.array_windows().copied().filter(is_blocked));
}

fn merged(mut ranges: Vec<[f64; 2]>) -> Vec<BlockedArc> {
    ranges.sort_unstable_by(|one, other| one[0].total_cmp(&other[0]));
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

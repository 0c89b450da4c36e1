//! The safe velocity nearest to a wanted one.
//!
//! The answer is the wanted velocity itself, or the nearest point on an edge of a limit or an
//! obstacle, or a point where two such edges cross. These are tried nearest first. An obstacle joins
//! in only once it has blocked one of them, so that most of the neighbours are never looked at.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy_ecs::prelude::*;
use bevy_math::{DVec2, Vec2};
use bevy_reflect::Reflect;

use super::questions::{Forecast, require};
use super::results::ForecastError;
use crate::geometry::{Edge, VelocityObstacle, is_length};
use crate::narrow_phase;

/// Points are set off from their edges by this share of their size, so that rounding them to `f32`
/// leaves them on the allowed side.
const NUDGE: f64 = 2.0 * f32::EPSILON as f64;

/// What a craft can do in a [dodge](Forecast::dodge), and how much room it wants.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DodgeLimits {
    /// The greatest speed. It may be infinite.
    pub max_speed: f32,
    /// The gap to keep from other bodies: zero by default.
    pub margin: f32,
    /// The greatest change from the craft's velocity on the latest tick: infinite by default.
    pub max_change: f32,
}

impl DodgeLimits {
    /// Any velocity up to `max_speed`.
    pub const fn new(max_speed: f32) -> Self {
        Self {
            max_speed,
            margin: 0.0,
            max_change: f32::INFINITY,
        }
    }

    /// Sets [`max_speed`](Self::max_speed).
    #[must_use]
    pub const fn with_max_speed(self, max_speed: f32) -> Self {
        Self { max_speed, ..self }
    }

    /// Sets [`margin`](Self::margin).
    #[must_use]
    pub const fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets [`max_change`](Self::max_change), for a craft with limited thrust.
    #[must_use]
    pub const fn with_max_change(self, max_change: f32) -> Self {
        Self { max_change, ..self }
    }
}

impl Forecast<'_, Vec2> {
    /// The velocity nearest to `preferred`, within `limits`, at which the craft of `entity` hits nothing.
    ///
    /// It is safe by [`what_if`](Self::what_if), except that moving out of an overlap that exists
    /// now counts as safe. The same goes for a body that is already within the margin. It takes
    /// other bodies to hold their course, so give craft that dodge each other a margin.
    pub fn dodge(
        &self,
        entity: Entity,
        preferred: Vec2,
        limits: DodgeLimits,
    ) -> Result<Vec2, ForecastError> {
        let mut craft = self.craft(entity)?;
        let DodgeLimits {
            max_speed,
            margin,
            max_change,
        } = limits;
        require(
            preferred.is_finite() && max_speed >= 0.0 && max_change >= 0.0 && is_length(margin),
        )?;
        craft.iter_mut().for_each(|own| own.ball.radius += margin);
        require(craft.iter().all(|own| own.ball.is_valid()))?;

        let discs = [
            (Vec2::ZERO, max_speed),
            (craft[0].ball.velocity, max_change),
        ];
        let is_possible = |velocity: Vec2| {
            discs
                .iter()
                .all(|&(centre, radius)| is_within(velocity, centre, radius))
        };
        // Whatever is slow beside this may as well be still.
        let slow = max_speed
            .min(max_change)
            .min(craft[0].ball.radius.max(f32::EPSILON));
        let mut candidates = Candidates::new(preferred, slow);
        let bounded = discs.iter().filter(|(_, radius)| radius.is_finite());
        candidates
            .add(bounded.map(|&(centre, radius)| Edge::disc(centre.as_dvec2(), radius.into())));

        let mut known: Vec<VelocityObstacle> = Vec::new();
        while let Some(velocity) = candidates.take_nearest() {
            if !is_possible(velocity) || known.iter().any(|obstacle| obstacle.blocks(velocity)) {
                continue;
            }
            // The nearest body casts the widest shadow, and so rules out the most.
            let blocker = self
                .pairs_at(&craft, velocity, 0.0)
                .map(|(own, other)| {
                    let gap = narrow_phase::gap(own, other).max(0.0);
                    let rank = (gap.to_bits(), other.entity.to_bits());
                    (rank, narrow_phase::velocity_obstacle(own, other))
                })
                .filter(|(_, obstacle)| obstacle.blocks(velocity))
                .min_by_key(|&(rank, _)| rank);
            let Some((_, obstacle)) = blocker else {
                return Ok(velocity);
            };
            candidates.add(obstacle.edges());
            known.push(obstacle);
        }
        Err(ForecastError::NoSafeVelocity)
    }
}

/// By either precision, so that a velocity scaled to the limit in `f32` counts as within it.
fn is_within(velocity: Vec2, centre: Vec2, radius: f32) -> bool {
    let exact = velocity.as_dvec2().distance(centre.as_dvec2());
    exact <= radius.into()
        || (velocity.distance(centre) <= radius && exact <= f64::from(radius) * (1.0 + NUDGE))
}

/// The velocities still to try, and the edges that they come from.
struct Candidates {
    preferred: DVec2,
    slow: f64,
    edges: Vec<Edge>,
    /// The bits of the distance, which sort as it does, and of the velocity.
    queue: BinaryHeap<Reverse<(u64, [u32; 2])>>,
    /// Everything nearer than this has been ruled out.
    reached: f64,
}

impl Candidates {
    fn new(preferred: Vec2, slow: f32) -> Self {
        let queue = BinaryHeap::from([Reverse((0, preferred.to_array().map(f32::to_bits)))]);
        Self {
            preferred: preferred.as_dvec2(),
            slow: slow.into(),
            edges: Vec::new(),
            queue,
            reached: 0.0,
        }
    }

    fn take_nearest(&mut self) -> Option<Vec2> {
        let Reverse((distance, velocity)) = self.queue.pop()?;
        self.reached = f64::from_bits(distance);
        Some(Vec2::from_array(velocity.map(f32::from_bits)))
    }

    fn add(&mut self, edges: impl Iterator<Item = Edge>) {
        let preferred = self.preferred;
        for edge in edges {
            self.offer(edge.scale(), |by| edge.nudged(by).nearest_to(preferred));
            for index in 0..self.edges.len() {
                let other = self.edges[index];
                for which in 0..2 {
                    self.offer(edge.scale().max(other.scale()), |by| {
                        edge.nudged(by).crossings(other.nudged(by))[which]
                    });
                }
            }
            self.edges.push(edge);
        }
    }

    /// `point` finds the velocity once its edges, of size `scale`, have been nudged by some amount.
    fn offer(&mut self, scale: f64, point: impl Fn(f64) -> DVec2) {
        let by = (point(0.0).length() + self.slow) * NUDGE
            + (scale + self.preferred.length()) * 16.0 * f64::EPSILON;
        let velocity = point(by).as_vec2();
        let distance = velocity.as_dvec2().distance(self.preferred);
        if velocity.is_finite() && distance >= self.reached * 0.99 {
            self.queue.push(Reverse((
                distance.to_bits(),
                velocity.to_array().map(f32::to_bits),
            )));
        }
    }
}

//! The safe velocity nearest to a wanted one.

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_reflect::Reflect;

use super::nearest_free::NearestFree;
use super::questions::Forecast;
use super::results::{ForecastError, require};
use super::trial::Trial;
use crate::geometry::is_length;
use crate::narrow_phase;

/// A dodge gives up after this many tests of a pair or a point.
/// That is some tens of milliseconds, and a thousand times what a crowd takes.
const MOST_WORK: usize = 1_000_000;
/// It may make this many more for each body, since any one try may have to test them all.
const WORK_PER_BODY: usize = 64;

/// What a craft can do in a [dodge](Forecast::dodge), and how much room it wants.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DodgeLimits {
    /// The greatest speed. It may be infinite.
    #[cfg_attr(feature = "serde", serde(with = "crate::serde_float"))]
    pub max_speed: f32,
    /// The gap to keep from other bodies: zero by default.
    pub margin: f32,
    /// The greatest change from the craft's velocity on the latest tick: infinite by default.
    #[cfg_attr(feature = "serde", serde(with = "crate::serde_float"))]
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
    /// now counts as safe. It draws no nearer to a body that is already within the margin. It takes
    /// other bodies to keep to their paths, so give craft that dodge each other a margin. It gives a body
    /// on a curve a little more room than it needs: 2% of the two radii, or on a very long curve more. For a
    /// shape that curves or turns, that is a tenth of the smaller body.
    pub fn dodge(
        &self,
        entity: Entity,
        preferred: Vec2,
        limits: DodgeLimits,
    ) -> Result<Vec2, ForecastError> {
        let probe = self.probe(entity)?;
        let DodgeLimits {
            max_speed,
            margin,
            max_change,
        } = limits;
        require(
            preferred.is_finite() && max_speed >= 0.0 && max_change >= 0.0 && is_length(margin),
        )?;
        let radii = probe
            .parts
            .iter()
            .map(|part| part.record.ball.radius + margin);
        let radius = radii.fold(0.0, f32::max);
        require(radius.is_finite())?;

        // Whatever is slow beside this may as well be still.
        let slow = max_speed.min(max_change).min(radius.max(f32::EPSILON));
        let discs = [
            (Vec2::ZERO, max_speed),
            (probe.present_velocity(), max_change),
        ];
        let mut search = NearestFree::new(preferred, slow, discs);
        let (scene, probe) = (self.scene(), probe.straight_at(preferred));
        let mut trial = Trial::new(scene, &probe)?;
        let mut budget = narrow_phase::Budget::default();
        let mut work_left = MOST_WORK + WORK_PER_BODY * scene.bodies.len();
        while let Some(velocity) = search.next_to_try(&mut work_left) {
            // The nearest body casts the widest shadow, and so rules out the most.
            let (mut blocker, mut needs_check) = (None, false);
            trial.redirect(velocity, margin);
            trial.pairs(0.0, |pair @ [_, other], horizon, stops| {
                needs_check |= pair
                    .iter()
                    .any(|body| body.is_curved() || body.shape.is_some());
                let horizon = stops.lasts_until(other, Entity::PLACEHOLDER, horizon);
                Ok(narrow_phase::velocity_obstacles(
                    pair,
                    [horizon, margin, 0.0],
                    &scene.settings,
                    &mut budget,
                    |obstacle, gap| {
                        if obstacle.blocks(velocity) {
                            // Only these count, as what else the broad phase offers depends on its cache.
                            work_left = work_left.saturating_sub(1);
                            // The numbers settle ties, which must not go by entity.
                            let rank = (gap().max(0.0).to_bits(), obstacle.numbers());
                            if blocker.is_none_or(|(best, _)| rank < best) {
                                blocker = Some((rank, obstacle));
                            }
                        }
                    },
                )?)
            })?;
            match blocker {
                Some((_, obstacle)) => search.blocked_by(obstacle),
                // A curve that all but touches now may bend into it sooner than any chord can tell.
                None if needs_check && trial.hits()?.iter().any(|hit| hit.impact.time > 0.0) => {
                    return Err(ForecastError::TooCrowded);
                }
                None => return Ok(velocity),
            }
        }
        Err(if work_left == 0 {
            ForecastError::TooCrowded
        } else {
            ForecastError::NoSafeVelocity
        })
    }
}

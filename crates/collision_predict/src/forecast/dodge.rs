//! The safe velocity nearest to a wanted one.

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_reflect::Reflect;

use super::nearest_free::NearestFree;
use super::questions::{Forecast, require};
use super::results::ForecastError;
use crate::bodies::BodyRecord;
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
        // The broad phase then offers all that comes within the margin, and not only what is hit.
        craft.iter_mut().for_each(|own| own.margin = margin);
        let radius = craft
            .iter()
            .map(|own| own.proxy().ball.radius)
            .fold(0.0, f32::max);
        require(radius.is_finite())?;

        // Whatever is slow beside this may as well be still.
        let slow = max_speed.min(max_change).min(radius.max(f32::EPSILON));
        let discs = [
            (Vec2::ZERO, max_speed),
            (craft[0].ball.velocity, max_change),
        ];
        let mut search = NearestFree::new(preferred, slow, discs);
        let mut work_left = MOST_WORK + WORK_PER_BODY * self.body_count();
        while let Some(velocity) = search.next_to_try(&mut work_left) {
            // The nearest body casts the widest shadow, and so rules out the most.
            let mut blocker = None;
            for (own, other) in self.pairs_at(&craft, velocity, 0.0) {
                let obstacle = narrow_phase::velocity_obstacle(own, other, margin, self.touching());
                if obstacle.blocks(velocity) {
                    // Only these count, as what else the broad phase offers depends on its cache.
                    work_left = work_left.saturating_sub(1);
                    let rank = nearness(own, other);
                    if blocker.is_none_or(|(best, _)| rank < best) {
                        blocker = Some((rank, obstacle));
                    }
                }
            }
            let Some(((_, numbers), obstacle)) = blocker else {
                return Ok(velocity);
            };
            search.blocked_by(numbers, obstacle);
        }
        Err(if work_left == 0 {
            ForecastError::TooCrowded
        } else {
            ForecastError::NoSafeVelocity
        })
    }
}

/// The gap, and then all the numbers that make the obstacle, so that no tie goes by entity.
fn nearness(own: &BodyRecord<Vec2>, other: &BodyRecord<Vec2>) -> (u64, [u32; 9]) {
    let (ours, theirs) = (own.ball, other.ball);
    let numbers = [
        [theirs.position.x, theirs.position.y, theirs.radius],
        [
            theirs.velocity.x,
            theirs.velocity.y,
            own.horizon.max(other.horizon),
        ],
        [ours.position.x, ours.position.y, ours.radius],
    ];
    let bits = core::array::from_fn(|index| numbers.as_flattened()[index].to_bits());
    (narrow_phase::gap(own, other).max(0.0).to_bits(), bits)
}

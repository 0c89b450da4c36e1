//! The dodge in 2D, which is exact: it feeds velocity obstacles to a search along their edges.

use bevy_ecs::prelude::*;
use bevy_math::Vec2;

use super::limits::DodgeLimits;
use super::nearest_free::NearestFree;
use super::results::ForecastError;
use super::trial::Trial;
use crate::narrow_phase;

/// A dodge gives up after this many tests of a pair or a point.
/// That is some tens of milliseconds, and a thousand times what a crowd takes.
const MOST_WORK: usize = 1_000_000;
/// It may make this many more for each body, since any one try may have to test them all.
const WORK_PER_BODY: usize = 64;

/// Speeds below `slow` may as well be zero.
pub(super) fn search(
    mut trial: Trial<Vec2>,
    [preferred, present]: [Vec2; 2],
    limits: DodgeLimits,
    slow: f32,
) -> Result<Vec2, ForecastError> {
    let (scene, margin) = (trial.scene, limits.margin);
    let discs = [(Vec2::ZERO, limits.max_speed), (present, limits.max_change)];
    let mut search = NearestFree::new(preferred, slow, discs);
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

//! The dodge in 2D, which is exact: it feeds velocity obstacles to a search along their edges.

use bevy_math::Vec2;

use super::limits::Limits;
use super::nearest_free::NearestFree;
use super::obstacles::Obstacles;
use crate::world::queries::{Answer, QueryError, Trial};

/// A dodge gives up after this many tests of a pair or a point.
/// That is some tens of milliseconds, and a thousand times what a crowd takes.
const MOST_WORK: usize = 1_000_000;
/// It may make this many more for each body, since any one try may have to test them all.
const WORK_PER_BODY: usize = 64;

/// Speeds below `slow` count as zero. `None` if obstacles cannot give the answer, or would take too long.
pub(super) fn search(
    trial: &mut Trial<Vec2>,
    [preferred, present]: [Vec2; 2],
    limits: Limits,
    slow: f32,
) -> Answer<Option<Vec2>> {
    let Some(mut obstacles) = Obstacles::of(trial) else {
        return Ok(None);
    };
    let discs = [(Vec2::ZERO, limits.max_speed), (present, limits.max_change)];
    let mut search = NearestFree::new(preferred, slow, discs);
    let bodies = &trial.scene.bodies;
    let mut work_left = MOST_WORK + WORK_PER_BODY * bodies.len();
    while let Some(velocity) = search.next_to_try(&mut work_left) {
        // The nearest body casts the widest shadow, and so rules out the most.
        let mut blocker = None;
        trial.redirect(velocity, limits.margin);
        let is_whole = obstacles.each(trial, [limits.margin, 0.0], &mut |obstacle, gap| {
            if obstacle.blocks(velocity) {
                // Only these count, as what else the broad phase offers depends on its cache.
                work_left = work_left.saturating_sub(1);
                // The numbers settle ties, which must not go by entity.
                let rank = (gap().max(0.0).to_bits(), obstacle.numbers());
                if blocker.is_none_or(|(best, _)| rank < best) {
                    blocker = Some((rank, obstacle));
                }
            }
        })?;
        match blocker {
            _ if !is_whole => return Ok(None),
            Some((_, obstacle)) => search.blocked_by(obstacle),
            None if bodies.are_all_plain() => return Ok(Some(velocity)),
            // A curve that all but touches now may bend into it sooner than any chord can tell, and one may hit it in the far future.
            None => {
                return Ok(trial
                    .hits()?
                    .iter()
                    .all(|hit| hit.impact.time == 0.0)
                    .then_some(velocity));
            }
        }
    }
    Err(if work_left == 0 {
        QueryError::TooCrowded
    } else {
        QueryError::NoSafeVelocity
    })
}

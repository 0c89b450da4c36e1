//! The dodge in 2D, which is exact: it feeds velocity obstacles to a search along their edges.

use bevy_math::Vec2;

use super::limits::Limits;
use super::nearest_free::NearestFree;
use super::obstacles::Obstacles;
use crate::world::queries::{Answer, QueryError, Trial};

/// A dodge gives up after this many tests of a pair or a point. They take some tens of milliseconds, and are a thousand times
/// what a dodge in a crowd needs.
const MOST_WORK: usize = 1_000_000;
/// The search may make this many more tests for each body, since one velocity may have to be tested against every body.
const WORK_PER_BODY: usize = 64;

/// The nearest safe velocity, or `None` if velocity obstacles cannot give it or would take too long. Speeds far below `slow`
/// count as zero.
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
        // Of the obstacles that block, keep that of the nearest body, which rules out the most velocities.
        let mut blocker = None;
        trial.redirect(velocity, limits.margin);
        let is_whole = obstacles.each(trial, [limits.margin, 0.0], &mut |obstacle, gap| {
            if obstacle.blocks(velocity) {
                // Only obstacles that block count as work, because the other candidates depend on the broad phase's cache.
                work_left = work_left.saturating_sub(1);
                // The obstacle's own numbers break ties, so that the answer does not depend on entity ids.
                let rank = (gap().max(0.0).to_bits(), obstacle.fingerprint());
                if blocker.is_none_or(|(best, _)| rank < best) {
                    blocker = Some((rank, obstacle));
                }
            }
        })?;
        match blocker {
            _ if !is_whole => return Ok(None),
            Some((_, obstacle)) => search.blocked_by(obstacle),
            None if bodies.are_all_plain() && !bodies.has_plain_lifetimes() => {
                return Ok(Some(velocity));
            }
            // Chords miss a curved body that nearly touches now and bends into the craft at once, and one that hits in the far
            // future. So the answer gets an exact test.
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

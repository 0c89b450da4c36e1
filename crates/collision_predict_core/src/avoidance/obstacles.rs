//! The velocity obstacles of a trial in 2D, for as long as they are the quick way to an answer.
//!
//! A body that curves or turns has an obstacle for each of many short spans. Where those are too many, it is quicker to try
//! velocities one by one.

use bevy_math::Vec2;

use super::velocity_obstacles::velocity_obstacles;
use crate::geometry::VelocityObstacle;
use crate::solve::Budget;
use crate::world::queries::{Answer, Trial};

/// A question may spend this much work on such bodies, which is about half a millisecond.
const MOST_WORK: usize = 2_000;
/// A pair that takes less than this may have been offered only because of the broad phase's cache, and must not count.
const TRIFLE: usize = 8;

pub(super) struct Obstacles {
    budget: Budget,
    bent_work: usize,
}

impl Obstacles {
    /// `None` if the velocities that are ruled out for this `trial` cannot be told by obstacles.
    pub fn of(trial: &Trial<Vec2>) -> Option<Self> {
        (!trial.has_forces()).then(|| Self {
            budget: Budget::for_question(),
            bent_work: 0,
        })
    }

    /// Gives `visit` each obstacle within `spread` of the trial's velocity, with how far it is now. Returns `false` if that has
    /// become too much work, and some may be missing.
    pub fn each(
        &mut self,
        trial: &mut Trial<Vec2>,
        [margin, spread]: [f32; 2],
        visit: &mut dyn FnMut(VelocityObstacle, &dyn Fn() -> f64),
    ) -> Answer<bool> {
        trial.each_pair(spread, &mut |pair @ [own, other], horizon| {
            if !(own.is_bent() || other.is_bent()) {
                velocity_obstacles(pair, [horizon, margin, spread], &mut self.budget, visit)?;
            } else if self.bent_work <= MOST_WORK {
                let budget = &mut Budget::for_pair(MOST_WORK);
                self.bent_work +=
                    match velocity_obstacles(pair, [horizon, margin, spread], budget, visit) {
                        Ok(()) if !budget.has_run_out => {
                            (MOST_WORK - budget.left()).saturating_sub(TRIFLE)
                        }
                        _ => MOST_WORK + 1,
                    };
            }
            Ok(())
        })?;
        Ok(self.bent_work <= MOST_WORK)
    }
}

//! Lists the velocity obstacles of a trial in 2D, and gives up when sampling would be quicker.
//!
//! A body that curves or turns has an obstacle for each of many short spans of time. Where those obstacles are too many, it is
//! quicker to try velocities one by one.

use bevy_math::Vec2;

use super::velocity_obstacles::velocity_obstacles;
use crate::geometry::VelocityObstacle;
use crate::solve::Budget;
use crate::world::queries::{Answer, Trial};

/// One question may spend this much work on bodies that curve or turn, which is about half a millisecond.
const MOST_WORK: usize = 2_000;
/// This much of each pair's work is not counted. A pair that cheap may be a candidate only because of the broad phase's cache,
/// which must not change the answer.
const TRIFLE: usize = 8;

/// Counts the work that one question has spent on velocity obstacles.
pub(super) struct Obstacles {
    budget: Budget,
    /// The work spent on pairs in which a body curves or turns.
    bent_work: usize,
}

impl Obstacles {
    /// `None` if forces bend the path of the `trial`, since velocity obstacles assume straight flight.
    pub fn of(trial: &Trial<Vec2>) -> Option<Self> {
        (!trial.has_forces()).then(|| Self {
            budget: Budget::for_question(),
            bent_work: 0,
        })
    }

    /// Gives `visit` each obstacle within `spread` of the trial's velocity, with a function that returns the present gap to its
    /// body. Returns `false` if the work has run out, in which case some obstacles may be missing.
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

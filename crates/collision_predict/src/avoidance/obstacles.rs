//! The velocity obstacles of a trial in 2D, for as long as they are the quick way to an answer.
//!
//! A body that curves or turns has an obstacle for each of many short spans. Where those are too many, it is quicker to try
//! velocities one by one.

use bevy_ecs::entity::Entity;
use bevy_math::Vec2;

use crate::forecast::{ForecastError, Trial};
use crate::geometry::VelocityObstacle;
use crate::narrow_phase::{self, Budget};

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
            budget: Budget::default(),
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
    ) -> Result<bool, ForecastError> {
        let settings = &trial.scene.settings;
        trial.pairs(spread, |pair @ [own, other], horizon, stops| {
            let horizon = stops.lasts_until(other, Entity::PLACEHOLDER, horizon);
            let mut list = |budget: &mut Budget| {
                narrow_phase::velocity_obstacles(
                    pair,
                    [horizon, margin, spread],
                    settings,
                    budget,
                    &mut *visit,
                )
            };
            if !(own.is_bent() || other.is_bent()) {
                return Ok(list(&mut self.budget)?);
            } else if self.bent_work <= MOST_WORK {
                let (listed, work) = Budget::metered(MOST_WORK, list);
                self.bent_work += listed.map_or(MOST_WORK + 1, |()| work.saturating_sub(TRIFLE));
            }
            Ok(())
        })?;
        Ok(self.bent_work <= MOST_WORK)
    }
}

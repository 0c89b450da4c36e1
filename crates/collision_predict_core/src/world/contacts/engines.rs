//! Estimates how a physics engine resolves an impact whose steps cannot be replayed, as `replays.rs` does for most.
//!
//! An engine looks for contacts only at the start of each step, and takes the normal and the speed from that moment. It stops the
//! bodies during the step, with as much friction as stopping them allows, and makes them rebound at the end of the step.

use bevy_math::DVec3;

use super::island::{Cast, Facet, Island};
use super::member::Rebound;
use crate::geometry::PredictionVector;
use crate::motion::EngineSolver;
use crate::solve::CutShort;
use crate::solve::impulses::{Constraint, Side};
use crate::solve::soft_steps::FAST;

/// An engine that sees an overlap leaves this share of it at the end of that step. The share is that of rapier's default springs.
const OVERLAP_LEFT: f64 = 0.75;

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Makes a touch that is closing the one that its `engine` will see, and schedules the rebound.
    pub fn see_as_engine(
        &mut self,
        cast: &mut Cast<'a, V>,
        index: usize,
        engine: EngineSolver,
    ) -> Result<(), CutShort> {
        let (touch, time, step) = (&mut self.touches[index], self.time, f64::from(engine.step));
        let Facet {
            own,
            other,
            ref pieces,
            near,
            ..
        } = self.facets[touch.facet];
        let member = &cast.members[own.0];
        let (closing, last_step) = (
            touch.constraint.closing(&self.masses),
            engine.step_start(time),
        );

        let is_late = engine.look_ahead == 0.0
            && near.gap + closing * (time - last_step) > engine.foresight.into();
        let seen = last_step + step * f64::from(is_late);
        let is_fixed = touch.members.1.is_none() && touch.constraint.surface == DVec3::ZERO;
        let is_caught = is_fixed && member.mass.velocity.length() * step > FAST * member.thickness;

        let then = cast.meet(own, other, [seen; 2], |meeting| {
            meeting.measure(pieces, seen)
        })?;
        // In a jam a leg lasts for a moment under a vast force, and says nothing of where the body is a step earlier or later.
        let is_near = then.velocity.distance(near.velocity)
            <= near.velocity.length() + 2.0 * step * touch.pressing.abs();
        let then = if is_near { then } else { near };
        let is_usable = then.normal.dot(near.normal) > 0.5
            && !(is_late && is_caught)
            && member.journey.arrival.stopped_turning != Some(time);
        let (normal, gap) = if is_usable {
            (then.normal, then.gap)
        } else {
            (near.normal, near.gap)
        };
        let constraint = &mut touch.constraint;
        (constraint.normal, constraint.push) = (normal, normal);
        // The point of contact is in the middle of the gap.
        for side in [&mut constraint.first, &mut constraint.second]
            .into_iter()
            .flatten()
            .filter(|side| side.lever > 0.0)
        {
            side.lever += gap.max(-side.lever) / 2.0;
        }

        // The engine's own velocity lags that of the curve through its steps.
        let lag = touch.pressing * f64::from(member.course.step.seconds) / 2.0;
        let arriving = -then.velocity.dot(normal) - lag;
        let leaving = core::mem::take(&mut touch.restitution) * arriving;
        if arriving > engine.least_rebound.into() && leaving > lag {
            let overlap = OVERLAP_LEFT * (-gap).max(0.0) - (-near.gap).max(0.0);

            let wait = (overlap / leaving).clamp(-step / 2.0, 4.0 * step);

            cast.members[own.0].rebounds.push(Rebound {
                time: (seen + step + wait).max(time + step * 1e-3),
                constraint: Constraint {
                    parting: leaving - lag,
                    friction: 0.0,
                    ..constraint.reindexed(|place| self.members[place])
                },
            });
            touch.is_rebounding = true;
        }
        Ok(())
    }

    /// Applies the rebounds that are due. `places` gives each member's place in the island.
    pub fn rebound(&mut self, cast: &mut Cast<'a, V>, places: &[Option<usize>]) {
        for &member in &self.members {
            while let Some(due) = cast.members[member]
                .rebounds
                .iter()
                .position(|rebound| rebound.time <= self.time)
            {
                let mut constraint = cast.members[member].rebounds.remove(due).constraint;
                for side in [&mut constraint.first, &mut constraint.second] {
                    *side = side.and_then(|side| {
                        Some(Side {
                            index: places[side.index]?,
                            ..side
                        })
                    });
                }
                constraint.relax(&mut self.masses);
            }
        }
    }
}

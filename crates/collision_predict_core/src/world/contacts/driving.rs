//! The rules for a physics engine's character whose game sets its sideways velocity on each step.
//!
//! Such a character takes up its *drive* again as soon as it is free to. While it *strains* against a wall it does not walk. A force
//! that would restore its drive within a step then presses it to the wall. So it hangs on a wall that has friction, is lifted over a
//! low kerb, and turns the corner at the wall's end, as it does in the engine.

use bevy_math::DVec3;

use super::drive::{Driving, STEADY};
use super::island::{Cast, Island};
use super::member::{Member, Stride};
use super::onsets::SETTLING_HOP;
use crate::geometry::PredictionVector;
use crate::motion::BEND;

/// The cosine of the steepest slope that a dynamic character walks up with no loss of speed worth following, which is 20°.
const GENTLE: f64 = 0.94;
/// Friction holds a character on a wall only at the start of each step. So it creeps down at this share of the speed that it gains
/// in a step, which was measured with the default substeps of both engines.
const CREEP: f64 = 0.4;
/// The sine of the most that a wall may lean for a kinematic character to strain against it. Its controller does not climb.
const SHEER: f64 = 0.1;

impl Driving {
    /// Its stride on ground that has this `velocity`, if friction slows it at this `rate`. Its game restores its speed before each
    /// step, so on average it lacks half of what a step takes.
    pub fn stride(&self, velocity: DVec3, rate: f64) -> Stride {
        let velocity = self.level(self.velocity - velocity);
        Stride {
            velocity,
            speed: (velocity.length() - rate * self.step / 2.0).max(0.0),
            climb: DVec3::ZERO,
        }
    }

    /// Whether a contact with this `normal` and at this `time` only carries on the character's strain.
    pub fn is_resumed(&self, normal: DVec3, time: f64) -> bool {
        self.wall.is_some_and(|(wall, then)| {
            time < then + SETTLING_HOP && wall.dot(self.level(normal).normalize_or_zero()) > BEND
        })
    }
}

impl<V: PredictionVector> Member<'_, V> {
    /// The acceleration with which its game presses it on, if it strains.
    pub fn strain(&self) -> DVec3 {
        let straining = self.driving.filter(|it| it.is_straining);
        straining.map_or(DVec3::ZERO, |it| {
            (it.velocity - it.level(self.mass.velocity)) / it.step
        })
    }

    /// The latest time at which its drive lets its present leg end. `is_held` tells whether it bears on anything.
    pub fn end_by_drive(&self, is_held: bool) -> f64 {
        let Some(driving) = self.driving.as_ref().filter(|_| self.plan.is_none()) else {
            return f64::INFINITY;
        };
        let leeway = STEADY * driving.velocity.length();
        let seconds = if driving.is_straining && is_held {
            driving
                .step
                .max(leeway / driving.level(self.last_acceleration()).length())
        } else if driving.expected.distance(driving.level(self.mass.velocity)) > leeway {
            driving.step
        } else {
            f64::INFINITY
        };
        driving
            .stuck_until
            .unwrap_or(f64::INFINITY)
            .min(self.time + seconds)
    }
}

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Decides which members strain, and makes each wall that one strains against dead and rough.
    pub fn find_strains(&mut self, cast: &mut Cast<'a, V>) {
        for (place, &index) in self.members.iter().enumerate() {
            let member = &cast.members[index];
            let Some(mut driving) = member.driving.filter(|_| member.plan.is_none()) else {
                continue;
            };
            let own = &mut self.masses[place].velocity;
            if driving
                .stuck_until
                .take_if(|until| *until <= self.time)
                .is_some()
                && 2.0 * driving.level(*own).length() > driving.velocity.length()
            {
                *own -= driving.level(*own);
                (cast.members[index].driving, cast.members[index].stride) = (None, None);
                continue;
            }
            let (is_dynamic, mut is_stopped) = (member.response.bounces.is_some(), false);
            (driving.is_straining, driving.expected) = (false, driving.velocity);
            let up = driving.up;
            let is_wall = |&normal: &DVec3| {
                if is_dynamic {
                    -normal.dot(up) < GENTLE
                } else {
                    !member.can_stand_on(normal, &cast.field)
                }
            };
            for number in 0..self.touches.len() {
                let touch = &self.touches[number];
                let Some(normal) = touch.normal_from(index).filter(is_wall) else {
                    continue;
                };
                let level = driving.level(normal);
                if (driving.velocity - self.ground_velocity(touch, index)).dot(level)
                    <= touch.rest_speed
                {
                    continue;
                }
                (driving.is_straining, driving.wall) = (true, Some((level.normalize(), self.time)));
                driving.stuck_until = None;
                is_stopped |= !is_dynamic && normal.dot(driving.up).abs() > SHEER;
                let touch = &mut self.touches[number];
                if touch.members.1.is_none() && is_dynamic {
                    let sinking = member.forces.acceleration.reject_from_normalized(normal)
                        * (CREEP * driving.step);
                    (touch.restitution, touch.constraint.friction) = (0.0, touch.friction);
                    touch.constraint.surface += sinking;
                }
            }
            // The ground slows it throughout each step, so on average it lacks half of what a step's friction takes.
            for touch in self
                .touches
                .iter_mut()
                .filter(|_| driving.is_straining && is_dynamic)
            {
                if touch
                    .normal_from(index)
                    .is_some_and(|normal| !is_wall(&normal))
                {
                    touch.constraint.friction = touch.friction / 2.0;
                }
            }
            cast.members[index].driving = (!is_stopped && member.is_active()).then_some(driving);
        }
    }
}

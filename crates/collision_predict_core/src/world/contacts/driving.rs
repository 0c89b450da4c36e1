//! The rules for a physics engine's character whose game sets its sideways velocity on each step.
//!
//! Such a character takes up its *drive* again as soon as it is free to. While it *strains* against a wall it does not walk. A force
//! that would restore its drive within a step then presses it to the wall. So it hangs on a wall that has friction, is lifted over a
//! low kerb, and turns the corner at the wall's end, as it does in the engine.

use bevy_math::DVec3;

use super::island::{Cast, Island};
use super::member::{Member, Stride};
use super::onsets::SETTLING_HOP;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{BEND, Course};

/// A character keeps to its drive if it is off by less than this share. While it strains, one leg changes its velocity by no more.
const STEADY: f64 = 0.01;
/// A character that has lost this share of its drive is against something. One that has only this share left is stuck.
const HINDERED: f64 = 0.1;
/// The cosine of the steepest slope that a dynamic character walks up with no loss of speed worth following, which is 20°.
const GENTLE: f64 = 0.94;
/// Friction holds a character on a wall only at the start of each step. So it creeps down at this share of the speed that it gains
/// in a step, which was measured with the default substeps of both engines.
const CREEP: f64 = 0.4;
/// The sine of the most that a wall may lean for a kinematic character to strain against it. Its controller does not climb.
const SHEER: f64 = 0.1;

/// The drive of a member.
#[derive(Clone, Copy)]
pub(super) struct Driving {
    pub velocity: DVec3,
    /// The sideways velocity that its present leg has, unless something has changed it.
    pub expected: DVec3,
    up: DVec3,
    /// The length of the engine's step.
    step: f64,
    pub is_straining: bool,
    /// The direction of the wall that it last strained against, and the time of that event.
    wall: Option<(DVec3, f64)>,
    /// The end of its first step, if it is stuck at the start. If it has met no wall by then, the engine has snagged it on a seam. It then stays.
    stuck_until: Option<f64>,
}

impl Driving {
    /// The drive of a craft on a `course` that appears at the time `start`, in an engine with this `step`. `None` unless it has one.
    pub fn new<V: PredictionVector>(course: &Course<V>, step: f32, start: f64) -> Option<Self> {
        let response = course.response.as_deref()?;
        let drive = response
            .rigid_body?
            .drive
            .filter(|_| response.max_slope.is_some() && step > 0.0)?;
        let up = -course.acceleration.widen().to_3d().try_normalize()?;
        let [wanted, actual, own] = [
            drive.wanted.as_dvec3(),
            drive.actual.as_dvec3(),
            course.velocity.widen().to_3d(),
        ]
        .map(|it| it.reject_from_normalized(up));
        let velocity = if own.distance(actual) <= STEADY * actual.length() {
            wanted
        } else {
            own
        };
        let lost = velocity - own;
        // A character that has lost more than the ground's friction takes has been pressed to a wall, though there may be a hair's
        // breadth between them.
        let friction = f64::from(step) * course.acceleration.widen().length();
        let wall = (lost.length() > HINDERED * velocity.length() + friction)
            .then(|| (lost.normalize(), start));
        let stuck_until =
            (own.length() < HINDERED * velocity.length()).then_some(start + f64::from(step));
        (velocity != DVec3::ZERO).then_some(Self {
            velocity,
            expected: velocity,
            up,
            step: step.into(),
            is_straining: false,
            wall,
            stuck_until,
        })
    }

    /// The part of a `vector` that is sideways.
    pub fn level(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    /// A `velocity` with the drive in place of its sideways part.
    pub fn restored(&self, velocity: DVec3) -> DVec3 {
        velocity - self.level(velocity) + self.velocity
    }

    /// Its stride on ground that has this `velocity`, if friction slows it at this `rate`. That takes a step's worth of its speed.
    pub fn stride(&self, velocity: DVec3, rate: f64) -> Stride {
        let velocity = self.level(self.velocity - velocity);
        Stride {
            velocity,
            speed: (velocity.length() - rate * self.step).max(0.0),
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
            cast.members[index].driving = (!is_stopped && member.is_active()).then_some(driving);
        }
    }
}

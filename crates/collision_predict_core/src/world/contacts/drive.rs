//! The *drive* of a physics engine's character: the sideways velocity that its game sets on each step.

use bevy_math::DVec3;

use crate::geometry::{PredictionVector, WideVector};
use crate::motion::Course;

/// A character keeps to its drive if it is off by less than this share. While it strains, one leg changes its velocity by no more.
pub(super) const STEADY: f64 = 0.01;
/// A character that has lost this share of its drive is against something. One that has only this share left is stuck.
const HINDERED: f64 = 0.1;

/// The drive of a member.
#[derive(Clone, Copy)]
pub(super) struct Driving {
    pub velocity: DVec3,
    /// The sideways velocity that its present leg has, unless something has changed it.
    pub expected: DVec3,
    pub up: DVec3,
    /// The length of the engine's step.
    pub step: f64,
    pub is_straining: bool,
    /// The direction of the wall that it last strained against, and the time of that event.
    pub wall: Option<(DVec3, f64)>,
    /// The end of its first step, if it is stuck at the start. If it has met no wall by then, the engine has snagged it on a seam. It then stays.
    pub stuck_until: Option<f64>,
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
}

//! What an engine says of a joint.

use bevy::prelude::*;

use crate::state::BodyState;

/// A rope is taut if it is within this share of its length.
const TAUT: f32 = 0.02;

/// A joint that is enabled.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// The two bodies.
    pub ends: [JointEnd; 2],
    /// How they may move relative to each other.
    pub kind: JointKind,
}

/// One end of a [`Joint`].
#[derive(Clone, Copy, Debug)]
pub struct JointEnd {
    /// Its body, unless that is static.
    pub body: Option<BodyState>,
    /// Where it is attached, in the world.
    pub point: Vec3,
}

/// The freedom that a [`Joint`] leaves.
#[derive(Clone, Copy, Debug)]
pub enum JointKind {
    /// Turning about this axis of unit length. A ball joint turns about every axis, and gives zero.
    Hinge(Vec3),
    /// Any motion that keeps the distance between the ends within these limits.
    Rope([f32; 2]),
    /// Something else, or none.
    Other,
}

impl Joint {
    pub(crate) fn is_slack(&self) -> bool {
        let length = self.ends[0].point.distance(self.ends[1].point);
        matches!(self.kind, JointKind::Rope([least, most]) if ((1.0 + TAUT) * least..(1.0 - TAUT) * most).contains(&length))
    }

    pub(crate) fn dynamic_bodies(&self) -> [Option<BodyState>; 2] {
        self.ends.map(|end| end.body.filter(|body| body.is_dynamic))
    }
}

impl JointEnd {
    pub(crate) fn velocity(&self) -> Vec3 {
        self.body
            .filter(|body| !body.is_still)
            .map_or(Vec3::ZERO, |body| {
                body.velocity + body.spin.cross(self.point - body.centre)
            })
    }
}

//! Decides which contacts with a one-way platform hold. A craft passes through at any other.

use super::island::{Cast, Target};
use super::member::Phase;
use crate::geometry::PredictionVector;
use crate::solve::{OneWay, Proximity};

/// A craft that has sunk by less than this share of its thickness still lies on a platform. An engine lets a body sink that far.
const SINKING: f64 = 0.02;

impl<'a, V: PredictionVector> Cast<'a, V> {
    /// The contacts that hold between a part and `other` at some `time`, if either is one-way.
    pub fn one_way(&self, own: (usize, usize), other: Target<'a, V>, time: f64) -> Option<OneWay> {
        let (member, normal) = (
            &self.members[own.0],
            self.part(own).body.one_way_toward(self.body(other), time)?,
        );
        Some(OneWay {
            normal,
            depth: SINKING * member.thickness + member.tolerance.seam,
        })
    }

    /// Whether a touch of a part with the body `other` holds, although one of the two is one-way.
    pub fn is_held(
        &self,
        own: (usize, usize),
        other: Target<'a, V>,
        one_way: OneWay,
        near: &Proximity,
    ) -> bool {
        let (member, id) = (&self.members[own.0], self.body(other).id);
        let (closing, step) = (
            -near.velocity.dot(near.normal),
            member.engine.map_or(0.0, |engine| engine.step.into()),
        );
        // An engine may let a landing sink in by one step's travel, and then takes some steps to push it out again.
        let is_settled = member.phase == Phase::Starting
            && closing.abs() <= member.forces.acceleration.length() * step / 4.0;
        let depth = match is_settled || member.supports.iter().any(|support| support.other == id) {
            true => member.thickness,
            false => {
                one_way.depth + closing.max(0.0) * step * f64::from(member.phase == Phase::Starting)
            }
        };
        OneWay { depth, ..one_way }.holds(near.normal, near.gap)
    }
}

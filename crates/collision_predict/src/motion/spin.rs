//! Going round on a chain of arms, each of which turns steadily and carries the next.

use std::sync::Arc;

use bevy_math::{DMat3, DVec3};

use super::cubic::{Cubic, State};
use crate::geometry::WideVector;

/// Over more radians than this, the whole circle is a tighter bound than a cubic.
const WIDEST_TURN: f64 = 2.5;
/// In radians. It leaves the tolerance at a ten-thousandth of an arm.
const COUNTED_TURN: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arm {
    /// A unit vector.
    axis: DVec3,
    rate: f64,
    /// From its pivot to the next arm's, or to the body.
    offset: DVec3,
}

impl Arm {
    /// `None` if it does not turn.
    pub fn new(spin: DVec3, offset: DVec3) -> Option<Self> {
        let rate = spin.length();
        let axis = spin / rate;
        (rate > 0.0).then_some(Self { axis, rate, offset })
    }

    /// What it has done to a vector after `time`, by Rodrigues' formula.
    #[inline]
    fn turn(&self, time: f64) -> impl Fn(DVec3) -> DVec3 {
        let (sin, cos) = libm::sincos(self.rate * time);
        move |vector| {
            let across = self.axis.cross(vector);
            vector + across * sin + self.axis.cross(across) * (1.0 - cos)
        }
    }

    /// The part of the offset that lies along the axis, and the length of the rest.
    fn split(&self) -> (DVec3, f64) {
        let along = self.axis * self.axis.dot(self.offset);
        (along, (self.offset - along).length())
    }
}

/// How a body moves relative to its craft's origin. By default it does not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spin(Option<Arc<[Arm]>>);

impl Spin {
    /// `arms` go from the craft outward.
    pub fn new(arms: &[Arm]) -> Self {
        // A ball on an axis is not moved by it.
        let mut beyond = DVec3::ZERO;
        let moves = arms.iter().rev().any(|arm| {
            beyond += arm.offset;
            arm.axis.cross(beyond) != DVec3::ZERO
        });
        Self(moves.then(|| arms.into()))
    }

    /// For a shape, which is turned even by an axis through its centre.
    pub fn turning(arms: &[Arm]) -> Self {
        Self((!arms.is_empty()).then(|| arms.into()))
    }

    /// How far it has turned after `time`, and its angular velocity then.
    pub fn rotation(&self, time: f64) -> (DMat3, DVec3) {
        let (mut rotation, mut spin) = (DMat3::IDENTITY, DVec3::ZERO);
        for arm in self.arms() {
            spin += rotation * arm.axis * arm.rate;
            let [x, y, z] = DVec3::AXES.map(arm.turn(time));
            rotation *= DMat3::from_cols(x, y, z);
        }
        (rotation, spin)
    }

    /// At least the radians a second at which it turns.
    pub fn rate(&self) -> f64 {
        self.arms().iter().map(|arm| arm.rate).sum()
    }

    /// At least the share of a point's swing that is along a unit vector.
    pub fn share_across(&self, direction: DVec3) -> f64 {
        match self.arms() {
            [arm] => arm.axis.cross(direction).length(),
            _ => 1.0,
        }
    }

    #[inline(always)]
    pub fn is_still(&self) -> bool {
        self.0.is_none()
    }

    fn arms(&self) -> &[Arm] {
        self.0.as_deref().unwrap_or_default()
    }

    /// How far it has moved after `time`, and how fast it goes then.
    pub fn state<W: WideVector>(&self, time: f64) -> State<W> {
        state(self.arms(), DVec3::ZERO, time)
    }

    /// About how far it has travelled. Past many turns that would excuse any error, and so is not counted.
    #[inline]
    pub(super) fn travelled(&self, time: f64) -> f64 {
        let last = self.arms().last();
        last.map_or(0.0, |arm| {
            (arm.rate * time).min(COUNTED_TURN) * arm.split().1
        })
    }

    pub(super) fn cubic<W: WideVector>(&self, from: f64, until: f64) -> Cubic<W> {
        let (arms, seconds) = (self.arms(), until - from);
        // Only the first arm keeps its axis, so only there does the part along it stay put.
        let lever = |index: usize| match index {
            0 => arms[0].split().1,
            _ => arms[index].offset.length(),
        };
        let (mut slow, mut rate, mut snap) = (0, 0.0, 0.0);
        while slow < arms.len() && (rate + arms[slow].rate) * seconds <= WIDEST_TURN {
            rate += arms[slow].rate;
            snap += lever(slow) * (rate * rate) * (rate * rate);
            slow += 1;
        }
        let Some(fast) = arms.get(slow) else {
            return Cubic::hermite(self.state(from), self.state(until), snap, seconds);
        };

        // The slow arms carry the middle of the first fast one's circle.
        let (middle, radius) = fast.split();
        snap += middle.length() * (rate * rate) * (rate * rate);
        let [start, end] = [from, until].map(|time| state(&arms[..slow], middle, time));
        let beyond = arms[slow + 1..].iter().map(|arm| arm.offset);
        let to_middle = middle - fast.offset - beyond.clone().sum::<DVec3>();
        let radius = radius + beyond.map(DVec3::length).sum::<f64>();
        Cubic::hermite(start, end, snap, seconds)
            .shifted(W::from_3d(to_middle))
            .blurred(radius)
    }
}

/// Of the point that is `tip` beyond the last arm.
fn state<W: WideVector>(arms: &[Arm], tip: DVec3, time: f64) -> State<W> {
    let (mut now, mut position, mut velocity) = (tip, tip, DVec3::ZERO);
    for arm @ Arm { axis, rate, offset } in arms.iter().rev() {
        let turn = arm.turn(time);
        now += offset;
        position = turn(position + offset);
        velocity = turn(velocity) + axis.cross(position) * rate;
    }
    State::new(W::from_3d(position - now), W::from_3d(velocity))
}

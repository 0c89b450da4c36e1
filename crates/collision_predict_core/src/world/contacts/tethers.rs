//! Keeps a pendulum on its arc once a contact has taken it off its planned swing.

use bevy_math::DVec3;

use super::member::{INSTANT, Member, TURN};
use crate::geometry::PredictionVector;
use crate::motion::{Field, Tether};
use crate::solve::impulses::{Constraint, Side, Yields};

/// An arm is at a limit if it is within this share of that length. An engine's joints stretch by about as much.
const TAUT: f64 = 2e-3;
/// A rope goes taut over at least this many seconds, which is one step of an engine.
const SHORTEST_JERK: f64 = 1.0 / 64.0;

/// How a member's tether lies at the start of a leg.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    /// The member's place in its island.
    place: usize,
    tether: Tether,
    /// From the pivot to the member.
    offset: DVec3,
    /// The member's velocity relative to the pivot.
    velocity: DVec3,
    pull: DVec3,
    /// The nearer of the two limits on its length.
    limit: f64,
    /// It is 1 if that limit is the greatest length, and -1 if it is the least.
    sign: f64,
}

impl<V: PredictionVector> Member<'_, V> {
    /// Its tether, if it has one and is free to move. `place` is the member's place in its island.
    pub fn arm(&self, place: usize, field: &Field) -> Option<Arm> {
        let tether = self
            .response
            .rigid_body?
            .tether
            .filter(|_| self.is_active())?;
        let (pivot_velocity, [least, most]) = (
            tether.pivot_velocity.as_dvec3(),
            tether.lengths.map(f64::from),
        );
        let offset =
            tether.arm.as_dvec3() + self.position - pivot_velocity * (self.time - self.start);
        let is_short = least > 0.0 && offset.length() < least.midpoint(most);
        let (limit, sign) = if is_short { (least, -1.0) } else { (most, 1.0) };
        Some(Arm {
            place,
            tether,
            offset,
            velocity: self.mass.velocity - pivot_velocity,
            pull: self.pull(field, 0.0).0,
            limit,
            sign,
        })
    }
}

impl Arm {
    /// How much the length may change before it is at its limit.
    fn slack(&self) -> f64 {
        (self.limit - self.offset.length()) * self.sign
    }

    fn is_taut(&self) -> bool {
        self.slack() <= TAUT * self.limit
    }

    /// The constraint that keeps the member from moving along a `normal`, relative to the pivot.
    fn against(&self, normal: DVec3, holds: bool) -> Constraint {
        Constraint {
            first: Some(Side {
                index: self.place,
                lever: 0.0,
                yields: Yields::Always,
            }),
            surface: self.tether.pivot_velocity.as_dvec3(),
            normal,
            push: normal,
            holds,
            ..Constraint::default()
        }
    }

    /// The constraint on the length, as if the arm were taut and pointed this `way`. A rod can push as well as pull.
    fn along(&self, way: DVec3) -> Constraint {
        let [least, most] = self.tether.lengths.map(f64::from);
        self.against(
            way.normalize_or_zero() * self.sign,
            most - least <= TAUT * most,
        )
    }

    /// The constraint that keeps a hinge in its plane.
    pub fn in_plane(&self) -> Option<Constraint> {
        Some(self.against(self.tether.axis.as_dvec3().try_normalize()?, true))
    }

    /// The constraints on the member's velocity in the present instant.
    pub fn constraints(self) -> impl Iterator<Item = Constraint> {
        self.is_taut()
            .then(|| self.along(self.offset))
            .into_iter()
            .chain(self.in_plane())
    }

    /// The constraint on the velocity at the end of a leg of some `seconds`. It is that of the implicit midpoint rule, which keeps
    /// the pendulum's energy.
    pub fn after(&self, seconds: f64) -> Constraint {
        let gained = if self.is_taut() {
            self.pull
                .reject_from_normalized(self.offset.normalize_or_zero())
        } else {
            self.pull
        };
        let middle = self.offset + (self.velocity + gained * (seconds / 2.0)) * (seconds / 2.0);
        let constraint = self.along(middle);
        let slack = if self.is_taut() && seconds <= INSTANT {
            0.0
        } else {
            self.slack()
        };
        let mean_speed = slack / seconds * self.limit.midpoint(self.offset.length())
            / middle.length().max(f64::MIN_POSITIVE);
        Constraint {
            parting: self.velocity.dot(constraint.normal) - 2.0 * mean_speed,
            ..constraint
        }
    }

    /// For how many seconds one leg may follow it.
    pub fn longest_leg(&self) -> f64 {
        let (speed, pull) = (self.velocity.length(), self.pull.length());
        let to_cover = |length: f64| length / (speed + (pull * length).sqrt());
        match self.is_taut() {
            true => TURN * to_cover(self.limit),
            false => to_cover(self.slack()).max(SHORTEST_JERK),
        }
    }
}

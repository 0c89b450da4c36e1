//! Curved paths: thrust, drag, gravity, spin and planned paths.
//!
//! A craft flies straight unless it has one of these components. Forces add up, a [`PlannedPath`] takes the place of them all, and a spin
//! comes on top of either.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use super::bodies::{Velocity2d, Velocity3d};
pub use super::planned_path::{PlannedPath, PlannedPath2d, PlannedPath3d};
use collision_predict_core::geometry::{PredictionVector, WideVector};
pub use collision_predict_core::motion::PathEnd;
use collision_predict_core::motion::PointMass;

/// A craft's constant acceleration in world space: thrust, or a flat world's gravity.
///
/// It adds a velocity of zero if there is none, and so makes a child a craft of its own.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "2d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::motion::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Velocity2d)]
pub struct Acceleration2d(pub Vec2);

/// What [`Acceleration2d`] is to circles, for spheres.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::motion::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Velocity3d)]
pub struct Acceleration3d(pub Vec3);

/// The share of its velocity that a craft loses each second: v′ = acceleration + attraction − drag × v.
///
/// It is zero or more, and goes beside the craft's velocity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct LinearDrag(pub f32);

/// Pulls every other craft that is [`Attracted`], in 2D and in 3D. It needs no shape, and moves with
/// its craft if it has one.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
#[type_path = "collision_predict::motion::components"]
pub struct Attractor {
    /// The pull at a distance d is this / d². For a surface gravity g, it is g × radius². Below zero, it repels.
    pub strength: f32,
    /// Within this distance the pull falls evenly to zero, as in a solid planet. It is never scaled.
    pub radius: f32,
}

impl Attractor {
    /// Pulls with `strength` / d², down to a distance of `radius`.
    pub const fn new(strength: f32, radius: f32) -> Self {
        Self { strength, radius }
    }

    /// The acceleration of something that is `offset` from this attractor, for a game that moves its own crafts.
    ///
    /// ```
    /// # use bevy_math::Vec2;
    /// # use collision_predict::prelude::*;
    /// assert_eq!(Attractor::new(400.0, 5.0).pull(Vec2::new(10.0, 0.0)), Vec2::new(-4.0, 0.0));
    /// ```
    pub fn pull<V: PredictionVector>(self, offset: V) -> V {
        let offset = offset.widen();
        V::narrow(offset * -self.point_mass().pull_per_length(offset.length()))
    }

    pub(crate) const fn point_mass(self) -> PointMass {
        PointMass {
            strength: self.strength,
            radius: self.radius,
        }
    }
}

/// Marks a craft that every other craft's [`Attractor`] pulls, at the origin of this entity or at the
/// [`SpinPivot`] that it spins about. It goes beside the craft's velocity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct Attracted;

/// Radians a second about this entity's origin, from +x toward the plane's second axis. It carries the
/// entity's children round.
///
/// It needs no velocity. Under a craft it turns that part, on top of any spin above it: a turret. With
/// no craft above, it makes a still one: a station, or a moon on a rail. Under an uneven scale its children go
/// round on ellipses, as they do in Bevy.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "2d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::motion::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct Spin2d(pub f32);

/// What [`Spin2d`] is to circles, for spheres: the axis as it now lies in world space, times the radians
/// a second. A spin above carries that axis round.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::motion::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct Spin3d(pub Vec3);

/// The point that this entity spins about in place of its origin, such as its centre of mass. It is in the entity's own
/// space, as a child's translation is. The velocity of a craft that spins is then that of this point, which is also what
/// attractors pull and what follows a [`PlannedPath`](crate::PlannedPath).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[require(Transform)]
#[type_path = "collision_predict::motion::components"]
pub struct SpinPivot(pub Vec3);

/// The part of this entity's [`Spin3d`] whose axis stays put. It carries the axis of the rest round, so that the entity
/// wobbles as a top does, or a long body that tumbles.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::motion::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Precession(pub Vec3);

/// Predicts a craft as if it were lifted by this much, in world space. It goes beside the craft's velocity.
///
/// A craft that rests on a level collides with it now, which hides the wall ahead. Lifted a little, it sees the wall.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct GroundClearance(pub Vec3);

/// Marks an entity that [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) neither flies nor turns, because a physics engine
/// or the game does.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct MovedExternally;

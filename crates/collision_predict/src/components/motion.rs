//! Curved paths: thrust, drag, gravity, spin and planned paths.
//!
//! A craft flies straight unless it has one of these components. The forces are [`Acceleration2d`], [`LinearDrag`],
//! [`Deceleration`], [`Burns`], and the pull of each [`Attractor`] on a craft that is [`Attracted`]. Forces add up, and a [`PlannedPath`]
//! replaces them all. A [`Spin2d`] or a [`Spin3d`] turns the craft, or a part of it, while it follows either kind of path.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::{PredictionVector, WideVector},
    motion::PointMass,
};

use super::bodies::{Velocity2d, Velocity3d};

pub use super::burns::{Burns, Burns2d, Burns3d};
pub use super::planned_path::{PlannedPath, PlannedPath2d, PlannedPath3d};
pub use collision_predict_core::motion::PathEnd;

/// A craft's constant acceleration in world space: thrust, or a flat world's gravity.
///
/// It adds a velocity of zero if the entity has none. So putting it on a child makes that child a craft of its own.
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

/// The 3D counterpart of [`Acceleration2d`].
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

/// The rate at which a craft loses its velocity, per second: dv/dt = acceleration + attraction − drag × v.
///
/// It must be zero or more. Put it on the entity that has the craft's velocity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct LinearDrag(pub f32);

/// A constant deceleration against a craft's velocity, until the craft is at rest: brakes, or the cloth of a table.
///
/// It must be zero or more. It adds to the craft's other forces, and holds the craft at rest against any that are weaker. Put it
/// on the entity that has the craft's velocity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct Deceleration(pub f32);

/// A source of gravity, which pulls every other craft that is [`Attracted`], in 2D and in 3D. An attractor need not be a body.
/// If it is part of a craft, it moves with that craft.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[require(Transform)]
#[non_exhaustive]
#[type_path = "collision_predict::motion::components"]
pub struct Attractor {
    /// The acceleration at a distance d is `strength` / d². For a surface gravity g, use g × radius². A negative strength
    /// repels.
    pub strength: f32,
    /// Within this distance the pull falls linearly to zero at the centre, as in a solid planet. The transform's scale does not
    /// affect it.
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

/// Marks a craft that is pulled by every [`Attractor`] outside that craft. Put it on the entity that has the craft's velocity.
///
/// The pull acts at the origin of this entity, or at its [`SpinPivot`] if it spins about one.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct Attracted;

/// The rate at which this entity turns about its origin, in radians a second, from +x toward the plane's second axis. The
/// entity's children turn with it.
///
/// A spin needs no velocity. On a part of a craft, such as a turret, it turns that part on top of any spin of its ancestors. If
/// there is no craft above it, the entity becomes a craft that stays in place, such as a station or the hub of a moon's fixed
/// orbit. Under a non-uniform scale the children go round on ellipses, as they do in Bevy.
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

/// The 3D counterpart of [`Spin2d`]: an angular velocity, which is the axis as it now lies in world space times the radians a
/// second. If an ancestor spins too, it carries this axis round.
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

/// The point that this entity spins about in place of its origin, such as its centre of mass. It is in the entity's own space,
/// as a child's translation is.
///
/// The velocity of a craft that spins is then the velocity of this point. It is also the point that attractors pull, and that
/// follows a [`PlannedPath`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[require(Transform)]
#[type_path = "collision_predict::motion::components"]
pub struct SpinPivot(pub Vec3);

/// The part of this entity's [`Spin3d`] whose axis is fixed. The axis of the remaining spin turns about it, so that the entity
/// wobbles like a top, or tumbles like a long body.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::motion::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Precession(pub Vec3);

/// Predicts a craft as if it were lifted by this offset, in world space. Put it on the entity that has the craft's velocity.
///
/// A craft that lies on a level is reported as touching that level on every tick. Lifted a little, it is not. A craft that
/// [`Bounces`](crate::Bounces) or [`Walks`](crate::Walks) needs no lift, since its support is never reported.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct GroundClearance(pub Vec3);

/// Marks an entity that [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) must not move or turn, because a physics engine or the
/// game does that.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::motion::components"]
pub struct MovedExternally;

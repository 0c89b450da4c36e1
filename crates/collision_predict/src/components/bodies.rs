//! The components that make a body, and that say how far it looks and what it can hit.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use bevy_math::{Vec2, Vec3};
use bevy_reflect::{prelude::*, serde::ReflectDeserializeWithRegistry};
use bevy_transform::components::Transform;

use collision_predict_core::{geometry::PredictionVector, world::DEFAULT_HORIZON};

/// Makes an entity a body: a circle around its world position, with z ignored.
/// For circles on a 3D game's ground, see [`PredictionPlane`](crate::PredictionPlane).
///
/// The radius is multiplied by the larger of the world scale's |x| and |y|.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "2d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct BoundingCircle2d {
    /// The radius before scaling. Zero makes a point.
    pub radius: f32,
}

impl BoundingCircle2d {
    /// A circle of the given radius.
    pub const fn new(radius: f32) -> Self {
        Self { radius }
    }
}

/// World units a second, in world space. Predicting only reads it: [`MoveBodiesPlugin`](crate::MoveBodiesPlugin)
/// moves the entity, if the game does not.
///
/// A circle without one takes its nearest ancestor's. Circles that get their velocity from the same
/// entity are one *craft*, and never pair. Circles with no velocity at all are *scenery*: they stand
/// still, and never pair with other scenery. Any ancestor of scenery can stand for all that is under
/// it, as a craft does for its bodies.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "2d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Velocity2d(pub Vec2);

/// Makes an entity a body in 3D: a sphere around its world position. Spheres pair with spheres only.
///
/// The radius is multiplied by the largest of the world scale's |x|, |y| and |z|.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct BoundingSphere3d {
    /// The radius before scaling. Zero makes a point.
    pub radius: f32,
}

impl BoundingSphere3d {
    /// A sphere of the given radius.
    pub const fn new(radius: f32) -> Self {
        Self { radius }
    }
}

/// What [`Velocity2d`] is to circles, for a [`BoundingSphere3d`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::components"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Velocity3d(pub Vec3);

impl From<Vec2> for Velocity2d {
    fn from(velocity: Vec2) -> Self {
        Self(velocity)
    }
}

impl From<Vec3> for Velocity3d {
    fn from(velocity: Vec3) -> Self {
        Self(velocity)
    }
}

/// Two bodies pair only if each is a member of a layer that the other's filter holds.
///
/// A body without layers takes its craft's, or else the default: a member of bit 0 that sees all.
///
/// ```
/// # use collision_predict::prelude::*;
/// const SHIPS: u32 = 1 << 0;
/// const BULLETS: u32 = 1 << 1;
/// // Bullets see ships, but not each other.
/// const BULLET_LAYERS: PredictionLayers = PredictionLayers::new(BULLETS, SHIPS);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "collision_predict::components"]
pub struct PredictionLayers {
    /// The layers that this body is on, a bit each.
    pub memberships: u32,
    /// The layers that this body sees.
    pub filters: u32,
}

impl PredictionLayers {
    /// A member of `memberships` that sees `filters`.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self {
            memberships,
            filters,
        }
    }

    /// Sets the layers that this body is on.
    #[must_use]
    pub const fn with_memberships(self, memberships: u32) -> Self {
        Self {
            memberships,
            ..self
        }
    }

    /// Sets the layers that this body sees.
    #[must_use]
    pub const fn with_filters(self, filters: u32) -> Self {
        Self { filters, ..self }
    }
}

impl Default for PredictionLayers {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

/// This body's horizon in seconds, which may be zero or infinite.
///
/// A body without one takes its craft's, or else
/// [`PredictionSettings::horizon`](crate::PredictionSettings::horizon). Scenery takes its nearest
/// ancestor's, or else has zero. The default is that of the settings: 5 seconds.
/// A pair uses the larger of its two, so one body's short sight never blinds another.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, DeserializeWithRegistry)]
#[type_path = "collision_predict::components"]
pub struct LookAhead(
    #[cfg_attr(
        feature = "serde",
        serde(with = "collision_predict_core::support::serde_float")
    )]
    pub f32,
);

collision_predict_core::may_be_endless!(LookAhead);

impl Default for LookAhead {
    fn default() -> Self {
        Self(DEFAULT_HORIZON)
    }
}

/// Asks to hear of bodies that miss this one by at most this gap, edge to edge, in world units.
///
/// A body without one takes its craft's, or as scenery its nearest ancestor's. A pair uses the larger
/// of its two. It brings
/// [`PredictedNearMiss`](crate::PredictedNearMiss) before the pass and
/// [`NearMissPassed`](crate::NearMissPassed) after it.
/// A NaN or negative margin warns once and counts as none.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, DeserializeWithRegistry)]
#[type_path = "collision_predict::near_misses"]
pub struct NearMissMargin(
    #[cfg_attr(
        feature = "serde",
        serde(with = "collision_predict_core::support::serde_float")
    )]
    pub f32,
);

collision_predict_core::may_be_endless!(NearMissMargin);

/// Takes the entity's place in choosing `a` and `b`, and in every order, so that two apps whose bodies
/// have the same keys and numbers give the same results and events, whatever their entity ids.
///
/// Keyed come before unkeyed, then by key, then by entity. A body without one takes its craft's, or as
/// scenery its nearest ancestor's; bodies that share a key that way are told apart by where they are.
/// A key that is on two entities warns once.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::components"]
pub struct PredictionKey(pub u64);

/// Marks an entity that has had a [`Steering`](crate::Steering), which adds a velocity of zero if there is none.
#[doc(hidden)]
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct BringsVelocity;

/// A generic component cannot name its dimension's velocity as required.
pub(crate) fn add_velocity<V: PredictionVector>(mut world: DeferredWorld, context: HookContext) {
    let mut commands = world.commands();
    let mut entity = commands.entity(context.entity);
    match V::AXES {
        2 => entity.try_insert_if_new(Velocity2d::default()),
        _ => entity.try_insert_if_new(Velocity3d::default()),
    };
}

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

/// A craft's velocity, in world units a second and in world space. Prediction only reads it. To move the entity, add
/// [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) or move it yourself.
///
/// A body without a velocity takes that of its nearest ancestor that has one. Bodies that get their velocity from the same
/// entity form one *craft*, and never pair with each other. Bodies with no velocity at all are *scenery*: they stand still, and
/// never pair with other scenery.
///
/// The entity that has the velocity *stands for* all the bodies of its craft: name it in a question, or give it
/// [`Threats`](crate::Threats), to cover them all. In the same way, any ancestor of scenery stands for all the scenery under
/// it.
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

/// The 3D counterpart of [`Velocity2d`], for a [`BoundingSphere3d`] or a 3D shape.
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

/// Collision layers. Two bodies pair only if each is a member of a layer that is in the other's filters.
///
/// A body without layers takes its craft's. If the craft has none either, the body is a member of bit 0 and sees every layer.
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
/// A body without a `LookAhead` takes its craft's, or else [`PredictionSettings::horizon`](crate::PredictionSettings::horizon).
/// Scenery takes its nearest ancestor's, or else has a horizon of zero. `LookAhead::default()` is 5 seconds, like the default
/// setting.
///
/// A pair uses the larger of its two horizons, so one body's short horizon never hides a collision from the other.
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

/// Asks for reports of the bodies that miss this body by at most this gap, edge to edge, in world units.
///
/// A near miss is reported as a [`PredictedNearMiss`](crate::PredictedNearMiss) before the pass, and as a
/// [`NearMissPassed`](crate::NearMissPassed) after it.
///
/// A body without a margin takes its craft's, and scenery takes its nearest ancestor's. A pair uses the larger of its two
/// margins. A NaN or negative margin warns once and counts as none.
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

/// A stable key that is used in place of the entity id to order results, and to choose which body of a pair is `a`. Two apps
/// whose bodies have the same keys and the same values give the same results and events, whatever their entity ids.
///
/// Bodies with a key come before bodies without. They are then ordered by key, and then by entity. A body without a key takes
/// its craft's, and scenery takes its nearest ancestor's. Bodies that inherit the same key are ordered by their positions. A
/// key that is on two entities warns once.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::components"]
pub struct PredictionKey(pub u64);

/// Marks an entity that has had a [`Steering`](crate::Steering), which adds a velocity of zero if there is none.
#[doc(hidden)]
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct BringsVelocity;

/// Marks an entity that has a [`Steering`](crate::Steering) now. A bridge can ask for it with or without the `avoidance` feature.
#[doc(hidden)]
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Steers;

/// A component hook that adds a velocity of zero if there is none. It replaces `#[require]`, with which a generic component
/// cannot name the velocity of its dimension.
pub(crate) fn add_velocity<V: PredictionVector>(mut world: DeferredWorld, context: HookContext) {
    let mut commands = world.commands();
    let mut entity = commands.entity(context.entity);
    match V::AXES {
        2 => entity.try_insert_if_new(Velocity2d::default()),
        _ => entity.try_insert_if_new(Velocity3d::default()),
    };
}

/// Marks a body that gets an [`ImpactOccurred`](crate::ImpactOccurred) event for each contact that it begins.
///
/// On the entity that has a craft's velocity, it marks each body of that craft. On an ancestor of scenery, it marks that scenery.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::impacts"]
pub struct ReportsImpacts;

/// Marks a body whose pairs are reported under [`PredictionScope::Watched`](crate::PredictionScope::Watched). It does nothing in
/// the default scope.
///
/// On the entity that has a craft's velocity, it marks each body of that craft. On an ancestor of scenery, it marks that scenery.
/// [`Threats`](crate::Threats), [`NearMissMargin`], [`ReportsImpacts`] and [`Steering`](crate::Steering) count as this marker.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::components"]
pub struct Watched;

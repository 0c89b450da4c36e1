//! What a game puts on its entities.

use core::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

/// Makes an entity a body: a circle around its world position, with z ignored.
///
/// The radius is multiplied by the larger of the world scale's |x| and |y|.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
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

/// World units a second, in world space. The plugin reads it, and never moves the entity.
///
/// A circle without one takes its nearest ancestor's. Circles that get their velocity from the same
/// entity are one *craft*, and never pair. Circles with no velocity at all are *scenery*: they stand
/// still, and never pair with other scenery.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
pub struct Velocity2d(pub Vec2);

/// Makes an entity a body in 3D: a sphere around its world position. Spheres pair with spheres only.
///
/// The radius is multiplied by the largest of the world scale's |x|, |y| and |z|.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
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
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
pub struct Velocity3d(pub Vec3);

macro_rules! impl_vector_wrapper {
    ($wrapper:ty, $vector:ty) => {
        impl Deref for $wrapper {
            type Target = $vector;

            fn deref(&self) -> &$vector {
                &self.0
            }
        }

        impl DerefMut for $wrapper {
            fn deref_mut(&mut self) -> &mut $vector {
                &mut self.0
            }
        }

        impl From<$vector> for $wrapper {
            fn from(vector: $vector) -> Self {
                Self(vector)
            }
        }
    };
}

impl_vector_wrapper!(Velocity2d, Vec2);
impl_vector_wrapper!(Velocity3d, Vec3);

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
/// [`PredictionSettings::horizon`](crate::PredictionSettings::horizon); scenery has zero.
/// A pair uses the larger of its two, so one body's short sight never blinds another.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component)]
pub struct LookAhead(pub f32);

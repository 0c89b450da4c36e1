//! Positions and velocities in `f64`, for worlds that are too large for a `Transform`.
//!
//! At the distance of the Moon, an `f32` counts in steps of 32 m. Give each root a [`PrecisePosition3d`], and a [`PreciseVelocity3d`]
//! if it moves, and a pair is predicted as well there as at the origin. To draw such a world, keep the [`PredictionOrigin`] near the
//! camera.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_math::{DVec2, DVec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use super::bodies::{Velocity2d, Velocity3d};

/// The position of a *root*, which has no ancestor with a `Transform`, in place of its translation. It does not count from the
/// [`PredictionOrigin`]. The entity's children are placed about it as usual.
///
/// [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) moves it, and writes the translation relative to the origin.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "2d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::large_worlds"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct PrecisePosition2d(pub DVec2);

/// The 3D counterpart of [`PrecisePosition2d`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::large_worlds"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct PrecisePosition3d(pub DVec3);

/// The velocity of a root, in place of its [`Velocity2d`], which it adds.
/// [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) writes both.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "2d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::large_worlds"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Velocity2d)]
pub struct PreciseVelocity2d(pub DVec2);

/// The 3D counterpart of [`PreciseVelocity2d`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[cfg_attr(
    feature = "3d",
    derive(Reflect),
    reflect(Component, Default),
    type_path = "collision_predict::large_worlds"
)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Velocity3d)]
pub struct PreciseVelocity3d(pub DVec3);

/// The precise position of the point that transforms, probes, goals, planned paths and the points in results count from. It is zero
/// by default.
///
/// It may move at any time, and that is not a jump. On the same tick, shift the `Transform` of each root that has no precise position.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Resource, Default)]
#[type_path = "collision_predict::large_worlds"]
pub struct PredictionOrigin(pub DVec3);

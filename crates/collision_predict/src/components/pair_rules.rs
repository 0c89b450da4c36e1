//! Ruling out collisions that cannot happen, such as a shot with its shooter.
//!
//! [`Ignores`] keeps two crafts from pairing. [`ExpiresIn`] ends a craft's predictions after some time, and [`StopsAtImpact`]
//! ends them at the first body that the craft hits, unless that body has [`StopsNothing`]. To rule out whole groups of bodies,
//! use [`PredictionLayers`](crate::PredictionLayers).
//!
//! A body without one of these components takes its craft's. Scenery takes its nearest ancestor's.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::{entity::MapEntities, prelude::*, reflect::ReflectFromWorld};
use bevy_reflect::{prelude::*, serde::ReflectDeserializeWithRegistry};

/// The craft is gone after this many seconds, so nothing later is predicted for it. A pair is followed until the first of its
/// two bodies expires. The default is infinite.
///
/// The game counts it down, or [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) does. NaN, or a value
/// below zero, leaves the body out with a warning.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, DeserializeWithRegistry)]
#[type_path = "collision_predict::pair_rules"]
pub struct ExpiresIn(
    #[cfg_attr(
        feature = "serde",
        serde(with = "collision_predict_core::support::serde_float")
    )]
    pub f32,
);

collision_predict_core::may_be_endless!(ExpiresIn);

impl Default for ExpiresIn {
    fn default() -> Self {
        Self(f32::INFINITY)
    }
}

/// This craft never pairs with the craft of the given entity. Use it to keep a shot from hitting its shooter. If the given
/// entity is scenery, this craft ignores that entity and all the scenery under it.
#[derive(Component, FromTemplate, MapEntities, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, FromWorld)]
#[type_path = "collision_predict::pair_rules"]
pub struct Ignores(#[entities] pub Entity);

/// Only for reflection, which needs a value to patch.
impl FromWorld for Ignores {
    fn from_world(_: &mut World) -> Self {
        Self(Entity::PLACEHOLDER)
    }
}

/// Marks a craft that is gone after its first impact with a positive closing speed. So a shot that hits
/// a wall first is no threat to the player behind it.
///
/// It only tells the plugin what your game will do. Your game must despawn the shot, as it can on
/// [`ImpactOccurred`](crate::ImpactOccurred).
///
/// Impacts are settled soonest first. Those that come after a craft has stopped are dropped, and so stop no other craft.
/// Impacts at the very instant of the stop are kept. The impact that stops a craft is sought even beyond the craft's own
/// horizon.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::pair_rules"]
pub struct StopsAtImpact;

/// Marks a body, such as a sensor, whose impacts are predicted but stop no [`StopsAtImpact`] craft.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::pair_rules"]
pub struct StopsNothing;

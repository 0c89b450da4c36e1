//! Close shaves, to come and just gone: the component, message and event that a game uses.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

use crate::Approach;

/// Asks to hear of bodies that miss this one by at most this gap, edge to edge, in world units.
///
/// A body without one takes its craft's, and a pair uses the larger of its two. It brings
/// [`PredictedNearMiss`] before the pass and [`NearMissPassed`] after it.
/// A NaN or negative margin warns once and counts as none.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component)]
pub struct NearMissMargin(pub f32);

/// Two bodies will not collide, but will be at their closest within the horizon and within a
/// [`NearMissMargin`]. Written for each such pair on every tick, soonest first, with all
/// circles before all spheres.
#[derive(Message, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PredictedNearMiss {
    /// One of the bodies.
    pub a: Entity,
    /// The other body.
    pub b: Entity,
    /// When and how closely they pass.
    pub approach: Approach,
}

impl PredictedNearMiss {
    /// A prediction with the given values, for your own tests.
    pub const fn new(a: Entity, b: Entity, approach: Approach) -> Self {
        Self { a, b, approach }
    }

    /// The body that `entity` nearly hits, or `None` if `entity` is not in this pair.
    pub fn other(&self, entity: Entity) -> Option<Entity> {
        (entity == self.a)
            .then_some(self.b)
            .or((entity == self.b).then_some(self.a))
    }
}

/// A body went by within this entity's own [`NearMissMargin`] during the tick just gone.
///
/// It fires once a pass, however fast the pass and however many bodies the craft has. A body that
/// hit, or that turned back, has not passed. A new body is taken to have flown for the whole tick.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct NearMissPassed {
    /// The entity that has the margin.
    pub entity: Entity,
    /// The body that went by.
    pub other: Entity,
    /// The least gap, edge to edge.
    pub clearance: f32,
}

impl NearMissPassed {
    /// An event with the given values, for your own tests.
    pub const fn new(entity: Entity, other: Entity, clearance: f32) -> Self {
        Self {
            entity,
            other,
            clearance,
        }
    }
}

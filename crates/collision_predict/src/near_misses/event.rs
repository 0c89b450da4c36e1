//! The event for a close shave that has just happened.

use bevy_ecs::{entity::MapEntities, prelude::*};
use bevy_reflect::prelude::*;

/// A body went by within this entity's own [`NearMissMargin`](crate::NearMissMargin) during the tick just gone.
///
/// It fires once a pass, however fast the pass and however many bodies the craft has. A body that
/// hit, or that turned back, has not passed. A new body is taken to have flown for the whole tick, or
/// for as long as others do between ticks.
///
/// It goes by how the bodies really moved, in whichever schedule. A body's step must be its velocity,
/// old or new, times at most half a second or two ticks, give or take its radius, its distance from what carries
/// it and a quarter of the step. Or it must be like the body's previous move, as when it is moved by hand. Any other is a jump, such as a teleport, a wrap or a rewind, and
/// passes nothing. A shift of the whole world is taken off first.
#[derive(EntityEvent, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::near_misses"]
pub struct NearMissPassed {
    /// The entity that has the margin.
    #[entities]
    pub entity: Entity,
    /// The body that went by.
    #[entities]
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

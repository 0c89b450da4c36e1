//! What a physics engine's bridge says of its bodies: that they are its own, and which pairs it rules out beyond what layers can say.

use bevy_ecs::{entity::MapEntities, prelude::*};

/// Marks what a physics engine moves. `MoveBodiesPlugin` leaves it alone, and its step is the engine's, which need not be learned.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct EngineBody;

/// What a bridge puts on a collider that some such rule concerns. A body without one pairs with any.
#[derive(Component, Clone, Debug, Default, PartialEq, MapEntities)]
pub struct EngineRules {
    /// Colliders of one rigid body never pair, wherever they are in the hierarchy.
    #[entities]
    pub body: Option<Entity>,
    /// The rigid bodies that it never pairs with, such as those across a joint.
    #[entities]
    pub joined: Vec<Entity>,
    /// A bit for its own kind of body.
    pub kind: u8,
    /// The bits of the kinds that it does not ask to meet. Two pair if either asks.
    pub unmet_kinds: u8,
    /// Whether it is still a body while its entity is `Disabled`.
    pub outlasts_disabling: bool,
}

/// The [`integration_step`](crate::PredictionSettings::integration_step) that a bridge has set.
///
/// That step holds only for probes and for each [`EngineBody`]. The steps of the game's own crafts are still learned.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct EngineStep(pub f32);

//! The hidden types through which a bridge marks a physics engine's bodies, and rules out pairs that layers cannot express.

use std::sync::Arc;

use bevy_ecs::{entity::MapEntities, prelude::*};
use collision_predict_core::{
    motion::{EngineSolver, RigidBodyTraits, Sway},
    world::Surface,
};

/// Marks an entity that a physics engine moves. `MoveBodiesPlugin` leaves it alone, and its integration step is not learned,
/// since the bridge sets that.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct EngineBody;

/// A physics engine's own rules for which colliders pair. A bridge puts this only on the colliders that such a rule concerns.
#[derive(Component, Clone, Debug, Default, PartialEq, MapEntities)]
pub struct EngineRules {
    /// The collider's rigid body. Colliders of the same rigid body never pair, wherever they are in the hierarchy.
    #[entities]
    pub body: Option<Entity>,
    /// The rigid bodies that this collider never pairs with, such as those across a joint.
    #[entities]
    pub joined: Vec<Entity>,
    /// One bit that says which kind of rigid body the collider has, such as dynamic or kinematic.
    pub kind: u8,
    /// The bits of the kinds that this collider does not ask to meet. Two colliders pair if either asks to meet the other.
    pub unmet_kinds: u8,
    /// The collider's true memberships and filters, if it pairs with another such collider when either admits the other. The bridge then
    /// widens its layers.
    pub either_way: Option<[u32; 2]>,
    /// Whether the collider is still a body while its entity is `Disabled`.
    pub outlasts_disabling: bool,
}

/// The [`integration_step`](crate::PredictionSettings::integration_step) that a bridge has set.
///
/// That step holds only for probes and for each [`EngineBody`]. The steps of the game's own crafts are still learned.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct EngineStep(pub f32);

/// How the engine resolves contacts. A bridge keeps it up to date.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineContacts(pub EngineSolver);

/// What a solid collider is made of. Only a body that has this can turn the engine's rigid bodies.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineSurface(pub Surface);

/// Makes a craft that bounces or walks do so by the engine's rules, and with the surfaces of its colliders.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineTraits(pub RigidBodyTraits);

/// Marks a craft that lies asleep or stacked in the engine. What it lies on gives no prediction.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineRest;

/// Makes a craft that has a spin turn back and forth instead, as a pendulum does. The second sway carries the first.
#[derive(Component, Clone, Debug, Default)]
pub struct EngineSway(pub [Option<Arc<Sway>>; 2]);

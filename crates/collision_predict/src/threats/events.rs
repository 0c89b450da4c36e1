//! The events at the start and at the end of a threat.

use bevy_ecs::{entity::MapEntities, prelude::*};
use bevy_reflect::prelude::*;

use super::list::Threat;

/// A body has come onto a collision course. Exactly one [`ThreatEnded`] follows.
#[derive(EntityEvent, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::threats"]
pub struct ThreatStarted {
    /// The entity that has [`Threats`](crate::Threats).
    #[entities]
    pub entity: Entity,
    /// The body that is coming.
    #[entities]
    pub other: Entity,
    /// The threat as first seen.
    #[entities]
    pub threat: Threat,
}

impl ThreatStarted {
    /// An event with the given values, for your own tests.
    pub const fn new(entity: Entity, threat: Threat) -> Self {
        Self {
            entity,
            other: threat.other,
            threat,
        }
    }
}

/// A threat is over. If `entity` has been despawned, only global observers see this.
#[derive(EntityEvent, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::threats"]
pub struct ThreatEnded {
    /// The entity that has, or had, [`Threats`](crate::Threats).
    #[entities]
    pub entity: Entity,
    /// The body that was coming.
    #[entities]
    pub other: Entity,
    /// Why it is over.
    pub reason: ThreatEndReason,
}

impl ThreatEnded {
    /// An event with the given values, for your own tests.
    pub const fn new(entity: Entity, other: Entity, reason: ThreatEndReason) -> Self {
        Self {
            entity,
            other,
            reason,
        }
    }
}

/// Why a threat ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::threats"]
pub enum ThreatEndReason {
    /// The bodies are no longer on a collision course. A truncated tick does not cause this by mistake, since it tests each
    /// started threat separately. Two orbits count as on course while they miss by less than their error, hours ahead.
    Cleared,
    /// Either side was despawned, was disabled or stopped being a body, or [`Threats`](crate::Threats) was removed.
    Gone,
}

//! The messages that are written on every tick.

use bevy_ecs::{entity::MapEntities, prelude::*};
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use collision_predict_core::geometry::{Approach, Impact, PredictionVector};

/// Two bodies will collide if both keep to their paths. This message is written for each such pair on every tick, soonest
/// first. [`PredictionKey`](crate::PredictionKey), or else the entity id, breaks ties and decides which body is `a`.
///
/// A pair that touches now and is not closing may get a second message, for its next impact.
///
/// Each pair is judged alone, so an earlier impact does not hide a later one, unless it turns a craft that
/// [`Bounces`](crate::Bounces) or [`Walks`](crate::Walks), or a craft has
/// [`StopsAtImpact`](crate::StopsAtImpact). A frame may hold any number of fixed ticks, so a reader in `Update` may see the
/// messages of several ticks or of none. To draw predictions, read [`Predictions`](crate::Predictions) instead.
#[derive(Message, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
#[type_path = "collision_predict::predictions"]
pub struct PredictedCollision<V: PredictionVector = Vec2> {
    /// One of the bodies. Use [`seen_from`](Self::seen_from) to choose which.
    #[entities]
    pub a: Entity,
    /// The other body.
    #[entities]
    pub b: Entity,
    /// Their first contact.
    pub impact: Impact<V>,
    /// Their closest approach, if they passed through each other. For bodies that turn each other it is the impact itself, with a
    /// clearance of zero.
    pub approach: Approach,
    /// How many impacts the crafts of the two bodies make first, if either [`Bounces`](crate::Bounces) or
    /// [`Walks`](crate::Walks). Each one magnifies any error, so the higher this is, the less the prediction can be trusted.
    #[reflect(default)]
    pub contacts_before: u32,
}

impl<V: PredictionVector> PredictedCollision<V> {
    /// A prediction with the given values, for your own tests.
    pub const fn new(a: Entity, b: Entity, impact: Impact<V>, approach: Approach) -> Self {
        Self {
            a,
            b,
            impact,
            approach,
            contacts_before: 0,
        }
    }

    /// Sets [`contacts_before`](Self::contacts_before), which [`new`](Self::new) leaves at zero.
    #[must_use]
    pub const fn with_contacts_before(self, contacts_before: u32) -> Self {
        Self {
            contacts_before,
            ..self
        }
    }

    /// The body that `entity` collides with, or `None` if `entity` is not in this pair.
    pub fn other(&self, entity: Entity) -> Option<Entity> {
        self.seen_from(entity).map(|seen| seen.b)
    }

    /// The same prediction with `entity` as `a`, or `None` if `entity` is not in this pair.
    pub fn seen_from(&self, entity: Entity) -> Option<Self> {
        if entity == self.a {
            Some(*self)
        } else {
            (entity == self.b).then(|| Self {
                a: self.b,
                b: self.a,
                impact: self.impact.reversed(),
                ..*self
            })
        }
    }
}

/// [`PredictedCollision`] for spheres.
pub type PredictedCollision3d = PredictedCollision<Vec3>;

/// Two bodies will not collide, but their closest approach is within the horizon and within a
/// [`NearMissMargin`](crate::NearMissMargin). This message is written for each such pair on every tick, soonest first, with all
/// 2D pairs before all 3D pairs.
#[derive(Message, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::near_misses"]
pub struct PredictedNearMiss {
    /// One of the bodies.
    #[entities]
    pub a: Entity,
    /// The other body.
    #[entities]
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

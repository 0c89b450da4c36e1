//! The event that reports a contact.

use bevy_ecs::{entity::MapEntities, prelude::*};
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use collision_predict_core::{
    geometry::{Impact, PredictionVector},
    shape::ShapePiece,
    world::BodyView,
};

use crate::ids::entity_of;

/// A body that has [`ReportsImpacts`](crate::ReportsImpacts) began to touch another during the tick that has just ended.
///
/// The event comes once for each contact, however fast the bodies are and however long they stay together. A tick's events
/// come earliest first. If both bodies report their impacts, each gets one. An observer of an earlier event may have despawned either
/// body, as when two shots hit one rock in a tick.
///
/// A craft that [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) bounces or walks gets one for each impact that turned it, and none
/// for its support. Other contacts are found from how the bodies really moved. A body may have run into the other, passed through
/// it, or bounced off it. One that was teleported has touched only what it touches now. One that is new is taken to have flown
/// for the whole tick. A craft with [`StopsAtImpact`](crate::StopsAtImpact) makes no contact later in the tick than the one that
/// stops it.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// fn fire(mut commands: Commands) {
///     commands
///         .spawn((BoundingCircle2d::new(2.0), Velocity2d(Vec2::X * 2000.0), StopsAtImpact, ReportsImpacts))
///         .observe(|hit: On<ImpactOccurred>, mut commands: Commands| commands.entity(hit.entity).despawn());
/// }
/// ```
#[derive(EntityEvent, MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::impacts"]
pub struct ImpactOccurred {
    /// The body that reports the impact.
    #[entities]
    pub entity: Entity,
    /// The body that it touched.
    #[entities]
    pub other: Entity,
    /// Where they first touched, in world space. In 2D, it is on the prediction plane.
    pub point: Vec3,
    /// The unit normal of the contact, from `entity` toward `other`.
    pub normal: Vec3,
    /// How fast they were closing along that normal.
    pub closing_speed: f32,
    /// How many seconds before this tick they first touched.
    pub seconds_ago: f32,
    /// The piece of `other` that was hit, if that has a shape of many pieces.
    pub piece: Option<ShapePiece>,
}

impl ImpactOccurred {
    /// An event whose numbers are all zero, for your own tests.
    pub const fn new(entity: Entity, other: Entity) -> Self {
        Self {
            entity,
            other,
            point: Vec3::ZERO,
            normal: Vec3::ZERO,
            closing_speed: 0.0,
            seconds_ago: 0.0,
            piece: None,
        }
    }

    /// The event of each of two bodies that reports its impacts.
    pub(super) fn of_both<V: PredictionVector>(
        [a, b]: [BodyView<V>; 2],
        impact: Impact<V>,
        seconds_ago: f32,
    ) -> impl Iterator<Item = Self> {
        let sides = [([a, b], impact), ([b, a], impact.reversed())].into_iter();
        sides
            .filter(|(pair, _)| pair[0].reports_impacts())
            .map(move |(pair, impact)| Self::of(pair, impact, seconds_ago))
    }

    /// The event of the first of two bodies, for an `impact` on their paths that was this many `seconds_ago`.
    pub(crate) fn of<V: PredictionVector>(
        [own, other]: [BodyView<V>; 2],
        impact: Impact<V>,
        seconds_ago: f32,
    ) -> Self {
        let plane = own.plane();
        Self {
            entity: entity_of(own.id),
            other: entity_of(other.id),
            point: plane.lift(impact.point),
            normal: plane.lift(impact.normal) + 0.0,
            closing_speed: impact.closing_speed,
            seconds_ago,
            piece: other.piece_hit(&impact),
        }
    }
}

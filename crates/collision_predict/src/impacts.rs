//! Knowing when a contact has really happened.
//!
//! Give a body [`ReportsImpacts`], and it gets an [`ImpactOccurred`] event for each contact that it begins. A prediction with a
//! time of zero cannot tell that, since a fast body may pass right through another between two ticks.

use bevy_app::App;
use bevy_ecs::{entity::MapEntities, prelude::*, schedule::InternedScheduleLabel};
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use collision_predict_core::geometry::PredictionVector;

use crate::census::{Census, any_of, kinds};
use crate::components::ReportsImpacts;
use crate::ids::entity_of;
use crate::latest::{LatestTick, LatestTicks};
use crate::schedule::{TickSystems, trigger_all};
use crate::unused::UnusedCheck;

/// A body that has [`ReportsImpacts`] began to touch another during the tick that has just ended.
///
/// The event comes once for each contact, however fast the bodies are and however long they stay together. A tick's events
/// come earliest first. If both bodies report their impacts, each gets one.
///
/// Contacts are found from how the bodies really moved. A body may have run into the other, passed through it, or bounced off it.
/// One that was teleported has touched only what it touches now. One that is new is taken to have flown for the whole tick. A craft
/// with [`StopsAtImpact`](crate::StopsAtImpact) makes no contact later in the tick than the one that stops it.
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
        }
    }
}

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let system = trigger_impacts.run_if(any_of(kinds![ReportsImpacts]));
    app.add_systems(schedule, system.in_set(TickSystems::Impacts));
}

fn trigger_impacts(
    mut commands: Commands,
    latest: LatestTicks,
    census: Census,
    mut unused: Local<UnusedCheck>,
) {
    unused.warn_of_bodiless(("ReportsImpacts", kinds![ReportsImpacts]), &census, &latest);
    let mut events = Vec::new();
    latest
        .circles
        .inspect(|latest| add_events(latest, &mut events));
    latest
        .spheres
        .inspect(|latest| add_events(latest, &mut events));
    trigger_all(&mut commands, events);
}

fn add_events<V: PredictionVector>(latest: &LatestTick<V>, events: &mut Vec<ImpactOccurred>) {
    let (bodies, plane) = (latest.bodies(), latest.bodies().settings.plane);
    for impact in &latest.predictor.results().impacts {
        let ([a, b], normal) = (impact.ids, plane.lift(impact.normal));
        for (own, other, normal) in [(a, b, normal), (b, a, Vec3::ZERO - normal)] {
            if bodies.get(own).is_some_and(|body| body.reports_impacts()) {
                events.push(ImpactOccurred {
                    entity: entity_of(own),
                    other: entity_of(other),
                    point: plane.lift(impact.point),
                    normal,
                    closing_speed: impact.closing_speed,
                    seconds_ago: impact.seconds_ago,
                });
            }
        }
    }
}

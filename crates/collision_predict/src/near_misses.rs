//! Scoring near misses, in which a body passes close by without hitting.
//!
//! Give a body a [`NearMissMargin`], and it gets a [`NearMissPassed`] event whenever another body has passed within that
//! margin. A near miss that is still to come is reported as a [`PredictedNearMiss`](crate::PredictedNearMiss).

use bevy_app::App;
use bevy_ecs::{
    entity::MapEntities, entity_disabling::Disabled, prelude::*, schedule::InternedScheduleLabel,
};
use bevy_reflect::prelude::*;
use collision_predict_core::{geometry::PredictionVector, support::sort::sort_by_key};

use crate::census::{Census, any_of, kinds};
use crate::components::{NearMissMargin, PredictionKey};
use crate::ids::entity_of;
use crate::latest::{LatestTick, LatestTicks};
use crate::schedule::{TickSystems, trigger_all};
use crate::unused::UnusedCheck;

/// Another body passed within this entity's own [`NearMissMargin`] during the tick that has just ended.
///
/// The event fires once for each pass, however fast the pass is and however many bodies the craft has. A body that hit, or that
/// turned back, has not passed. A newly spawned body is taken to have flown for the whole tick, or for as long as the other
/// bodies fly between ticks.
///
/// Passes are found from how the bodies really moved, whichever schedule moved them. A body's displacement between two ticks
/// counts as movement in either of two cases. In the first, it equals the body's old or new velocity times at most half a
/// second or two ticks. The tolerance for that is the body's radius, plus its distance from the entity that carries it, plus a
/// quarter of the displacement. In the second, it resembles the body's previous displacement, as when the game moves the body
/// by hand.
///
/// Any other displacement is a jump, such as a teleport, a wrap round the screen or a rewind, and passes nothing. A shift of
/// the whole world is subtracted first.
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

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let system = trigger_passes.run_if(any_of(kinds![NearMissMargin]));
    app.add_systems(schedule, system.in_set(TickSystems::NearMisses));
}

type Keys<'w, 's> = Query<'w, 's, &'static PredictionKey, Allow<Disabled>>;

fn trigger_passes(
    mut commands: Commands,
    latest: LatestTicks,
    keys: Keys,
    census: Census,
    mut unused: Local<UnusedCheck>,
) {
    unused.warn_of_bodiless(
        ("a NearMissMargin", kinds![NearMissMargin]),
        &census,
        &latest,
    );
    let mut events = passes(latest.circles.as_deref(), &keys);
    events.append(&mut passes(latest.spheres.as_deref(), &keys));
    trigger_all(&mut commands, events);
}

/// The passes of one dimension, in an order that is the same on every peer.
fn passes<V: PredictionVector>(latest: Option<&LatestTick<V>>, keys: &Keys) -> Vec<NearMissPassed> {
    let Some(latest) = latest else {
        return Vec::new();
    };
    let (bodies, mut passes) = (latest.bodies(), Vec::new());
    for pass in &latest.predictor.results().passes {
        let event =
            NearMissPassed::new(entity_of(pass.host), entity_of(pass.other), pass.clearance);
        let host_key = bodies.key_of_host(pass.host, keys.get(event.entity).ok().map(|key| key.0));
        passes.push((
            (host_key, event.entity, bodies.key(pass.other), event.other),
            event,
        ));
    }
    sort_by_key(&mut passes, |&(order, _)| order);
    passes.into_iter().map(|(_, event)| event).collect()
}

//! Scoring close shaves.
//!
//! Give a body a [`NearMissMargin`], and it gets a [`NearMissPassed`] whenever something has passed within that margin. A near miss that
//! is still to come is a [`PredictedNearMiss`](crate::PredictedNearMiss).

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

/// A body went by within this entity's own [`NearMissMargin`] during the tick just gone.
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

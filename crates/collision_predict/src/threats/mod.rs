//! Sounding an alarm when something is about to hit an entity.
//!
//! Give an entity the [`Threats`] component, and it lists a [`Threat`] for each body that is on course to hit that entity. The
//! entity also gets a [`ThreatStarted`] event when a threat appears, and a [`ThreatEnded`] event when the threat is over.

mod events;
mod list;
mod saved;
mod sighting;
mod tracking;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use collision_predict_core::geometry::PredictionVector;

use self::sighting::sight_threats;
use self::tracking::{ThreatTracker, finish_tick};
use crate::census::{Census, kinds};
use crate::components::{LookAhead, Velocity2d, Velocity3d};
use crate::dimensions::systems_of_each_dimension;
use crate::ids::id_of;
use crate::latest::{LatestTick, LatestTicks};
use crate::schedule::TickSystems;
use crate::unused::UnusedCheck;

pub use events::{ThreatEndReason, ThreatEnded, ThreatStarted};
pub use list::{Threat, Threats};
pub(crate) use saved::SavedThreats;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        warn_if_unused,
        systems_of_each_dimension!(V => sight_threats::<V>),
        finish_tick,
    );
    // Every open threat must get its `ThreatEnded`, even after the last `Threats` component has gone.
    let is_in_use = |census: Census, tracker: Res<ThreatTracker>| {
        census.any(kinds![Threats]) || !tracker.open.is_empty()
    };
    app.init_resource::<ThreatTracker>()
        .register_type::<Threats>()
        .add_systems(
            schedule,
            systems
                .chain_ignore_deferred()
                .run_if(is_in_use)
                .in_set(TickSystems::Threats),
        );
}

/// Warns of `Threats` on an entity that stands for no body, or only for scenery that does not look ahead.
fn warn_if_unused(census: Census, latest: LatestTicks, mut checks: Local<[UnusedCheck; 2]>) {
    /// Whether every body that an entity stands for in one dimension is scenery that does not look ahead.
    fn are_all_blind<V: PredictionVector>(latest: Option<&LatestTick<V>>, entity: Entity) -> bool {
        latest.is_none_or(|latest| {
            latest
                .bodies()
                .covered_by(id_of(entity))
                .all(|body| body.is_blind())
        })
    }
    checks[0].warn_of_bodiless(("Threats", kinds![Threats]), &census, &latest);
    let mut blind = census.find(kinds![Threats], kinds![LookAhead, Velocity2d, Velocity3d]);
    blind.retain(|&entity| {
        latest.cover_any(entity)
            && are_all_blind(latest.circles.as_deref(), entity)
            && are_all_blind(latest.spheres.as_deref(), entity)
    });
    checks[1].warn_of(
        blind,
        "has Threats, but is scenery, which sees nothing coming. Give it a LookAhead",
    );
}

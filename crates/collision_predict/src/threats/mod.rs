//! Threats: the collisions that concern one entity, with an event as each starts and ends.

mod events;
mod list;
mod sighting;
mod tracking;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
pub use events::{ThreatEndReason, ThreatEnded, ThreatStarted};
pub use list::{Threat, Threats};
use sighting::sight_threats;
pub(crate) use tracking::SavedThreats;
use tracking::{ThreatTracker, threats_are_in_use, update_threats};

use crate::bodies::{Shapeless, UnusedCheck};
use crate::pipeline::LatestTick;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        warn_if_unused,
        sight_threats::<Vec2>,
        sight_threats::<Vec3>,
        update_threats,
    );
    app.init_resource::<ThreatTracker>()
        .register_type::<Threats>()
        .add_systems(
            schedule,
            systems
                .chain_ignore_deferred()
                .run_if(threats_are_in_use)
                .in_set(TickSystems::Threats),
        );
}

fn warn_if_unused(
    entities: Shapeless<Threats>,
    circles: Res<LatestTick<Vec2>>,
    spheres: Res<LatestTick<Vec3>>,
    mut check: Local<UnusedCheck>,
) {
    check.run("Threats", entities.iter(), &circles.bodies, &spheres.bodies);
}

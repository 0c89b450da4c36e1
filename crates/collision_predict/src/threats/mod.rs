//! Sounding an alarm.
//!
//! Give an entity [`Threats`], and that component lists what is about to hit it. The entity gets a [`ThreatStarted`] as each threat
//! appears, and a [`ThreatEnded`] as it goes.

mod events;
mod list;
mod lookout;
mod saved;
mod search;
#[cfg(feature = "serde")]
mod serde_form;
mod sighting;
mod tracking;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
pub use events::{ThreatEndReason, ThreatEnded, ThreatStarted};
pub use list::{Threat, Threats};
pub(crate) use saved::SavedThreats;
use sighting::sight_threats;
use tracking::{ThreatTracker, clear_lists, finish_tick, threats_are_in_use};

use crate::bodies::{Shapeless, UnusedCheck};
use crate::components::{LookAhead, Velocity2d, Velocity3d};
use crate::dimensions::systems_of_each_dimension;
use crate::pipeline::LatestTick;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        warn_if_unused,
        clear_lists,
        systems_of_each_dimension!(V => sight_threats::<V>),
        finish_tick,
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
    shapeless: Shapeless<Threats>,
    maybe_still: Query<Entity, MaybeStill>,
    circles: Res<LatestTick<Vec2>>,
    spheres: Res<LatestTick<Vec3>>,
    mut checks: Local<[UnusedCheck; 2]>,
) {
    let (circles, spheres) = (&circles.bodies, &spheres.bodies);
    checks[0].run("Threats", shapeless.iter(), circles, spheres);
    let is_blind = |&entity: &Entity| {
        let flat = circles.covered_by(entity).map(|body| body.is_blind());
        let solid = spheres.covered_by(entity).map(|body| body.is_blind());
        flat.chain(solid).reduce(|a, b| a && b) == Some(true)
    };
    checks[1].warn_of(
        maybe_still.iter().filter(is_blind),
        "has Threats, but is scenery, which sees nothing coming. Give it a LookAhead",
    );
}

type MaybeStill = (
    With<Threats>,
    Without<LookAhead>,
    Without<Velocity2d>,
    Without<Velocity3d>,
);

//! Scoring close shaves.
//!
//! Give a body a [`NearMissMargin`], and it gets a [`NearMissPassed`] whenever something has passed within that margin. A near miss that
//! is still to come is a [`PredictedNearMiss`](crate::PredictedNearMiss).

mod event;
mod tracking;
mod visit;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
pub use event::NearMissPassed;
pub(crate) use tracking::Visits;
use tracking::report_passes;

use crate::bodies::{Shapeless, UnusedCheck};
use crate::components::NearMissMargin;
use crate::dimensions::systems_of_each_dimension;
use crate::geometry::PredictionVector;
use crate::pipeline::LatestTick;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        warn_if_unused.run_if(any_with_component::<NearMissMargin>),
        systems_of_each_dimension!(V => report_passes::<V>.run_if(has_work::<V>)),
    );
    app.init_resource::<Visits<Vec2>>()
        .init_resource::<Visits<Vec3>>()
        .add_systems(
            schedule,
            systems
                .chain_ignore_deferred()
                .in_set(TickSystems::NearMisses),
        );
}

/// The tick after the last margin has gone still has visits to drop.
fn has_work<V: PredictionVector>(latest: Res<LatestTick<V>>, visits: Res<Visits<V>>) -> bool {
    latest.close_pairs().next().is_some() || !visits.is_empty()
}

fn warn_if_unused(
    entities: Shapeless<NearMissMargin>,
    circles: Res<LatestTick<Vec2>>,
    spheres: Res<LatestTick<Vec3>>,
    mut check: Local<UnusedCheck>,
) {
    check.run(
        "a NearMissMargin",
        entities.iter(),
        &circles.bodies,
        &spheres.bodies,
    );
}

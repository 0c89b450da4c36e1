//! Near misses that have happened. Those still to come are among the [`predictions`](crate::predictions).

mod event;
mod tracking;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
pub use event::NearMissPassed;
use tracking::report_passes;

use crate::geometry::PredictionVector;
use crate::pipeline::LatestTick;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (
        report_passes::<Vec2>.run_if(had_margins::<Vec2>),
        report_passes::<Vec3>.run_if(had_margins::<Vec3>),
    );
    app.add_systems(
        schedule,
        systems
            .chain_ignore_deferred()
            .in_set(TickSystems::NearMisses),
    );
}

fn had_margins<V: PredictionVector>(latest: Res<LatestTick<V>>) -> bool {
    latest.is_changed() && latest.settings.look_back > 0.0
}

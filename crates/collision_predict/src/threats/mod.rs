//! Threats: the collisions that concern one entity, with an event as each starts and ends.

mod events;
mod list;
mod tracking;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
pub use events::{ThreatEndReason, ThreatEnded, ThreatStarted};
pub use list::{Threat, Threats};
use tracking::{ThreatTracker, sight_threats, threats_are_in_use, update_threats};

use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let systems = (sight_threats::<Vec2>, sight_threats::<Vec3>, update_threats);
    app.init_resource::<ThreatTracker>()
        .register_type::<Threats>()
        .add_systems(
            schedule,
            systems
                .chain()
                .run_if(threats_are_in_use)
                .in_set(TickSystems::Threats),
        );
}

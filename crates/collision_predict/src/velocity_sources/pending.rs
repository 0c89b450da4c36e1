//! Puts the systems of velocity sources in the plugin's schedule, whichever plugin is added first.

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel, system::ScheduleSystem};

use crate::schedule::PredictionSystems;

/// The systems that write velocities. Each writes those of its own entities, so their order does not matter.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct VelocitySources;

/// Holds the systems of `VelocityFrom` plugins until the main plugin has said where they go.
#[derive(Resource, Default)]
pub(super) struct PendingSources {
    pub schedule: Option<InternedScheduleLabel>,
    pub waiting: Vec<ScheduleSystem>,
}

impl PendingSources {
    /// Records the main plugin's `schedule`, if it is given. Once the schedule is known, adds all the waiting systems to it.
    pub fn connect(app: &mut App, schedule: Option<InternedScheduleLabel>) {
        let mut pending = app.world_mut().get_resource_or_init::<Self>();
        pending.schedule = schedule.or(pending.schedule);
        let Some(schedule) = pending.schedule else {
            return;
        };
        for system in core::mem::take(&mut pending.waiting) {
            let system = system
                .in_set(VelocitySources)
                .ambiguous_with(VelocitySources);
            app.add_systems(schedule, system.in_set(PredictionSystems::Prepare));
        }
    }
}

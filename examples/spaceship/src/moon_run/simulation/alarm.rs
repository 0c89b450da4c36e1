//! The cockpit alarm: on from the start of a threat until the last one has ended.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use collision_predict::prelude::*;

use super::run::Run;

/// The alarm goes on for this many seconds after a rock has come off course, so that it does not flicker.
pub const HOLD: f32 = 0.3;

/// Keeps each [`Alarm`] up to date.
pub fn plugin(app: &mut App) {
    app.add_observer(sound).add_observer(silence);
}

/// Goes on an entity that has [`Threats`].
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Alarm {
    /// The threats that have started and not ended. The plugin gives each start exactly one end.
    open: u32,
    /// When the latest one started, on the flight's clock.
    pub started_at: f32,
}

impl Alarm {
    /// Whether any threat is open.
    pub fn is_sounding(self) -> bool {
        self.open > 0
    }
}

fn sound(start: On<ThreatStarted>, run: Res<Run>, mut alarms: Query<&mut Alarm>) {
    if let Ok(mut alarm) = alarms.get_mut(start.entity) {
        alarm.open += 1;
        alarm.started_at = run.clock;
    }
}

/// Threats end when the ship is disabled, as it is while another scene shows.
fn silence(end: On<ThreatEnded>, mut alarms: Query<&mut Alarm, Allow<Disabled>>) {
    if let Ok(mut alarm) = alarms.get_mut(end.entity) {
        alarm.open -= 1;
    }
}

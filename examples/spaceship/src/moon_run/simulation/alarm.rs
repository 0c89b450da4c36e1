//! The cockpit alarm, which sounds from the start of the first threat until the last threat has ended.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use collision_predict::prelude::*;

use super::run::Run;

/// The alarm keeps sounding for this many seconds after a rock stops being on course to hit, so that it does not flicker.
pub const HOLD: f32 = 0.3;

/// Keeps each [`Alarm`] up to date.
pub fn plugin(app: &mut App) {
    app.add_observer(sound).add_observer(silence);
}

/// The state of the alarm. It belongs on an entity that has [`Threats`].
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Alarm {
    /// How many threats have started and not ended. The plugin triggers exactly one end for each start.
    open: u32,
    /// When the latest threat started, on the flight's clock.
    pub started_at: f32,
}

impl Alarm {
    /// Whether any threat has started and not yet ended.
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

/// Counts the end of a threat. The query allows `Disabled`, because the ship's threats end when another scene disables it.
fn silence(end: On<ThreatEnded>, mut alarms: Query<&mut Alarm, Allow<Disabled>>) {
    if let Ok(mut alarm) = alarms.get_mut(end.entity) {
        alarm.open -= 1;
    }
}

//! Knowing when a contact has really happened.
//!
//! Give a body [`ReportsImpacts`], and it gets an [`ImpactOccurred`] event for each contact that it begins. A prediction with a
//! time of zero cannot tell that, since a fast body may pass right through another between two ticks.

mod event;
mod pending;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};

use crate::census::{Census, kinds};
use crate::components::ReportsImpacts;
use crate::latest::LatestTicks;
use crate::schedule::{TickSystems, trigger_all};
use crate::unused::UnusedCheck;

pub use event::ImpactOccurred;
pub(crate) use pending::{Lasting, PendingImpacts, has_solid_craft};

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let system = trigger_impacts.run_if(|census: Census, pending: Res<PendingImpacts>| {
        census.any(kinds![ReportsImpacts]) || pending.has_events()
    });
    app.init_resource::<PendingImpacts>()
        .add_systems(schedule, system.in_set(TickSystems::Impacts));
}

fn trigger_impacts(
    mut commands: Commands,
    latest: LatestTicks,
    census: Census,
    mut pending: ResMut<PendingImpacts>,
    mut unused: Local<UnusedCheck>,
) {
    unused.warn_of_bodiless(("ReportsImpacts", kinds![ReportsImpacts]), &census, &latest);
    trigger_all(&mut commands, pending.take_events());
}

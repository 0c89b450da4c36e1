//! Reading the world: from components to a store of valid bodies in world space.

mod crafts;
mod dimension;
mod gather;
mod order;
mod reader;
mod record;
mod steps;
mod store;
mod unused;
mod world_pose;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
pub(crate) use crafts::Crafts;
pub(crate) use dimension::Dimension;
pub(crate) use gather::WorldBodies;
pub(crate) use order::OrderKey;
pub(crate) use record::BodyRecord;
pub(crate) use store::{BodyStore, SavedBodies};
pub(crate) use unused::{Shapeless, UnusedCheck};
pub(crate) use world_pose::Ancestry;

use crate::components::PredictionKey;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let check = order::warn_of_duplicates.run_if(any_with_component::<PredictionKey>);
    app.add_systems(schedule, check.in_set(TickSystems::Settings));
}

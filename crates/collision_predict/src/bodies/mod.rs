//! Reading the world: from components to a store of valid bodies in world space.

mod attractors;
mod carried;
mod carriers;
mod children;
mod crafts;
mod dimension;
mod extras;
mod gather;
mod hierarchy;
mod order;
mod reader;
mod record;
mod roots;
mod saved;
mod shape_table;
mod shaped_roots;
mod shard;
mod steps;
mod store;
mod unused;
mod view;
mod world_pose;
mod writing;

pub(crate) use attractors::{Attractors, WorldAttractors};
use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
pub(crate) use carriers::{Carriers, Craft};
pub(crate) use crafts::Crafts;
pub(crate) use dimension::{Dimension, IsBody};
pub(crate) use extras::{Extras, Rules};
pub(crate) use gather::WorldBodies;
pub(crate) use order::OrderKey;
pub(crate) use reader::{BodyWarnings, leave_out};
pub(crate) use record::BodyRecord;
pub(crate) use saved::SavedBodies;
pub(crate) use store::BodyStore;
pub(crate) use unused::{Shapeless, UnusedCheck};
pub(crate) use view::BodyView;
pub(crate) use world_pose::{Ancestry, rotate};

use crate::components::PredictionKey;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let checks = (
        order::warn_of_duplicates.run_if(any_with_component::<PredictionKey>),
        unused::warn_of_idle_motion.run_if(any_match_filter::<unused::HasMotion>),
    );
    let gather = attractors::gather_attractors.run_if(attractors::has_work);
    app.init_resource::<Attractors>()
        .init_resource::<BodyWarnings>()
        .add_systems(schedule, checks.in_set(TickSystems::Settings))
        .add_systems(schedule, gather.in_set(TickSystems::Attractors));
}

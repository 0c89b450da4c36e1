//! Reading the world: from components to a store of valid bodies in world space.

mod attractors;
mod carried;
mod carriers;
mod children;
mod crafts;
mod dimension;
mod engine_rules;
mod extras;
mod gather;
mod hierarchy;
mod integration;
mod learning;
mod misplaced;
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
use bevy_math::{Vec2, Vec3};
pub(crate) use carriers::{Carriers, Craft};
pub(crate) use crafts::Crafts;
pub(crate) use dimension::{Dimension, IsBody};
pub use engine_rules::{EngineBody, EngineRules};
pub(crate) use extras::{Extras, Rules};
pub(crate) use gather::WorldBodies;
pub use integration::EngineStep;
pub(crate) use integration::LearnedSteps;
pub(crate) use learning::HasMover;
pub(crate) use order::OrderKey;
pub(crate) use reader::{BodyWarnings, leave_out};
pub(crate) use record::BodyRecord;
pub(crate) use saved::SavedBodies;
pub(crate) use store::BodyStore;
pub(crate) use unused::{Shapeless, UnusedCheck};
pub(crate) use view::BodyView;
pub(crate) use world_pose::Ancestry;

use crate::components::PredictionKey;
use crate::dimensions::systems_of_each_dimension;
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let checks = (
        order::warn_of_duplicates.run_if(any_with_component::<PredictionKey>),
        misplaced::warn_of_idle_motion.run_if(any_match_filter::<misplaced::NeedsVelocity>),
        misplaced::warn_of_other_dimension::<Vec2, Vec3>.run_if(any_match_filter::<IsBody<Vec3>>),
        misplaced::warn_of_other_dimension::<Vec3, Vec2>.run_if(any_match_filter::<IsBody<Vec2>>),
        systems_of_each_dimension!(V => misplaced::warn_of_thrust_on_parts::<V>),
        #[cfg(not(feature = "2d"))]
        misplaced::warn_of_missing_feature::<Vec2>,
        #[cfg(not(feature = "3d"))]
        misplaced::warn_of_missing_feature::<Vec3>,
        misplaced::warn_of_other_plane,
    );
    let forces = (
        attractors::gather_attractors.run_if(attractors::has_work),
        systems_of_each_dimension!(V => learning::learn_steps::<V>.run_if(learning::has_work::<V>)),
    );
    app.init_resource::<Attractors>()
        .init_resource::<LearnedSteps<Vec2>>()
        .init_resource::<LearnedSteps<Vec3>>()
        .init_resource::<BodyWarnings>()
        .add_systems(
            schedule,
            (checks, forces.chain_ignore_deferred()).in_set(TickSystems::Attractors),
        );
}

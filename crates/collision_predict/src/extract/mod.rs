//! The first step of a tick: from components to the core's records, in world space.
//!
//! `reader.rs` can read any body. A child gets its transform from its ancestors (`hierarchy.rs`, `world_pose.rs`), and its motion
//! too (`carriers.rs`). `balls.rs` and `shapes.rs` are short cuts for the commonest bodies, which have no parent, and they leave
//! all else to the reader. Before the bodies, `attractors.rs` reads what pulls them, and `learning.rs` how the game moves them.

mod attractors;
mod balls;
mod bodies;
mod carriers;
mod hierarchy;
mod learned;
mod learning;
mod reader;
mod record;
mod shapes;
#[cfg(test)]
mod tests;
mod world_pose;

pub(crate) use attractors::{Attractors, WorldAttractors};
use bevy_app::App;
use bevy_ecs::{
    prelude::*,
    schedule::InternedScheduleLabel,
    system::{ParamBuilder, SystemParamBuilder},
};
pub(crate) use bodies::Extract;
pub(crate) use carriers::{Carriers, Craft};
pub(crate) use learned::Learned;
pub(crate) use learning::HasMover;
pub(crate) use record::{BodyWarnings, leave_out};
pub(crate) use world_pose::Ancestry;
pub use world_pose::greatest_stretch;

use crate::dimensions::{for_each_dimension, systems_of_each_dimension};
use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    for_each_dimension!(V => app.init_resource::<Learned<V>>());
    let forces = (
        (WorldAttractors::builder(), ParamBuilder)
            .build_system(attractors::read_attractors)
            .run_if(attractors::has_work),
        systems_of_each_dimension!(V => (Ancestry::builder(), ParamBuilder, ParamBuilder)
            .build_system(learning::learn_steps::<V>)
            .run_if(learning::has_work::<V>)),
    );
    app.init_resource::<Attractors>()
        .init_resource::<BodyWarnings>()
        .add_systems(
            schedule,
            forces.chain_ignore_deferred().in_set(TickSystems::Forces),
        );
}

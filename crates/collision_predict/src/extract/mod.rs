//! The first step of a tick: reads each body's components, and writes a record in world space to the core's store.
//!
//! `bodies.rs` finds the bodies, and `reader.rs` can read any of them. A child gets its transform from its ancestors
//! (`hierarchy.rs`, `world_pose.rs`), and its motion too (`carriers.rs`). `balls.rs` and `shapes.rs` are fast paths for the
//! commonest bodies, which have no parent. They must write the same records as the reader, and they pass it any body that they
//! cannot handle. So does `mounts.rs`, for balls that keep their place on a craft. `idle.rs` skips the scenery and the resting bodies
//! that have not changed. `anchors.rs` reads positions in `f64`.
//!
//! Two systems run before the bodies are read: `attractors.rs` reads the sources of gravity, and `learning.rs` learns the
//! game's integration step.
//!
//! A *rare* component is one that most bodies do not have: a force, a spin, a planned path or a pair rule. `carriers.rs` lists
//! them.

mod anchors;
mod attractors;
mod balls;
mod bodies;
mod carriers;
mod colliders;
mod hierarchy;
mod idle;
mod learned;
mod learning;
mod mounts;
mod reader;
mod record;
mod shapes;
#[cfg(all(test, feature = "2d", feature = "3d"))]
mod tests;
mod world_pose;

use bevy_app::App;
use bevy_ecs::{
    prelude::*,
    schedule::InternedScheduleLabel,
    system::{ParamBuilder, SystemParamBuilder},
};

use crate::dimensions::{for_each_dimension, systems_of_each_dimension};
use crate::schedule::TickSystems;

pub(crate) use anchors::Anchors;
pub(crate) use attractors::{Attractors, WorldAttractors};
pub(crate) use bodies::Extract;
pub(crate) use carriers::{Carriers, Craft};
pub(crate) use learned::{HasMover, Learned};
pub(crate) use record::{BodyWarnings, leave_out};
pub(crate) use world_pose::Ancestry;
pub use world_pose::greatest_stretch;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    for_each_dimension!(V => app.init_resource::<Learned<V>>());
    let forces = (
        (WorldAttractors::builder(), ParamBuilder)
            .build_system(attractors::read_attractors)
            .run_if(attractors::has_work),
        systems_of_each_dimension!(V => (Ancestry::builder(), Anchors::builder(), ParamBuilder, ParamBuilder)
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

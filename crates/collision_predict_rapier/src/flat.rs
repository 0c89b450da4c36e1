//! What is particular to bevy_rapier2d.

#[path = "clock.rs"]
mod clock;
#[path = "engine.rs"]
pub(crate) mod engine;
#[path = "filters.rs"]
mod filters;
#[path = "joints.rs"]
mod joints;
#[path = "version.rs"]
mod version;

use bevy::prelude::*;
use bevy_rapier2d::{self as bevy_rapier, parry, rapier::dynamics::RigidBody};
use collision_predict_bridge::Inertia;

collision_predict_bridge::trace_parry!(2d);

/// The inverse inertia about each axis, which is zero if the rotation is locked.
fn inverse_inertia(body: &RigidBody) -> Vec3 {
    Vec3::Z * body.mass_properties().effective_world_inv_inertia
}

fn hinge_axis(_: &parry::math::Pose) -> Vec3 {
    Vec3::Z
}

fn inertia(_: &RigidBody) -> Option<Inertia> {
    None
}

fn rotation(pose: &parry::math::Pose) -> Mat3 {
    Mat3::from_mat2(Mat2::from_cols(
        pose.rotation * Vec2::X,
        pose.rotation * Vec2::Y,
    ))
}

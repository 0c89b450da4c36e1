//! What is particular to bevy_rapier2d.

#[path = "clock.rs"]
mod clock;
#[path = "engine.rs"]
pub(crate) mod engine;
#[path = "filters.rs"]
mod filters;

use bevy::prelude::*;
use bevy_rapier2d::{self as bevy_rapier, parry, rapier::dynamics::RigidBody};
use collision_predict_bridge::Inertia;

collision_predict_bridge::trace_parry!(2d);

fn matrix(inverse_inertia: f32) -> Mat3 {
    Mat3::from_diagonal(Vec3::Z * inverse_inertia)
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

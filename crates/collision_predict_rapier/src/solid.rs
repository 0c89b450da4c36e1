//! What is particular to bevy_rapier3d.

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
use bevy_rapier3d::{self as bevy_rapier, parry, rapier::dynamics::RigidBody};
use collision_predict_bridge::Inertia;

collision_predict_bridge::trace_parry!(3d);

/// The inverse inertia about each axis, which is zero about locked axes.
fn inverse_inertia(body: &RigidBody) -> Vec3 {
    let inverse = body.mass_properties().effective_world_inv_inertia;
    vec3(inverse.m11, inverse.m22, inverse.m33)
}

/// A hinge turns about the x axis of its `frame`.
fn hinge_axis(frame: &parry::math::Pose) -> Vec3 {
    frame.rotation * Vec3::X
}

fn inertia(body: &RigidBody) -> Option<Inertia> {
    let own = &body.mass_properties().local_mprops;
    (body.is_dynamic() && body.gyroscopic_forces_enabled() && body.angvel() != Vec3::ZERO).then(
        || Inertia {
            moments: own.principal_inertia(),
            axes: *body.rotation() * own.principal_inertia_local_frame,
        },
    )
}

fn rotation(pose: &parry::math::Pose) -> Mat3 {
    Mat3::from_quat(pose.rotation)
}

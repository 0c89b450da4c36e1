//! What is particular to bevy_rapier3d.

#[path = "clock.rs"]
mod clock;
#[path = "engine.rs"]
pub(crate) mod engine;
#[path = "filters.rs"]
mod filters;

use bevy::prelude::*;
use bevy_rapier3d::{
    self as bevy_rapier, parry,
    rapier::{dynamics::RigidBody, utils::AngularInertiaOps},
};
use collision_predict_bridge::Inertia;

collision_predict_bridge::trace_parry!(3d);

fn matrix(inverse_inertia: parry::utils::SdpMatrix3<f32>) -> Mat3 {
    inverse_inertia.into_matrix()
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

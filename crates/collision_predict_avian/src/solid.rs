//! What is particular to avian3d.

#[path = "attachments.rs"]
mod attachments;
#[path = "engine.rs"]
pub(crate) mod engine;
#[path = "joints.rs"]
mod joints;
#[path = "version.rs"]
mod version;

use avian3d::{self as avian, parry, prelude::*};
use bevy::prelude::*;
use collision_predict_bridge::{Inertia, JointKind};

collision_predict_bridge::trace_parry!(3d);

type Vector = Vec3;

fn free_axes(locks: LockedAxes) -> Vec3 {
    let is_locked = BVec3::new(
        locks.is_translation_x_locked(),
        locks.is_translation_y_locked(),
        locks.is_translation_z_locked(),
    );
    (!is_locked).into()
}

/// The inverse inertia about each of the body's own axes, which is zero about locked axes.
fn inverse_inertia(inertia: &ComputedAngularInertia, locks: LockedAxes) -> Vec3 {
    let is_locked = BVec3::new(
        locks.is_rotation_x_locked(),
        locks.is_rotation_y_locked(),
        locks.is_rotation_z_locked(),
    );
    inertia.inverse().diagonal() * Vec3::from(!is_locked)
}

fn inertia(inertia: &ComputedAngularInertia, rotation: &Rotation) -> Option<Inertia> {
    let inverse = inertia.inverse();
    // Most inertia tensors are diagonal in the body's own axes, and need no search for the principal axes.
    let (moments, frame) = match [inverse.m01, inverse.m02, inverse.m12] {
        [0.0, 0.0, 0.0] => (inverse.diagonal().recip(), Quat::IDENTITY),
        _ => inertia.principal_angular_inertia_with_local_frame(),
    };
    moments.is_finite().then(|| Inertia {
        moments,
        axes: rotation.0 * frame,
    })
}

fn matrix(rotation: &Rotation) -> Mat3 {
    Mat3::from_quat(rotation.0)
}

fn hinge_axis(joint: &RevoluteJoint) -> Vec3 {
    joint
        .local_hinge_axis1()
        .unwrap_or_default()
        .normalize_or_zero()
}

fn turned(rotation: &Rotation, axis: Vec3) -> Vec3 {
    rotation.0 * axis
}

type BallJoints<'w, 's> = joints::Enabled<'w, 's, SphericalJoint>;

fn ball_link(all: &BallJoints, entity: bevy::prelude::Entity) -> Option<joints::Link> {
    all.get(entity)
        .ok()
        .map(|it| joints::link_of!(it, JointKind::Hinge(Vec3::ZERO)))
}

//! What is particular to avian2d.

#[path = "attachments.rs"]
mod attachments;
#[path = "engine.rs"]
pub(crate) mod engine;
#[path = "joints.rs"]
mod joints;
#[path = "version.rs"]
mod version;

use avian2d::{self as avian, parry, prelude::*};
use bevy::prelude::*;
use collision_predict_bridge::Inertia;

collision_predict_bridge::trace_parry!(2d);

type Vector = Vec2;

fn free_axes(locks: LockedAxes) -> Vec3 {
    let is_locked = BVec3::new(
        locks.is_translation_x_locked(),
        locks.is_translation_y_locked(),
        true,
    );
    (!is_locked).into()
}

/// The inverse inertia about each axis, which is zero if the rotation is locked.
fn inverse_inertia(inertia: &ComputedAngularInertia, locks: LockedAxes) -> Vec3 {
    Vec3::Z
        * if locks.is_rotation_locked() {
            0.0
        } else {
            inertia.inverse()
        }
}

fn inertia(_: &ComputedAngularInertia, _: &Rotation) -> Option<Inertia> {
    None
}

fn matrix(rotation: &Rotation) -> Mat3 {
    Mat3::from_mat2(Mat2::from_cols(*rotation * Vec2::X, *rotation * Vec2::Y))
}

fn hinge_axis(_: &RevoluteJoint) -> Vec3 {
    Vec3::Z
}

/// No rotation in 2D turns the axis of a hinge.
fn turned(_: &Rotation, axis: Vec3) -> Vec3 {
    axis
}

/// There are no ball joints in 2D.
type BallJoints<'w, 's> = ();

fn ball_link(_: &BallJoints, _: bevy::prelude::Entity) -> Option<joints::Link> {
    None
}

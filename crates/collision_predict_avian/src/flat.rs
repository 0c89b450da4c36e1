//! What is particular to avian2d.

#[path = "attachments.rs"]
mod attachments;
#[path = "engine.rs"]
pub(crate) mod engine;

use avian2d::{self as avian, parry, prelude::*};
use bevy::prelude::*;
use collision_predict_bridge::Inertia;

collision_predict_bridge::trace_parry!(2d);

fn free_axes(locks: LockedAxes) -> Vec3 {
    let is_locked = BVec3::new(
        locks.is_translation_x_locked(),
        locks.is_translation_y_locked(),
        true,
    );
    (!is_locked).into()
}

/// The inverse inertia in world space, which is zero if the rotation is locked.
fn inverse_inertia(inertia: &ComputedAngularInertia, _: &Rotation, locks: LockedAxes) -> Mat3 {
    Mat3::from_diagonal(
        Vec3::Z
            * if locks.is_rotation_locked() {
                0.0
            } else {
                inertia.inverse()
            },
    )
}

fn inertia(_: &ComputedAngularInertia, _: &Rotation) -> Option<Inertia> {
    None
}

fn matrix(rotation: &Rotation) -> Mat3 {
    Mat3::from_mat2(Mat2::from_cols(*rotation * Vec2::X, *rotation * Vec2::Y))
}

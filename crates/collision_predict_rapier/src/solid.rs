//! What is particular to bevy_rapier3d.

#[path = "engine.rs"]
pub(crate) mod engine;

use bevy::prelude::*;
use bevy_rapier3d::{self as bevy_rapier, parry};

collision_predict_bridge::trace_parry!(3d);

fn matrix(inverse_inertia: parry::utils::SdpMatrix3<f32>) -> Mat3 {
    inverse_inertia.into_matrix()
}

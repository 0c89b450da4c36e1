//! The sprites and the camera that every scene shares.

pub mod art;
pub mod camera;
pub mod explosion;
pub mod ship;
mod starfield;

use bevy::prelude::*;

/// Adds the art, the camera, the backdrop, and the systems that draw ships and explosions.
pub fn plugin(app: &mut App) {
    app.add_plugins((
        art::plugin,
        camera::plugin,
        explosion::plugin,
        ship::plugin,
        starfield::plugin,
    ));
}

//! The sprites and the camera that every scene shares.

pub mod art;
pub mod camera;
pub mod explosion;
pub mod ship;
mod starfield;

use bevy::prelude::*;

/// Adds all of them.
pub fn plugin(app: &mut App) {
    app.add_plugins((
        art::plugin,
        camera::plugin,
        explosion::plugin,
        ship::plugin,
        starfield::plugin,
    ));
}

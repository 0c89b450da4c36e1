//! The swarm scene: up to 100,000 bodies, and what it costs to predict them.

mod display;
mod simulation;

use bevy::prelude::*;

/// Adds the whole scene.
pub fn plugin(app: &mut App) {
    app.add_plugins((simulation::plugin, display::plugin));
}

//! Moon run: cross the debris on limited fuel, and land softly.

mod display;
mod keys;
mod simulation;

use bevy::prelude::*;

pub use self::simulation::level::LEVEL_COUNT;
use self::simulation::level::Level;
use self::simulation::run::{Phase, Run};
use self::simulation::ship::Controls;

/// Adds the whole scene.
pub fn plugin(app: &mut App) {
    app.add_plugins((simulation::plugin, display::plugin, keys::plugin));
}

/// Chooses the level that the scene opens on, counted from 1. With `autopilot`, the flight starts at once, with no briefing.
pub fn prepare(app: &mut App, level: usize, autopilot: bool) {
    let world = app.world_mut();
    world.insert_resource(Level::built_in(level));
    world.resource_mut::<Controls>().autopilot = autopilot;
    if autopilot {
        world.resource_mut::<Run>().restart = Some(Phase::Flying);
    }
}

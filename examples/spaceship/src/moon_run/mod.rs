//! Moon run: cross the debris on limited fuel, and land softly.
//!
//! Each frame, bodies first move at the velocities that the plugin last saw, so its forecast says
//! exactly what touches during the step. Only then do velocities change, and the plugin predicts
//! again. The autopilot and the display read that.

mod autopilot;
mod burn;
mod chase;
mod contacts;
mod debris;
mod hud;
mod keys;
mod level;
mod moon;
mod outlook;
mod run;
mod score;
mod ship;
mod sprites;
#[cfg(test)]
mod tests;
mod turret;
mod wake;

use bevy::prelude::*;
use collision_predict::prelude::*;

pub use self::level::LEVEL_COUNT;
use self::level::Level;
use self::run::{Phase, Run};
use self::ship::Controls;
use crate::Scene;

/// The whole scene.
pub fn plugin(app: &mut App) {
    app.add_plugins((
        simulation_plugin,
        chase::plugin,
        hud::plugin,
        keys::plugin,
        outlook::plugin,
        sprites::plugin,
        wake::plugin,
    ));
}

/// Chooses the level that the scene opens on, counted from 1. The autopilot sets off at once.
pub fn prepare(app: &mut App, level: usize, autopilot: bool) {
    let world = app.world_mut();
    world.insert_resource(Level::built_in(level));
    world.resource_mut::<Controls>().autopilot = autopilot;
    if autopilot {
        world.resource_mut::<Run>().restart = Some(Phase::Flying);
    }
}

/// The part of the scene that needs no window.
fn simulation_plugin(app: &mut App) {
    use RunSystems::*;
    app.configure_sets(
        Update,
        (
            (Clock, Touch, Drift, Restart, Tune, Steer)
                .chain()
                .before(PredictionSystems::Prepare),
            Foresee.after(PredictionSystems::Predict),
        )
            .run_if(in_state(Scene::MoonRun)),
    )
    .insert_resource(Level::built_in(1))
    .add_plugins((
        autopilot::plugin,
        contacts::plugin,
        debris::plugin,
        moon::plugin,
        run::plugin,
        ship::plugin,
        turret::plugin,
    ));
}

/// The scene's work in `Update`, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum RunSystems {
    /// Decides how long this step is.
    Clock,
    /// Resolves what touches during the step.
    Touch,
    /// Moves the bodies.
    Drift,
    /// Clears the sky for a new attempt.
    Restart,
    /// Spawns the bodies, and keeps them in step with the [`Level`].
    Tune,
    /// Burns fuel and fires shots.
    Steer,
    /// Reads the new predictions.
    Foresee,
}

/// Who sees whom. Rocks pass through each other, so the plugin never has to pair them.
mod layers {
    use collision_predict::PredictionLayers;

    const SHIP_BIT: u32 = 1 << 0;
    const ROCK_BIT: u32 = 1 << 1;
    const MOON_BIT: u32 = 1 << 2;

    /// The ship and its shots see only rocks: the moon is not a threat to be dodged.
    pub const SHIP: PredictionLayers = PredictionLayers::new(SHIP_BIT, ROCK_BIT);
    /// For a cast that asks about the landing.
    pub const LANDER: PredictionLayers = PredictionLayers::new(SHIP_BIT, MOON_BIT);
    /// A piece of debris.
    pub const ROCK: PredictionLayers = PredictionLayers::new(ROCK_BIT, SHIP_BIT);
    /// The moon.
    pub const MOON: PredictionLayers = PredictionLayers::new(MOON_BIT, SHIP_BIT);
}

//! The part of the scene that needs no window.
//!
//! Each frame, the bodies first move along the paths that the plugin last saw, so the last forecast says
//! what touches during the step. Only then does the engine burn. The plugin then predicts again, and the
//! autopilot and the display read the new predictions.

pub mod alarm;
mod autopilot;
pub mod burn;
pub mod canyon;
pub mod contacts;
pub mod debris;
pub mod level;
pub mod moon;
pub mod outlook;
pub mod run;
pub mod score;
pub mod ship;
pub mod station;
#[cfg(test)]
pub mod tests;
pub mod turret;

use bevy::prelude::*;
use collision_predict::prelude::*;

use self::level::{Level, TunedLevels};
use crate::Scene;

/// Adds the systems that simulate the flight.
pub fn plugin(app: &mut App) {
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
    .init_resource::<TunedLevels>()
    .add_plugins((
        alarm::plugin,
        autopilot::plugin,
        canyon::plugin,
        contacts::plugin,
        debris::plugin,
        moon::plugin,
        outlook::plugin,
        run::plugin,
        ship::plugin,
        station::plugin,
        turret::plugin,
    ));
}

/// The scene's work in `Update`, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RunSystems {
    /// Decides how long this step is.
    Clock,
    /// Resolves what touches during the step.
    Touch,
    /// Moves the bodies.
    Drift,
    /// Despawns the old bodies when a new attempt begins.
    Restart,
    /// Spawns the bodies, and keeps them in step with the [`Level`].
    Tune,
    /// Runs the ship's engine, and spawns and wraps the rocks.
    Steer,
    /// Runs after the plugin, for everything that reads the new predictions: the autopilot, the turret and the display.
    Foresee,
}

/// The collision layers. Rocks pass through each other, so the plugin never has to pair them.
mod layers {
    use collision_predict::PredictionLayers;

    const SHIP_BIT: u32 = 1 << 0;
    const ROCK_BIT: u32 = 1 << 1;
    const MOON_BIT: u32 = 1 << 2;

    /// The ship and its shots see only rocks and walls: the moon is not a threat to be dodged.
    pub const SHIP: PredictionLayers = PredictionLayers::new(SHIP_BIT, ROCK_BIT);
    /// A probe that asks about the landing sees only the moon or its pad.
    pub const LANDER: PredictionLayers = PredictionLayers::new(SHIP_BIT, MOON_BIT);
    /// A piece of debris, or a wall.
    pub const ROCK: PredictionLayers = PredictionLayers::new(ROCK_BIT, SHIP_BIT);
    /// A moon that has a canyon collides with nothing, because the cliffs and the pad take its place.
    pub const UNSEEN: PredictionLayers = PredictionLayers::new(0, 0);
    /// The moon, or its pad.
    pub const MOON: PredictionLayers = PredictionLayers::new(MOON_BIT, SHIP_BIT);
}

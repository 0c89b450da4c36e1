//! The swarm scene: up to 100,000 bodies, and what it costs to predict them.
//!
//! Each frame is one tick. The bodies move; the plugin predicts; the bodies bounce, steer and
//! dodge on what it says; and all of them are painted into one picture.

mod canvas;
mod clock;
mod collisions;
mod controls;
mod history;
mod panels;
mod picture;
mod population;
mod steering;
#[cfg(test)]
mod tests;

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::Scene;

/// The whole scene.
pub fn plugin(app: &mut App) {
    app.add_plugins((simulation_plugin, panels::plugin, picture::plugin));
}

/// The part of the scene that needs no window.
fn simulation_plugin(app: &mut App) {
    use SwarmSystems::*;

    app.configure_sets(
        Update,
        (
            (Prepare, Move).chain().before(PredictionSystems::Prepare),
            (Collide, Steer, Show)
                .chain()
                .after(PredictionSystems::Predict),
        )
            .run_if(in_state(Scene::Swarm)),
    )
    .add_plugins((
        clock::plugin,
        collisions::plugin,
        controls::plugin,
        history::plugin,
        population::plugin,
        steering::plugin,
    ));
}

/// The scene's work in `Update`, in order. The prediction comes after `Move`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum SwarmSystems {
    /// Applies the controls, and chooses the length of the tick.
    Prepare,
    /// Flies the bodies.
    Move,
    /// Reads the predictions, and bounces the bodies that have met.
    Collide,
    /// Turns and dodges.
    Steer,
    /// Records and paints.
    Show,
}

/// Gives the scene a resource that starts afresh on each visit, and is absent between visits.
fn add_scene_resource<R: Resource + Default>(app: &mut App) {
    app.add_systems(OnEnter(Scene::Swarm), |mut commands: Commands| {
        commands.insert_resource(R::default());
    })
    .add_systems(OnExit(Scene::Swarm), |mut commands: Commands| {
        commands.remove_resource::<R>();
    });
}

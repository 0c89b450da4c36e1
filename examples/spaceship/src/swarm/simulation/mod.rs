//! The part of the scene that needs no window.
//!
//! Each frame is one tick. The bodies move, the plugin predicts, and then the bodies bounce, turn and dodge
//! according to its results.

pub mod clock;
pub mod collisions;
pub mod controls;
pub mod history;
pub mod layouts;
pub mod population;
pub mod steering;
#[cfg(test)]
pub mod tests;
pub mod town;

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::Scene;

/// Adds the systems that simulate the swarm.
pub fn plugin(app: &mut App) {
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
pub enum SwarmSystems {
    /// Applies the controls, and chooses the length of the tick.
    Prepare,
    /// Flies the bodies.
    Move,
    /// Reads the predictions, and bounces the bodies that have met.
    Collide,
    /// Changes the velocities of the bodies that turn or dodge.
    Steer,
    /// Records the measurements, and paints the picture.
    Show,
}

/// Gives the scene a resource that starts afresh on each visit, and is absent between visits.
pub fn add_scene_resource<R: Resource + Default>(app: &mut App) {
    app.add_systems(OnEnter(Scene::Swarm), |mut commands: Commands| {
        commands.insert_resource(R::default());
    })
    .add_systems(OnExit(Scene::Swarm), |mut commands: Commands| {
        commands.remove_resource::<R>();
    });
}

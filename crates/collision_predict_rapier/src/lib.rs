//! Predicts the collisions of the bevy_rapier bodies that a game has already. Turn on the `2d` or the `3d` feature.
//!
//! ```ignore
//! app.add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), RapierPredictPlugin::default()));
//! ```
//!
//! Colliders become the shapes of [`collision_predict`], and rigid bodies its crafts. Its messages, `Threats` and `Forecast`
//! then speak of the same entities. `docs/physics.md` says what carries over, and how closely.

#![allow(
    clippy::duplicate_mod,
    reason = "one source serves the engine's two crates"
)]

#[cfg(feature = "2d")]
mod flat;
#[cfg(any(feature = "2d", feature = "3d"))]
mod frames;
#[cfg(feature = "3d")]
mod solid;

use bevy::prelude::*;
use collision_predict_bridge::Bridge;
pub use collision_predict_bridge::{PredictionOptIn, PredictionOptOut};

/// For each dimension that is turned on: whether its engine is in a world, and what adds its bridge.
const DIMENSIONS: &[(fn(&World) -> bool, fn(&mut App, Bridge))] = &[
    #[cfg(feature = "2d")]
    (flat::engine::is_there, flat::engine::plugin),
    #[cfg(feature = "3d")]
    (solid::engine::is_there, solid::engine::plugin),
];

/// Everything that a game needs, with the plugin's own prelude.
pub mod prelude {
    pub use collision_predict::prelude::*;

    pub use crate::{PredictionOptIn, PredictionOptOut, RapierPredictPlugin};
}

/// Mirrors bevy_rapier's colliders and rigid bodies for `CollisionPredictPlugin`, and adds that if the game has not.
///
/// Predictions then follow rapier's step in `PostUpdate`. If it steps in another schedule, add it first, and they go there, or
/// in `FixedLast` for a fixed one.
///
/// A component that the game inserts on an entity wins over the mirrored one, until the game removes it.
/// [`PredictionOptOut`] leaves an entity out.
#[derive(Clone, Debug, Default)]
pub struct RapierPredictPlugin(Bridge);

impl RapierPredictPlugin {
    /// Mirrors only the entities that have a [`PredictionOptIn`], and what is under them.
    #[must_use]
    pub const fn only_marked(mut self) -> Self {
        self.0.only_marked = true;
        self
    }
}

impl Plugin for RapierPredictPlugin {
    fn build(&self, app: &mut App) {
        // The first bridge chooses the schedule, so that of an engine which is there already goes first.
        let mut dimensions = DIMENSIONS.to_vec();
        dimensions.sort_by_key(|(is_there, _)| !is_there(app.world()));
        dimensions
            .iter()
            .for_each(|(_, plugin)| plugin(app, self.0));
    }

    fn finish(&self, app: &mut App) {
        #[cfg(any(feature = "2d", feature = "3d"))]
        frames::FrameSchedules::note(app);
        if !DIMENSIONS.iter().any(|(is_there, _)| is_there(app.world())) {
            log::warn!(
                "RapierPredictPlugin does nothing: add bevy_rapier's plugin, and turn on the bridge's 2d or 3d feature to match."
            );
        }
    }
}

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
use collision_predict_bridge::{Bridge, EngineCrate};
pub use collision_predict_bridge::{PredictionOptIn, PredictionOptOut};

/// The engine's crate for each dimension that is turned on.
const CRATES: &[EngineCrate] = &[
    #[cfg(feature = "2d")]
    flat::engine::CRATE,
    #[cfg(feature = "3d")]
    solid::engine::CRATE,
];

/// Everything that a game needs, with the plugin's own prelude.
pub mod prelude {
    pub use collision_predict::prelude::*;

    pub use crate::{PredictionOptIn, PredictionOptOut, RapierPredictPlugin};
}

/// Mirrors bevy_rapier's colliders and rigid bodies for `CollisionPredictPlugin`, and adds that plugin if the game has not.
///
/// Predictions then follow rapier's step in `PostUpdate`. If rapier steps in another schedule, add rapier's plugin first.
/// Predictions then run in that schedule, or in `FixedLast` if it is a fixed one.
///
/// A component that the game inserts on an entity wins over the mirrored one, until the game removes it. [`PredictionOptOut`]
/// leaves an entity out.
#[derive(Clone, Debug, Default)]
pub struct RapierPredictPlugin(Bridge);

impl RapierPredictPlugin {
    /// Mirrors only the entities that have a [`PredictionOptIn`], and their descendants.
    #[must_use]
    pub const fn only_marked(mut self) -> Self {
        self.0.only_marked = true;
        self
    }
}

impl Plugin for RapierPredictPlugin {
    fn build(&self, app: &mut App) {
        self.0.build(app, CRATES);
    }

    fn finish(&self, app: &mut App) {
        #[cfg(any(feature = "2d", feature = "3d"))]
        frames::FrameSchedules::note(app);
        Bridge::warn_if_idle(app.world(), CRATES, "RapierPredictPlugin", "bevy_rapier");
    }
}

//! Predicts the collisions of the avian bodies that a game has already. Turn on the `2d` or the `3d` feature.
//!
//! ```ignore
//! app.add_plugins((PhysicsPlugins::default(), AvianPredictPlugin::default()));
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

    pub use crate::{AvianPredictPlugin, PredictionOptIn, PredictionOptOut};
}

/// Mirrors avian's colliders and rigid bodies for `CollisionPredictPlugin`, and adds that plugin if the game has not.
///
/// Predictions then run in `FixedLast`. If avian steps once a frame, add avian's plugins first, and predictions run after its
/// step in the same schedule.
///
/// A component that the game inserts on an entity wins over the mirrored one, until the game removes it. [`PredictionOptOut`]
/// leaves an entity out.
#[derive(Clone, Debug, Default)]
pub struct AvianPredictPlugin(Bridge);

impl AvianPredictPlugin {
    /// Mirrors only the entities that have a [`PredictionOptIn`], and their descendants.
    #[must_use]
    pub const fn only_marked(mut self) -> Self {
        self.0.only_marked = true;
        self
    }
}

impl Plugin for AvianPredictPlugin {
    fn build(&self, app: &mut App) {
        self.0.build(app, CRATES);
    }

    fn finish(&self, app: &mut App) {
        Bridge::warn_if_idle(app.world(), CRATES, "AvianPredictPlugin", "avian");
    }
}

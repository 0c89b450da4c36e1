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
use collision_predict_bridge::Bridge;
pub use collision_predict_bridge::{PredictionOptIn, PredictionOptOut};

/// Everything that a game needs, with the plugin's own prelude.
pub mod prelude {
    pub use collision_predict::prelude::*;

    pub use crate::{AvianPredictPlugin, PredictionOptIn, PredictionOptOut};
}

/// Mirrors avian's colliders and rigid bodies for `CollisionPredictPlugin`, and adds that if the game has not.
///
/// Predictions then run in `FixedLast`. If avian steps once a frame, add it first, and they follow it in its schedule.
///
/// A component that the game inserts on an entity wins over the mirrored one, until the game removes it.
/// [`PredictionOptOut`] leaves an entity out.
#[derive(Clone, Debug, Default)]
pub struct AvianPredictPlugin(Bridge);

impl AvianPredictPlugin {
    /// Mirrors only the entities that have a [`PredictionOptIn`], and what is under them.
    #[must_use]
    pub const fn only_marked(mut self) -> Self {
        self.0.only_marked = true;
        self
    }
}

impl Plugin for AvianPredictPlugin {
    #[cfg_attr(not(any(feature = "2d", feature = "3d")), expect(unused_variables))]
    fn build(&self, app: &mut App) {
        #[cfg(feature = "2d")]
        flat::engine::plugin(app, self.0);
        #[cfg(feature = "3d")]
        solid::engine::plugin(app, self.0);
    }

    fn finish(&self, app: &mut App) {
        let has_engine: &[fn(&World) -> bool] = &[
            #[cfg(feature = "2d")]
            flat::engine::is_there,
            #[cfg(feature = "3d")]
            solid::engine::is_there,
        ];
        if !has_engine.iter().any(|is_there| is_there(app.world())) {
            log::warn!(
                "AvianPredictPlugin does nothing: add avian's plugin, and turn on the bridge's 2d or 3d feature to match."
            );
        }
    }
}

//! The settings that apply to every body.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;

use super::plane::PredictionPlane;
use crate::components::DEFAULT_HORIZON;
use crate::geometry::Touching;

/// How predictions are made. A change takes effect on the next tick.
///
/// ```
/// # use bevy_app::App;
/// # use collision_predict::prelude::*;
/// App::new()
///     .add_plugins(CollisionPredictPlugin::default())
///     .insert_resource(PredictionSettings::default().with_horizon(f32::INFINITY));
/// ```
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
#[type_path = "collision_predict::settings"]
pub struct PredictionSettings {
    /// The seconds that bodies without a [`LookAhead`](crate::LookAhead) look ahead: 5 by default.
    /// It may be zero or infinite. A NaN or negative value warns once, and the default is used.
    pub horizon: f32,
    /// Whether an exact touch is a collision. By default it is.
    pub touching: Touching,
    /// The search stops once a tick has more collisions and near misses than this: 1,000,000
    /// by default. Circles and spheres are counted apart.
    /// See [`Predictions::is_truncated`](crate::Predictions::is_truncated).
    pub max_predictions: usize,
    /// Where circles live: in x and y by default.
    #[reflect(default)]
    pub plane: PredictionPlane,
}

/// Their results and messages take some 300 MB.
pub(super) const DEFAULT_LIMIT: usize = 1_000_000;

impl Default for PredictionSettings {
    fn default() -> Self {
        Self {
            horizon: DEFAULT_HORIZON,
            touching: Touching::Collides,
            max_predictions: DEFAULT_LIMIT,
            plane: PredictionPlane::Xy,
        }
    }
}

impl PredictionSettings {
    /// Sets [`horizon`](Self::horizon).
    #[must_use]
    pub const fn with_horizon(self, horizon: f32) -> Self {
        Self { horizon, ..self }
    }

    /// Sets [`touching`](Self::touching).
    #[must_use]
    pub const fn with_touching(self, touching: Touching) -> Self {
        Self { touching, ..self }
    }

    /// Sets [`plane`](Self::plane).
    #[must_use]
    pub const fn with_plane(self, plane: PredictionPlane) -> Self {
        Self { plane, ..self }
    }

    /// Sets [`max_predictions`](Self::max_predictions).
    #[must_use]
    pub const fn with_max_predictions(self, max_predictions: usize) -> Self {
        Self {
            max_predictions,
            ..self
        }
    }
}

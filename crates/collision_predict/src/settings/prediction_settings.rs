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
    /// The seconds in a step of the game's own `v += a·dt; x += v·dt`: zero by default, for true curves.
    ///
    /// Such a game runs ahead of the true curve, by 23 px after 3 s at 980 px/s² and 64 Hz. With this set,
    /// predictions follow the game. A bad value warns once, and the default is used.
    #[reflect(default)]
    pub integration_step: f32,
    /// The seconds that stand in for an infinite horizon when either body of a pair is on a curve: 60 by
    /// default. It must be finite. A bad value warns once, and the default is used.
    #[reflect(default = "default_curve_horizon")]
    pub curve_horizon: f32,
}

/// Several orbits of a game's moon, and further than a player plans.
pub(super) const fn default_curve_horizon() -> f32 {
    60.0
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
            integration_step: 0.0,
            curve_horizon: default_curve_horizon(),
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

    /// Sets [`integration_step`](Self::integration_step).
    #[must_use]
    pub const fn with_integration_step(self, integration_step: f32) -> Self {
        Self {
            integration_step,
            ..self
        }
    }

    /// Sets [`curve_horizon`](Self::curve_horizon).
    #[must_use]
    pub const fn with_curve_horizon(self, curve_horizon: f32) -> Self {
        Self {
            curve_horizon,
            ..self
        }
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

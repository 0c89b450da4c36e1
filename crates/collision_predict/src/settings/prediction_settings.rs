//! The settings that apply to every body.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::{prelude::*, serde::ReflectDeserializeWithRegistry};
use collision_predict_core::{
    geometry::{PredictionPlane, Touching},
    world::{DEFAULT_CONTACTS, DEFAULT_HORIZON, DEFAULT_LIMIT},
};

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
#[reflect(Resource, Default, DeserializeWithRegistry)]
#[non_exhaustive]
#[type_path = "collision_predict::settings"]
pub struct PredictionSettings {
    /// The seconds that bodies without a [`LookAhead`](crate::LookAhead) look ahead: 5 by default.
    /// It may be zero or infinite. A NaN or negative value warns once, and the default is used.
    pub horizon: f32,
    /// Whether an exact touch is a collision. By default it is.
    pub touching: Touching,
    /// The search stops once a tick has more collisions and near misses than this: 1,000,000 by default. 2D and 3D are counted
    /// separately. Unless this is raised above the default, the search also stops at 50,000 plus 32 for each body, which only a
    /// pile of overlapping bodies reaches. See [`Predictions::is_truncated`](crate::Predictions::is_truncated).
    pub max_predictions: usize,
    /// The plane that 2D bodies are in: x and y by default.
    #[reflect(default)]
    pub plane: PredictionPlane,
    /// The length in seconds of a step of the game's own integration, `v += a·dt; x += v·dt` (semi-implicit Euler). A craft
    /// that is moved this way runs ahead of the true curve, by 23 px after 3 s at 980 px/s² and 64 Hz, and predictions allow
    /// for that.
    ///
    /// It is zero by default, and then the plugin learns each craft's step from how that craft moves. Any other value holds
    /// for every craft, from its first tick. A bad value warns once, and the default is used.
    #[reflect(default)]
    pub integration_step: f32,
    /// The horizon in seconds that replaces an infinite horizon when either body of a pair is on a curve or turns.
    ///
    /// It is infinite by default. Then a path with a closed form is followed for ever, and an orbit for three laps: see
    /// [`Predictions::endless_horizon`](crate::Predictions::endless_horizon). A bad value warns once, and the default is used.
    #[reflect(default = "default_curve_horizon")]
    pub curve_horizon: f32,
    /// How many impacts may turn one craft that [`Bounces`](crate::Bounces) or [`Walks`](crate::Walks): 64 by default. Its path
    /// ends at the next, and [`Predictions`](crate::Predictions::is_truncated) or the
    /// [`PredictedPath`](crate::PredictedPath::is_truncated) says so.
    #[reflect(default = "default_max_contacts")]
    pub max_contacts: usize,
    /// Which pairs are reported: all of them by default.
    #[reflect(default)]
    pub scope: PredictionScope,
    /// The lowest corner and the highest of a world that wraps round, as the screen of Asteroids does. An axis wraps if its two
    /// bounds are finite and differ. By default none does. Bounds that are NaN or the wrong way round warn once, and nothing wraps.
    ///
    /// A pair's prediction is then its soonest contact on any lap, and an infinite horizon ends at
    /// [`curve_horizon`](Self::curve_horizon), or after a minute.
    #[reflect(default)]
    pub wrap: [Vec3; 2],
}

/// Which pairs a tick reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default)]
#[non_exhaustive]
#[type_path = "collision_predict::settings"]
pub enum PredictionScope {
    /// Every pair.
    #[default]
    All,
    /// Only the pairs that have a [`Watched`](crate::Watched) body, with the answers that `All` would give them. Every other body
    /// is still an obstacle, still stops shots, and is still seen by questions.
    Watched,
}

collision_predict_core::may_be_endless!(PredictionSettings);

const fn default_curve_horizon() -> f32 {
    f32::INFINITY
}

const fn default_max_contacts() -> usize {
    DEFAULT_CONTACTS
}

impl Default for PredictionSettings {
    fn default() -> Self {
        Self {
            horizon: DEFAULT_HORIZON,
            touching: Touching::Collides,
            max_predictions: DEFAULT_LIMIT,
            plane: PredictionPlane::Xy,
            integration_step: 0.0,
            curve_horizon: default_curve_horizon(),
            max_contacts: DEFAULT_CONTACTS,
            scope: PredictionScope::All,
            wrap: [Vec3::ZERO; 2],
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

    /// Sets [`max_contacts`](Self::max_contacts).
    #[must_use]
    pub const fn with_max_contacts(self, max_contacts: usize) -> Self {
        Self {
            max_contacts,
            ..self
        }
    }

    /// Sets [`scope`](Self::scope).
    #[must_use]
    pub const fn with_scope(self, scope: PredictionScope) -> Self {
        Self { scope, ..self }
    }

    /// Sets [`wrap`](Self::wrap).
    #[must_use]
    pub fn with_wrap(self, min: Vec3, max: Vec3) -> Self {
        // Infinite bounds are stored as zeros, which every format can hold.
        let is_endless = min.cmpeq(Vec3::NEG_INFINITY) | max.cmpeq(Vec3::INFINITY);
        Self {
            wrap: [min, max].map(|corner| Vec3::select(is_endless, Vec3::ZERO, corner)),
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

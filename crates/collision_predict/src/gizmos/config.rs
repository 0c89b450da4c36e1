//! The switches for what is drawn.

use bevy_color::{Color, Mix};
use bevy_gizmos::prelude::*;
use bevy_reflect::prelude::*;

/// The switches for what [`PredictionGizmosPlugin`](crate::PredictionGizmosPlugin) draws. Every part is on by default.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_gizmos::prelude::*;
/// # use collision_predict::prelude::*;
/// fn hide_courses(mut store: ResMut<GizmoConfigStore>) {
///     store.config_mut::<PredictionGizmos>().1.courses = false;
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Reflect, GizmoConfigGroup)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default)
)]
#[reflect(Default)]
#[non_exhaustive]
#[type_path = "collision_predict::gizmos"]
pub struct PredictionGizmos {
    /// The outline of each body.
    pub circles: bool,
    /// An arrow as long as one second of travel.
    pub velocities: bool,
    /// Each body's path as far as its horizon.
    pub courses: bool,
    /// Both bodies of each collision, where they are at the moment of impact.
    pub ghosts: bool,
    /// The contact point of each collision, and the line of its normal.
    pub contacts: bool,
    /// Impacts this many seconds away are yellow, and turn red as they near: 5 by default.
    #[cfg_attr(
        feature = "serde",
        serde(with = "collision_predict_core::support::serde_float")
    )]
    pub calm_time: f32,
    /// At most this many bodies are drawn, and at most this many of the soonest collisions: 2,000 by default. The shapes may have 16
    /// times as many pieces, such as edges or triangles. If there are more, only those in a camera's view are drawn. If even those are too many, one warning says so.
    pub limit: usize,
}

impl Default for PredictionGizmos {
    fn default() -> Self {
        Self {
            circles: true,
            velocities: true,
            courses: true,
            ghosts: true,
            contacts: true,
            calm_time: 5.0,
            limit: 2000,
        }
    }
}

macro_rules! setters {
    ($($setter:ident: $field:ident: $kind:ty),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub const fn $setter(self, $field: $kind) -> Self {
            Self { $field, ..self }
        }
    )*};
}

impl PredictionGizmos {
    setters! {
        with_circles: circles: bool,
        with_velocities: velocities: bool,
        with_courses: courses: bool,
        with_ghosts: ghosts: bool,
        with_contacts: contacts: bool,
        with_calm_time: calm_time: f32,
        with_limit: limit: usize,
    }

    /// The colour of an impact that is `time` seconds away.
    pub(super) fn urgency_color(&self, time: f32) -> Color {
        let calm = if time < self.calm_time {
            time / self.calm_time
        } else {
            1.0
        };
        Color::srgb(1.0, 0.2, 0.2).mix(&Color::srgb(1.0, 0.85, 0.25), calm)
    }
}

//! The settings that apply to every body, such as how far ahead to look.
//!
//! They are all in the [`PredictionSettings`] resource, which a game may change at any time. One of them, the
//! [`PredictionPlane`], lets a 3D game use circles on its ground. To give one body its own horizon, use
//! [`LookAhead`](crate::LookAhead).

mod checked;
mod prediction_settings;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};

use crate::schedule::TickSystems;

pub(crate) use checked::CheckedSettings;
pub use collision_predict_core::geometry::PredictionPlane;
pub use prediction_settings::{PredictionScope, PredictionSettings};

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<PredictionSettings>()
        .init_resource::<CheckedSettings>()
        .register_type::<PredictionSettings>()
        .add_systems(
            schedule,
            checked::check_settings.in_set(TickSystems::Settings),
        );
}

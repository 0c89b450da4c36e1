//! An egui inspector for [`collision_predict`]: the settings, the soonest predictions, what a tick
//! costs, the gizmo switches, and the values of one picked body.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use collision_predict::prelude::*;
//! use collision_predict_egui::PredictionInspectorPlugin;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, CollisionPredictPlugin::default()))
//!     .add_plugins(PredictionInspectorPlugin)
//!     .run();
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Open or close the window, or pick a body | [`PredictionInspector`] |
//! | Put the sections in panels of your own | [`InspectorSections`] |
//! | Edit values that are not in the world | [`body_editor`], [`settings_editor`] |
//!
//! The work in a frame does not grow with the number of bodies or predictions.

mod body;
mod gizmos;
mod number_field;
mod numbers;
mod picked;
mod plugin;
mod sections;
mod settings;
mod state;
mod statistics;
mod table;

pub use crate::{
    body::body_editor, numbers::parse_number, plugin::PredictionInspectorPlugin,
    sections::InspectorSections, settings::settings_editor, state::PredictionInspector,
};

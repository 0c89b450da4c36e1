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
//! | Give your own panels the same number field | [`NumberField`] |
//!
//! It is built on bevy_egui 0.42 for Bevy 0.19, and on 0.43 for Bevy 0.20. It re-exports that as [`bevy_egui`]. A game that uses
//! egui too must use the same version.
//!
//! The work in a frame does not grow with the number of bodies or predictions, except that a click to pick a body tests every
//! body.

mod body;
mod camera;
mod gizmos;
mod motion;
mod number_field;
mod numbers;
mod picked;
mod plugin;
mod pointer;
mod sections;
mod settings;
mod shield;
mod state;
mod statistics;
mod table;
mod typing;
mod version;

pub use bevy_egui;

pub use crate::{
    body::body_editor,
    number_field::NumberField,
    numbers::{format_count, format_number, parse_number},
    plugin::PredictionInspectorPlugin,
    sections::InspectorSections,
    settings::settings_editor,
    state::PredictionInspector,
};

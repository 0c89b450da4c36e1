//! The Inspector page.
//!
//! The entities only mirror the flight, so an edit of a component would be overwritten on the next frame. The page therefore
//! edits the picked body's values in the set-up, and shows its components read-only.

use bevy::prelude::*;
use bevy_egui::egui;
use collision_predict_egui::InspectorSections;

use super::panels::bodies;
use crate::tuning::Flight;
use crate::tuning::simulation::bodies::Moon;

/// Shows the page.
pub fn show(
    ui: &mut egui::Ui,
    sections: &mut InspectorSections,
    flight: &mut Flight,
    moons: &Query<(&Name, Option<&Moon>)>,
) {
    let heading = |text| egui::CollapsingHeader::new(text).default_open(true);
    sections.statistics(ui);
    heading("Picked body").show(ui, |ui| {
        let Some((name, moon)) = sections.picked().and_then(|entity| moons.get(entity).ok()) else {
            return sections.picked_body(ui);
        };
        ui.strong(format!("{name}, at the start"));
        ui.push_id(name.as_str(), |ui| match moon {
            Some(&Moon(index)) => bodies::moon_fields(ui, flight, index),
            None => bodies::ship_fields(ui, flight),
        });
        ui.collapsing("Its components now", |ui| {
            ui.weak("The scene sets these on every frame, from the fields above.");
            ui.add_enabled_ui(false, |ui| sections.picked_body(ui));
        });
    });
    heading("Settings").show(ui, |ui| sections.settings(ui));
    heading("Gizmos").show(ui, |ui| sections.gizmos(ui));
    heading("Soonest collisions").show(ui, |ui| sections.table(ui));
}

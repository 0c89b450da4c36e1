//! The Ship, Moon and Prediction panels.

use bevy::math::{DVec2, Vec2};
use bevy_egui::egui::{self, RichText};
use collision_predict::prelude::*;
use collision_predict_egui::{body_editor, settings_editor};

use crate::camera::View;
use crate::tuning::Flight;
use crate::ui::theme;

/// The radius of a new moon on the screen.
const NEW_MOON_POINTS: f64 = 44.0;

/// Shows the Ship panel.
pub fn ship(ui: &mut egui::Ui, flight: &mut Flight) {
    theme::heading(ui, "Ship");
    let edited = body_fields(ui, "Ship", flight.now().ship, flight);
    flight.set_ship(edited);
}

/// Shows the Moon panel, for the selected moon.
pub fn moon(ui: &mut egui::Ui, flight: &mut Flight, view: &View) {
    ui.horizontal(|ui| {
        theme::heading(ui, "Moon");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if ui
                .add_enabled(flight.selected().is_some(), egui::Button::new("Remove"))
                .clicked()
            {
                flight.remove_moon();
            }
            if ui.button("Add").clicked() {
                flight.add_moon(new_moon(flight, view));
            }
        });
    });
    ui.scope(|ui| moon_chooser(ui, flight));
    match flight.selected() {
        Some((index, moon)) => {
            let edited = body_fields(ui, "Moon", moon, flight);
            flight.set_moon(index, edited);
        }
        None => {
            ui.label(RichText::new("Add a moon to aim at.").color(theme::MUTED));
        }
    }
}

/// Shows the Prediction panel.
pub fn prediction(ui: &mut egui::Ui, flight: &mut Flight) {
    theme::heading(ui, "Prediction");
    let mut settings = PredictionSettings::default()
        .with_horizon(flight.now().horizon)
        .with_touching(flight.now().touching);
    settings_editor(ui, &mut settings);
    flight.set_prediction(settings.horizon, settings.touching);
}

fn moon_chooser(ui: &mut egui::Ui, flight: &mut Flight) {
    let count = flight.now().moons.len();
    let Some((index, _)) = flight.selected().filter(|_| count > 1) else {
        return;
    };
    ui.horizontal(|ui| {
        if ui.button("Previous").clicked() {
            flight.select((index + count - 1) % count);
        }
        if ui.button("Next").clicked() {
            flight.select((index + 1) % count);
        }
        ui.label(format!("{} of {count}", index + 1));
    });
}

/// Shows the fields of one body, and returns it as edited.
fn body_fields(ui: &mut egui::Ui, owner: &str, mut body: Body, flight: &mut Flight) -> Body {
    // A position that kept moving would overwrite what is being typed.
    if body_editor(ui, owner, &mut body) {
        flight.pause();
    }
    body
}

/// A still moon, at whichever of a ring of places in sight has the most room.
fn new_moon(flight: &Flight, view: &View) -> Body {
    let scenario = flight.now();
    let room = |place: &DVec2| {
        let gap = |body: &Body| place.distance(body.position.into()) - f64::from(body.radius);
        scenario
            .moons
            .iter()
            .map(gap)
            .fold(gap(&scenario.ship), f64::min)
    };
    let ring = f64::from(view.area.size().min_elem()) * 0.32 * view.scale();
    let place = (0..24)
        .map(|step| view.centre() + DVec2::from_angle(f64::from(step * 15).to_radians()) * ring)
        .max_by(|a, b| room(a).total_cmp(&room(b)))
        .unwrap_or_default();
    Body::new(
        Vec2::new(view.snap(place.x), view.snap(place.y)),
        Vec2::ZERO,
        view.snap(NEW_MOON_POINTS * view.scale()),
    )
}

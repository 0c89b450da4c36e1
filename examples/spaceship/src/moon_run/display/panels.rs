//! The top bar, and the panels that tune the level while it is flown.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::str::FromStr;

use bevy::prelude::*;
use bevy_egui::egui::{self, emath::Numeric};
use collision_predict::prelude::*;
use collision_predict_egui::NumberField;

use super::Switches;
use crate::app::scene::GivenHorizon;
use crate::moon_run::simulation::level::{LEVEL_COUNT, Level};
use crate::moon_run::simulation::run::{Phase, Run};
use crate::moon_run::simulation::ship::Controls;
use crate::ui::{layout, theme};

const LOOK_AHEADS: RangeInclusive<f32> = 0.0..=8.0;

/// Keeps the plugin's horizon equal to the ship's look-ahead. Only the ship looks ahead in this scene, so editing the horizon
/// in the inspector changes the look-ahead.
pub fn share_horizon(
    mut level: ResMut<Level>,
    mut settings: ResMut<PredictionSettings>,
    mut given: ResMut<GivenHorizon>,
) {
    let seconds = given.share(&mut settings, level.ship.look_ahead, LOOK_AHEADS);
    level
        .reborrow()
        .map_unchanged(|level| &mut level.ship.look_ahead)
        .set_if_neq(seconds);
}

/// Shows the level buttons and the checkboxes in the top bar.
pub fn top_bar(
    ui: &mut egui::Ui,
    level: &Level,
    run: &mut Run,
    controls: &mut Controls,
    switches: &mut Switches,
) {
    ui.label("Level");
    for number in 1..=LEVEL_COUNT {
        let button = egui::Button::new(number.to_string()).selected(level.number == number);
        if ui.add(button).clicked() {
            run.open_level(number);
        }
    }
    if ui.button("Restart").clicked() {
        run.restart = Some(Phase::Flying);
    }
    ui.add_space(16.0);
    if ui.checkbox(&mut controls.autopilot, "Autopilot").changed() {
        controls.burn = Vec2::ZERO;
        run.set_off();
    }
    ui.checkbox(&mut switches.still_rocks, "If rocks stood still")
        .on_hover_text("Also show what a prediction says if it ignores how the rocks move, as a shape cast does");
    ui.checkbox(&mut switches.panels, "Panels");
}

/// Shows a slider for each number in the level.
pub fn tuning(ui: &mut egui::Ui, level: &mut Level, run: &mut Run) {
    layout::scrolling(ui, "level", |ui| {
        ui.spacing_mut().slider_width = 72.0;
        let Level {
            ship,
            station,
            moon,
            debris,
            seed,
            ..
        } = level;
        section(ui, "Ship", |ui| {
            slider(ui, "Radius", &mut ship.radius, 6.0..=60.0);
            slider(ui, "Thrust", &mut ship.thrust, 20.0..=600.0);
            slider(ui, "Top speed", &mut ship.top_speed, 50.0..=500.0);
            slider(ui, "Tank", &mut ship.tank, 100.0..=3000.0);
            slider(ui, "Hull", &mut ship.hull, 1..=9);
            slider(ui, "Shots", &mut ship.shots, 0..=12);
            slider(ui, "Look ahead", &mut ship.look_ahead, LOOK_AHEADS);
        });
        if let Some(station) = station {
            section(ui, "Station", |ui| {
                slider(ui, "Distance", &mut station.distance, 800.0..=3000.0);
                slider(ui, "Radius", &mut station.radius, 120.0..=500.0);
                slider(ui, "Gates", &mut station.gates, 1..=8);
                slider(ui, "Spin", &mut station.spin, -1.5..=1.5);
                slider(ui, "Reserve", &mut station.reserve, 0.0..=600.0);
            });
        }
        section(ui, "Moon", |ui| {
            slider(ui, "Distance", &mut moon.distance, 2000.0..=20_000.0);
            slider(ui, "Radius", &mut moon.radius, 60.0..=600.0);
            slider(ui, "Gravity", &mut moon.gravity, 0.0..=150.0);
            slider(ui, "Safe speed", &mut moon.safe_speed, 5.0..=150.0);
        });
        if let Some(canyon) = &mut moon.canyon {
            section(ui, "Canyon", |ui| {
                slider(ui, "Width", &mut canyon.width, 60.0..=400.0);
                slider(ui, "Depth", &mut canyon.depth, 40.0..=500.0);
            });
        }
        section(ui, "Debris", |ui| {
            slider(ui, "Rocks", &mut debris.rocks, 0..=3000);
            slider(ui, "Belts", &mut debris.belts, 1..=20);
            slider(ui, "Size", &mut debris.size, 10.0..=120.0);
            slider(ui, "Speed", &mut debris.speed, 0.0..=400.0);
            slider(ui, "Graze gap", &mut debris.graze_gap, 10.0..=150.0);
            slider(ui, "Graze fuel", &mut debris.graze_fuel, 0.0..=300.0);
            if slider(ui, "Seed", seed, 0..=999) {
                run.restart = Some(Phase::Briefing);
            }
        });
        if ui.button("Reset the level").clicked() {
            *level = Level::built_in(level.number);
            run.restart = Some(Phase::Briefing);
        }
    });
}

fn section(ui: &mut egui::Ui, title: &str, rows: impl FnOnce(&mut egui::Ui)) {
    theme::heading(ui, title);
    egui::Grid::new(title).min_col_width(72.0).show(ui, rows);
    ui.separator();
}

/// Shows a row with a name and a slider. Returns whether the value changed.
fn slider<T: Numeric + FromStr + Debug>(
    ui: &mut egui::Ui,
    name: &str,
    value: &mut T,
    range: RangeInclusive<T>,
) -> bool {
    ui.label(name);
    let field = ui.add(
        NumberField::new(name, value)
            .with_range(range)
            .with_slider(),
    );
    ui.end_row();
    field.changed()
}

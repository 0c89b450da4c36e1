//! The top bar: the scenes, play, pause, step, reset and the time scale.

use bevy_egui::egui::{self, RichText};
use collision_predict_egui::parse_number;

use crate::tuning::Flight;
use crate::ui::scene_tabs;
use crate::{Scene, numbers};

/// Shows the bar. Returns the scene that was asked for.
pub fn show(ui: &mut egui::Ui, flight: &mut Flight, inspecting: &mut bool) -> Option<Scene> {
    ui.horizontal(|ui| {
        let next_scene = scene_tabs(ui, Scene::Tuning);
        ui.add_space(24.0);

        let action = match flight.crash() {
            Some(_) => "Replay",
            None if flight.is_playing() => "Pause",
            None => "Play",
        };
        let play = egui::Button::new(RichText::new(action).strong())
            .fill(ui.visuals().selection.bg_fill)
            .min_size(egui::vec2(72.0, 0.0));
        if ui.add(play).clicked() {
            flight.toggle();
        }
        if ui
            .add_enabled(flight.crash().is_none(), egui::Button::new("Step"))
            .clicked()
        {
            flight.step();
        }
        if ui.button("Reset").clicked() {
            flight.reset();
        }
        if ui.button("Fit view").clicked() {
            flight.wants_framing = true;
        }
        ui.add_space(16.0);

        let label = ui.label("Time scale");
        let slider = egui::Slider::new(&mut flight.time_scale, 0.05..=20.0)
            .logarithmic(true)
            .max_decimals(2)
            .suffix("×")
            .custom_parser(|text| parse_number(text).ok().map(f64::from));
        ui.add(slider).labelled_by(label.id);
        ui.add_space(16.0);
        ui.monospace(format!("t = {}", numbers::seconds(flight.clock(), 2)));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if ui
                .add(egui::Button::new("Inspector (I)").selected(*inspecting))
                .clicked()
            {
                *inspecting = !*inspecting;
            }
        });
        next_scene
    })
    .inner
}

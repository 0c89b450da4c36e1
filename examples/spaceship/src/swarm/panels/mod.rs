//! The layout of the window. The panels work on plain data, so tests drive them with no renderer.

mod playfield;
mod plots;
mod settings;
#[cfg(test)]
mod tests;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, RichText};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::clock::Clock;
use super::controls::{Controls, HINTS};
use super::history::History;
use super::picture::Lens;
use super::population::Arena;
use crate::Scene;
use crate::camera::View;
use crate::ui::{self, theme, theme::fixed};

/// Below this pace, the top bar owns up to slow motion.
const FULL_PACE: f32 = 0.95;

/// Shows the panels while the scene runs.
pub fn plugin(app: &mut App) {
    app.add_systems(
        EguiPrimaryContextPass,
        show_panels.run_if(in_state(Scene::Swarm)),
    );
}

/// Everything that the panels show or change.
#[derive(SystemParam)]
struct Panels<'w> {
    arena: Res<'w, Arena>,
    clock: Res<'w, Clock>,
    history: Res<'w, History>,
    controls: ResMut<'w, Controls>,
    lens: ResMut<'w, Lens>,
    view: ResMut<'w, View>,
    next_scene: ResMut<'w, NextState<Scene>>,
}

fn show_panels(mut contexts: EguiContexts, mut panels: Panels) -> Result {
    panels.show(&mut ui::root(contexts.ctx_mut()?));
    Ok(())
}

impl Panels<'_> {
    fn show(&mut self, ui: &mut egui::Ui) {
        self.view.window = ui.max_rect();
        fixed(egui::Panel::top("swarm bar")).show(ui, |ui| ui.horizontal(|ui| self.top_bar(ui)));
        fixed(egui::Panel::bottom("swarm keys")).show(ui, |ui| theme::key_hints(ui, &HINTS));
        fixed(egui::Panel::left("swarm controls"))
            .exact_size((ui.available_width() * 0.22).max(310.0))
            .show(ui, |ui| {
                settings::show(ui, &mut self.controls);
                ui.separator();
                plots::show(ui, &self.history);
            });
        playfield::show(
            ui,
            &self.arena,
            &mut self.controls,
            &mut self.view,
            &mut self.lens,
        );
    }

    fn top_bar(&mut self, ui: &mut egui::Ui) {
        if let Some(scene) = ui::scene_tabs(ui, Scene::Swarm) {
            self.next_scene.set(scene);
        }
        ui.add_space(24.0);
        let paused = self.controls.paused;
        let play = egui::Button::new(RichText::new(if paused { "Play" } else { "Pause" }).strong())
            .fill(ui.visuals().selection.bg_fill)
            .min_size(egui::vec2(72.0, 0.0));
        self.controls.paused ^= ui.add(play).clicked();
        self.controls.view_fits |= ui.button("Fit view").clicked();
        ui.add_space(16.0);
        ui.label(if self.controls.everyone_dodges {
            "Threatened bodies now swerve. Watch the red line fall."
        } else {
            "Yellow bodies are about to collide. Press D to let them dodge."
        });

        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let pace = self.clock.pace();
            if pace < FULL_PACE && !paused {
                ui.colored_label(theme::CAUTION, format!("Slow motion {pace:.2}×"))
                    .on_hover_text(
                        "Frames are slow, so time passes slowly and no tick is skipped.",
                    );
            } else if self.clock.frame_time > 0.0 {
                ui.weak(format!("{:.0} frames/s", self.clock.frame_time.recip()));
            }
        });
    }
}

/// A whole number with its thousands set apart, as in `100 000`. A comma is a decimal mark here.
fn grouped(number: f64) -> String {
    let mut digits = format!("{number:.0}");
    for end in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(end, ' ');
    }
    digits
}

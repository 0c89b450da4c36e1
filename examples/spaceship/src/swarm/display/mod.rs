//! Draws the swarm scene: the panels, and one picture of all the bodies.

mod canvas;
mod picture;
mod playfield;
mod plots;
mod settings;
#[cfg(test)]
mod tests;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use collision_predict::prelude::*;

use self::picture::Lens;
use crate::Scene;
use crate::graphics::camera::View;
use crate::swarm::simulation::clock::Clock;
use crate::swarm::simulation::controls::{Controls, HINTS};
use crate::swarm::simulation::history::History;
use crate::swarm::simulation::population::Arena;
use crate::ui::pages::{self, Pages};
use crate::ui::{layout, theme};

/// Below this pace, the top bar says that the scene is in slow motion.
const FULL_PACE: f32 = 0.95;

/// Draws the scene while it runs.
pub fn plugin(app: &mut App) {
    app.add_plugins(picture::plugin).add_systems(
        EguiPrimaryContextPass,
        show_panels.run_if(in_state(Scene::Swarm)),
    );
}

/// Everything that the panels show or change.
#[derive(SystemParam)]
struct Panels<'w, 's> {
    arena: ResMut<'w, Arena>,
    bodies: Query<'w, 's, &'static Steering>,
    clock: Res<'w, Clock>,
    history: Res<'w, History>,
    predictions: Res<'w, Predictions>,
    controls: ResMut<'w, Controls>,
    lens: ResMut<'w, Lens>,
    view: ResMut<'w, View>,
    next_scene: ResMut<'w, NextState<Scene>>,
    pages: Pages<'w, 's>,
}

fn show_panels(mut contexts: EguiContexts, mut panels: Panels) -> Result {
    panels.show(&mut layout::root(contexts.ctx_mut()?));
    Ok(())
}

impl Panels<'_, '_> {
    fn show(&mut self, ui: &mut egui::Ui) {
        self.view.window = ui.max_rect();
        if let Some(scene) = layout::top_bar(ui, Scene::Swarm, |ui| self.top_bar(ui)) {
            self.next_scene.set(scene);
        }
        layout::key_bar(ui, &HINTS);
        self.pages.read_keys(ui);
        let least = if self.pages.is_shared() {
            pages::WIDE
        } else {
            310.0
        };
        let width = (ui.available_width() * 0.22).max(least);
        let own = |ui: &mut egui::Ui| {
            let room = ui.available_height();
            layout::scrolling(ui, "swarm", |ui| {
                let top = ui.cursor().top();
                settings::show(ui, &mut self.controls);
                ui.separator();
                plots::show(ui, &self.history, room - (ui.cursor().top() - top));
            });
        };
        layout::beside_or_below(ui, egui::Panel::left("swarm controls"), width)
            .show(ui, |ui| self.pages.show(ui, "Controls", own));
        playfield::show(
            ui,
            &mut self.arena,
            &mut self.controls,
            &mut self.view,
            &mut self.lens,
        );
        self.pages.pick_in(ui, &self.view);
    }

    /// What the top bar says about the scene.
    fn hint(&self) -> String {
        let count = |status: SteeringStatus| {
            self.bodies
                .iter()
                .filter(|body| body.status() == status)
                .count()
        };
        if self.predictions.is_truncated() {
            "The plugin stopped at its limit, so some collisions are missing.".into()
        } else if !self.controls.everyone_dodges {
            "Yellow bodies are about to collide. Press D to let them dodge.".into()
        } else if self.arena.order.is_none() {
            "Green bodies are giving way. Press L for another layout.".into()
        } else if 2 * count(SteeringStatus::Blocked) > self.arena.count() {
            "There is no way to that place. Click somewhere else.".into()
        } else {
            format!(
                "Click to send everyone there. {} of {} have arrived.",
                count(SteeringStatus::Arrived),
                self.arena.count()
            )
        }
    }

    fn top_bar(&mut self, ui: &mut egui::Ui) {
        let paused = self.controls.paused;
        let action = if paused { "Play" } else { "Pause" };
        self.controls.paused ^= theme::main_button(ui, action).clicked();
        self.controls.view_fits |= ui.button("Fit view").clicked();
        ui.add_space(16.0);
        ui.add(egui::Label::new(self.hint()).extend());

        let pace = self.clock.pace();
        if pace < FULL_PACE && !paused {
            let text = egui::RichText::new(format!("Slow motion {pace:.2}×")).color(theme::CAUTION);
            ui.add(egui::Label::new(text).extend())
                .on_hover_text("Frames are slow, so time passes slowly and no tick is skipped.");
        } else if self.clock.frame_time > 0.0 {
            let text = format!("{:.0} frames/s", self.clock.frame_time.recip());
            ui.add(egui::Label::new(egui::RichText::new(text).weak()).extend());
        }
    }
}

//! The layout of the window. The panels work on plain data, so tests drive them with no renderer.

mod bodies;
mod plot;
mod scenarios;
#[cfg(test)]
mod tests;
mod transport;
mod working;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use collision_predict_egui::PredictionInspector;

use super::outlook::Outlook;
use super::playfield::Playfield;
use super::{Flight, keys};
use crate::Scene;
use crate::camera::View;
use crate::ui::{self, theme, theme::fixed};

/// Shows the panels while the scene runs.
pub fn plugin(app: &mut App) {
    app.init_resource::<Panels>().add_systems(
        EguiPrimaryContextPass,
        show_panels.run_if(in_state(Scene::Tuning)),
    );
}

/// What the interface remembers between frames.
#[derive(Resource, Default)]
struct Panels {
    scenarios: scenarios::ScenarioPanel,
    playfield: Playfield,
}

fn show_panels(
    mut contexts: EguiContexts,
    mut panels: ResMut<Panels>,
    mut flight: ResMut<Flight>,
    mut view: ResMut<View>,
    mut inspector: ResMut<PredictionInspector>,
    outlook: Res<Outlook>,
    mut next_scene: ResMut<NextState<Scene>>,
) -> Result {
    let mut root = ui::root(contexts.ctx_mut()?);
    let clicked = panels.show(
        &mut root,
        &mut flight,
        &outlook,
        &mut view,
        &mut inspector.open,
    );
    if let Some(scene) = clicked {
        next_scene.set(scene);
    }
    Ok(())
}

impl Panels {
    /// Returns the scene that was asked for.
    fn show(
        &mut self,
        ui: &mut egui::Ui,
        flight: &mut Flight,
        outlook: &Outlook,
        view: &mut View,
        inspecting: &mut bool,
    ) -> Option<Scene> {
        view.window = ui.max_rect();
        let top = fixed(egui::Panel::top("transport"))
            .show(ui, |ui| transport::show(ui, flight, inspecting));
        fixed(egui::Panel::bottom("keys")).show(ui, |ui| theme::key_hints(ui, &keys::HINTS));
        fixed(egui::Panel::left("controls"))
            .exact_size(256.0)
            .show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| {
                        bodies::ship(ui, flight);
                        ui.separator();
                        bodies::moon(ui, flight, view);
                        ui.separator();
                        bodies::prediction(ui, flight);
                        ui.separator();
                        self.scenarios.show(ui, flight);
                    });
            });
        fixed(egui::Panel::right("explanation"))
            .exact_size(376.0)
            .show(ui, |ui| {
                let selected = outlook.selected.as_ref();
                if let Some(assessment) = selected {
                    egui::Panel::bottom("plot")
                        .frame(egui::Frame::NONE)
                        .resizable(false)
                        .exact_size(ui.available_height() * 0.3)
                        .show(ui, |ui| plot::show(ui, assessment));
                }
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| working::show(ui, selected));
            });
        self.playfield.show(ui, flight, outlook, view);
        top.inner
    }
}

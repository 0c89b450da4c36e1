//! The parts of the egui interface that every scene shares.

pub mod input_guard;
pub mod theme;

use bevy::prelude::*;
use bevy_egui::{EguiPlugin, egui};
use egui_plot::{GridInput, GridMark};

use crate::Scene;

/// Adds egui, its theme and the keyboard guard.
pub fn plugin(app: &mut App) {
    app.add_plugins((EguiPlugin::default(), theme::plugin, input_guard::plugin));
}

/// A tab for each scene, for the left end of a top bar. Returns the other scene that was clicked.
pub fn scene_tabs(ui: &mut egui::Ui, current: Scene) -> Option<Scene> {
    let mut clicked = None;
    for scene in Scene::ALL {
        let showing = scene == current;
        let colour = if showing { theme::ACCENT } else { theme::TEXT };
        let title = egui::RichText::new(scene.title()).heading().color(colour);
        let tab = ui.add(egui::Button::new(title).frame_when_inactive(false));
        let rule = if showing { colour } else { theme::RULE };
        ui.painter()
            .hline(tab.rect.x_range(), tab.rect.bottom() + 2.0, (2.0, rule));
        if tab.clicked() && !showing {
            clicked = Some(scene);
        }
    }
    clicked
}

/// A `Ui` that fills the window, for a scene to put its panels in.
pub fn root(context: &egui::Context) -> egui::Ui {
    let builder = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.viewport_rect());
    egui::Ui::new(context.clone(), "root".into(), builder)
}

/// Round numbers within a range, at most six of them, for the grid of a plot.
pub fn round_marks(
    GridInput {
        bounds: (low, high),
        ..
    }: GridInput,
) -> Vec<GridMark> {
    let least_step = (high - low) / 5.0;
    let unit = 10_f64.powf(least_step.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|multiple| multiple * unit);
    let step_size = steps
        .into_iter()
        .find(|step| *step >= least_step)
        .unwrap_or(10.0 * unit);
    (0..6)
        .map(|count| ((low / step_size).ceil() + f64::from(count)) * step_size)
        .filter(|value| *value <= high)
        .map(|value| GridMark { value, step_size })
        .collect()
}

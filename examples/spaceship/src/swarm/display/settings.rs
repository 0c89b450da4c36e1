//! The swarm's controls: the layout buttons, the sliders and the switch for dodging.

use bevy_egui::egui::{self, RichText};
use collision_predict_egui::NumberField;

use crate::swarm::simulation::controls::{COUNTS, Controls, HORIZONS};
use crate::swarm::simulation::layouts::Layout;
use crate::ui::theme;

const LABEL_WIDTH: f32 = 58.0;
const VALUE_WIDTH: f32 = 86.0;

/// Shows the controls.
pub fn show(ui: &mut egui::Ui, controls: &mut Controls) {
    row(
        ui,
        "Layout",
        "Where the bodies start, and where they go.",
        |ui: &mut egui::Ui| {
            let buttons = ui.horizontal(|ui| {
                for layout in Layout::ALL {
                    if ui
                        .selectable_label(controls.layout == layout, layout.title())
                        .clicked()
                    {
                        controls.choose(layout);
                    }
                }
            });
            buttons.response
        },
    );
    let count = NumberField::new("Number of bodies", &mut controls.count).with_range(COUNTS);
    let help = "The arena grows with the count.";
    row(ui, "Bodies", help, count.with_logarithmic_slider());

    let curving = NumberField::new("Share that curves", &mut controls.curving_percent);
    let curving = curving.with_range(0.0..=100.0).with_unit("%");
    let help = "The share that flies curves. They cost more to predict, and can defy a prediction.";
    ui.add_enabled_ui(controls.layout == Layout::Field, |ui| {
        row(ui, "Curving", help, curving.with_slider())
    });

    let horizon = NumberField::new("Horizon seconds", &mut controls.horizon);
    let horizon = horizon.with_range(HORIZONS).with_unit(" s");
    let help = "How far ahead the prediction looks.";
    row(ui, "Horizon", help, horizon.with_logarithmic_slider());

    ui.add_space(4.0);
    let (state, fill) = if controls.everyone_dodges {
        ("on", theme::SAFE.gamma_multiply(0.45))
    } else {
        ("off", ui.visuals().selection.bg_fill)
    };
    let text = RichText::new(format!("Everyone dodges: {state}"));
    let switch = egui::Button::new(text.heading().strong()).fill(fill);
    controls.everyone_dodges ^= ui.add_sized([ui.available_width(), 30.0], switch).clicked();
    ui.add_space(2.0);
}

fn row(ui: &mut egui::Ui, name: &str, help: &str, field: impl egui::Widget) {
    ui.horizontal(|ui| {
        let label = ui.label(name).on_hover_text(help);
        ui.add_space(LABEL_WIDTH - label.rect.width());
        ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH;
        ui.add(field);
    });
}

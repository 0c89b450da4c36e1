//! The sliders and the switch.

use bevy_egui::egui::{self, RichText};
use collision_predict_egui::parse_number;

use super::grouped;
use crate::swarm::controls::{COUNTS, Controls};
use crate::ui::theme;

const LABEL_WIDTH: f32 = 58.0;
const VALUE_WIDTH: f32 = 66.0;

/// Shows the controls.
pub fn show(ui: &mut egui::Ui, controls: &mut Controls) {
    theme::heading(ui, "Swarm");
    let count = egui::Slider::new(&mut controls.count, COUNTS)
        .logarithmic(true)
        .custom_formatter(|count, _| grouped(count));
    row(ui, "Bodies", "The arena grows with the count.", count);

    let steering = egui::Slider::new(&mut controls.steering_percent, 0.0..=100.0)
        .max_decimals(0)
        .suffix("%");
    let help = "The share that flies curves. They cost more to predict, and can defy a prediction.";
    row(ui, "Steering", help, steering);

    let horizon = egui::Slider::new(&mut controls.horizon, 0.1..=5.0)
        .logarithmic(true)
        .fixed_decimals(1)
        .suffix(" s");
    row(
        ui,
        "Horizon",
        "How far ahead the prediction looks.",
        horizon,
    );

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

fn row(ui: &mut egui::Ui, name: &str, help: &str, slider: egui::Slider) {
    ui.horizontal(|ui| {
        let label = ui.label(name).on_hover_text(help);
        ui.add_space(LABEL_WIDTH - label.rect.width());
        ui.spacing_mut().interact_size.x = VALUE_WIDTH;
        ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH - 8.0;
        let slider = slider
            .update_while_editing(false)
            .custom_parser(|text| parse_number(&text.replace(' ', "")).ok().map(f64::from));
        ui.add(slider).labelled_by(label.id);
    });
}

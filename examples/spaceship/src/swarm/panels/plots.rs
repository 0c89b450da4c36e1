//! The live plots: what the prediction costs, and what it foresaw beside what happened.

use bevy_egui::egui::{self, Color32, RichText};
use egui_plot::{AxisHints, Line, Plot, PlotBounds};

use super::grouped;
use crate::numbers::{fixed, short};
use crate::swarm::history::{History, SPAN, Sample};
use crate::swarm::picture::{STRUCK, THREATENED};
use crate::ui::{round_marks, theme};

/// The fewest seconds that a plot shows.
const SHORTEST_SPAN: f64 = 3.0;

/// A colour, and the measurement that is drawn in it.
type Series = (Color32, fn(&Sample) -> f64);

/// Fills the rest of the panel with the latest figures and their plots.
pub fn show(ui: &mut egui::Ui, history: &History) {
    let latest = history.latest();
    theme::heading(ui, "Collisions");
    let predicted = grouped(latest.predicted);
    figure(ui, THREATENED, predicted, "predicted within the horizon");
    let actual = grouped(latest.actual_rate);
    figure(ui, STRUCK, actual, "actual, each second");
    let counts: [Series; 2] = [
        (THREATENED, |sample| sample.predicted),
        (STRUCK, |sample| sample.actual_rate),
    ];
    let height = (ui.available_height() - 70.0) * 0.55;
    plot(ui, "collisions", height, history, &counts);

    ui.separator();
    theme::heading(ui, "Cost of predicting");
    let decimals = if latest.milliseconds < 10.0 { 2 } else { 1 };
    let cost = format!("{} ms", fixed(latest.milliseconds, decimals));
    figure(ui, theme::ACCENT, cost, "a tick, for all the bodies");
    let times: [Series; 1] = [(theme::ACCENT, |sample| sample.milliseconds)];
    plot(ui, "cost", ui.available_height(), history, &times);
}

fn figure(ui: &mut egui::Ui, colour: Color32, value: String, meaning: &str) {
    ui.horizontal(|ui| {
        let value = ui.label(RichText::new(value).size(20.0).color(colour));
        // The words stay put while the number changes.
        ui.add_space((88.0 - value.rect.width()).max(0.0));
        ui.label(meaning);
    });
}

fn plot(ui: &mut egui::Ui, name: &str, height: f32, history: &History, series: &[Series]) {
    let now = history.latest().time;
    // A short history still fills the plot, which matters most in slow motion.
    let span = now.clamp(SHORTEST_SPAN, SPAN);
    let values = series
        .iter()
        .flat_map(|(_, value)| history.samples.iter().map(value));
    let top = 1.1 * values.fold(0.1, f64::max);
    let time_axis = AxisHints::new_x()
        .label_spacing(10.0..=20.0)
        .formatter(|mark, _| match mark.value {
            0.0 => "now".to_owned(),
            ago => format!("{} s", short(ago, 0)),
        });
    let value_axis = AxisHints::new_y()
        .label_spacing(8.0..=12.0)
        .min_thickness(52.0)
        .formatter(|mark, _| match mark.value {
            large @ 1000.0.. => grouped(large),
            small => short(small, 2),
        });
    Plot::new(name)
        .height(height.max(1.0))
        .min_size(egui::Vec2::splat(1.0))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .grid_color(theme::MUTED.gamma_multiply(0.35))
        .x_grid_spacer(round_marks)
        .y_grid_spacer(round_marks)
        .custom_x_axes(vec![time_axis])
        .custom_y_axes(vec![value_axis])
        .show(ui, |plot| {
            let (min, max) = ([-span, -0.06 * top], [0.07 * span, top]);
            plot.set_plot_bounds(PlotBounds::from_min_max(min, max));
            for &(colour, value) in series {
                let samples = history.samples.iter();
                let points = samples.map(|sample| [sample.time - now, value(sample)]);
                let line = Line::new(name, points.collect::<Vec<_>>());
                plot.line(line.color(colour).width(2.0_f32).fill(0.0_f32));
            }
        });
}

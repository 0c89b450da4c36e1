//! The live plots: what the prediction costs, and what it foresaw beside what happened.

use bevy_egui::egui::{self, Color32, RichText};
use collision_predict_egui::format_count;
use egui_plot::{Line, PlotBounds};

use super::picture::{STRUCK, THREATENED};
use crate::swarm::simulation::history::{History, SPAN, Sample};
use crate::ui::numbers::{fixed, short};
use crate::ui::theme;

/// The fewest seconds that a plot shows.
const SHORTEST_SPAN: f64 = 3.0;
/// The height of the headings and figures around the plots.
const WORDS_HEIGHT: f32 = 152.0;
const LEAST_PLOT_HEIGHT: f32 = 80.0;

/// A colour, and the measurement that is drawn in it.
type Series = (Color32, fn(&Sample) -> f64);

/// Shows the latest figures and their plots, in this height if that is enough to read them.
pub fn show(ui: &mut egui::Ui, history: &History, height: f32) {
    let latest = history.paused.unwrap_or(history.latest());
    let plot_height = ((height - WORDS_HEIGHT) / 2.0).max(LEAST_PLOT_HEIGHT);
    let grouped = |count: f64| format_count(count.round() as u64);
    theme::heading(ui, "Collisions");
    let predicted = grouped(latest.predicted);
    figure(ui, THREATENED, predicted, "predicted within the horizon");
    let actual = history
        .paused
        .map_or_else(|| grouped(latest.actual_rate), |_| "–".to_owned());
    figure(ui, STRUCK, actual, "actual, each second");
    let counts: [Series; 2] = [
        (THREATENED, |sample| sample.predicted),
        (STRUCK, |sample| sample.actual_rate),
    ];
    plot(ui, "collisions", plot_height, history, &counts);

    ui.separator();
    theme::heading(ui, "Cost of predicting");
    let decimals = if latest.milliseconds < 10.0 { 2 } else { 1 };
    let cost = format!("{} ms", fixed(latest.milliseconds, decimals));
    figure(ui, theme::ACCENT, cost, "a tick, for all the bodies");
    let times: [Series; 1] = [(theme::ACCENT, |sample| sample.milliseconds)];
    plot(ui, "cost", plot_height, history, &times);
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
    let time_label = |time| match time {
        0.0 => "now".to_owned(),
        ago => format!("{} s", short(ago, 0)),
    };
    crate::ui::plot::against_time(name, time_label)
        .height(height)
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

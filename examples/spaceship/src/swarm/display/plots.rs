//! The live plots: the cost of a tick, and the predicted collisions beside the actual ones.

use bevy_egui::egui::{self, Color32, RichText};
use collision_predict_egui::format_count;
use egui_plot::{Line, PlotBounds};

use super::picture::{CURVING, DODGED, STRUCK, THREATENED};
use crate::swarm::simulation::history::{History, SPAN, Sample};
use crate::ui::numbers::short;
use crate::ui::theme;

/// The fewest seconds that a plot shows.
const SHORTEST_SPAN: f64 = 3.0;
/// The height of the headings and figures around the plots.
const WORDS_HEIGHT: f32 = 136.0;
const LEAST_PLOT_HEIGHT: f32 = 70.0;

/// The README's figure for a tick of 100,000 bodies, in milliseconds. Above it, the panel offers an explanation.
const HEADLINE: f64 = 3.0;
const WHY: &str = "The headline figure is for bodies that hold their course, in a release build. Here bodies \
    bounce and curve, and once a few in a hundred turn, each tick searches from scratch. Software rendering \
    can double that, since it takes the same cores.";

/// A colour, and the measurement that is drawn in it.
type Series = (Color32, fn(&Sample) -> f64);

/// Shows the latest figures and their plots. They fit in `height`, unless that would make the plots too small to read.
pub fn show(ui: &mut egui::Ui, history: &History, height: f32) {
    let latest = history.paused.unwrap_or(history.latest());
    let plot_height = ((height - WORDS_HEIGHT) / 2.0).max(LEAST_PLOT_HEIGHT);
    let grouped = |count: f64| format_count(count.round() as u64);
    theme::heading(ui, "Collisions");
    let actual = history
        .paused
        .map_or_else(|| grouped(latest.actual_rate), |_| "–".to_owned());
    figures(
        ui,
        [
            (
                THREATENED,
                grouped(latest.predicted),
                "predicted within the horizon",
            ),
            (STRUCK, actual, "actual, each second"),
        ],
    );
    let counts: [Series; 2] = [
        (THREATENED, |sample| sample.predicted),
        (STRUCK, |sample| sample.actual_rate),
    ];
    plot(ui, "pairs", plot_height, history, &counts);

    ui.separator();
    ui.horizontal(|ui| {
        theme::heading(ui, "Cost of a tick");
        if latest.milliseconds > HEADLINE {
            ui.weak("(why so much?)").on_hover_text(WHY);
        }
    });
    let cost = |milliseconds: f64| {
        format!(
            "{milliseconds:.*} ms",
            if milliseconds < 10.0 { 2 } else { 1 }
        )
    };
    figures(
        ui,
        [
            (theme::ACCENT, cost(latest.milliseconds), "predicting"),
            (DODGED, cost(latest.dodging), "dodging"),
            (
                CURVING,
                format!("{:.0}%", 100.0 * latest.turned),
                "of bodies turned",
            ),
        ],
    );
    let times: [Series; 2] = [
        (theme::ACCENT, |sample| sample.milliseconds),
        (DODGED, |sample| sample.dodging),
    ];
    plot(ui, "ms", plot_height, history, &times);
}

/// A row of values, each in its colour and with its meaning under it.
fn figures<const N: usize>(ui: &mut egui::Ui, figures: [(Color32, String, &str); N]) {
    ui.columns_const::<N, _>(|columns| {
        for (ui, (colour, value, meaning)) in columns.iter_mut().zip(figures) {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.label(RichText::new(value).size(18.0).color(colour));
            ui.add(egui::Label::new(RichText::new(meaning).size(11.0)).extend());
        }
    });
}

fn plot(ui: &mut egui::Ui, unit: &str, height: f32, history: &History, series: &[Series]) {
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
    crate::ui::plot::against_time(unit, time_label)
        .height(height)
        .show(ui, |plot| {
            let (min, max) = ([-span, -0.06 * top], [0.07 * span, top]);
            plot.set_plot_bounds(PlotBounds::from_min_max(min, max));
            for &(colour, value) in series {
                let samples = history.samples.iter();
                let points = samples.map(|sample| [sample.time - now, value(sample)]);
                let line = Line::new(unit, points.collect::<Vec<_>>());
                plot.line(line.color(colour).width(2.0_f32).fill(0.0_f32));
            }
        });
}

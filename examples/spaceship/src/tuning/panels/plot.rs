//! The plot of clearance against time.

use bevy_egui::egui::{self, Align2, RichText};
use egui_plot::{
    AxisHints, HLine, Line, LineStyle, MarkerShape, Plot, PlotBounds, PlotPoint, PlotUi, Points,
    Text, VLine,
};

use crate::numbers::{seconds, short};
use crate::tuning::verdict::Assessment;
use crate::ui::{round_marks, theme};

const SAMPLES: u32 = 160;
/// How many seconds to show when nothing lies ahead.
const IDLE_SPAN: f64 = 5.0;

/// Shows the plot for one moon, with the impact and the closest approach marked.
pub fn show(ui: &mut egui::Ui, assessment: &Assessment) {
    ui.add_space(4.0);
    theme::heading(ui, "Clearance against time");
    ui.add_space(4.0);

    let closest = f64::from(assessment.approach.time);
    let span = if closest > 0.0 && closest.is_finite() {
        1.8 * closest
    } else {
        IDLE_SPAN
    };
    let curve: Vec<[f64; 2]> = (0..=SAMPLES)
        .map(|sample| span * f64::from(sample) / f64::from(SAMPLES))
        .map(|time| [time, clearance_at(assessment, time)])
        .collect();
    let lowest = curve.iter().map(|point| point[1]).fold(0.0, f64::min);
    // Without some headroom, a ship at rest on a moon would have its rounding error fill the plot.
    let headroom = 0.1 * (f64::from(assessment.ship.radius) + f64::from(assessment.moon.radius));
    let highest = curve.iter().map(|point| point[1]).fold(headroom, f64::max);
    let height = if highest > lowest {
        highest - lowest
    } else {
        1.0
    };
    let bounds = PlotBounds::from_min_max(
        [-0.03 * span, lowest - 0.33 * height],
        [span, highest + 0.12 * height],
    );

    let time_axis = AxisHints::new_x()
        .label_spacing(10.0..=20.0)
        .formatter(|mark, _| format!("{} s", short(mark.value, 2)));
    let clearance_axis = AxisHints::new_y()
        .label_spacing(10.0..=15.0)
        .min_thickness(30.0)
        .formatter(|mark, _| short(mark.value, 2));
    Plot::new("clearance")
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .grid_color(theme::MUTED.gamma_multiply(0.35))
        .x_grid_spacer(round_marks)
        .y_grid_spacer(round_marks)
        .custom_x_axes(vec![time_axis])
        .custom_y_axes(vec![clearance_axis])
        .show(ui, |plot| {
            plot.set_plot_bounds(bounds);
            plot.hline(HLine::new("touching", 0.0).color(theme::MUTED));
            let horizon = f64::from(assessment.horizon);
            if horizon < span {
                plot.vline(
                    VLine::new("horizon", horizon)
                        .color(theme::MUTED)
                        .style(LineStyle::dashed_dense()),
                );
                label(
                    plot,
                    [horizon, bounds.max()[1]],
                    " horizon",
                    theme::MUTED,
                    Align2::LEFT_TOP,
                );
            }
            plot.line(
                Line::new("clearance", curve)
                    .color(theme::ACCENT)
                    .width(2.0_f32),
            );

            if closest.is_finite() {
                let point = [closest, clearance_at(assessment, closest)];
                mark(plot, "closest", point, MarkerShape::Circle, theme::CAUTION);
                let text = format!("closest {}", seconds(closest, 1));
                let anchor = if closest > 0.0 {
                    Align2::CENTER_TOP
                } else {
                    Align2::LEFT_TOP
                };
                label(
                    plot,
                    [closest, point[1] - 0.09 * height],
                    &text,
                    theme::CAUTION,
                    anchor,
                );
            }
            if let Some(impact) = assessment.impact.filter(|impact| impact.time.is_finite()) {
                let time = f64::from(impact.time);
                let point = [time, clearance_at(assessment, time)];
                mark(plot, "impact", point, MarkerShape::Diamond, theme::DANGER);
                let text = format!("impact {}", seconds(time, 1));
                // In a graze the curve rises on both sides, and the only room is straight above.
                let (lift, anchor) = if time > 0.0 && time == closest {
                    (0.2, Align2::CENTER_BOTTOM)
                } else {
                    (0.09, Align2::LEFT_BOTTOM)
                };
                label(
                    plot,
                    [time, point[1] + lift * height],
                    &text,
                    theme::DANGER,
                    anchor,
                );
            }
        });
}

fn clearance_at(assessment: &Assessment, time: f64) -> f64 {
    let Assessment { ship, moon, .. } = assessment;
    let offset = moon.position.as_dvec2() - ship.position.as_dvec2();
    let velocity = moon.velocity.as_dvec2() - ship.velocity.as_dvec2();
    (offset + velocity * time).length() - f64::from(ship.radius) - f64::from(moon.radius)
}

fn mark(plot: &mut PlotUi, name: &str, point: [f64; 2], shape: MarkerShape, colour: egui::Color32) {
    plot.points(
        Points::new(name, vec![point])
            .shape(shape)
            .radius(5.0_f32)
            .color(colour),
    );
}

fn label(plot: &mut PlotUi, point: [f64; 2], text: &str, colour: egui::Color32, anchor: Align2) {
    let words = RichText::new(text)
        .size(12.5)
        .color(colour)
        .background_color(theme::SHADE);
    plot.text(Text::new(text.trim(), PlotPoint::from(point), words).anchor(anchor));
}

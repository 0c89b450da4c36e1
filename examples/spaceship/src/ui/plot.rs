//! The look that every plot has.

use bevy_egui::egui;
use collision_predict_egui::format_count;
use egui_plot::{AxisHints, GridInput, GridMark, Plot};

use super::numbers::{round_step, short};
use super::theme;

/// A plot against time that the user cannot pan or zoom. `time_label` formats a mark on the time axis, and
/// `unit` labels the vertical axis.
pub fn against_time<'a>(unit: &str, time_label: fn(f64) -> String) -> Plot<'a> {
    let time_axis = AxisHints::new_x()
        .label_spacing(10.0..=20.0)
        .formatter(move |mark, _| time_label(mark.value));
    let value_axis = AxisHints::new_y()
        .label(egui::RichText::new(unit).small().color(theme::MUTED))
        .label_spacing(8.0..=12.0)
        .min_thickness(42.0)
        .formatter(|mark, _| match mark.value {
            large @ 1e4..1e6 => format!("{}k", short(large / 1e3, 1)),
            large @ 1e3..1e9 => format_count(large.round() as u64),
            other => short(other, 2),
        });
    Plot::new(unit)
        .min_size(egui::Vec2::splat(1.0))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .grid_color(theme::MUTED.gamma_multiply(0.35))
        .x_grid_spacer(round_marks)
        .y_grid_spacer(round_marks)
        .custom_x_axes(vec![time_axis])
        .custom_y_axes(vec![value_axis])
}

/// Round numbers within the range, at most six of them, and far enough apart for their labels.
fn round_marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    // `base_step_size` spans 8 points on the screen, and a label is 14 points high, so marks are at least two base steps apart.
    let step_size = round_step(((high - low) / 5.0).max(2.0 * input.base_step_size));
    (0..6)
        .map(|count| ((low / step_size).ceil() + f64::from(count)) * step_size)
        .filter(|value| *value <= high)
        .map(|value| GridMark { value, step_size })
        .collect()
}

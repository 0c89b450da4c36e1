//! The top bar: play, step, reset, the scrubber, the time scale, and undo.

use bevy_egui::egui::{self, Button};
use collision_predict_egui::NumberField;

use crate::tuning::Flight;
use crate::tuning::scenario::SPEEDS;
use crate::tuning::simulation::flight::TICK;
use crate::ui::theme;

/// The width of the labels and fields around the scrubber.
const AFTER_SCRUBBER: f32 = 250.0;
/// The narrowest that the scrubber should be before it wraps to a new row, and the widest that it gets.
const SCRUBBER_WIDTHS: (f32, f32) = (160.0, 420.0);

/// Fills the bar, which may wrap.
pub fn show(ui: &mut egui::Ui, flight: &mut Flight) {
    let action = match flight.crash() {
        Some(_) => "Replay",
        None if flight.is_playing() => "Pause",
        None => "Play",
    };
    if theme::main_button(ui, action).clicked() {
        flight.toggle();
    }
    let button = |ui: &mut egui::Ui, text, enabled| ui.add_enabled(enabled, Button::new(text));
    if button(ui, "Step", flight.crash().is_none()).clicked() {
        flight.step();
    }
    if ui.button("Reset").clicked() {
        flight.reset();
    }
    flight.wants_framing |= ui.button("Fit view").clicked();
    let [can_undo, can_redo] = flight.can_undo_and_redo();
    let (undo, redo) = (button(ui, "Undo", can_undo), button(ui, "Redo", can_redo));
    if undo.on_hover_text("Ctrl+Z").clicked() {
        flight.undo();
    }
    if redo.on_hover_text("Ctrl+Y").clicked() {
        flight.redo();
    }

    let (narrowest, widest) = SCRUBBER_WIDTHS;
    if ui.available_size_before_wrap().x < narrowest + AFTER_SCRUBBER {
        ui.end_row();
    } else {
        ui.add_space(12.0);
    }
    let room = ui.available_size_before_wrap().x - AFTER_SCRUBBER;
    ui.spacing_mut().slider_width = room.clamp(0.6 * narrowest, widest);
    scrubber(ui, flight);
    ui.label("Speed");
    let pace = 0.01 * f64::from(flight.time_scale.max(1.0));
    let speed = NumberField::new("Time scale", &mut flight.time_scale);
    ui.add(speed.with_range(SPEEDS).with_speed(pace).with_unit("×"));
}

fn scrubber(ui: &mut egui::Ui, flight: &mut Flight) {
    let label = ui.label("Time");
    let mut time = flight.clock();
    let slider = egui::Slider::new(&mut time, 0.0..=flight.span())
        .clamping(egui::SliderClamping::Edits)
        .trailing_fill(true)
        .smart_aim(false)
        .show_value(false);
    if ui.add(slider).labelled_by(label.id).changed() {
        scrub_to_tick(flight, time);
    }

    let mut time = flight.clock() as f32;
    let field = NumberField::new("Clock", &mut time).non_negative();
    let field = ui.add(field.with_speed(0.02).with_unit(" s"));
    if field.changed() {
        flight.scrub(time.into());
    } else if field.has_focus() {
        flight.pause();
    }
}

/// Scrubs to the nearest whole tick, which keeps an exact graze exact.
pub fn scrub_to_tick(flight: &mut Flight, time: f64) {
    // A flight that lasts only a few ticks needs a finer unit than a tick.
    let unit = TICK.min(flight.span() / 1024.0);
    flight.scrub((time / unit).round() * unit);
}

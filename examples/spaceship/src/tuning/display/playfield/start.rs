//! Marks where the flight started, and shows a notice when the start has been moved.

use bevy::math::DVec2;
use bevy_egui::egui::{self, RichText};

use crate::tuning::Flight;
use crate::ui::numbers::seconds;
use crate::ui::pen::Pen;
use crate::ui::theme;

/// Draws a ghost at the start once the ship has left it. The notice goes at the bottom of the playfield.
pub fn draw(pen: &mut Pen, ui: &mut egui::Ui, flight: &Flight) {
    let (start, ship) = (flight.set_up().ship, flight.now().ship);
    if pen.length(start.position.distance(ship.position) - 2.0 * ship.radius) > 4.0 {
        pen.ghost(
            start.position,
            start.radius,
            theme::MUTED.gamma_multiply(0.6),
        );
        let below = start.position.as_dvec2() - DVec2::Y * f64::from(start.radius);
        pen.label(below, DVec2::NEG_Y, "start", theme::MUTED);
    }
    if let Some(time) = flight.moved_start() {
        let text = format!(
            "The start has moved to {} into the old flight. Undo brings the old start back.",
            seconds(time, 1)
        );
        let place = egui::UiBuilder::new()
            .max_rect(pen.view.area.shrink(10.0))
            .layout(egui::Layout::bottom_up(egui::Align::Center));
        let notice = RichText::new(text)
            .color(theme::CAUTION)
            .background_color(theme::SHADE);
        pen.reserve(ui.new_child(place).label(notice).rect);
    }
}

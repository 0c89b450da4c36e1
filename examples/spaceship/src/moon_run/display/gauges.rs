//! The gauges above the playfield: fuel, hull, shots, the distance to go, speed and score.

use bevy::math::Vec2;
use bevy_egui::egui::{self, Color32, Rect, vec2};
use collision_predict::Body;

use super::warnings::LOW_FUEL;
use crate::moon_run::simulation::level::Level;
use crate::moon_run::simulation::outlook::Outlook;
use crate::moon_run::simulation::run::Run;
use crate::moon_run::simulation::score;
use crate::ui::theme;

const BAR_HEIGHT: f32 = 14.0;

/// Shows the strip, which wraps in a narrow window.
pub fn show(ui: &mut egui::Ui, outlook: &Outlook, level: &Level, run: &Run) {
    let fuel = run.fuel(level);
    let ship = outlook.ship;
    let altitude = level.moon.altitude(ship);
    let start = Body {
        position: Vec2::ZERO,
        ..ship
    };
    let done = 1.0 - altitude / level.moon.altitude(start).max(1.0);
    // The two long bars share the width that the other gauges leave.
    let long = ((ui.available_width() - 370.0) / 2.0).clamp(64.0, 400.0);

    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        let share = fuel / level.ship.tank;
        let colour = if share < LOW_FUEL {
            theme::DANGER
        } else {
            theme::CAUTION
        };
        let place = gauge(ui, &format!("FUEL {fuel:.0}"), long);
        bar(ui, place, share, colour);
        let place = gauge(ui, "HULL", 70.0);
        pips(ui, place, run.hull(level), level.ship.hull, theme::SAFE);
        let place = gauge(ui, "SHOTS", 80.0);
        pips(ui, place, run.shots(level), level.ship.shots, theme::ACCENT);
        let place = gauge(ui, &format!("TO GO {altitude:.0}"), long);
        bar(ui, place, done, theme::TEXT);

        let speed = format!("{:.0}", ship.velocity.length());
        for (name, figure) in [
            ("SPEED", speed),
            ("SCORE", score::total(run, level).to_string()),
        ] {
            let place = gauge(ui, name, 70.0).left_center();
            let (anchor, font) = (egui::Align2::LEFT_CENTER, egui::FontId::proportional(20.0));
            ui.painter().text(place, anchor, figure, font, theme::TEXT);
        }
    });
}

/// Allocates space for a gauge and writes its caption. Returns the rectangle to draw its reading in.
fn gauge(ui: &mut egui::Ui, caption: &str, width: f32) -> Rect {
    let (_, place) = ui.allocate_space(vec2(width, 34.0));
    let (anchor, font) = (egui::Align2::LEFT_TOP, egui::FontId::proportional(12.0));
    ui.painter()
        .text(place.min, anchor, caption, font, theme::MUTED);
    place.with_min_y(place.max.y - BAR_HEIGHT)
}

fn bar(ui: &egui::Ui, place: Rect, share: f32, colour: Color32) {
    ui.painter().rect_filled(place, 3.0, theme::RULE);
    if share > 0.0 {
        let filled = place.with_max_x(place.min.x + place.width() * share.min(1.0));
        ui.painter().rect_filled(filled, 3.0, colour);
    }
}

/// Draws a row of `total` short bars, of which the first `left` are filled.
fn pips(ui: &egui::Ui, row: Rect, left: u32, total: u32, colour: Color32) {
    let pitch = (row.width() / total.max(1) as f32).min(24.0);
    for pip in 0..total {
        let corner = row.min + vec2(pitch * pip as f32, 0.0);
        let place = Rect::from_min_size(corner, vec2(0.78 * pitch, BAR_HEIGHT));
        bar(ui, place, f32::from(pip < left), colour);
    }
}

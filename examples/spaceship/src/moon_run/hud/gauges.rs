//! The strip along the top of the flight: fuel, hull, shots, the way to go, speed and score.

use bevy_egui::egui::{self, Align2, Color32, Pos2, Rect};

use super::pen::Pen;
use super::warnings::LOW_FUEL;
use crate::moon_run::level::Level;
use crate::moon_run::outlook::Outlook;
use crate::moon_run::run::Run;
use crate::moon_run::score;
use crate::moon_run::ship::Controls;
use crate::ui::theme;

/// Draws the strip.
pub fn draw(pen: &Pen, outlook: &Outlook, level: &Level, run: &Run, controls: &Controls) {
    let left = pen.area.left_top() + pen.by(10.0, 8.0);
    let right = pen.area.right_top() + pen.by(-10.0, 8.0);
    pen.plate(Rect::from_two_pos(left, right + pen.by(0.0, 52.0)), 1.0);
    let caption = |at: Pos2, text: &str| {
        pen.text(
            at + pen.by(0.0, 7.0),
            Align2::LEFT_TOP,
            text,
            12.0,
            theme::MUTED,
        );
        at + pen.by(0.0, 28.0)
    };

    let fuel = run.fuel(level);
    let share = fuel / level.ship.tank;
    let colour = if share < LOW_FUEL {
        theme::DANGER
    } else {
        theme::CAUTION
    };
    let place = caption(left + pen.by(14.0, 0.0), &format!("FUEL  {fuel:.0}"));
    bar(
        pen,
        Rect::from_min_size(place, pen.by(190.0, 14.0)),
        share,
        colour,
    );
    let place = caption(left + pen.by(224.0, 0.0), "HULL");
    pips(pen, place, run.hull(level), level.ship.hull, theme::SAFE);
    let place = caption(left + pen.by(318.0, 0.0), "SHOTS");
    pips(
        pen,
        place,
        run.shots(level),
        level.ship.shots,
        theme::ACCENT,
    );

    let ship = outlook.ship;
    let reach = level.moon.radius + ship.radius;
    let altitude = (level.moon.centre().distance(ship.position) - reach).max(0.0);
    let from = caption(
        left + pen.by(420.0, 0.0),
        &format!("TO THE MOON  {altitude:.0}"),
    );
    let to = right + pen.by(-200.0, 28.0);
    let done = 1.0 - altitude / (level.moon.distance - reach).max(1.0);
    journey(pen, [from, to].map(|end| end + pen.by(0.0, 7.0)), done);

    let figures = [
        (-168.0, "SPEED", format!("{:.0}", ship.velocity.length())),
        (-96.0, "SCORE", score::total(run, level).to_string()),
    ];
    for (x, name, figure) in figures {
        let place = caption(right + pen.by(x, 0.0), name) + pen.by(0.0, 7.0);
        pen.text(place, Align2::LEFT_CENTER, &figure, 22.0, theme::TEXT);
    }
    if controls.autopilot {
        pen.label(left + pen.by(52.0, 74.0), "AUTOPILOT", 15.0, theme::ACCENT);
    }
}

fn bar(pen: &Pen, place: Rect, share: f32, colour: Color32) {
    let rounding = 3.0 * pen.zoom;
    pen.painter.rect_filled(place, rounding, theme::RULE);
    if share > 0.0 {
        let filled = place.with_max_x(place.min.x + place.width() * share.min(1.0));
        pen.painter.rect_filled(filled, rounding, colour);
    }
}

fn pips(pen: &Pen, start: Pos2, left: u32, total: u32, colour: Color32) {
    let pitch = (80.0 / total.max(1) as f32).min(24.0);
    for pip in 0..total {
        let corner = start + pen.by(pitch * pip as f32, 0.0);
        let place = Rect::from_min_size(corner, pen.by(0.78 * pitch, 14.0));
        bar(pen, place, f32::from(pip < left), colour);
    }
}

fn journey(pen: &Pen, [from, to]: [Pos2; 2], done: f32) {
    let here = from.lerp(to - pen.by(8.0, 0.0), done.clamp(0.0, 1.0));
    pen.painter
        .line_segment([from, to], pen.stroke(3.0, theme::RULE));
    pen.painter
        .line_segment([from, here], pen.stroke(3.0, theme::ACCENT));
    pen.painter.circle_filled(to, 9.0 * pen.zoom, theme::TEXT);
    pen.arrowhead(here + pen.by(10.0, 0.0), egui::Vec2::X, 12.0, theme::ACCENT);
}

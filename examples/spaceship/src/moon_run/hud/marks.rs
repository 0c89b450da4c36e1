//! The predictions, drawn where they apply: the ring, the course, ghosts and edge arrows.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use collision_predict::prelude::*;

use super::pen::{Pen, flipped};
use crate::moon_run::burn::Preview;
use crate::moon_run::level::Level;
use crate::moon_run::outlook::{Encounter, Outlook};
use crate::ui::theme;

/// From the ship's edge to the ring of headings.
const RING_GAP: f32 = 42.0;
/// More ghosts than this would hide the scene.
const MOST_GHOSTS: usize = 5;

/// Draws every mark.
pub fn draw(pen: &Pen, outlook: &Outlook, level: &Level, frozen_cast: bool) {
    let ship = outlook.ship;
    course(pen, outlook, level);
    for (pass, gap) in &outlook.grazes {
        graze(pen, ship, pass, *gap, level);
    }
    for (rank, threat) in outlook.threats.iter().take(MOST_GHOSTS).enumerate().rev() {
        let strength = if rank == 0 { 1.0 } else { 0.55 };
        impact(pen, ship, threat, theme::DANGER.gamma_multiply(strength));
    }
    if let Some(point) = outlook.lead {
        for arm in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            pen.path([point + arm * 5.0, point + arm * 15.0], 2.0, theme::ACCENT);
        }
    }
    if let Some(touchdown) = outlook.touchdown {
        let colour = landing_colour(touchdown, level);
        pen.ghost(
            touchdown.point - touchdown.normal * ship.radius,
            ship.radius,
            colour,
        );
    }
    if let Some(frozen) = outlook.frozen.filter(|_| frozen_cast) {
        let stop = ship.position_at(frozen.time);
        pen.path([ship.position, stop], 2.0, theme::VIOLET);
        pen.ghost(stop, ship.radius, theme::VIOLET);
        pen.circle(
            frozen.rock.position,
            frozen.rock.radius + 8.0,
            2.5,
            theme::VIOLET,
        );
        pen.label(
            pen.at(stop) + pen.by(0.0, 34.0),
            "frozen cast",
            12.0,
            theme::VIOLET,
        );
    }
    if let Some(preview) = &outlook.preview {
        planned_course(pen, ship, preview);
    }
    ring(pen, outlook);
    let moon = Body::new(level.moon.centre(), Vec2::ZERO, level.moon.radius);
    edge_arrow(pen, ship, moon, "Moon", theme::TEXT);
}

/// Green for a landing, and red for a crash.
pub fn landing_colour(touchdown: Impact, level: &Level) -> Color32 {
    if touchdown.closing_speed <= level.moon.safe_speed {
        theme::SAFE
    } else {
        theme::DANGER
    }
}

fn course(pen: &Pen, outlook: &Outlook, level: &Level) {
    let landing = outlook.touchdown.filter(|_| outlook.preview.is_none());
    let (time, colour) = match (outlook.threats.first(), landing) {
        (Some(threat), _) => (threat.time, theme::DANGER),
        (None, Some(touchdown)) => (touchdown.time, landing_colour(touchdown, level)),
        (None, None) => (level.ship.look_ahead, theme::ACCENT.gamma_multiply(0.7)),
    };
    // From the far end, where the dashes would otherwise crawl.
    pen.dashes(
        outlook.ship.position_at(time),
        outlook.ship.position,
        1.5,
        colour,
    );
}

fn graze(pen: &Pen, ship: Body, pass: &Encounter, gap: f32, level: &Level) {
    let closeness = level.debris.closeness(gap);
    let colour = theme::CAUTION.gamma_multiply(0.45 + 0.55 * closeness);
    pen.circle(pass.rock.position, pass.rock.radius + 4.0, 2.0, colour);
    // Above or below, whichever is away from the ship.
    let side = (pass.rock.position.y - ship.position.y).signum();
    let edge = pass.rock.position + Vec2::Y * side * pass.rock.radius;
    let place = pen.at(edge) - pen.by(0.0, 15.0 * side);
    let fuel = format!("+{:.0}", closeness * level.debris.graze_fuel);
    pen.text(
        place,
        egui::Align2::CENTER_CENTER,
        &fuel,
        14.0,
        theme::CAUTION,
    );
}

fn impact(pen: &Pen, ship: Body, threat: &Encounter, colour: Color32) {
    let rock = threat.rock;
    let (ship_then, rock_then) = (ship.position_at(threat.time), rock.position_at(threat.time));
    pen.circle(rock.position, rock.radius + 4.0, 3.0, colour);
    pen.dashes(rock_then, rock.position, 1.5, colour);
    pen.ghost(rock_then, rock.radius, colour);
    pen.ghost(ship_then, ship.radius, colour);
    edge_arrow(pen, ship, rock, &format!("{:.1} s", threat.time), colour);
}

fn planned_course(pen: &Pen, ship: Body, preview: &Preview) {
    let colour = if preview.hit.is_some() {
        theme::DANGER
    } else {
        theme::SAFE
    };
    pen.painter.rect_stroke(
        pen.area,
        0.0,
        pen.stroke(6.0, theme::ACCENT.gamma_multiply(0.4)),
        egui::StrokeKind::Inside,
    );
    pen.path(preview.path.iter().copied(), 3.0, colour);
    if let Some(&end) = preview.path.last() {
        pen.ghost(end, ship.radius, colour);
    }
    if let Some((rock, time)) = preview.hit {
        pen.dashes(rock.position, rock.position_at(-time), 1.5, colour);
        pen.ghost(rock.position, rock.radius, colour);
    }
}

/// The ring of headings: red where flying at this speed ends on a rock, with the heading flown.
fn ring(pen: &Pen, outlook: &Outlook) {
    let ship = outlook.ship;
    let radius = ship.radius + RING_GAP;
    pen.circle(ship.position, radius, 1.5, theme::SAFE.gamma_multiply(0.5));
    for arc in &outlook.blocked {
        let pieces = (arc.sweep * 12.0).ceil().max(1.0);
        let points = (0..=pieces as u32).map(|piece| {
            ship.position + Vec2::from_angle(arc.start + arc.sweep * piece as f32 / pieces) * radius
        });
        pen.path(points, 5.0, theme::DANGER);
    }
    let flown = outlook
        .preview
        .as_ref()
        .map_or(ship, |preview| preview.coasting);
    if let Some(heading) = flown.velocity.try_normalize() {
        let tip = pen.at(ship.position + heading * (radius - 3.0));
        pen.arrowhead(tip, flipped(heading), 11.0, Color32::WHITE);
    }
}

/// Points from the edge of the screen at a body that is beyond it.
fn edge_arrow(pen: &Pen, ship: Body, body: Body, text: &str, colour: Color32) {
    let (from, target) = (pen.at(ship.position), pen.at(body.position));
    // The gauges take the top of the screen.
    let mut inside = pen.area.shrink(10.0 * pen.zoom);
    inside.min.y += 58.0 * pen.zoom;
    if inside.is_positive() && inside.distance_to_pos(target) > 0.7 * pen.length(body.radius) {
        let direction = (target - from).normalized();
        let tip = inside.clamp(target);
        pen.arrowhead(tip, direction, 24.0, colour);
        pen.label(tip - direction * 56.0 * pen.zoom, text, 14.0, colour);
    }
}

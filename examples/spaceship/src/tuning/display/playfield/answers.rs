//! The blocked headings, the nearest dodge and the intercept, drawn from the ship.

use bevy::math::DVec2;

use crate::tuning::Flight;
use crate::tuning::simulation::answers::Answers;
use crate::ui::numbers::seconds;
use crate::ui::pen::Pen;
use crate::ui::theme;

/// The distance from the ship's edge to the ring of headings, in points.
const RING_GAP: f32 = 26.0;

/// Draws each answer that was asked for and found.
pub fn draw(pen: &mut Pen, flight: &Flight, answers: &Answers) {
    let ship = flight.now().ship;
    let start = ship.position.as_dvec2();
    if let Some(Ok(blocked)) = &answers.blocked {
        pen.headings(ship.position, pen.length(ship.radius) + RING_GAP, blocked);
    }
    if let Some(Ok(velocity)) = answers.dodge
        && velocity != ship.velocity
    {
        let (velocity, tip) = (velocity.as_dvec2(), start + velocity.as_dvec2());
        pen.dashed_ray(start, velocity, theme::SAFE.gamma_multiply(0.7));
        pen.arrow(start, tip, theme::SAFE);
        let away = (velocity - ship.velocity.as_dvec2()).normalize_or(DVec2::NEG_Y);
        pen.label(tip, away, "dodge", theme::SAFE);
    }
    if let (Some(Ok(aim)), Some((_, moon))) = (&answers.aim, flight.selected()) {
        let (direction, point) = (aim.direction.as_dvec2(), aim.point.as_dvec2());
        let tip = start + direction * ship.velocity.as_dvec2().length();
        pen.dashes(start, point, theme::PINK.gamma_multiply(0.7));
        pen.arrow(start, tip, theme::PINK);
        if aim.point != moon.position {
            pen.dashes(moon.position, point, theme::PINK.gamma_multiply(0.7));
            pen.ghost(point, moon.radius, theme::PINK.gamma_multiply(0.7));
        }
        let text = format!("intercept in {}", seconds(aim.time, 1));
        pen.label(tip, direction.perp(), &text, theme::PINK);
    }
}

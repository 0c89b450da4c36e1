//! Draws what the working does not give: the ship's curved path, the true time of impact, and the last point at which to brake.

use bevy::math::{DVec2, Vec2};
use collision_predict::prelude::LastMoment;

use super::verdict_colour;
use crate::tuning::Flight;
use crate::tuning::simulation::outlook::Outlook;
use crate::ui::numbers::seconds;
use crate::ui::pen::Pen;
use crate::ui::theme;

/// How far along the curve its label goes, in points, unless the curve is too short for that.
const NAMED_AT: f64 = 260.0;

/// Draws the path and the time of impact in the colour of the verdict.
pub fn draw(pen: &mut Pen, flight: &Flight, outlook: &Outlook) {
    let colour = outlook
        .urgent
        .map_or(theme::SAFE, |moon| verdict_colour(moon.verdict()));
    if let Some(moon) = outlook
        .urgent
        .filter(|moon| !moon.is_as_worked() && moon.hit_since.is_none())
        && let Some(impact) = moon.impact.filter(|impact| impact.time > 0.0)
        && let Some(ship) = outlook.ship_at(flight, flight.clock() + f64::from(impact.time))
    {
        // The label goes beside the ship's position at the impact, clear of both the path and the moon.
        let across = ship.velocity.as_dvec2().normalize_or(DVec2::X).perp();
        let away = across * -across.dot(impact.normal.into()).signum();
        let edge = ship.position.as_dvec2() + away * f64::from(ship.radius);
        pen.label(
            edge,
            away,
            &format!("t {}", seconds(impact.time, 1)),
            colour,
        );
    }
    let lines = || {
        outlook
            .path
            .iter()
            .flat_map(|strip| strip.array_windows())
            .map(|ends: &[Vec2; 2]| ends.map(DVec2::from))
    };
    for (width, colour) in [(4.5, theme::SHADE), (2.5, colour)] {
        lines().for_each(|[from, to]| pen.line(from, to, width, colour));
    }

    if let Some(LastMoment::In(wait)) = outlook.last_moment
        && let Some(ship) = outlook.ship_at(flight, flight.clock() + f64::from(wait))
    {
        pen.bar(ship.position, ship.velocity, "brake", theme::CAUTION);
    }

    let length: f64 = lines().map(|[from, to]| from.distance(to)).sum();
    let mut left = pen.points(NAMED_AT).min(0.6 * length);
    for [from, to] in lines() {
        if left < from.distance(to) {
            return pen.label(
                from.move_towards(to, left),
                (to - from).normalize().perp(),
                "true path",
                colour,
            );
        }
        left -= from.distance(to);
    }
}

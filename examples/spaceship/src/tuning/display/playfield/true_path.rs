//! The curve that gravity and thrust make of the ship's course.

use bevy::math::{DVec2, Vec2};

use super::verdict_colour;
use crate::tuning::simulation::outlook::Outlook;
use crate::ui::pen::Pen;
use crate::ui::theme;

/// How far along it its name goes, in points, unless it is too short for that.
const NAMED_AT: f64 = 260.0;

/// Draws it in the colour of the verdict, if there is one.
pub fn draw(pen: &mut Pen, outlook: &Outlook) {
    let colour = outlook
        .urgent
        .map_or(theme::SAFE, |moon| verdict_colour(moon.verdict()));
    let lines = || {
        outlook
            .path
            .array_windows()
            .map(|ends: &[Vec2; 2]| ends.map(DVec2::from))
    };
    for (width, colour) in [(4.5, theme::SHADE), (2.5, colour)] {
        lines().for_each(|[from, to]| pen.line(from, to, width, colour));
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

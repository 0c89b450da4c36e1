//! The working as a drawing: the course, the perpendicular, the right angle and the gap.

use bevy::math::{DVec2, Vec2};
use collision_predict::prelude::*;

use super::sketch::Sketch;
use super::verdict_colour;
use crate::numbers::short;
use crate::tuning::verdict::Assessment;
use crate::ui::theme;

/// Draws the construction for one moon.
pub fn draw(sketch: &Sketch, assessment: &Assessment) {
    let Assessment { ship, moon, .. } = *assessment;
    let (start, centre) = (ship.position.as_dvec2(), moon.position.as_dvec2());
    let Ok(solution) = worked_solution(ship, moon) else {
        sketch.ring(centre, 3.0, theme::VIOLET);
        sketch.label(centre, DVec2::Y, "M", theme::VIOLET);
        return;
    };
    let normal = solution.perpendicular.normalize_or(DVec2::Y);
    let ahead = -normal.perp();
    // From the moon toward the course, and the point where the two lines meet.
    let outward = if solution.theta < 0.0 {
        -normal
    } else {
        normal
    };
    let foot = centre + solution.perpendicular * solution.theta;
    let (ship_radius, moon_radius) = (f64::from(ship.radius), f64::from(moon.radius));

    sketch.dashed_ray(start, ahead, theme::ACCENT);
    if solution.lambda < 0.0 {
        sketch.dashed_ray(start, -ahead, theme::MUTED.gamma_multiply(0.7));
    }
    // A dark edge keeps these lines clear against the bright moon.
    let outlined = |from, to, width: f32, colour| {
        sketch.line(from, to, width + 2.0, theme::SHADE);
        sketch.line(from, to, width, colour);
    };
    outlined(centre, foot, 2.0, theme::VIOLET);
    let (back, inward) = (-ahead * sketch.points(12.0), -outward * sketch.points(12.0));
    outlined(foot + back, foot + back + inward, 1.5, theme::TEXT);
    outlined(foot + inward, foot + back + inward, 1.5, theme::TEXT);

    // The gap runs from the moon's edge to the edge that the ship would have at the foot. It is
    // set off to one side, like a dimension on a plan, so that it never hides the perpendicular.
    let colour = verdict_colour(assessment.verdict());
    let aside = ahead * sketch.points(14.0);
    let edges = [centre + outward * moon_radius, foot - outward * ship_radius];
    for edge in edges {
        outlined(edge, edge + aside * 1.4, 1.2, colour);
    }
    outlined(edges[0] + aside, edges[1] + aside, 3.0, colour);
    sketch.ring(foot, 3.0, theme::ACCENT);
    sketch.ring(centre, 3.0, theme::VIOLET);

    let gap = format!("gap {}", short(solution.clearance, 1));
    sketch.label(edges[0].midpoint(edges[1]) + aside, ahead, &gap, colour);
    sketch.label(centre, -outward, "M", theme::VIOLET);
    sketch.label(start + outward * ship_radius, outward, "S", theme::ACCENT);
    if solution.distance > sketch.points(50.0) {
        let distance = format!("|θn| {}", short(solution.distance, 1));
        sketch.label(centre.lerp(foot, 0.3), -ahead, &distance, theme::VIOLET);
    }
    if start.distance(foot) > sketch.points(220.0) {
        let name = match (solution.lambda < 0.0, moon.velocity == Vec2::ZERO) {
            (true, _) => "behind: λ < 0",
            (false, true) => "course",
            (false, false) => "course, seen from the moon",
        };
        sketch.label(start.lerp(foot, 0.45), -outward, name, theme::ACCENT);
    }
}

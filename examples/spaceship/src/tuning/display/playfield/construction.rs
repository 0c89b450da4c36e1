//! The working as a drawing: the course, the perpendicular, the gap, and the triangle that gives the
//! time of impact.

use bevy::math::{DVec2, Vec2};
use bevy_egui::egui::Color32;
use collision_predict::prelude::*;

use super::verdict_colour;
use crate::tuning::simulation::verdict::Assessment;
use crate::tuning::simulation::working::FirstTouch;
use crate::ui::numbers::{seconds, short};
use crate::ui::pen::Pen;
use crate::ui::theme;

/// A side of the triangle that is shorter than this many points has no room for its label.
const SHORTEST_NAMED: f64 = 36.0;

/// Draws the construction for one moon, in that moon's frame of reference. `centre` is where the moon is now.
pub fn draw(pen: &mut Pen, assessment: &Assessment, centre: DVec2) {
    let (is_curved, holds) = (assessment.is_curved, assessment.is_as_worked());
    let assessment = &assessment.as_worked();
    let (ship, moon) = (assessment.ship.body, assessment.moon.body);
    let Ok(solution) = worked_solution(ship, moon) else {
        pen.ring(centre, 3.0, theme::VIOLET);
        pen.label(centre, DVec2::Y, "M", theme::VIOLET);
        return;
    };
    let start = centre - solution.offset;
    let normal = solution.perpendicular.normalize_or(DVec2::Y);
    let ahead = -normal.perp();
    // `outward` points from the moon toward the course, and `foot` is where the perpendicular meets the course.
    let outward = if solution.theta < 0.0 {
        -normal
    } else {
        normal
    };
    let foot = centre + solution.perpendicular * solution.theta;
    let (ship_radius, moon_radius) = (f64::from(ship.radius), f64::from(moon.radius));

    pen.dashed_ray(start, ahead, theme::ACCENT);
    if assessment.hit_since.is_some_and(|since| since > 0.0) {
        pen.ghost(start, ship.radius, theme::ACCENT.gamma_multiply(0.5));
    }
    if solution.lambda < 0.0 {
        pen.dashed_ray(start, -ahead, theme::MUTED.gamma_multiply(0.7));
    }
    // For a curve or a shape, the touch that the working finds never happens, so only `true_path` marks a contact.
    let touch = FirstTouch::new(assessment, &solution).filter(|touch| holds && touch.time > 0.0);
    let contact = touch.map(|touch| foot - ahead * touch.half_chord);
    if let Some(contact) = contact {
        outlined(pen, contact, centre, 1.5, theme::CAUTION);
        outlined(pen, contact, foot, 2.5, theme::CAUTION);
        pen.ring(contact, 3.0, theme::CAUTION);
    }
    outlined(pen, centre, foot, 2.0, theme::VIOLET);
    let (back, inward) = (-ahead * pen.points(12.0), -outward * pen.points(12.0));
    outlined(pen, foot + back, foot + back + inward, 1.5, theme::TEXT);
    outlined(pen, foot + inward, foot + back + inward, 1.5, theme::TEXT);

    // The gap runs from the moon's edge to the edge that the ship would have at the foot. It is drawn to one side, like a
    // dimension on a plan, so that it never hides the perpendicular. It is grey if it lies behind the ship or if the working
    // does not hold, because it then says nothing about the verdict.
    let colour = if !holds || solution.lambda < 0.0 {
        theme::MUTED
    } else {
        verdict_colour(assessment.verdict())
    };
    let aside = ahead * pen.points(14.0);
    let edges = [centre + outward * moon_radius, foot - outward * ship_radius];
    for edge in edges {
        outlined(pen, edge, edge + aside * 1.4, 1.2, colour);
    }
    outlined(pen, edges[0] + aside, edges[1] + aside, 3.0, colour);
    pen.ring(foot, 3.0, theme::ACCENT);
    pen.ring(centre, 3.0, theme::VIOLET);

    let whose = match (is_curved, holds) {
        (true, _) => "straight ",
        (false, false) => "circles' ",
        (false, true) => "",
    };
    let gap = format!("{whose}gap {}", short(solution.clearance, 1));
    pen.label(edges[0].midpoint(edges[1]) + aside, ahead, &gap, colour);
    pen.label(centre, -outward, "M", theme::VIOLET);
    pen.label(start + outward * ship_radius, outward, "S", theme::ACCENT);
    if let (Some(touch), Some(contact)) = (touch, contact) {
        let time = format!("t {}", seconds(touch.time, 1));
        pen.label(
            contact + outward * ship_radius,
            outward,
            &time,
            theme::CAUTION,
        );
        if touch.half_chord > pen.points(SHORTEST_NAMED) {
            let half_chord = format!("h {}", short(touch.half_chord, 1));
            pen.label(
                contact.lerp(foot, 0.55),
                outward,
                &half_chord,
                theme::CAUTION,
            );
            let reach = format!("R {}", short(touch.reach, 1));
            let side = (-outward - ahead).normalize();
            pen.label(contact.lerp(centre, 0.55), side, &reach, theme::CAUTION);
        }
    }
    if solution.distance > pen.points(SHORTEST_NAMED) {
        let distance = format!("|θn| {}", short(solution.distance, 1));
        let side = if touch.is_some() { ahead } else { -ahead };
        pen.label(centre.lerp(foot, 0.2), side, &distance, theme::VIOLET);
    }
    let end = contact.unwrap_or(foot);
    if is_curved {
        pen.label(
            start + ahead * pen.points(190.0),
            outward,
            "straight course",
            theme::ACCENT,
        );
    } else if start.distance(end) > pen.points(200.0) {
        let name = match (solution.lambda < 0.0, moon.velocity == Vec2::ZERO) {
            (true, _) => "behind: λ < 0",
            (false, true) => "course",
            (false, false) => "course, seen from the moon",
        };
        pen.label(start.lerp(end, 0.55), -outward, name, theme::ACCENT);
    }
}

/// Draws a line with a dark outline, which keeps it visible against the bright moon.
fn outlined(pen: &Pen, from: DVec2, to: DVec2, width: f32, colour: Color32) {
    pen.line(from, to, width + 2.0, theme::SHADE);
    pen.line(from, to, width, colour);
}

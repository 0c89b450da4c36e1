//! Labels the bodies, and draws arrows at the edge of the playfield toward those that are out of sight.

use bevy::math::DVec2;
use bevy_egui::egui::Color32;
use collision_predict::prelude::*;

use super::verdict_colour;
use crate::tuning::Flight;
use crate::tuning::display::sprites::{LEAST_MOON_POINTS, LEAST_SHIP_POINTS};
use crate::tuning::simulation::outlook::Outlook;
use crate::ui::pen::Pen;
use crate::ui::theme;

/// More labels than this would hide the moons.
const MOST_NAMES: usize = 60;
/// More arrows than this would crowd the edge of the playfield.
const MOST_POINTERS: usize = 8;

/// Points to the ship if it is out of sight, and labels the moons: the selected one first, and then the soonest.
pub fn draw(pen: &mut Pen, flight: &Flight, outlook: &Outlook) {
    let scenario = flight.now();
    let ship = at_least(pen, scenario.ship.body, LEAST_SHIP_POINTS);
    pen.point_to(ship, "Ship", theme::ACCENT);
    pen.reserve_body(ship);
    // The working and rim drags both use the bounding circle, so it is drawn for a body that has another shape.
    let selected = flight.selected();
    for solid in selected
        .map(|(_, moon)| moon)
        .into_iter()
        .chain([scenario.ship])
    {
        if !solid.is_round() {
            pen.circle(
                solid.position,
                solid.radius,
                1.0,
                theme::MUTED.gamma_multiply(0.7),
            );
        }
    }

    let selected = selected.map(|(index, _)| index);
    let others = outlook
        .moons
        .iter()
        .filter(|moon| Some(moon.index) != selected);
    let (mut names, mut pointers) = (0, 0);
    for assessment in outlook.selected.iter().chain(others) {
        // The outlook is a frame old when a moon has just been removed.
        let Some(&moon) = scenario.moons.get(assessment.index) else {
            continue;
        };
        let moon = at_least(pen, moon.body, LEAST_MOON_POINTS);
        let name = || scenario.name_of(assessment.index);
        if !pen.can_see(moon) {
            pointers += 1;
            if pointers <= MOST_POINTERS {
                pen.point_to(moon, &name(), verdict_colour(assessment.verdict()));
            }
        } else if scenario.moons.len() > 1 && names < MOST_NAMES {
            names += 1;
            let is_selected = Some(assessment.index) == selected;
            let colour = if is_selected {
                theme::ACCENT
            } else {
                theme::TEXT
            };
            name_moon(pen, ship, moon, &name(), colour);
        }
    }
}

/// Labels a moon on the side away from the ship's course, which keeps clear of the construction. If that side is out of sight,
/// the label moves to the edge of the playfield.
fn name_moon(pen: &mut Pen, ship: Body, moon: Body, name: &str, colour: Color32) {
    let to_course =
        worked_solution(ship, moon).map_or(DVec2::ZERO, |way| way.perpendicular * way.theta);
    let side = if to_course.y > 0.0 {
        DVec2::NEG_Y
    } else {
        DVec2::Y
    };
    let edge = pen.at(moon.position.as_dvec2() + side * f64::from(moon.radius));
    let place = pen.view.world_at(pen.view.area.shrink(1.0).clamp(edge));
    pen.label(place, side, name, colour);
}

/// The body at the size that it is drawn at, which is a radius of at least `points` on the screen.
fn at_least(pen: &Pen, body: Body, points: f64) -> Body {
    let radius = body.radius.max(pen.points(points) as f32);
    Body { radius, ..body }
}

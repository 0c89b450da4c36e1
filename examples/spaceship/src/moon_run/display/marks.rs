//! Draws the predictions over the playfield: the ring of headings, the course, arrows at the edge, the alarm, and ghosts, which
//! are tinted discs that show where bodies will be when they hit.

use bevy::math::DVec2;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use collision_predict::prelude::*;

use crate::moon_run::simulation::alarm::Alarm;
use crate::moon_run::simulation::burn::Preview;
use crate::moon_run::simulation::level::Level;
use crate::moon_run::simulation::outlook::{Encounter, Outlook};
use crate::moon_run::simulation::run::{Phase, Run};
use crate::moon_run::simulation::station::HUB_RADIUS;
use crate::ui::pen::{Pen, flipped};
use crate::ui::theme;

/// The distance from the ship's edge to the ring of headings, in world units.
const RING_GAP: f32 = 42.0;
/// More ghosts than this would hide the scene.
const MOST_GHOSTS: usize = 5;
/// How many seconds the alarm flashes for when a threat starts.
const FLASH_SECONDS: f32 = 0.5;

/// Draws every mark.
pub fn draw(pen: &mut Pen, outlook: &Outlook, level: &Level, run: &Run, still_rocks: bool) {
    let ship = outlook.ship;
    alarm(pen, outlook.alarm, run);
    for threat in &outlook.threats {
        pen.reserve_body(threat.rock);
    }
    course(pen, outlook, level);
    for (pass, gap) in &outlook.grazes {
        graze(pen, ship, pass, *gap, level);
    }
    for (rank, threat) in outlook.threats.iter().take(MOST_GHOSTS).enumerate().rev() {
        let strength = if rank == 0 { 1.0 } else { 0.55 };
        impact(pen, outlook, threat, theme::DANGER.gamma_multiply(strength));
    }
    if let Some(point) = outlook.lead {
        for arm in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            pen.line(
                (point + arm * 5.0).into(),
                (point + arm * 15.0).into(),
                2.0,
                theme::ACCENT,
            );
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
    if let (Some(LastMoment::In(wait)), Some(path)) = (outlook.last_moment, &outlook.path) {
        pen.bar(
            path.position_at(wait),
            path.velocity_at(wait),
            "brake",
            theme::CAUTION,
        );
    }
    if let Some(frozen) = outlook.frozen.filter(|_| still_rocks) {
        let stop = ship.position_at(frozen.time);
        pen.line(ship.position.into(), stop.into(), 2.0, theme::VIOLET);
        pen.ghost(stop, ship.radius, theme::VIOLET);
        pen.circle(
            frozen.rock.position,
            frozen.rock.radius + 8.0,
            2.5,
            theme::VIOLET,
        );
        let under = stop - Vec2::Y * ship.radius;
        pen.label(under, DVec2::NEG_Y, "if rocks stood still", theme::VIOLET);
    }
    if let Some(preview) = &outlook.preview {
        planned_course(pen, ship, preview, level);
    }
    ring(pen, outlook);
    if let Some(station) = level.station.as_ref().filter(|_| !run.has_refuelled) {
        pen.circle(station.hub(), HUB_RADIUS, 2.0, theme::CAUTION);
        pen.label(
            station.hub() + Vec2::Y * HUB_RADIUS,
            DVec2::Y,
            "fuel",
            theme::CAUTION,
        );
    }
    // The label gives the distance. A bare name would seem to belong to whichever rock is beside it.
    if run.phase != Phase::Briefing {
        let (moon, name) = (
            level.moon.goal(),
            if level.moon.canyon.is_some() {
                "pad"
            } else {
                "moon"
            },
        );
        let text = format!("{:.0} to the {name}", level.moon.altitude(ship));
        pen.point_to(moon, &text, theme::TEXT);
    }
}

/// Green for a landing, and red for a crash.
pub fn landing_colour(touchdown: Impact, level: &Level) -> Color32 {
    if touchdown.closing_speed <= level.moon.safe_speed {
        theme::SAFE
    } else {
        theme::DANGER
    }
}

/// Draws the path that the ship takes with its engine off, as far as the first threat or the touchdown.
fn course(pen: &Pen, outlook: &Outlook, level: &Level) {
    let landing = outlook.touchdown.filter(|_| outlook.preview.is_none());
    let (time, colour) = match (outlook.threats.first(), landing) {
        (Some(threat), _) => (threat.time, theme::DANGER),
        (None, Some(touchdown)) => (touchdown.time, landing_colour(touchdown, level)),
        (None, None) => (level.ship.look_ahead, theme::ACCENT.gamma_multiply(0.7)),
    };
    // The dashes start from the far end. Starting from the moving ship would make them crawl along the path.
    let points = outlook.path.iter().flat_map(|path| path.points_until(time));
    pen.dashed_path(points.collect::<Vec<_>>().into_iter().rev(), colour);
}

/// Circles a rock that will pass closely, and labels it with the fuel that the pass will earn.
fn graze(pen: &mut Pen, ship: Body, pass: &Encounter, gap: f32, level: &Level) {
    let closeness = level.debris.closeness(gap);
    let colour = theme::CAUTION.gamma_multiply(0.45 + 0.55 * closeness);
    pen.circle(pass.rock.position, pass.rock.radius + 4.0, 2.0, colour);
    // The label goes above or below the rock, on the side away from the ship.
    let side = (pass.rock.position.y - ship.position.y).signum();
    let edge = pass.rock.position + Vec2::Y * side * pass.rock.radius;
    let fuel = format!("+{:.0}", closeness * level.debris.graze_fuel);
    pen.label(edge, DVec2::Y * f64::from(side), &fuel, theme::CAUTION);
}

/// Circles a rock that is on course to hit, and draws ghosts of the rock and the ship at the moment of impact.
fn impact(pen: &mut Pen, outlook: &Outlook, threat: &Encounter, colour: Color32) {
    let (rock, rock_then) = (threat.rock, threat.rock.position_at(threat.time));
    pen.circle(rock.position, rock.radius + 4.0, 3.0, colour);
    pen.dashes(rock_then, rock.position, colour);
    pen.ghost(rock_then, rock.radius, colour);
    if let Some(path) = &outlook.path {
        pen.ghost(path.position_at(threat.time), outlook.ship.radius, colour);
    }
    pen.point_to(rock, &format!("{:.1} s", threat.time), colour);
}

fn planned_course(pen: &Pen, ship: Body, preview: &Preview, level: &Level) {
    let colour = match (preview.hit, preview.touchdown) {
        (Some(_), _) => theme::DANGER,
        (None, Some(touchdown)) => landing_colour(touchdown, level),
        (None, None) => theme::SAFE,
    };
    frame(pen, theme::ACCENT.gamma_multiply(0.4));
    pen.path(
        preview.path.iter().map(|point| point.as_dvec2()),
        3.0,
        colour,
    );
    if let Some(&end) = preview.path.last() {
        pen.ghost(end, ship.radius, colour);
    }
    if let Some((rock, time)) = preview.hit {
        pen.dashes(rock.position, rock.position_at(-time), colour);
        pen.ghost(rock.position, rock.radius, colour);
    }
}

/// Draws the ring of headings, and a dart for the ship's heading. The ring is red where flying at the
/// current speed would hit a rock or a wall.
fn ring(pen: &Pen, outlook: &Outlook) {
    let ship = outlook.ship;
    let radius = ship.radius + RING_GAP;
    pen.headings(ship.position, pen.length(radius), &outlook.blocked);
    let burn = outlook.preview.as_ref().map_or(Vec2::ZERO, |it| it.burn);
    if let Some(heading) = (ship.velocity + burn).try_normalize() {
        let tip = pen.at(ship.position + heading * (radius - 3.0));
        pen.dart(tip, flipped(heading.into()), 11.0, Color32::WHITE);
    }
}

/// Draws a border around the playfield, which flashes when a threat starts and glows while the alarm is on.
fn alarm(pen: &Pen, alarm: Alarm, run: &Run) {
    if alarm.is_sounding() && run.phase == Phase::Flying {
        let flash = (1.0 - (run.clock - alarm.started_at) / FLASH_SECONDS).max(0.0);
        frame(pen, theme::DANGER.gamma_multiply(0.2 + 0.7 * flash));
    }
}

fn frame(pen: &Pen, colour: Color32) {
    let inside = egui::StrokeKind::Inside;
    pen.painter
        .rect_stroke(pen.view.area, 0.0, (6.0, colour), inside);
}

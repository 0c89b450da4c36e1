//! The parts of a body that the pointer can drag.

use bevy::math::{DVec2, Vec2};
use bevy_egui::egui::{CursorIcon, Pos2};
use collision_predict::prelude::*;

use super::sketch::Sketch;
use crate::camera::View;
use crate::tuning::Flight;
use crate::ui::theme;

/// How near the pointer must come to a handle or a rim, in points.
const REACH: f64 = 8.0;
/// With more moons than this, only the selected one shows its arrow.
const MAX_MOONS_WITH_ARROWS: usize = 200;

/// A hold on one part of one body.
#[derive(Clone, Copy)]
pub struct Grip {
    /// The moon's index, or `None` for the ship.
    moon: Option<usize>,
    part: Part,
    /// The body and the pointer when the drag began. Working from these, nothing jumps.
    body: Body,
    origin: DVec2,
    last_pointer: Pos2,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    ArrowTip,
    Rim,
    Whole,
}

/// The end of a body's velocity arrow: where it will be in one second.
pub fn arrow_tip(body: &Body) -> DVec2 {
    body.position.as_dvec2() + body.velocity.as_dvec2()
}

impl Grip {
    /// What is under the pointer. Small parts win over large ones, and the ship over a moon.
    pub fn at(pointer: Pos2, flight: &Flight, view: &View) -> Option<Self> {
        let origin = view.world_at(pointer);
        let reach = REACH * view.scale();
        let grip = |(moon, body): (Option<usize>, Body)| {
            let from_centre = origin.distance(body.position.into());
            let radius = f64::from(body.radius);
            let part = if has_handle(moon, &body) && origin.distance(arrow_tip(&body)) <= reach {
                Part::ArrowTip
            } else if radius > 2.0 * reach && (from_centre - radius).abs() <= reach * 0.75 {
                Part::Rim
            } else if from_centre <= radius.max(1.5 * reach) {
                Part::Whole
            } else {
                return None;
            };
            Some(Self {
                moon,
                part,
                body,
                origin,
                last_pointer: pointer,
            })
        };
        bodies(flight)
            .filter_map(grip)
            .min_by_key(|grip| (grip.part != Part::ArrowTip, grip.moon.is_some(), grip.part))
    }

    /// Selects the body, and stops time so that it stays under the pointer.
    pub fn take_hold(&self, flight: &mut Flight) {
        flight.pause();
        if let Some(index) = self.moon {
            flight.select(index);
        }
    }

    /// Moves the held part with the pointer.
    pub fn drag_to(&mut self, pointer: Pos2, flight: &mut Flight, view: &View) {
        // A click that only selects must not round the body's numbers.
        if std::mem::replace(&mut self.last_pointer, pointer) == pointer {
            return;
        }
        let world = view.world_at(pointer);
        let moved = |from: Vec2| {
            let to = from.as_dvec2() + world - self.origin;
            Vec2::new(view.snap(to.x), view.snap(to.y))
        };
        let mut body = self.body;
        match self.part {
            Part::Whole => body.position = moved(body.position),
            Part::ArrowTip => body.velocity = moved(body.velocity),
            Part::Rim => {
                let centre = body.position.as_dvec2();
                let growth = world.distance(centre) - self.origin.distance(centre);
                body.radius = view.snap(f64::from(body.radius) + growth).max(0.0);
            }
        }
        match self.moon {
            Some(index) => flight.set_moon(index, body),
            None => flight.set_ship(body),
        }
    }

    /// The cursor that shows what a drag would do.
    pub fn cursor(&self) -> CursorIcon {
        match self.part {
            Part::ArrowTip => CursorIcon::Crosshair,
            Part::Rim => CursorIcon::ResizeHorizontal,
            Part::Whole => CursorIcon::Grab,
        }
    }
}

/// Draws the velocity arrows, each with a handle at its tip.
pub fn draw_handles(sketch: &Sketch, flight: &Flight) {
    let selected = flight.selected().map(|(index, _)| index);
    let few = flight.now().moons.len() <= MAX_MOONS_WITH_ARROWS;
    for (moon, body) in bodies(flight) {
        if has_handle(moon, &body) && (few || moon.is_none() || moon == selected) {
            sketch.arrow(body.position.into(), arrow_tip(&body), theme::TEXT);
            sketch.ring(arrow_tip(&body), REACH as f32, theme::TEXT);
        }
    }
}

/// A still moon has no handle, so that dragging its centre moves it.
fn has_handle(moon: Option<usize>, body: &Body) -> bool {
    moon.is_none() || body.velocity != Vec2::ZERO
}

fn bodies(flight: &Flight) -> impl Iterator<Item = (Option<usize>, Body)> {
    let moons = flight.now().moons.iter().enumerate();
    std::iter::once((None, flight.now().ship))
        .chain(moons.map(|(index, moon)| (Some(index), *moon)))
}

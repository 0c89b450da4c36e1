//! Lets the pointer drag a body, its rim or its velocity handle.

use bevy::math::{DVec2, Vec2};
use bevy_egui::egui::{self, CursorIcon, Pos2};
use collision_predict::prelude::*;

use crate::graphics::camera::View;
use crate::tuning::{Flight, Solid};
use crate::ui::pen::Pen;
use crate::ui::theme;

/// How near the pointer must come to a handle or a rim, in points.
const REACH: f64 = 8.0;
/// The distance from the rim of a body at rest to its velocity handle, in points.
const PARKING_GAP: f64 = 24.0;
/// With more moons than this, only the selected one shows its arrow.
const MAX_MOONS_WITH_ARROWS: usize = 200;

/// One part of one body, which the pointer is over or is dragging.
#[derive(Clone, Copy)]
pub struct Grip {
    /// The moon's index, or `None` for the ship.
    moon: Option<usize>,
    part: Part,
    /// The body as it was when the drag began. The drag is applied relative to this and `origin`, so that nothing jumps.
    body: Body,
    /// The pointer's position in the world when the drag began.
    origin: DVec2,
    last_pointer: Pos2,
}

/// The parts that can be dragged, in order of priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Velocity,
    Rim,
    Whole,
}

/// The end of a body's velocity arrow: where it will be in one second.
pub fn arrow_tip(body: &Body) -> DVec2 {
    body.position.as_dvec2() + body.velocity.as_dvec2()
}

impl Grip {
    /// Finds the part under the pointer. Velocity handles come first, then the ship before a moon, and then
    /// a rim before a whole body.
    pub fn at(pointer: Pos2, flight: &Flight, view: &View) -> Option<Self> {
        let origin = view.world_at(pointer);
        let reach = REACH * view.scale();
        let grip = |(moon, Solid { body, .. }): (Option<usize>, Solid)| {
            let from_centre = origin.distance(body.position.into());
            let radius = f64::from(body.radius);
            let handle = handle(moon, &body, flight, view);
            let part = if handle.is_some_and(|handle| origin.distance(handle) <= reach) {
                Part::Velocity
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
        flight
            .now()
            .solids()
            .filter_map(grip)
            .min_by_key(|grip| (grip.part != Part::Velocity, grip.moon.is_some(), grip.part))
    }

    /// Selects the body, and pauses the flight so that the body stays under the pointer.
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
        // Only the held part changes. A replay may have moved the rest since the drag began.
        let held = flight.now().solids().find(|(moon, _)| *moon == self.moon);
        let Some((_, Solid { mut body, .. })) = held else {
            return;
        };
        let taken = self.body;
        match self.part {
            Part::Whole => body.position = moved(taken.position),
            Part::Velocity => {
                let tip = world - taken.position.as_dvec2();
                let is_parked = self.origin.distance(arrow_tip(&taken)) > REACH * view.scale();
                body.velocity = if tip.length() <= REACH * view.scale() {
                    Vec2::ZERO
                } else if is_parked {
                    Vec2::new(view.snap(tip.x), view.snap(tip.y))
                } else {
                    moved(taken.velocity)
                };
            }
            Part::Rim => {
                let centre = taken.position.as_dvec2();
                let growth = world.distance(centre) - self.origin.distance(centre);
                body.radius = view.snap(f64::from(taken.radius) + growth).max(0.0);
            }
        }
        flight.drag(self.moon, body);
    }

    /// Whether dragging this part would make the present moment the start of the flight.
    pub fn moves_start(&self, flight: &Flight) -> bool {
        self.moon.is_none() && self.part != Part::Rim && flight.clock() > 0.0
    }

    /// The cursor that shows what a drag would do.
    pub fn cursor(&self) -> CursorIcon {
        match self.part {
            Part::Velocity => CursorIcon::Crosshair,
            Part::Rim => CursorIcon::ResizeHorizontal,
            Part::Whole => CursorIcon::Grab,
        }
    }
}

/// Draws the velocity arrows, each with its handle.
pub fn draw_handles(pen: &mut Pen, flight: &Flight) {
    for (moon, body) in flight.now().solids() {
        let Some(handle) = handle(moon, &body, flight, pen.view) else {
            continue;
        };
        pen.arrow(body.position.into(), arrow_tip(&body), theme::TEXT);
        if handle == arrow_tip(&body) {
            pen.ring(handle, REACH as f32, theme::TEXT);
        } else {
            let stub = DVec2::X * pen.points(PARKING_GAP - REACH);
            pen.line(
                handle - stub - DVec2::X * pen.points(REACH),
                handle,
                1.0,
                theme::MUTED,
            );
            pen.ring(handle, 0.75 * REACH as f32, theme::MUTED);
        }
        let side = egui::Vec2::splat(2.0 * REACH as f32);
        pen.reserve(egui::Rect::from_center_size(pen.at(handle), side));
    }
}

/// The position of a body's velocity handle, if it has one. That is normally the tip of its arrow. The handle of a body that is
/// at rest, or nearly so, is parked beside the body, so that dragging the centre still moves the body.
pub fn handle(moon: Option<usize>, body: &Body, flight: &Flight, view: &View) -> Option<DVec2> {
    let is_selected = moon.is_none() || moon == flight.selected().map(|(index, _)| index);
    if !is_selected && flight.now().moons.len() > MAX_MOONS_WITH_ARROWS {
        None
    } else if body.velocity.as_dvec2().length() > 2.0 * REACH * view.scale() {
        Some(arrow_tip(body))
    } else {
        let aside = f64::from(body.radius) + PARKING_GAP * view.scale();
        Some(body.position.as_dvec2() + DVec2::X * aside)
    }
}

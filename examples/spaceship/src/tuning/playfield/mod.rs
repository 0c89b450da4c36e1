//! The space between the panels: what is drawn over the scene, and what the pointer does there.

mod banner;
mod construction;
mod grip;
mod sketch;

use bevy::math::DVec2;
use bevy_egui::egui::{self, PointerButton};

pub use self::banner::verdict_colour;
use self::grip::Grip;
use self::sketch::Sketch;
use super::outlook::Outlook;
use super::{Flight, Scenario};
use crate::camera::View;

/// How much one point of scrolling zooms.
const ZOOM_RATE: f32 = 0.004;

/// The drag in progress, and the room that there was on the last frame.
#[derive(Default)]
pub struct Playfield {
    held: Option<Grip>,
    shorter_side: Option<f32>,
}

impl Playfield {
    /// Fills what is left of `ui` once the panels have taken their share.
    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        flight: &mut Flight,
        outlook: &Outlook,
        view: &mut View,
    ) {
        view.area = ui.available_rect_before_wrap();
        if !view.area.is_positive() {
            return;
        }
        // Drawing comes first, so that it matches the sprites, which are already in place.
        let sketch = Sketch::new(ui.painter_at(view.area), view);
        if let Some(assessment) = &outlook.selected {
            construction::draw(&sketch, assessment);
        }
        grip::draw_handles(&sketch, flight);
        banner::show(ui, view.area, flight, outlook);

        let response = ui.interact(view.area, egui::Id::new("playfield"), egui::Sense::DRAG);
        self.follow_pointer(ui, &response, flight, view);
        // The scene grows and shrinks with the window, so that what was in sight stays so.
        let side = view.area.size().min_elem();
        if let Some(before) = self.shorter_side.replace(side).filter(|&old| old != side) {
            view.zoom(side / before, view.area.center());
        }
        if std::mem::take(&mut flight.wants_framing) {
            frame_scenario(flight.now(), view);
        } else if flight.is_playing() && !response.dragged() {
            view.keep_in_sight(flight.now().ship.position.into());
        }
    }

    fn follow_pointer(
        &mut self,
        ui: &egui::Ui,
        response: &egui::Response,
        flight: &mut Flight,
        view: &mut View,
    ) {
        if response.drag_started_by(PointerButton::Primary) {
            let origin = ui.input(|input| input.pointer.press_origin());
            self.held = origin.and_then(|origin| Grip::at(origin, flight, view));
            if let Some(grip) = self.held {
                grip.take_hold(flight);
            }
        }
        match (&mut self.held, response.interact_pointer_pos()) {
            (Some(grip), Some(pointer)) => {
                grip.drag_to(pointer, flight, view);
                ui.set_cursor_icon(egui::CursorIcon::Grabbing);
            }
            // On the first frame, the delta also holds the way to the press.
            _ if response.drag_started() => {}
            _ => view.pan(response.drag_delta()),
        }
        if !response.dragged() {
            self.held = None;
        }

        if let Some(pointer) = response.hover_pos().filter(|_| self.held.is_none()) {
            let zoom = ui.input(|input| {
                input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM_RATE).exp()
            });
            if zoom != 1.0 {
                view.zoom(zoom, pointer);
            }
            if let Some(grip) = Grip::at(pointer, flight, view) {
                ui.set_cursor_icon(grip.cursor());
            }
        }
    }
}

/// Shows every body, and the tip of every velocity arrow.
fn frame_scenario(scenario: &Scenario, view: &mut View) {
    let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for body in scenario.moons.iter().chain([&scenario.ship]) {
        let (centre, radius) = (body.position.as_dvec2(), f64::from(body.radius));
        let tip = grip::arrow_tip(body);
        min = min.min(centre - radius).min(tip);
        max = max.max(centre + radius).max(tip);
    }
    view.frame(min, max);
}

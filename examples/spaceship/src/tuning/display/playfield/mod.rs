//! The playfield, which is the area between the panels. It draws the overlays on the scene, and handles the pointer.

mod answers;
mod banner;
mod construction;
mod edges;
mod follow;
mod grid;
pub mod grip;

mod names;
mod start;
mod true_path;

use bevy::math::DVec2;
use bevy_egui::egui::{self, PointerButton};

pub use self::banner::verdict_colour;
use self::grip::Grip;
use crate::graphics::camera::{MIN_SCALE, View};
use crate::input::pan_zoom;
use crate::tuning::Flight;
use crate::tuning::simulation::answers::Answers;
use crate::tuning::simulation::outlook::Outlook;
use crate::ui::pen::Pen;

/// What the playfield remembers between frames.
#[derive(Default)]
pub struct Playfield {
    /// Whether the grid shows.
    pub has_grid: bool,
    /// The rectangle that the banner covered on the last frame.
    banner: Option<egui::Rect>,
    held: Option<Grip>,
    /// The length of the playfield's shorter side on the last frame.
    shorter_side: Option<f32>,
    /// Where the ship was on the last frame.
    ship: DVec2,
}

impl Playfield {
    /// Fills what is left of `ui` once the panels have taken their share.
    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        flight: &mut Flight,
        outlook: &Outlook,
        answers: &Answers,
        view: &mut View,
    ) {
        view.area = ui.available_rect_before_wrap();
        if !view.area.is_positive() {
            return;
        }
        // Draw before the pointer moves the view, so that the overlays match the sprites, which are already in place.
        self.draw(ui, flight, outlook, answers, view);

        let response = ui.interact(view.area, egui::Id::new("playfield"), egui::Sense::DRAG);
        self.follow_pointer(ui, &response, flight, view);
        // The scene grows and shrinks with the window, so that whatever was in sight stays in sight.
        let side = view.area.size().min_elem();
        if let Some(before) = self.shorter_side.replace(side).filter(|&old| old != side) {
            view.zoom(side / before, view.area.center());
        }
        let ship = flight.now().ship.position.as_dvec2();
        let moved = ship.distance(std::mem::replace(&mut self.ship, ship));
        if std::mem::take(&mut flight.wants_framing) {
            follow::frame_flight(flight, view);
        } else if moved > 0.0
            && flight.now().wrap.is_none()
            && !response.dragged()
            && !response.drag_stopped()
        {
            let seconds = ui.input(|input| input.stable_dt);
            follow::ship(flight, outlook, moved, seconds, view);
        }
    }

    fn draw(
        &mut self,
        ui: &mut egui::Ui,
        flight: &Flight,
        outlook: &Outlook,
        answers: &Answers,
        view: &View,
    ) {
        let mut pen = Pen::new(ui, view);
        // The banner is drawn last, so labels avoid the rectangle that it covered on the last frame.
        if let Some(banner) = self.banner {
            pen.cover(banner);
        }
        if self.has_grid {
            grid::draw(&mut pen);
        }
        edges::draw(&pen, flight.now());
        start::draw(&mut pen, ui, flight);
        grip::draw_handles(&mut pen, flight);
        names::draw(&mut pen, flight, outlook);
        if let Some(assessment) = &outlook.selected
            && let Some(moon) = flight.now().moons.get(assessment.index)
        {
            construction::draw(&mut pen, assessment, moon.position.into());
        }
        true_path::draw(&mut pen, flight, outlook);

        answers::draw(&mut pen, flight, answers);
        self.banner = Some(banner::show(ui, view.area, flight, outlook));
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
            _ => _ = pan_zoom::follow(response, view, MIN_SCALE),
        }
        if !response.dragged() {
            self.held = None;
        }

        let pointer = response.hover_pos().filter(|_| self.held.is_none());
        if let Some(grip) = pointer.and_then(|pointer| Grip::at(pointer, flight, view)) {
            ui.set_cursor_icon(grip.cursor());
            if grip.moves_start(flight) {
                response
                    .clone()
                    .on_hover_text_at_pointer("Dragging this makes the present moment the start.");
            }
        }
    }
}

//! Dragging the sky to pan, and the wheel to zoom.

use bevy_egui::egui;

use crate::graphics::camera::View;

/// How much one point of scrolling zooms.
const ZOOM_RATE: f32 = 0.004;

/// Moves the view as the pointer on `playfield` asks, but no closer than `least_scale` world units
/// to a point. Returns whether it asked for anything.
pub fn follow(playfield: &egui::Response, view: &mut View, least_scale: f64) -> bool {
    // On the first frame, the delta also holds the way to the press.
    let pans = !playfield.drag_started() && playfield.drag_delta() != egui::Vec2::ZERO;
    if pans {
        view.pan(playfield.drag_delta());
    }
    let zoom = playfield
        .ctx
        .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM_RATE).exp());
    let pivot = playfield.hover_pos().filter(|_| zoom != 1.0);
    if let Some(pivot) = pivot {
        view.zoom(zoom.min((view.scale() / least_scale) as f32), pivot);
    }
    pans || pivot.is_some()
}

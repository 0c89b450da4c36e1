//! Pans the view when the background is dragged, and zooms it with the mouse wheel.

use bevy_egui::egui;

use crate::graphics::camera::View;

/// One point of scrolling zooms by e to the power of this.
const ZOOM_RATE: f32 = 0.004;

/// Pans and zooms the view as the pointer on `playfield` asks, but never zooms closer than `least_scale` world units per point.
/// Returns whether the pointer asked for a pan or a zoom.
pub fn follow(playfield: &egui::Response, view: &mut View, least_scale: f64) -> bool {
    // On the first frame of a drag, the delta also includes the pointer's movement before the press.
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

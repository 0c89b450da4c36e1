//! The space beside the panel: the walls, the lens, the key to the colours, and the pointer.

use bevy_egui::egui::{self, Align2, FontId};

use crate::camera::View;
use crate::swarm::controls::Controls;
use crate::swarm::picture::{self, LENS_RADIUS, LENS_ZOOM, Lens};
use crate::swarm::population::Arena;
use crate::ui::theme;

/// How much one point of scrolling zooms.
const ZOOM_RATE: f32 = 0.004;
/// The closest view, in points to a world unit.
const CLOSEST_ZOOM: f32 = 20.0;
/// The lens appears when it would magnify at least this much.
const LEAST_MAGNIFICATION: f32 = 2.8;
/// The room around the arena when it fits the view, in points.
const MARGIN: f32 = 10.0;
const LEGEND_HEIGHT: f32 = 26.0;

/// Fills what is left of `ui` once the panels have taken their share.
pub fn show(
    ui: &mut egui::Ui,
    arena: &Arena,
    controls: &mut Controls,
    view: &mut View,
    lens: &mut Lens,
) {
    egui::Panel::bottom("swarm legend")
        .frame(egui::Frame::new().fill(theme::SHADE))
        .resizable(false)
        .exact_size(LEGEND_HEIGHT)
        .show(ui, legend);
    view.area = ui.available_rect_before_wrap();
    if !view.area.shrink(MARGIN).is_positive() {
        return;
    }
    // Drawing comes first, so that it matches the picture, which is already painted.
    let painter = ui.painter_at(view.area);
    draw_walls_and_lens(&painter, arena, view, lens);

    let response = ui.interact(view.area, egui::Id::new("swarm"), egui::Sense::DRAG);
    follow_pointer(ui, &response, arena, controls, view);
    // On an arm of the spiral, where there is plenty to see.
    let resting = view.area.lerp_inside([0.77, 0.25]);
    lens.0 = (magnification(view) >= LEAST_MAGNIFICATION)
        .then(|| response.hover_pos().unwrap_or(resting));
}

fn magnification(view: &View) -> f32 {
    LENS_ZOOM * view.scale() as f32
}

fn draw_walls_and_lens(painter: &egui::Painter, arena: &Arena, view: &View, lens: &Lens) {
    // Bodies turn back once their centres pass the corner, so the walls stand a little further out.
    let corner = arena.corner().as_dvec2() + 1.0;
    let walls = egui::Rect::from_two_pos(view.screen_at(-corner), view.screen_at(corner));
    painter.rect_stroke(walls, 0.0, (1.0, theme::RULE), egui::StrokeKind::Outside);

    if let Some(centre) = lens.0 {
        painter.circle_stroke(centre, LENS_RADIUS, (6.0, theme::SHADE));
        painter.circle_stroke(centre, LENS_RADIUS, (2.0, theme::TEXT));
        let tag = centre + egui::vec2(0.0, LENS_RADIUS);
        let plate = egui::Rect::from_center_size(tag, egui::vec2(44.0, 20.0));
        painter.rect_filled(plate, 10.0, theme::TEXT);
        painter.text(
            tag,
            Align2::CENTER_CENTER,
            format!("{:.0}×", magnification(view)),
            FontId::proportional(13.5),
            theme::SHADE,
        );
    }
}

fn follow_pointer(
    ui: &egui::Ui,
    response: &egui::Response,
    arena: &Arena,
    controls: &mut Controls,
    view: &mut View,
) {
    let corner = arena.corner().as_dvec2();
    let mut fitted = view.clone();
    fitted.fit(-corner, corner, view.area.shrink(MARGIN).size());

    // On the first frame, the delta also holds the way to the press.
    if !response.drag_started() && response.drag_delta() != egui::Vec2::ZERO {
        view.pan(response.drag_delta());
        controls.view_fits = false;
    }
    let zoom =
        ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM_RATE).exp());
    if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0) {
        view.zoom(zoom.min(CLOSEST_ZOOM * view.scale() as f32), pointer);
        controls.view_fits = view.scale() >= fitted.scale();
    }
    // A shrinking arena must not leave the view staring at nothing.
    let is_lost = view.centre().abs().cmpgt(corner).any() && arena.rearranged;
    controls.view_fits |= is_lost || view.scale() > fitted.scale();
    if controls.view_fits {
        *view = fitted;
    }
}

fn legend(ui: &mut egui::Ui) {
    ui.horizontal_centered(|ui| {
        for (colour, meaning) in [
            (picture::COASTING, "coasting"),
            (picture::STEERING, "steering"),
            (picture::THREATENED, "about to collide"),
            (picture::STRUCK, "collided"),
            (picture::DODGED, "dodged"),
        ] {
            ui.add_space(10.0);
            let (_, dot) = ui.allocate_space(egui::Vec2::splat(10.0));
            ui.painter().circle_filled(dot.center(), 5.0, colour);
            ui.label(meaning);
        }
    });
}

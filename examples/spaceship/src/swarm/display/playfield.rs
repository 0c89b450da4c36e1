//! The area beside the panel. It draws the walls, the lens and the colour legend, and handles panning, zooming and move orders.

use bevy_egui::egui::{self, Align2, FontId};

use super::picture::{self, LENS_RADIUS, LENS_ZOOM, Lens};
use crate::graphics::camera::View;
use crate::input::pan_zoom;
use crate::swarm::simulation::controls::Controls;
use crate::swarm::simulation::layouts::WALL_RADIUS;
use crate::swarm::simulation::population::Arena;
use crate::ui::theme;

/// The scale of the closest zoom, in world units per point.
const CLOSEST_SCALE: f64 = 0.05;
/// The lens appears when it would magnify at least this much.
const LEAST_MAGNIFICATION: f32 = 2.8;
/// The room around the arena when it fits the view, in points.
const MARGIN: f32 = 10.0;
/// The radius of the mark of a move order, in points.
const FLAG: f32 = 10.0;

/// Fills what is left of `ui` once the panels have taken their share.
pub fn show(
    ui: &mut egui::Ui,
    arena: &mut Arena,
    controls: &mut Controls,
    view: &mut View,
    lens: &mut Lens,
) {
    egui::Panel::bottom("swarm legend")
        .frame(egui::Frame::new().fill(theme::SHADE).inner_margin(4))
        .resizable(false)
        .show(ui, legend);
    view.area = ui.available_rect_before_wrap();
    if !view.area.shrink(MARGIN).is_positive() {
        return;
    }
    // Draw before the pointer moves the view, so that the drawing matches the picture, which is already painted.
    let painter = ui.painter_at(view.area);
    draw_walls_and_lens(&painter, arena, view, lens);

    let response = ui.interact(
        view.area,
        egui::Id::new("swarm"),
        egui::Sense::CLICK | egui::Sense::DRAG,
    );
    follow_pointer(&response, arena, controls, view);
    if let Some(click) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked() || response.secondary_clicked())
    {
        arena.order = arena.order.and(Some(view.world_at(click).as_vec2()));
    }
    // With no pointer over the playfield, the lens rests on an arm of the spiral, where there is plenty to see.
    let resting = view.area.lerp_inside([0.77, 0.25]);
    lens.0 = (magnification(view) >= LEAST_MAGNIFICATION)
        .then(|| response.hover_pos().unwrap_or(resting));
}

fn magnification(view: &View) -> f32 {
    LENS_ZOOM * view.scale() as f32
}

fn draw_walls_and_lens(painter: &egui::Painter, arena: &Arena, view: &View, lens: &Lens) {
    // Bodies turn back only once their centres leave the arena, so the border is drawn about one radius further out.
    let corner = arena.corner().as_dvec2() + 1.0;
    let walls = egui::Rect::from_two_pos(view.screen_at(-corner), view.screen_at(corner));
    painter.rect_stroke(walls, 0.0, (1.0, theme::RULE), egui::StrokeKind::Outside);
    for ends in arena.walls() {
        let [from, to] = ends.map(|end| view.screen_at(end.as_dvec2()));
        let radius = WALL_RADIUS / view.scale() as f32;
        painter.rect_filled(
            egui::Rect::from_two_pos(from, to).expand(radius),
            radius,
            theme::TEXT.gamma_multiply(0.6),
        );
    }

    if let Some(goal) = arena.order.map(|goal| view.screen_at(goal.as_dvec2())) {
        painter.circle_stroke(goal, FLAG, (5.0, theme::SHADE));
        painter.circle_stroke(goal, FLAG, (2.5, theme::PINK));
        painter.circle_filled(goal, 2.5, theme::PINK);
    }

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
    response: &egui::Response,
    arena: &Arena,
    controls: &mut Controls,
    view: &mut View,
) {
    let corner = arena.corner().as_dvec2();
    let mut fitted = view.clone();
    fitted.fit(-corner, corner, view.area.shrink(MARGIN).size());

    if pan_zoom::follow(response, view, CLOSEST_SCALE) {
        // Zooming all the way out makes the view fit the arena again. A drag always turns that off.
        controls.view_fits = !response.dragged() && view.scale() >= fitted.scale();
    }
    // If the arena shrinks and leaves the view's centre outside it, the view is fitted again.
    let is_lost = view.centre().abs().cmpgt(corner).any() && arena.rearranged;
    controls.view_fits |= is_lost || view.scale() > fitted.scale();
    if controls.view_fits {
        *view = fitted;
    }
}

fn legend(ui: &mut egui::Ui) {
    ui.horizontal_wrapped(|ui| {
        for (colour, meaning) in [
            (picture::COASTING, "coasting"),
            (picture::CURVING, "curving"),
            (picture::THREATENED, "about to collide"),
            (picture::STRUCK, "collided"),
            (picture::DODGED, "dodged"),
        ] {
            // The leading spaces leave room for the dot, so that wrapping never separates a dot from its label.
            let entry = ui.add(egui::Label::new(format!("      {meaning}")).extend());
            let dot = entry.rect.left_center() + egui::vec2(10.0, 0.0);
            ui.painter().circle_filled(dot, 5.0, colour);
        }
    });
}

//! A grid of round world coordinates, and a bar that gives its scale.

use bevy::math::DVec2;
use bevy_egui::egui::{self, Align2, FontId, Rect, vec2};

use crate::ui::numbers::{round_step, short};
use crate::ui::pen::Pen;
use crate::ui::theme;

/// Lines are at least this many points apart, which leaves room for their numbers.
const LEAST_SPACING: f64 = 64.0;

/// Draws the grid.
pub fn draw(pen: &mut Pen) {
    let (area, step) = (pen.view.area, round_step(pen.points(LEAST_SPACING)));
    let [min, max] = [area.left_bottom(), area.right_top()].map(|at| pen.view.world_at(at));
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let font = FontId::monospace(11.0);
    let most_lines = (f64::from(area.size().max_elem()) / LEAST_SPACING) as u32 + 1;

    for axis in 0..2 {
        let first = (min[axis] / step).ceil();
        let values = (0..most_lines).map(|line| (first + f64::from(line)) * step);
        for value in values.filter(|&value| value <= max[axis]) {
            let strength = if value == 0.0 { 0.5 } else { 0.18 };
            let stroke = (1.0, theme::MUTED.gamma_multiply(strength));
            let at = pen.at(DVec2::splat(value));
            let corner = if axis == 0 {
                pen.painter.vline(at.x, area.y_range(), stroke);
                egui::pos2(at.x + 3.0, area.bottom() - 2.0)
            } else {
                pen.painter.hline(area.x_range(), at.y, stroke);
                egui::pos2(area.left() + 3.0, at.y - 1.0)
            };
            // Leave out a y label that would overlap the x labels in the corner.
            if axis == 0 || at.y < area.bottom() - 16.0 {
                let (text, anchor) = (short(value, decimals), Align2::LEFT_BOTTOM);
                pen.painter
                    .text(corner, anchor, text, font.clone(), theme::MUTED);
            }
        }
    }

    let length = (step / pen.view.scale()) as f32;
    let right = area.right_bottom() - vec2(16.0, 28.0);
    let left = right - vec2(length, 0.0);
    let stroke = (2.0, theme::TEXT);
    pen.painter.line_segment([left, right], stroke);
    for end in [left, right] {
        pen.painter.vline(end.x, end.y - 4.0..=end.y + 4.0, stroke);
    }
    pen.reserve(Rect::from_two_pos(left, right));
    let text = format!("{} units", short(step, decimals));
    pen.label_on_screen(
        left.lerp(right, 0.5),
        -egui::Vec2::Y,
        &text,
        font,
        theme::TEXT,
    );
}

//! Draws in world coordinates with egui's painter, which gives smooth lines and text.

use bevy::math::DVec2;
use bevy_egui::egui::{self, Align2, Color32, FontId, Pos2, Shape, Stroke};

use crate::camera::View;
use crate::ui::theme;

/// A painter for the playfield. Whatever is out of sight costs nothing, however far away.
pub struct Sketch<'a> {
    painter: egui::Painter,
    view: &'a View,
}

impl<'a> Sketch<'a> {
    /// Paints through this view.
    pub fn new(painter: egui::Painter, view: &'a View) -> Self {
        Self { painter, view }
    }

    /// The length in the world of so many points on the screen.
    pub fn points(&self, points: f64) -> f64 {
        points * self.view.scale()
    }

    /// A solid line.
    pub fn line(&self, from: DVec2, to: DVec2, width: f32, colour: Color32) {
        if let Some(ends) = self.clip(from, to - from, 1.0) {
            self.painter.line_segment(ends, Stroke::new(width, colour));
        }
    }

    /// A dashed line with no far end.
    pub fn dashed_ray(&self, from: DVec2, direction: DVec2, colour: Color32) {
        if let Some(ends) = self.clip(from, direction, f64::INFINITY) {
            self.painter.extend(Shape::dashed_line(
                &ends,
                Stroke::new(1.3_f32, colour),
                8.0,
                6.0,
            ));
        }
    }

    /// A line with an arrowhead.
    pub fn arrow(&self, from: DVec2, to: DVec2, colour: Color32) {
        let Some(direction) = (to - from).try_normalize() else {
            return;
        };
        self.line(from, to, 2.0, colour);
        for turn in [-0.45, 0.45] {
            let barb = DVec2::from_angle(turn).rotate(direction) * self.points(12.0);
            self.line(to, to - barb, 2.0, colour);
        }
    }

    /// A circle whose radius is in points.
    pub fn ring(&self, centre: DVec2, radius: f32, colour: Color32) {
        if let Some(centre) = self.visible(centre) {
            self.painter.circle(
                centre,
                radius,
                colour.gamma_multiply(0.25),
                Stroke::new(1.2_f32, colour),
            );
        }
    }

    /// Text on a dark plate, set off from a position in a unit direction.
    pub fn label(&self, position: DVec2, side: DVec2, text: &str, colour: Color32) {
        let Some(position) = self.visible(position) else {
            return;
        };
        let galley = self
            .painter
            .layout_no_wrap(text.to_owned(), FontId::monospace(12.5), colour);
        let side = egui::vec2(side.x as f32, -side.y as f32);
        let centre = position + side * (galley.size() / 2.0 + egui::Vec2::splat(11.0));
        let rect = Align2::CENTER_CENTER.anchor_size(centre, galley.size());
        self.painter
            .rect_filled(rect.expand2(egui::vec2(4.0, 1.0)), 3.0, theme::SHADE);
        self.painter.galley(rect.min, galley, colour);
    }

    fn visible(&self, world: DVec2) -> Option<Pos2> {
        Some(self.view.screen_at(world))
            .filter(|point| self.view.area.expand(20.0).contains(*point))
    }

    /// The part in sight of `from + t * along`, for t from 0 to `end`.
    fn clip(&self, from: DVec2, along: DVec2, end: f64) -> Option<[Pos2; 2]> {
        let min = self.view.world_at(self.view.area.left_bottom());
        let max = self.view.world_at(self.view.area.right_top());
        let (mut enter, mut leave) = (0.0_f64, end);
        for axis in 0..2 {
            if along[axis] != 0.0 {
                let [a, b] = [min, max].map(|edge| (edge[axis] - from[axis]) / along[axis]);
                enter = enter.max(a.min(b));
                leave = leave.min(a.max(b));
            }
        }
        if enter >= leave {
            return None;
        }
        Some([
            self.visible(from + along * enter)?,
            self.visible(from + along * leave)?,
        ])
    }
}

//! Draws over the flight, in world units or in points that grow with the window.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Pos2, Rect, Shape, Stroke};

use crate::camera::View;
use crate::ui::theme;

/// Dashes cost by the length, so no line is dashed further than this many points.
const LONGEST_DASHED: f32 = 4000.0;

/// A painter that knows where the world is.
pub struct Pen<'a> {
    /// For shapes in screen points.
    pub painter: egui::Painter,
    /// The part of the window that shows the flight.
    pub area: Rect,
    /// How much larger the display is than in a window of 1280×720.
    pub zoom: f32,
    view: &'a View,
}

/// A direction in the world as one on the screen, where y points down.
pub fn flipped(direction: Vec2) -> egui::Vec2 {
    egui::vec2(direction.x, -direction.y)
}

impl<'a> Pen<'a> {
    /// A pen for `area`.
    pub fn new(painter: egui::Painter, view: &'a View, area: Rect) -> Self {
        let zoom = (area.width() / 1030.0).min(area.height() / 655.0);
        Self {
            painter,
            area,
            // In steps, so that resizing the window does not fill the font atlas.
            zoom: ((zoom * 10.0).round() / 10.0).clamp(0.7, 2.0),
            view,
        }
    }

    /// Where a world position is on the screen.
    pub fn at(&self, world: Vec2) -> Pos2 {
        self.view.screen_at(world.into())
    }

    /// A world length on the screen.
    pub fn length(&self, world: f32) -> f32 {
        world / self.view.scale() as f32
    }

    /// An offset that grows with the window.
    pub fn by(&self, x: f32, y: f32) -> egui::Vec2 {
        egui::vec2(x, y) * self.zoom
    }

    /// A stroke that grows with the window.
    pub fn stroke(&self, width: f32, colour: Color32) -> Stroke {
        Stroke::new(width * self.zoom, colour)
    }

    /// The outline of a circle in the world.
    pub fn circle(&self, centre: Vec2, radius: f32, width: f32, colour: Color32) {
        let stroke = self.stroke(width, colour);
        self.painter
            .circle_stroke(self.at(centre), self.length(radius), stroke);
    }

    /// A body as it will be: a tinted disc with an outline.
    pub fn ghost(&self, centre: Vec2, radius: f32, colour: Color32) {
        let (fill, stroke) = (colour.gamma_multiply(0.2), self.stroke(1.5, colour));
        self.painter
            .circle(self.at(centre), self.length(radius), fill, stroke);
    }

    /// A line through world positions.
    pub fn path(&self, points: impl IntoIterator<Item = Vec2>, width: f32, colour: Color32) {
        let points = points.into_iter().map(|point| self.at(point)).collect();
        self.painter
            .add(Shape::line(points, self.stroke(width, colour)));
    }

    /// A dashed line between world positions.
    pub fn dashes(&self, from: Vec2, to: Vec2, width: f32, colour: Color32) {
        let (from, span) = (self.at(from), self.at(to) - self.at(from));
        if from.is_finite() && span.is_finite() && self.area.distance_to_pos(from) < LONGEST_DASHED
        {
            let ends = [
                from,
                from + span.normalized() * span.length().min(LONGEST_DASHED),
            ];
            let (stroke, dash) = (self.stroke(width, colour), 7.0 * self.zoom);
            self.painter
                .extend(Shape::dashed_line(&ends, stroke, dash, dash));
        }
    }

    /// A dart with its tip at `tip`, pointing along a unit direction.
    pub fn arrowhead(&self, tip: Pos2, direction: egui::Vec2, size: f32, colour: Color32) {
        let back = direction * size * self.zoom;
        // The notch tells which corner is the tip. Each half is convex, as egui needs.
        for side in [back.rot90() * 0.5, back.rot90() * -0.5] {
            let corners = vec![tip, tip - back * 1.15 + side, tip - back * 0.8];
            self.painter
                .add(Shape::convex_polygon(corners, colour, (0.5, colour)));
        }
    }

    /// Text with a shadow, so that it reads over a rock.
    pub fn text(&self, at: Pos2, anchor: Align2, text: &str, size: f32, colour: Color32) {
        let font = FontId::proportional(size * self.zoom);
        let shadow = Color32::from_black_alpha(colour.a());
        self.painter
            .text(at + self.by(1.0, 1.0), anchor, text, font.clone(), shadow);
        self.painter.text(at, anchor, text, font, colour);
    }

    /// Text on a dark plate, centred on `at`.
    pub fn label(&self, at: Pos2, text: &str, size: f32, colour: Color32) {
        let font = FontId::proportional(size * self.zoom);
        let galley = self.painter.layout_no_wrap(text.to_owned(), font, colour);
        let place = Rect::from_center_size(at, galley.size());
        self.plate(
            place.expand2(self.by(0.45 * size, 0.2 * size)),
            f32::from(colour.a()) / 255.0,
        );
        self.painter.galley(place.min, galley, colour);
    }

    /// A dark background.
    pub fn plate(&self, place: Rect, opacity: f32) {
        self.painter.rect_filled(
            place,
            6.0 * self.zoom,
            theme::SHADE.gamma_multiply(0.94 * opacity),
        );
    }
}

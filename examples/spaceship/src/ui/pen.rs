//! Draws over the playfield in world coordinates, with egui's painter for its smooth lines and text.

use std::f32::consts::FRAC_PI_4;

use bevy::math::{DVec2, Vec2};
use bevy_egui::egui::{self, Color32, FontId, Pos2, Rect, Shape, Stroke, emath::Rot2};
use collision_predict::prelude::*;

use super::theme;
use crate::graphics::camera::View;

/// The distances to try between a label and the thing that it names, in points, nearest first.
const LABEL_GAPS: [f32; 3] = [7.0, 24.0, 44.0];
/// The directions to try for a label, in order, in eighths of a turn from the side that was asked for.
const LABEL_SWINGS: [f32; 8] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0];

/// A painter that takes world coordinates. It clips lines and skips circles that are out of sight, however far away they are.
pub struct Pen<'a> {
    /// The underlying painter, for shapes in screen coordinates.
    pub painter: egui::Painter,
    /// The view that maps the world to the screen.
    pub view: &'a View,
    /// The parts of the screen that labels must avoid.
    taken: Vec<Rect>,
    /// The labels so far. They are painted when the pen is dropped, so that no line crosses them.
    labels: Vec<Shape>,
    /// A card along the top of the playfield, which hides whatever is under it.
    cover: Rect,
}

impl<'a> Pen<'a> {
    /// A pen for the playfield.
    pub fn new(ui: &egui::Ui, view: &'a View) -> Self {
        Self {
            painter: ui.painter_at(view.area),
            view,
            taken: Vec::new(),
            labels: Vec::new(),
            cover: Rect::NOTHING,
        }
    }

    /// Where a world position is on the screen.
    pub fn at(&self, world: impl Into<DVec2>) -> Pos2 {
        self.view.screen_at(world.into())
    }

    /// Converts a length in points on the screen to world units.
    pub fn points(&self, points: f64) -> f64 {
        points * self.view.scale()
    }

    /// Converts a length in world units to points on the screen.
    pub fn length(&self, world: f32) -> f32 {
        (f64::from(world) / self.view.scale()) as f32
    }

    /// A solid line.
    pub fn line(&self, from: DVec2, to: DVec2, width: f32, colour: Color32) {
        if let Some(ends) = self.clip(from, to - from, 1.0) {
            self.painter.line_segment(ends, Stroke::new(width, colour));
        }
    }

    /// A line through several positions.
    pub fn path(&self, points: impl IntoIterator<Item = DVec2>, width: f32, colour: Color32) {
        let points = points.into_iter().map(|point| self.at(point)).collect();
        let stroke = Stroke::new(width, colour);
        self.painter.add(Shape::line(points, stroke));
    }

    /// A dashed line.
    pub fn dashes(&self, from: impl Into<DVec2>, to: impl Into<DVec2>, colour: Color32) {
        let from = from.into();
        let ends = self.clip(from, to.into() - from, 1.0);
        self.dash(ends.as_slice().as_flattened(), colour);
    }

    /// A dashed line through several positions, none of which may be far out of sight.
    pub fn dashed_path(&self, points: impl IntoIterator<Item = Vec2>, colour: Color32) {
        let points: Vec<_> = points.into_iter().map(|point| self.at(point)).collect();
        self.dash(&points, colour);
    }

    /// A dashed line with no far end.
    pub fn dashed_ray(&self, from: DVec2, direction: DVec2, colour: Color32) {
        let ends = self.clip(from, direction, f64::INFINITY);
        self.dash(ends.as_slice().as_flattened(), colour);
    }

    fn dash(&self, points: &[Pos2], colour: Color32) {
        let stroke = Stroke::new(1.4_f32, colour);
        self.painter
            .extend(Shape::dashed_line(points, stroke, 8.0, 6.0));
    }

    /// A line with a head.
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

    /// Draws a short bar across a path that has this `heading` at a `point`, and labels it.
    pub fn bar(&mut self, point: Vec2, heading: Vec2, text: &str, colour: Color32) {
        let across = heading.as_dvec2().normalize_or(DVec2::X).perp();
        let [from, to] = [-9.0, 9.0].map(|length| point.as_dvec2() + across * self.points(length));
        self.line(from, to, 5.0, theme::SHADE);
        self.line(from, to, 3.0, colour);
        self.label(from, -across, text, colour);
    }

    /// A dart with its tip at `tip`, pointing along a unit direction on the screen.
    pub fn dart(&self, tip: Pos2, direction: egui::Vec2, size: f32, colour: Color32) {
        let back = direction * size;
        // The notch in the tail shows which corner is the tip. The dart is drawn in two halves, because
        // egui needs convex polygons.
        for side in [back.rot90() * 0.5, back.rot90() * -0.5] {
            let corners = vec![tip, tip - back * 1.15 + side, tip - back * 0.8];
            self.painter
                .add(Shape::convex_polygon(corners, colour, (0.5, colour)));
        }
    }

    /// The outline of a circle in the world.
    pub fn circle(&self, centre: Vec2, radius: f32, width: f32, colour: Color32) {
        self.disc(centre.into(), self.length(radius), 0.0, (width, colour));
    }

    /// A ghost, which shows where a body will be or has been: a tinted disc with an outline.
    pub fn ghost(&self, centre: impl Into<DVec2>, radius: f32, colour: Color32) {
        self.ring(centre.into(), self.length(radius), colour);
    }

    /// A tinted disc whose radius is in points.
    pub fn ring(&self, centre: DVec2, radius: f32, colour: Color32) {
        self.disc(centre, radius, 0.2, (1.3, colour));
    }

    fn disc(&self, centre: DVec2, radius: f32, tint: f32, outline: (f32, Color32)) {
        let centre = self.at(centre);
        if radius.is_finite() && self.view.area.distance_to_pos(centre) <= radius {
            let fill = outline.1.gamma_multiply(tint);
            self.painter.circle(centre, radius, fill, outline);
        }
    }

    /// A ring of headings around `centre`, which is red where they are blocked. `radius` is in points.
    pub fn headings(&self, centre: Vec2, radius: f32, blocked: &[BlockedArc]) {
        let centre = centre.as_dvec2();
        self.disc(centre, radius, 0.0, (1.5, theme::SAFE.gamma_multiply(0.5)));
        for arc in blocked {
            let pieces = (arc.sweep * 12.0).ceil().max(1.0);
            let points = (0..=pieces as u32).map(|piece| {
                let angle = arc.start + arc.sweep * piece as f32 / pieces;
                centre + DVec2::from_angle(angle.into()) * self.points(radius.into())
            });
            self.path(points, 5.0, theme::DANGER);
        }
    }

    /// Keeps later labels off a part of the screen.
    pub fn reserve(&mut self, place: Rect) {
        self.taken.push(place);
    }

    /// Keeps later labels and edge arrows out from under a card at the top of the playfield.
    pub fn cover(&mut self, card: Rect) {
        self.cover = card.expand(4.0);
        self.reserve(card);
    }

    /// Keeps later labels off a body.
    pub fn reserve_body(&mut self, body: Body) {
        let side = 2.0 * self.length(body.radius);
        let centre = self.at(body.position);
        self.reserve(Rect::from_center_size(centre, egui::Vec2::splat(side)));
    }

    /// Text on a dark background beside a position, on the given side if there is room. A label never covers an earlier label,
    /// and is left out if there is no room for it on any side.
    pub fn label(&mut self, position: impl Into<DVec2>, side: DVec2, text: &str, colour: Color32) {
        let font = FontId::monospace(12.5);
        self.label_on_screen(self.at(position), flipped(side), text, font, colour);
    }

    /// Like [`label`](Self::label), but in screen coordinates and in any font.
    pub fn label_on_screen(
        &mut self,
        position: Pos2,
        side: egui::Vec2,
        text: &str,
        font: FontId,
        colour: Color32,
    ) {
        if !self.view.area.contains(position) {
            return;
        }
        let galley = self.painter.layout_no_wrap(text.to_owned(), font, colour);
        let size = galley.size() + egui::vec2(8.0, 2.0);
        let mut places = LABEL_GAPS.into_iter().flat_map(|gap| {
            LABEL_SWINGS.map(|swing| {
                let side = Rot2::from_angle(swing * FRAC_PI_4) * side;
                let corner = side / side.abs().max_elem().max(f32::EPSILON);
                Rect::from_center_size(position + side * gap + corner * size / 2.0, size)
            })
        });
        let is_free = |place: &Rect| {
            self.view.area.contains_rect(*place)
                && !self.taken.iter().any(|taken| taken.intersects(*place))
        };
        if let Some(place) = places.find(is_free) {
            let plate = theme::SHADE.gamma_multiply(f32::from(colour.a()) / 255.0);
            let corner = place.center() - galley.size() / 2.0;
            self.labels.push(Shape::rect_filled(place, 3.0, plate));
            self.labels.push(Shape::galley(corner, galley, colour));
            self.reserve(place);
        }
    }

    /// Whether any part of a body is in view.
    pub fn can_see(&self, body: Body) -> bool {
        let area = self.view.area;
        let [min, max] = [area.left_bottom(), area.right_top()].map(|at| self.view.world_at(at));
        let centre = body.position.as_dvec2();
        centre.clamp(min, max).distance(centre) <= f64::from(body.radius)
    }

    /// If a body is out of sight, draws a labelled arrow at the edge of the playfield that points toward it.
    pub fn point_to(&mut self, body: Body, text: &str, colour: Color32) {
        let inside = self.view.area.shrink(8.0);
        if self.can_see(body) || !inside.is_positive() {
            return;
        }
        let away = body.position.as_dvec2() - self.view.centre();
        let direction = flipped(away.normalize_or_zero());
        let reach = (inside.size() / 2.0 / direction.abs()).min_elem();
        let mut tip = inside.center() + direction * reach;
        if self.cover.contains(tip) {
            tip.y = self.cover.bottom();
        }
        self.dart(tip, direction, 18.0, colour);
        let middle = tip - direction * 10.0;
        self.reserve(Rect::from_center_size(middle, egui::Vec2::splat(16.0)));
        let (tail, font) = (tip - direction * 16.0, FontId::monospace(12.5));
        self.label_on_screen(tail, -direction, text, font, colour);
    }

    /// Clips the line `from + t * along`, for t from 0 to `end`, to the view. Returns the ends of the
    /// visible part on the screen.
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
        let ends = [enter, leave].map(|share| self.at(from + along * share));
        let is_in_sight = |end: &Pos2| self.view.area.expand(20.0).contains(*end);
        (enter < leave && ends.iter().all(is_in_sight)).then_some(ends)
    }
}

impl Drop for Pen<'_> {
    fn drop(&mut self) {
        self.painter.extend(self.labels.drain(..));
    }
}

/// Converts a direction in the world to a direction on the screen, where y points down.
pub fn flipped(direction: DVec2) -> egui::Vec2 {
    egui::vec2(direction.x as f32, -direction.y as f32)
}

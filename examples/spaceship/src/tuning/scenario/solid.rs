//! Describes the ship or a moon as a solid: a bounding circle, and a shape that turns inside the circle.

use std::f32::consts::TAU;

use bevy::prelude::*;
use collision_predict::prelude::*;

/// The distance of each corner of a rock from its centre, in radii, at evenly spaced angles. Two dents make the rock concave.
const ROCK: [f32; 14] = [
    1.0, 0.84, 0.9, 0.56, 0.74, 0.96, 0.88, 0.98, 0.72, 0.8, 0.52, 0.84, 0.92, 0.86,
];

/// A body with a shape.
#[derive(Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
pub struct Solid {
    /// The position, velocity and radius of the bounding circle.
    #[deref]
    pub body: Body,
    /// The shape inside the bounding circle. It always touches the circle, and never goes beyond it.
    pub shape: Shape,
    /// The width of a capsule or a box as a share of its length, from 0 to 1.
    pub width: f32,
    /// The direction of the shape's long axis, in degrees anticlockwise from +x.
    pub angle: f32,
    /// How fast the shape turns, in degrees a second, anticlockwise.
    pub spin: f32,
}

/// The kinds of shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// The bounding circle itself.
    #[default]
    Circle,
    /// A rod with round ends.
    Capsule,
    /// A rectangle.
    Box,
    /// A rocky polygon.
    Rock,
}

impl Shape {
    /// Every shape, in the order of the buttons.
    pub const ALL: [Self; 4] = [Self::Circle, Self::Capsule, Self::Box, Self::Rock];

    /// The shape's name, in files and on the screen.
    pub fn name(self) -> &'static str {
        match self {
            Self::Circle => "circle",
            Self::Capsule => "capsule",
            Self::Box => "box",
            Self::Rock => "rock",
        }
    }

    /// Whether [`Solid::width`] applies to this shape.
    pub fn has_width(self) -> bool {
        matches!(self, Self::Capsule | Self::Box)
    }
}

/// The dimensions of a shape, before it is rotated.
#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    /// A circle of this radius.
    Circle(f32),
    /// A capsule, given by one end of its axis and its radius. The other end is the opposite point.
    Capsule(Vec2, f32),
    /// A rectangle of this full size.
    Box(Vec2),
    /// A polygon with these corners.
    Polygon(Vec<Vec2>),
}

impl From<Body> for Solid {
    fn from(body: Body) -> Self {
        Self {
            body,
            shape: Shape::Circle,
            width: Self::USUAL_WIDTH,
            angle: 0.0,
            spin: 0.0,
        }
    }
}

impl Solid {
    /// The default width, which is slim enough for a capsule or a box to look clearly different from the circle.
    pub const USUAL_WIDTH: f32 = 0.4;

    /// Whether the solid is just its bounding circle. A shape with no size is a point, so it counts as round too.
    pub fn is_round(&self) -> bool {
        self.shape == Shape::Circle || self.radius < f32::MIN_POSITIVE
    }

    /// The dimensions of the solid's shape.
    pub fn outline(&self) -> Outline {
        let Self { width, .. } = *self;
        let radius = self.radius;
        match self.shape {
            Shape::Capsule if !self.is_round() => {
                Outline::Capsule(Vec2::X * (radius - radius * width), radius * width)
            }
            Shape::Box if !self.is_round() => {
                let corner = Vec2::new(1.0, width).normalize() * radius;
                Outline::Box((2.0 * corner).min(Vec2::MAX))
            }
            Shape::Rock if !self.is_round() => {
                let step = TAU / ROCK.len() as f32;
                let corner = |(index, reach): (u8, f32)| {
                    Vec2::from_angle(step * f32::from(index)) * (reach * radius)
                };
                Outline::Polygon((0..).zip(ROCK).map(corner).collect())
            }
            _ => Outline::Circle(radius),
        }
    }

    /// A copy of this solid that has spun for `seconds`, and has `body` as its bounding circle.
    pub fn turned(self, seconds: f64, body: Body) -> Self {
        let angle = match f64::from(self.spin) * seconds {
            0.0 => self.angle,
            turn => (f64::from(self.angle) + turn).rem_euclid(360.0) as f32,
        };
        Self {
            body,
            angle,
            ..self
        }
    }

    /// Gives an entity the components that describe this solid to the plugin.
    pub fn describe(&self, entity: &mut EntityWorldMut) {
        let rotation = Quat::from_rotation_z(self.angle.to_radians());
        let place = Transform::from_translation(self.position.extend(0.0)).with_rotation(rotation);
        entity.insert((place, Velocity2d(self.velocity)));
        let (circle, shape) = match self.outline() {
            Outline::Circle(radius) => (Some(BoundingCircle2d::new(radius)), None),
            Outline::Capsule(end, radius) => {
                (None, Some(BoundingShape2d::capsule(-end, end, radius)))
            }
            Outline::Box(size) => (None, Some(BoundingShape2d::rectangle(size))),
            Outline::Polygon(corners) => (None, Some(BoundingShape2d::polygon(corners))),
        };
        set(entity, circle);
        set(entity, shape);
        set(
            entity,
            (self.spin != 0.0).then(|| Spin2d(self.spin.to_radians())),
        );
    }
}

/// Inserts a component, or with `None` removes it.
pub(super) fn set<C: Component>(entity: &mut EntityWorldMut, component: Option<C>) {
    match component {
        Some(component) => entity.insert(component),
        None => entity.remove::<C>(),
    };
}

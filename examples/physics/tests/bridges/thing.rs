//! Describes a rigid body independently of any engine. In 2D, z is dropped and spin is about z.

use bevy::prelude::*;

/// Bevy's fixed step, in seconds.
pub const TICK: f32 = 1.0 / 64.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Dynamic,
    Kinematic,
    Static,
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Ball(f32),
    /// The full size of the box, and not its half extents.
    Box(Vec3),
    /// The radius, and the length of the capsule's segment along y.
    Capsule(f32, f32),
    /// One mesh or polyline: a floor at y = 0 that has seams as far as x = 3, and a wall at the given x.
    Level(f32),
}

#[derive(Clone, Copy, Debug)]
pub struct Thing {
    pub kind: Kind,
    pub form: Form,
    pub place: Transform,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Thing {
    pub fn new(form: Form, position: Vec3) -> Self {
        Self {
            kind: Kind::Dynamic,
            form,
            place: Transform::from_translation(position),
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
        }
    }

    pub fn ball(x: f32, y: f32) -> Self {
        Self::new(Form::Ball(0.5), vec3(x, y, 0.0))
    }

    pub fn block(x: f32, y: f32) -> Self {
        Self::new(Form::Box(Vec3::ONE), vec3(x, y, 0.0))
    }

    /// A static floor whose top is at y = 0.
    pub fn floor() -> Self {
        Self::new(Form::Box(vec3(2000.0, 2.0, 2000.0)), Vec3::NEG_Y).of_kind(Kind::Static)
    }

    /// A static wall whose near face is at `x`.
    pub fn wall(x: f32) -> Self {
        Self::new(Form::Box(vec3(2.0, 200.0, 200.0)), Vec3::X * (x + 1.0)).of_kind(Kind::Static)
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn moving(self, x: f32, y: f32) -> Self {
        Self {
            velocity: vec3(x, y, 0.0),
            ..self
        }
    }

    pub fn spinning(self, spin: Vec3) -> Self {
        Self { spin, ..self }
    }
}

/// Two colliders that the engine says have begun to touch.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub pair: [Entity; 2],
    /// The time of the contact, on the game's clock.
    pub time: f32,
}

/// The corners of a [`Form::Level`], as seen along z.
pub fn profile(wall: f32) -> Vec<Vec2> {
    let floor = (-10..=6).map(|step| vec2(0.5 * step as f32, 0.0));
    floor.chain([vec2(wall, 0.0), vec2(wall, 10.0)]).collect()
}

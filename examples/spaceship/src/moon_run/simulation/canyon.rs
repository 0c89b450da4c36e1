//! The canyon in the moon: a polyline for all the ground that must be missed, and a segment for the pad.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::contacts::Wall;
use super::level::{Level, MoonSpec};
use super::run::InPlay;
use super::{RunSystems, layers};

/// How far each wall stands from the middle, in half pads, from the floor to the rim.
const LEDGES: [[f32; 2]; 7] = [
    [1.0, 1.0],
    [1.2, 1.0],
    [0.95, 1.25],
    [1.3, 1.0],
    [1.1, 1.35],
    [1.35, 1.2],
    [FLARE, FLARE],
];
const FLARE: f32 = 1.7;
/// With this many sides, the rest of the moon is within half a unit of its picture.
const SIDES: usize = 96;

/// Keeps the canyon as the level says.
pub fn plugin(app: &mut App) {
    app.add_systems(Update, place_canyon.in_set(RunSystems::Tune));
}

/// Its measures, from the moon's centre.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(InPlay)]
pub struct Canyon {
    /// Of the pad.
    pub half_width: f32,
    radius: f32,
    /// Along x.
    floor: f32,
    rim: f32,
}

impl Canyon {
    /// As much of it as fits in the moon.
    pub fn of(moon: &MoonSpec) -> Option<Self> {
        let (spec, radius) = (moon.canyon.as_ref()?, moon.radius);
        let half_width = spec.width.min(radius) / 2.0;
        let rim = -(radius.powi(2) - (FLARE * half_width).powi(2)).sqrt();
        Some(Self {
            half_width,
            radius,
            floor: (rim + spec.depth).min(0.0),
            rim,
        })
    }

    /// The middle of the pad.
    pub fn pad(&self) -> Vec2 {
        Vec2::X * self.floor
    }

    /// The corners of the upper and the lower wall, from the floor to the rim.
    pub fn walls(&self) -> [[Vec2; 2]; LEDGES.len()] {
        std::array::from_fn(|index| {
            let x = self
                .floor
                .lerp(self.rim, index as f32 / (LEDGES.len() - 1) as f32);
            let [upper, lower] = LEDGES[index].map(|share| share * self.half_width);
            [Vec2::new(x, upper), Vec2::new(x, -lower)]
        })
    }

    /// The point of the moon's circle that is at this share of the rim's angle from +x.
    pub fn surface(&self, share: f32) -> Vec2 {
        Vec2::from_angle(share * (self.rim / self.radius).acos()) * self.radius
    }

    /// Up one wall, round the moon and down the other. It leaves the floor open, so that a landing is no threat.
    fn cliffs(&self) -> BoundingShape2d {
        let walls = self.walls();
        let round = (1..SIDES).map(|side| self.surface(1.0 - 2.0 * side as f32 / SIDES as f32));
        let (upper, lower) = (
            walls.iter().map(|pair| pair[0]),
            walls.iter().map(|pair| pair[1]),
        );
        BoundingShape2d::polyline(upper.chain(round).chain(lower.rev()))
    }
}

fn place_canyon(
    mut commands: Commands,
    level: Res<Level>,
    placed: Option<Single<(Entity, &Canyon, &Transform)>>,
) {
    let place = Transform::from_translation(level.moon.centre().extend(0.2));
    let canyon = Canyon::of(&level.moon);
    if let Some((entity, old, old_place)) = placed.map(Single::into_inner) {
        if Some(*old) == canyon && *old_place == place {
            return;
        }
        commands.entity(entity).despawn();
    }
    let Some(canyon) = canyon else { return };
    let [upper, lower] = canyon.walls()[0];
    let pad = (
        Name::new("pad"),
        BoundingShape2d::capsule(upper, lower, 0.0),
        layers::MOON,
    );
    commands.spawn((
        Name::new("canyon"),
        canyon,
        Wall,
        canyon.cliffs(),
        LookAhead(0.0),
        layers::ROCK,
        place,
        children![pad],
    ));
}

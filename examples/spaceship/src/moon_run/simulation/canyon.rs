//! The canyon in the moon: a polyline for all the ground that must be missed, and a segment for the pad.

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::contacts::Wall;
use super::level::{Level, MoonSpec};
use super::run::InPlay;
use super::{RunSystems, layers};

/// How far each corner of the upper and the lower wall is from the canyon's centre line, as a multiple of the pad's half width.
/// The rows go from the floor to the rim.
const LEDGES: [[f32; 2]; 7] = [
    [1.0, 1.0],
    [1.2, 1.0],
    [0.95, 1.25],
    [1.3, 1.0],
    [1.1, 1.35],
    [1.35, 1.2],
    [FLARE, FLARE],
];
/// The canyon's width at the rim, as a multiple of the pad's width.
const FLARE: f32 = 1.7;
/// The rest of the moon is a polyline with this many sides, which keeps it within half a unit of the moon's picture.
const SIDES: usize = 96;

/// Spawns the canyon, and respawns it when the level changes its dimensions.
pub fn plugin(app: &mut App) {
    app.add_systems(Update, place_canyon.in_set(RunSystems::Tune));
}

/// The canyon's dimensions, relative to the moon's centre. The canyon opens toward -x.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(InPlay)]
pub struct Canyon {
    /// Half the width of the pad.
    pub half_width: f32,
    /// The moon's radius.
    radius: f32,
    /// The x coordinate of the floor.
    floor: f32,
    /// The x coordinate of the rim.
    rim: f32,
}

impl Canyon {
    /// The moon's canyon, if it has one, made narrower or shallower if it would not fit in the moon.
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

    /// A point on the moon's surface. `share` is 0 on the +x axis, 1 at the upper rim and -1 at the lower rim.
    pub fn surface(&self, share: f32) -> Vec2 {
        Vec2::from_angle(share * (self.rim / self.radius).acos()) * self.radius
    }

    /// A polyline that goes up one wall, round the moon and down the other wall. It leaves the floor open, so that a landing is
    /// not reported as a threat.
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

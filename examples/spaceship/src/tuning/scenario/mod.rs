//! A scenario: one ship, its moons and the prediction settings.

mod format;
mod presets;
mod program;
mod solid;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;

use bevy::prelude::*;
use collision_predict::prelude::*;

pub use self::presets::PRESETS;
pub use self::solid::{Outline, Shape, Solid};
use crate::storage;

/// The time scales that a flight may have. The fastest flies to the Moon in a quarter of a second.
pub const SPEEDS: std::ops::RangeInclusive<f32> = 0.05..=1e6;

const SHIP_LAYER: u32 = 1 << 0;
const MOON_LAYER: u32 = 1 << 1;
/// The ship collides only with moons.
const SHIP_LAYERS: PredictionLayers = PredictionLayers::new(SHIP_LAYER, MOON_LAYER);
/// Moons collide only with the ship, so a thousand moons make a thousand pairs, not half a million.
const MOON_LAYERS: PredictionLayers = PredictionLayers::new(MOON_LAYER, SHIP_LAYER);

/// Everything that a scenario file holds. Every number in it is valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// The player's ship.
    pub ship: Solid,
    /// An acceleration that the ship has all the time.
    pub thrust: Vec2,
    /// The share of its velocity that the ship loses each second.
    pub drag: f32,
    /// The share of its speed with which the ship rebounds from a moon. With `None` it crashes.
    pub bounciness: Option<f32>,
    /// What the ship might hit. Moons pass through each other, and pull only the ship.
    pub moons: Vec<MoonSpec>,
    /// How many seconds ahead to predict; infinite for no limit.
    pub horizon: f32,
    /// Whether an exact graze is a collision.
    pub touching: Touching,
    /// How many seconds a curved path is followed for. A finite `horizon` that is longer takes its place.
    pub curve_horizon: f32,
    /// The ship moves as it would in a game with steps of this many seconds. Zero gives the true curve.
    pub integration_step: f32,
    /// The bounds of a world that wraps round. Both of its sides are longer than zero.
    pub wrap: Option<Rect>,
    /// The time scale at which it opens.
    pub speed: f32,
}

/// One moon of a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
pub struct MoonSpec {
    /// The moon's shape, position and motion.
    #[deref]
    pub solid: Solid,
    /// The acceleration of gravity at the moon's bounding circle.
    pub gravity: f32,
    /// What it is called, or nothing if it goes by its number.
    pub name: MoonName,
}

/// The name of a moon, which is short enough for a label.
pub type MoonName = arrayvec::ArrayString<64>;

impl MoonSpec {
    /// The component that describes the moon's gravity to the plugin, if the moon has any gravity.
    pub fn attractor(&self) -> Option<Attractor> {
        let strength = (self.gravity * self.radius * self.radius).min(f32::MAX);
        (strength > 0.0).then(|| Attractor::new(strength, self.radius))
    }

    /// Gives an entity the components that describe this moon to the plugin.
    pub fn describe(&self, entity: &mut EntityWorldMut) {
        self.solid.describe(entity.insert(MOON_LAYERS));
        solid::set(entity, self.attractor());
    }
}

impl From<Body> for MoonSpec {
    fn from(body: Body) -> Self {
        Self {
            solid: body.into(),
            gravity: 0.0,
            name: MoonName::new(),
        }
    }
}

impl Scenario {
    /// What the game shows when it is given no file.
    pub fn opening() -> Self {
        PRESETS[0].scenario.clone()
    }

    /// The moon with this index, or the ship if `moon` is `None`.
    pub fn solid_mut(&mut self, moon: Option<usize>) -> Option<&mut Solid> {
        match moon {
            Some(index) => Some(&mut self.moons.get_mut(index)?.solid),
            None => Some(&mut self.ship),
        }
    }

    /// The ship, with `None`, and then each moon, with its index.
    pub fn solids(&self) -> impl Iterator<Item = (Option<usize>, Solid)> {
        let moons = (0..)
            .map(Some)
            .zip(self.moons.iter().map(|moon| moon.solid));
        std::iter::once((None, self.ship)).chain(moons)
    }

    /// What the moon with this `index` is called.
    pub fn name_of(&self, index: usize) -> String {
        match self.moons.get(index).filter(|moon| !moon.name.is_empty()) {
            Some(moon) => moon.name.to_string(),
            None => format!("Moon {}", index + 1),
        }
    }

    /// The same `solid` inside the bounds of a world that wraps.
    pub fn wrapped(&self, mut solid: Solid) -> Solid {
        if let Some(bounds) = self.wrap.filter(|bounds| !bounds.contains(solid.position)) {
            solid.position = bounds.min + (solid.position - bounds.min).rem_euclid(bounds.size());
        }
        solid
    }

    /// The image of a `solid` that is nearest to a `point`, in a world that wraps.
    pub fn nearest_image(&self, mut solid: Solid, point: Vec2) -> Solid {
        if let Some(size) = self.wrap.map(|bounds| bounds.size()) {
            solid.body.position += ((point - solid.body.position) / size).round() * size;
        }
        solid
    }

    /// Whether the ship may leave its straight line, because a force acts on it, because it bounces or because the world wraps.
    pub fn is_curved(&self) -> bool {
        self.has_forces() || self.bounciness.is_some() || self.wrap.is_some()
    }

    /// Whether gravity, thrust or drag acts on the ship.
    pub fn has_forces(&self) -> bool {
        let is_pulled = self.moons.iter().any(|moon| moon.attractor().is_some());
        self.thrust != Vec2::ZERO || self.drag > 0.0 || is_pulled
    }

    /// Whether any body is not a circle.
    pub fn has_shapes(&self) -> bool {
        self.solids().any(|(_, solid)| !solid.is_round())
    }

    /// The same scenario, with each body's bounding circle in place of its shape.
    pub fn as_circles(&self) -> Self {
        let mut circles = self.clone();
        let moons = circles.moons.iter_mut().map(|moon| &mut moon.solid);
        for solid in moons.chain([&mut circles.ship]) {
            *solid = solid.body.into();
        }
        circles
    }

    /// The settings that the plugin needs for this scenario.
    pub fn settings(&self) -> PredictionSettings {
        let Rect { min, max } = self.wrap.unwrap_or_default();
        PredictionSettings::default()
            .with_wrap(min.extend(0.0), max.extend(0.0))
            .with_horizon(self.horizon)
            .with_touching(self.touching)
            .with_curve_horizon(self.curve_horizon)
            .with_integration_step(self.integration_step)
    }

    /// Gives an entity the components that describe the ship to the plugin.
    pub fn describe_ship(&self, entity: &mut EntityWorldMut) {
        self.ship.describe(entity);
        let forces = (
            Acceleration2d(self.thrust),
            LinearDrag(self.drag),
            Attracted,
        );
        entity.insert((forces, SHIP_LAYERS));
        solid::set(entity, self.bounciness.map(Bounces::new));
    }

    /// A whole Bevy program that spawns this scenario and prints its predictions.
    pub fn to_rust(&self) -> String {
        program::write(self)
    }

    /// Reads a scenario file. An error names the file, the key and the cause.
    pub fn load(path: &Path) -> Result<Self, String> {
        format::parse(&storage::read_text(path)?)
            .map_err(|problem| format!("{}: {problem}", path.display()))
    }

    /// Writes a scenario file atomically.
    pub fn save(&self, path: &Path) -> Result<(), String> {
        storage::write(path, format::print(self).as_bytes())
    }
}

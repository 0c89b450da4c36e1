//! A scenario: one ship, its moons and the prediction settings.

mod format;
mod program;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::storage;

/// Everything that a scenario file holds. Every number in it is valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// The player's ship.
    pub ship: Body,
    /// An acceleration that the ship has all the time.
    pub thrust: Vec2,
    /// What the ship might hit. Moons pass through each other, and pull only the ship.
    pub moons: Vec<MoonSpec>,
    /// How many seconds ahead to predict; infinite for no limit.
    pub horizon: f32,
    /// Whether an exact graze is a collision.
    pub touching: Touching,
}

/// One moon of a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
pub struct MoonSpec {
    /// Where it is, and how it moves.
    #[deref]
    pub body: Body,
    /// How hard it pulls at its surface.
    pub gravity: f32,
}

impl MoonSpec {
    /// Its pull as the plugin is told of it, if it has any.
    pub fn attractor(&self) -> Option<Attractor> {
        let strength = (self.gravity * self.radius * self.radius).min(f32::MAX);
        (strength > 0.0).then(|| Attractor::new(strength, self.radius))
    }
}

impl From<Body> for MoonSpec {
    fn from(body: Body) -> Self {
        Self { body, gravity: 0.0 }
    }
}

impl Scenario {
    /// What the game shows when it is given no file.
    pub fn opening() -> Self {
        PRESETS[0].scenario()
    }

    /// The ship, or with an index that moon.
    pub fn body_mut(&mut self, moon: Option<usize>) -> Option<&mut Body> {
        match moon {
            Some(index) => Some(&mut self.moons.get_mut(index)?.body),
            None => Some(&mut self.ship),
        }
    }

    /// The ship and then each moon, with the moon's index.
    pub fn bodies(&self) -> impl Iterator<Item = (Option<usize>, Body)> {
        let moons = (0..).map(Some).zip(self.moons.iter().map(|moon| moon.body));
        std::iter::once((None, self.ship)).chain(moons)
    }

    /// The moons that pull.
    pub fn pulling_moons(&self) -> impl Iterator<Item = &MoonSpec> {
        self.moons.iter().filter(|moon| moon.attractor().is_some())
    }

    /// Whether gravity or thrust acts on the ship.
    pub fn is_curved(&self) -> bool {
        self.thrust != Vec2::ZERO || self.pulling_moons().next().is_some()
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

    /// Writes a scenario file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), String> {
        storage::write(path, format::print(self).as_bytes())
    }
}

/// A scenario that is built into the binary.
pub struct Preset {
    /// What its button says.
    pub name: &'static str,
    text: &'static str,
}

impl Preset {
    /// A fresh copy of the scenario.
    pub fn scenario(&self) -> Scenario {
        format::parse(self.text).expect("the built-in scenarios are valid")
    }
}

macro_rules! preset {
    ($name:literal, $file:literal) => {
        Preset {
            name: $name,
            text: include_str!(concat!("../../../../../assets/scenarios/", $file)),
        }
    };
}

/// The files in `assets/scenarios`.
pub const PRESETS: [Preset; 9] = [
    preset!("Head-on", "head-on.toml"),
    preset!("Exact graze", "exact-graze.toml"),
    preset!("Near miss", "near-miss.toml"),
    preset!("Moon behind", "moon-behind.toml"),
    preset!("Moving moon", "moving-moon.toml"),
    preset!("Overlapping", "already-overlapping.toml"),
    preset!("Falling orbit", "falling-orbit.toml"),
    preset!("Slingshot", "slingshot.toml"),
    preset!("Stable orbit", "stable-orbit.toml"),
];

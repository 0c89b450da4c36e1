//! A scenario: one ship, its moons and the prediction settings.

mod format;
mod program;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;

use collision_predict::prelude::*;

use crate::storage;

/// Everything that a scenario file holds. Every number in it is valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// The player's ship.
    pub ship: Body,
    /// What the ship might hit. Moons pass through each other.
    pub moons: Vec<Body>,
    /// How many seconds ahead to predict; infinite for no limit.
    pub horizon: f32,
    /// Whether an exact graze is a collision.
    pub touching: Touching,
}

impl Scenario {
    /// What the game shows when it is given no file.
    pub fn opening() -> Self {
        PRESETS[0].scenario()
    }

    /// The ship, or with an index that moon.
    pub fn body_mut(&mut self, moon: Option<usize>) -> Option<&mut Body> {
        match moon {
            Some(index) => self.moons.get_mut(index),
            None => Some(&mut self.ship),
        }
    }

    /// The ship and then each moon, with the moon's index.
    pub fn bodies(&self) -> impl Iterator<Item = (Option<usize>, Body)> {
        let moons = (0..).map(Some).zip(self.moons.iter().copied());
        std::iter::once((None, self.ship)).chain(moons)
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
pub const PRESETS: [Preset; 6] = [
    preset!("Head-on", "head-on.toml"),
    preset!("Exact graze", "exact-graze.toml"),
    preset!("Near miss", "near-miss.toml"),
    preset!("Moon behind", "moon-behind.toml"),
    preset!("Moving moon", "moving-moon.toml"),
    preset!("Overlapping", "already-overlapping.toml"),
];

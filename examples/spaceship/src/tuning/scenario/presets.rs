//! The scenarios that are built into the binary.

use std::sync::LazyLock;

use super::{Scenario, format};

/// A scenario with a button of its own.
pub struct Preset {
    /// The text on the preset's button.
    pub name: &'static str,
    /// The scenario that the button loads.
    pub scenario: Scenario,
}

macro_rules! preset {
    ($name:literal, $file:literal) => {
        Preset {
            name: $name,
            scenario: format::parse(include_str!(concat!(
                "../../../../../assets/scenarios/",
                $file
            )))
            .expect("the built-in scenarios are valid"),
        }
    };
}

/// The files in `assets/scenarios`.
pub static PRESETS: LazyLock<[Preset; 14]> = LazyLock::new(|| {
    [
        preset!("Head-on", "head-on.toml"),
        preset!("Exact graze", "exact-graze.toml"),
        preset!("Near miss", "near-miss.toml"),
        preset!("Moon behind", "moon-behind.toml"),
        preset!("Moving moon", "moving-moon.toml"),
        preset!("Overlapping", "already-overlapping.toml"),
        preset!("Falling orbit", "falling-orbit.toml"),
        preset!("Slingshot", "slingshot.toml"),
        preset!("Stable orbit", "stable-orbit.toml"),
        preset!("Long ship", "long-ship.toml"),
        preset!("Bank shot", "bank-shot.toml"),
        preset!("Bumpy landing", "bumpy-landing.toml"),
        preset!("Wrap round", "wrap-round.toml"),
        preset!("Earth and Moon", "earth-and-moon.toml"),
    ]
});

//! The keys that fly the ship and move time.

use bevy::prelude::*;

use super::Flight;
use crate::Scene;
use crate::input::keyboard::{GameKeys, ReadGameKeys};
use crate::input::thrusters::Thrusters;
use crate::ui::pages;

/// The controls, as the bottom of the window lists them.
pub const HINTS: [(&str, &str); 9] = [
    ("Arrows / WASD", "fly"),
    ("Space", "play or pause"),
    ("N", "step"),
    ("R", "reset"),
    ("F", "fit view"),
    ("Drag", "a body, its rim or its handle"),
    ("Drag sky", "pan"),
    ("Wheel", "zoom"),
    pages::HINT,
];

/// Turns keys into changes to the [`Flight`].
pub fn plugin(app: &mut App) {
    app.add_systems(
        PostUpdate,
        read_keys
            .in_set(ReadGameKeys)
            .run_if(in_state(Scene::Tuning)),
    );
}

fn read_keys(keys: Res<GameKeys>, mut flight: ResMut<Flight>) {
    if keys.just_pressed(KeyCode::KeyR) {
        flight.reset();
    }
    if keys.just_pressed(KeyCode::Space) {
        flight.toggle();
    }
    if keys.just_pressed(KeyCode::KeyN) {
        flight.step();
    }
    if keys.just_pressed(KeyCode::KeyF) {
        flight.wants_framing = true;
    }

    let thrusters = Thrusters::read(&keys);
    // Only a new key press resumes the flight. Otherwise a held key would resume it straight after a crash.
    if thrusters.just_pressed {
        flight.resume();
    }
    flight.stick = thrusters.direction;
}

//! The keyboard.

use bevy::prelude::*;

use super::Flight;
use crate::Scene;
use crate::ui::input_guard::{GameKeys, ReadGameKeys};

/// The controls, as the bottom of the window lists them.
pub const HINTS: [(&str, &str); 8] = [
    ("Arrows / WASD", "fly"),
    ("Space", "play or pause"),
    ("N", "step"),
    ("R", "reset"),
    ("F", "fit view"),
    ("Drag", "the ship, a moon, a rim or an arrow tip"),
    ("Drag sky", "pan"),
    ("Wheel", "zoom"),
];

const THRUSTERS: [([KeyCode; 2], Vec2); 4] = [
    ([KeyCode::ArrowUp, KeyCode::KeyW], Vec2::Y),
    ([KeyCode::ArrowLeft, KeyCode::KeyA], Vec2::NEG_X),
    ([KeyCode::ArrowDown, KeyCode::KeyS], Vec2::NEG_Y),
    ([KeyCode::ArrowRight, KeyCode::KeyD], Vec2::X),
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

    let mut thrust = Vec2::ZERO;
    for (codes, direction) in THRUSTERS {
        // Only a fresh press starts time, or a held key would fly on through a crash.
        if keys.any_just_pressed(codes) {
            flight.resume();
        }
        // A tap can begin and end within one frame.
        if keys.any_pressed(codes) || keys.any_just_pressed(codes) {
            thrust += direction;
        }
    }
    flight.thrust = thrust.normalize_or_zero();
}

//! Reads the arrow keys and WASD as a direction of thrust.

use bevy::prelude::*;

use super::keyboard::GameKeys;

const THRUSTERS: [([KeyCode; 2], Vec2); 4] = [
    ([KeyCode::ArrowUp, KeyCode::KeyW], Vec2::Y),
    ([KeyCode::ArrowLeft, KeyCode::KeyA], Vec2::NEG_X),
    ([KeyCode::ArrowDown, KeyCode::KeyS], Vec2::NEG_Y),
    ([KeyCode::ArrowRight, KeyCode::KeyD], Vec2::X),
];

/// What the thruster keys ask for in this frame.
#[derive(Default)]
pub struct Thrusters {
    /// A unit vector, or zero.
    pub direction: Vec2,
    /// Whether one of the keys has just gone down.
    pub just_pressed: bool,
}

impl Thrusters {
    /// Reads the keys.
    pub fn read(keys: &GameKeys) -> Self {
        let mut thrusters = Self::default();
        for (codes, direction) in THRUSTERS {
            let just_pressed = keys.any_just_pressed(codes);
            thrusters.just_pressed |= just_pressed;
            // A tap can begin and end within one frame.
            if just_pressed || keys.any_pressed(codes) {
                thrusters.direction += direction;
            }
        }
        thrusters.direction = thrusters.direction.normalize_or_zero();
        thrusters
    }
}

//! The keyboard controls of Moon run.

use bevy::prelude::*;

use super::display::Switches;
use super::simulation::level::{LEVEL_COUNT, Level};
use super::simulation::run::{Ending, Phase, Run};
use super::simulation::ship::Controls;
use crate::Scene;
use crate::input::keyboard::{GameKeys, ReadGameKeys};
use crate::input::thrusters::Thrusters;
use crate::ui::pages;

/// The controls, as the bottom of the window lists them.
pub const HINTS: [(&str, &str); 9] = [
    ("Arrows / WASD", "thrust"),
    ("Hold Shift", "plan a burn"),
    ("Space", "shoot"),
    ("P", "autopilot"),
    ("F", "if rocks stood still"),
    ("R", "restart"),
    ("Esc", "pause"),
    ("H", "panels"),
    pages::HINT,
];

const LEVEL_KEYS: [KeyCode; LEVEL_COUNT] = [
    KeyCode::Digit1,
    KeyCode::Digit2,
    KeyCode::Digit3,
    KeyCode::Digit4,
];
/// How fast a held arrow key grows a planned burn, in units of velocity per real second.
const PLANNING_RATE: f32 = 80.0;

/// Turns keys into [`Controls`] and switches.
pub fn plugin(app: &mut App) {
    app.add_systems(
        PostUpdate,
        (fly, command)
            .chain()
            .in_set(ReadGameKeys)
            .run_if(in_state(Scene::MoonRun)),
    );
}

/// Does what Enter does. It opens the next level after a landing, restarts the level after any other ending, and otherwise
/// leaves the briefing or the pause.
pub fn go_on(run: &mut Run, level: &Level) {
    match run.ending() {
        Some(Ending::Landed(_)) => run.open_level(level.number % LEVEL_COUNT + 1),
        Some(_) => run.restart = Some(Phase::Flying),
        None => run.set_off(),
    }
}

fn fly(
    keys: Res<GameKeys>,
    time: Res<Time>,
    level: Res<Level>,
    mut run: ResMut<Run>,
    mut controls: ResMut<Controls>,
) {
    if keys.just_pressed(KeyCode::Space) {
        controls.fire = run.phase == Phase::Flying;
        run.set_off();
    }
    let thrusters = Thrusters::read(&keys);
    if thrusters.just_pressed {
        run.set_off();
    }
    let stick = thrusters.direction;
    let planning =
        run.phase == Phase::Flying && keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
    if controls.autopilot && (planning || stick != Vec2::ZERO) {
        controls.autopilot = false;
        controls.burn = Vec2::ZERO;
    }
    if planning {
        let burn = controls.burn + stick * PLANNING_RATE * time.delta_secs();
        controls.burn = burn.clamp_length_max(run.fuel(&level).min(level.ship.top_speed));
    }
    // An arrow key that is still held from planning must not cancel the planned burn.
    let steering = !planning && (thrusters.just_pressed || controls.burn.length() < 1.0);
    controls.stick = if steering { stick } else { Vec2::ZERO };
    controls.planning = planning;
}

fn command(
    keys: Res<GameKeys>,
    level: Res<Level>,
    mut run: ResMut<Run>,
    mut controls: ResMut<Controls>,
    mut switches: ResMut<Switches>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyR => run.restart = Some(Phase::Flying),
            KeyCode::KeyH => switches.panels = !switches.panels,
            KeyCode::KeyF => switches.still_rocks = !switches.still_rocks,
            KeyCode::KeyP => {
                controls.autopilot = !controls.autopilot;
                controls.burn = Vec2::ZERO;
                run.set_off();
            }
            KeyCode::Escape if run.phase == Phase::Flying => run.phase = Phase::Paused,
            KeyCode::Escape => run.set_off(),
            KeyCode::Enter | KeyCode::NumpadEnter => go_on(&mut run, &level),
            _ => {
                if let Some(index) = LEVEL_KEYS.iter().position(|digit| digit == key) {
                    run.open_level(index + 1);
                }
            }
        }
    }
}

//! What the player can set, and the keys that do so.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use collision_predict::prelude::*;

use super::SwarmSystems;
use super::layouts::Layout;
use crate::Scene;
use crate::app::scene::GivenHorizon;
use crate::input::keyboard::{GameKeys, ReadGameKeys};
use crate::ui::pages;

/// How many bodies there may be.
pub const COUNTS: RangeInclusive<usize> = 100..=100_000;
/// How many seconds the prediction may look ahead.
pub const HORIZONS: RangeInclusive<f32> = 0.1..=5.0;
/// The counts that the arrow keys step through.
const COUNT_STEPS: [usize; 7] = [100, 300, 1_000, 3_000, 10_000, 30_000, 100_000];

/// The controls, as the bottom of the window lists them.
pub const HINTS: [(&str, &str); 8] = [
    ("D", "everyone dodges"),
    ("L", "next layout"),
    ("Up / Down", "more or fewer bodies"),
    ("Space", "play or pause"),
    ("Wheel", "zoom"),
    ("Drag", "pan"),
    ("F", "fit view"),
    pages::HINT,
];

/// Maintains the [`Controls`], which keep their values while another scene shows.
pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>()
        .add_systems(OnEnter(Scene::Swarm), start_playing)
        .add_systems(Update, share_horizon.in_set(SwarmSystems::Prepare))
        .add_systems(
            PostUpdate,
            read_keys
                .in_set(ReadGameKeys)
                .run_if(in_state(Scene::Swarm)),
        );
}

/// The player's choices.
#[derive(Resource, Clone, Debug)]
pub struct Controls {
    /// Where the bodies start, and where they go.
    pub layout: Layout,
    /// How many bodies are wanted.
    pub count: usize,
    /// The percentage of bodies that fly curves, and so change velocity on every tick.
    pub curving_percent: f32,
    /// How many seconds the prediction looks ahead.
    pub horizon: f32,
    /// Whether the bodies steer round each other.
    pub everyone_dodges: bool,
    /// Whether time has stopped. The plugin keeps predicting during a pause.
    pub paused: bool,
    /// Whether the view keeps the whole arena in sight.
    pub view_fits: bool,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            layout: Layout::Field,
            count: Layout::Field.usual_count(),
            curving_percent: 10.0,
            horizon: 1.0,
            everyone_dodges: false,
            paused: false,
            view_fits: true,
        }
    }
}

impl Controls {
    /// Switches to a layout, with its usual number of bodies. All but the field exist to show dodging, so they turn it on.
    pub fn choose(&mut self, layout: Layout) {
        (self.layout, self.count, self.view_fits) = (layout, layout.usual_count(), true);
        self.everyone_dodges |= layout != Layout::Field;
    }
}

fn start_playing(mut controls: ResMut<Controls>) {
    controls.paused = false;
    controls.view_fits = true;
}

fn share_horizon(
    mut controls: ResMut<Controls>,
    mut settings: ResMut<PredictionSettings>,
    mut given: ResMut<GivenHorizon>,
) {
    controls.horizon = given.share(&mut settings, controls.horizon, HORIZONS);
}

fn read_keys(keys: Res<GameKeys>, mut controls: ResMut<Controls>) {
    controls.everyone_dodges ^= keys.just_pressed(KeyCode::KeyD);
    controls.paused ^= keys.just_pressed(KeyCode::Space);
    controls.view_fits |= keys.just_pressed(KeyCode::KeyF);
    if keys.just_pressed(KeyCode::KeyL) {
        let next = Layout::ALL[(controls.layout as usize + 1) % Layout::ALL.len()];
        controls.choose(next);
    }

    let (count, mut steps) = (controls.count, COUNT_STEPS.into_iter());
    if keys.just_pressed(KeyCode::ArrowUp) {
        controls.count = steps.find(|&step| step > count).unwrap_or(count);
    } else if keys.just_pressed(KeyCode::ArrowDown) {
        controls.count = steps.rfind(|&step| step < count).unwrap_or(count);
    }
}

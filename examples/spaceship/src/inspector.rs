//! The prediction inspector, behind the I key in the tuning scene.

use bevy::prelude::*;
use collision_predict_egui::{PredictionInspector, PredictionInspectorPlugin};

use crate::Scene;
use crate::ui::input_guard::{GameKeys, ReadGameKeys};

/// Adds the inspector, closed.
pub fn plugin(app: &mut App) {
    app.add_plugins(PredictionInspectorPlugin)
        .insert_resource(PredictionInspector::default().with_open(false))
        .add_systems(
            PostUpdate,
            toggle.in_set(ReadGameKeys).run_if(in_state(Scene::Tuning)),
        );
}

fn toggle(keys: Res<GameKeys>, mut inspector: ResMut<PredictionInspector>) {
    if keys.just_pressed(KeyCode::KeyI) {
        inspector.open = !inspector.open;
    }
}

//! The scenes, and keeping each one's changes to shared state away from the others.

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::graphics::camera::View;

/// The scene that is showing.
#[derive(States, clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scene {
    /// One ship and its moons, with every number open to editing
    #[default]
    Tuning,
    /// A flight through debris to a landing on the moon
    MoonRun,
    /// Up to 100,000 bodies, and what predicting them costs
    Swarm,
}

impl Scene {
    /// Every scene, in the order of the tabs.
    pub const ALL: [Self; 3] = [Self::Tuning, Self::MoonRun, Self::Swarm];

    /// The name on its tab.
    pub fn title(self) -> &'static str {
        match self {
            Self::Tuning => "Tuning",
            Self::MoonRun => "Moon run",
            Self::Swarm => "Swarm",
        }
    }
}

/// Gives each scene the default view and settings, and no gizmos, to start from.
/// Only the tuning scene gets its own back on return. Add this after the plugins that own them.
pub fn plugin(app: &mut App) {
    Stage::bare().swap(app.world_mut());
    app.add_systems(OnEnter(Scene::Tuning), |world: &mut World| {
        if let Some(stage) = world.remove_resource::<Stage>() {
            stage.swap(world);
        }
    });
    for scene in Scene::ALL {
        app.add_systems(OnExit(scene), move |world: &mut World| {
            let stage = Stage::bare().swap(world);
            if scene == Scene::Tuning {
                world.insert_resource(stage);
            }
            // One scene's tick times say nothing of the next.
            for diagnostic in world.resource_mut::<DiagnosticsStore>().iter_mut() {
                diagnostic.clear_history();
            }
        });
    }
}

/// The shared state that a scene may change. As a resource, that of the absent tuning scene.
#[derive(Resource)]
struct Stage {
    view: View,
    settings: PredictionSettings,
    gizmo_style: GizmoConfig,
    gizmo_parts: PredictionGizmos,
}

impl Stage {
    fn bare() -> Self {
        Self {
            view: default(),
            settings: default(),
            gizmo_style: GizmoConfig {
                enabled: false,
                ..default()
            },
            gizmo_parts: default(),
        }
    }

    /// Puts this in place, and returns what was there.
    fn swap(mut self, world: &mut World) -> Self {
        use std::mem::swap;

        swap(&mut self.view, &mut world.resource_mut());
        swap(&mut self.settings, &mut world.resource_mut());
        let mut store = world.resource_mut::<GizmoConfigStore>();
        let (style, parts) = store.config_mut::<PredictionGizmos>();
        swap(&mut self.gizmo_style, style);
        swap(&mut self.gizmo_parts, parts);
        self
    }
}

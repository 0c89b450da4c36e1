//! The list of scenes, and the systems that keep one scene's changes to shared resources from reaching the others.

use std::ops::RangeInclusive;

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

    /// The name on the scene's tab.
    pub fn title(self) -> &'static str {
        match self {
            Self::Tuning => "Tuning",
            Self::MoonRun => "Moon run",
            Self::Swarm => "Swarm",
        }
    }
}

/// Starts each scene with the default view, the default settings and no gizmos. Only the tuning scene gets its own back when
/// the user returns to it. Add this plugin after the plugins that insert those resources.
pub fn plugin(app: &mut App) {
    Stage::bare().swap(app.world_mut());
    app.init_resource::<GivenHorizon>();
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
            world.insert_resource(GivenHorizon::default());
            // The timings of one scene must not show in the plots of the next.
            for diagnostic in world.resource_mut::<DiagnosticsStore>().iter_mut() {
                diagnostic.clear_history();
            }
        });
    }
}

/// The horizon that the current scene last wrote to `PredictionSettings`. Comparing the two reveals an edit in the inspector.
#[derive(Resource, Default)]
pub struct GivenHorizon(Option<f32>);

impl GivenHorizon {
    /// Writes the scene's `own` horizon to the settings. If the inspector has changed the horizon since the last call, the
    /// inspector's value wins, clamped to `range`. Returns the horizon that now applies.
    pub fn share(
        &mut self,
        settings: &mut PredictionSettings,
        own: f32,
        range: RangeInclusive<f32>,
    ) -> f32 {
        let is_edited = self.0.is_some_and(|given| given != settings.horizon);
        settings.horizon = match is_edited {
            true => settings.horizon.clamp(*range.start(), *range.end()),
            false => own,
        };
        *self.0.insert(settings.horizon)
    }
}

/// The shared state that a scene may change. While another scene shows, the tuning scene's state is kept in this resource.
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

    /// Installs this state in the world, and returns the state that it replaced.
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

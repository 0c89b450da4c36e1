//! Keeps egui's primary context on an active camera. By itself, bevy_egui gives it only to the first camera that is spawned.

use bevy_app::prelude::*;
use bevy_camera::{Camera, RenderTarget};
use bevy_ecs::prelude::*;
use bevy_egui::{EguiContext, EguiGlobalSettings, PrimaryEguiContext};

use crate::PredictionInspector;
use crate::version::OnAdd;

/// How many frames the inspector waits for a camera before it warns. This is five seconds at 60 frames a second.
const PATIENCE: u32 = 300;

pub fn plugin(app: &mut App) {
    app.add_observer(give_way).add_systems(
        First,
        (move_context, warn_of_no_context).run_if(resource_exists::<EguiGlobalSettings>),
    );
}

/// Marks a camera that was given the primary context because the original camera was despawned or made inactive.
#[derive(Component)]
struct StandIn;

/// Moves the primary context to the topmost active camera, if the camera that had it no longer draws.
fn move_context(
    mut commands: Commands,
    settings: Res<EguiGlobalSettings>,
    holders: Query<(Entity, Option<&Camera>), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera, &RenderTarget), Without<EguiContext>>,
    mut had_context: Local<bool>,
) {
    // Leave the first context for bevy_egui to create, and do nothing if the game creates its own contexts.
    *had_context |= !holders.is_empty();
    let is_drawing = holders
        .iter()
        .any(|(_, camera)| camera.is_none_or(|camera| camera.is_active));
    if !*had_context || is_drawing || !settings.auto_create_primary_context {
        return;
    }
    let topmost = cameras
        .iter()
        .filter(|(_, camera, target)| camera.is_active && matches!(target, RenderTarget::Window(_)))
        .max_by_key(|(_, camera, _)| camera.order);
    if let Some((next, ..)) = topmost {
        for (holder, _) in &holders {
            take_context(&mut commands, holder);
        }
        commands
            .entity(next)
            .try_insert((PrimaryEguiContext, StandIn));
    }
}

/// bevy_egui panics if there are two primary contexts, so a stand-in gives up its context when another is added.
fn give_way(
    added: OnAdd<PrimaryEguiContext>,
    mut commands: Commands,
    stand_ins: Query<Entity, With<StandIn>>,
) {
    for stand_in in stand_ins.iter().filter(|&other| other != added.entity) {
        take_context(&mut commands, stand_in);
    }
}

fn take_context(commands: &mut Commands, camera: Entity) {
    commands
        .entity(camera)
        .queue_silenced(|mut camera: EntityWorldMut| {
            camera.remove_with_requires::<(PrimaryEguiContext, StandIn)>();
        });
}

fn warn_of_no_context(
    inspector: Res<PredictionInspector>,
    holders: Query<(), With<PrimaryEguiContext>>,
    mut frames_without: Local<u32>,
) {
    let is_missed = inspector.open && holders.is_empty();
    *frames_without = if is_missed {
        frames_without.saturating_add(1)
    } else {
        0
    };
    if *frames_without == PATIENCE {
        log::warn!(
            "PredictionInspectorPlugin has nowhere to draw: spawn a camera, and give it \
             PrimaryEguiContext if the game makes its own egui contexts."
        );
    }
}

//! The plugin and its window.

use bevy_app::prelude::*;
use bevy_camera::{Camera, RenderTarget};
use bevy_ecs::prelude::*;
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext, egui,
};
use bevy_math::Rect;
use bevy_render::{RenderPlugin, renderer::RenderDevice};
use bevy_transform::components::GlobalTransform;
use bevy_window::{PrimaryWindow, Window};

use crate::version::BEVY_EGUI;
use crate::{InspectorSections, PredictionInspector, camera, shield};

/// Shows the inspector in a window, while [`PredictionInspector::open`] is true.
///
/// Clicking a body in the game picks that body. The game needs a camera, for egui to draw on. This plugin adds `EguiPlugin`,
/// unless the game adds it, which the game may do before or after adding this plugin.
///
/// If this plugin adds `EguiPlugin`, the game does not receive the keys and clicks that the window uses. A game that adds
/// `EguiPlugin` itself controls that with `EguiGlobalSettings::enable_absorb_bevy_input_system`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PredictionInspectorPlugin;

/// Exists while the inspector has added `EguiPlugin` but has not yet called that plugin's `finish`.
#[derive(Resource)]
struct UnfinishedEgui;

impl Plugin for PredictionInspectorPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PredictionInspector>()
            .register_type::<PredictionInspector>()
            .add_plugins((camera::plugin, shield::plugin))
            .add_systems(
                EguiPrimaryContextPass,
                (show_window, pick_by_click)
                    .chain()
                    .run_if(|inspector: Res<PredictionInspector>| inspector.open),
            );
    }

    // Only now is it known that the game will not add `EguiPlugin` itself.
    fn finish(&self, app: &mut App) {
        let is_configured = app.world().contains_resource::<EguiGlobalSettings>();
        if app.is_plugin_added::<EguiPlugin>() {
            // Bevy identifies plugins by name and resources by type, so only the resource can tell two versions of bevy_egui
            // apart.
            if !is_configured {
                log::warn!(
                    "PredictionInspectorPlugin cannot show its window: it needs bevy_egui {BEVY_EGUI}, and \
                     the game has added the EguiPlugin of another version. Use {BEVY_EGUI} throughout; \
                     `cargo tree --duplicates` shows what brings in the other."
                );
            }
            return;
        }
        if !app.is_plugin_added::<RenderPlugin>() {
            log::warn!("PredictionInspectorPlugin has nowhere to draw: add DefaultPlugins.");
            return;
        }
        app.add_plugins(EguiPlugin::default())
            .insert_resource(UnfinishedEgui);
        if !is_configured {
            let mut settings = app.world_mut().resource_mut::<EguiGlobalSettings>();
            settings.enable_absorb_bevy_input_system = true;
        }
        if app.world().contains_resource::<RenderDevice>() {
            finish_egui(app);
        }
    }

    // If this plugin was added before `RenderPlugin`, there was no `RenderDevice` yet in `finish`, so egui is finished here.
    fn cleanup(&self, app: &mut App) {
        finish_egui(app);
    }
}

/// Calls `finish` on the `EguiPlugin` that the inspector added, because Bevy does not do so for a plugin that is added this late.
fn finish_egui(app: &mut App) {
    if app
        .world_mut()
        .remove_resource::<UnfinishedEgui>()
        .is_some()
    {
        EguiPlugin::default().finish(app);
    }
}

fn show_window(
    context: Single<(Entity, &mut EguiContext), With<PrimaryEguiContext>>,
    mut covered: ResMut<shield::Covered>,
    mut sections: InspectorSections,
) {
    let (camera, mut context) = context.into_inner();
    let context = context.get_mut();
    let mut open = true;
    let window = egui::Window::new("Collision predictions")
        .open(&mut open)
        .default_pos([16.0, 48.0])
        .default_size([500.0, 600.0])
        .vscroll(true)
        .show(context, |ui| sections.all(ui));
    covered.0 = window.map(|window| {
        let edges = context.global_style().interaction.resize_grab_radius_side;
        let egui::Rect { min, max } = window.response.rect.expand(edges) * context.zoom_factor();
        (camera, Rect::new(min.x, min.y, max.x, max.y))
    });
    if !open {
        sections.inspector.open = false;
    }
}

/// Picks the body under a click that is not on any egui window. If several cameras show a body there, the topmost camera wins.
fn pick_by_click(
    mut context: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    window: Single<(Entity, &Window), With<PrimaryWindow>>,
    cameras: Query<(&Camera, &GlobalTransform, &RenderTarget)>,
    mut sections: InspectorSections,
) {
    let (context, (primary, window)) = (context.get_mut(), *window);
    let is_clicked = context.input(|input| input.pointer.primary_clicked());
    let Some(pixel) = window
        .cursor_position()
        .filter(|_| is_clicked && !context.is_pointer_over_egui())
    else {
        return;
    };
    let shows_here = |target: &RenderTarget| match target {
        RenderTarget::Window(window) => window
            .normalize(Some(primary))
            .is_some_and(|window| window.entity() == primary),
        _ => false,
    };
    let seen = cameras
        .iter()
        .filter(|(camera, _, target)| camera.is_active && shows_here(target))
        .filter_map(|(camera, pose, _)| {
            let body = sections
                .finder
                .seen_by((camera, pose), pixel, sections.plane())?;
            Some((camera.order, body))
        });
    if let Some((_, body)) = seen.max() {
        sections.inspector.picked = Some(body);
    }
}

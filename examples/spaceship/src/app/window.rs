//! Opens the window, or says in one line why it cannot.

use std::panic;

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::window::WindowResizeConstraints;

use crate::ui::layout::DESIGN_SIZE;

/// Builds an app with a window and a renderer.
///
/// With `complete_frames`, each frame waits for its shaders to compile, so that nothing is missing from a screenshot.
pub fn open(complete_frames: bool) -> Result<App, String> {
    // A web page has no --report flag to suggest, and its panics go to the browser's console.
    if cfg!(target_arch = "wasm32") {
        return Ok(build(complete_frames));
    }
    // Bevy reports a missing display or GPU only by panicking while its plugins are built.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let built = panic::catch_unwind(|| build(complete_frames));
    panic::set_hook(usual_hook);

    built.map_err(|payload| {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap_or("the cause is unknown");
        format!(
            "cannot open a window: {}. Use --report to print the prediction without one.",
            cause(message)
        )
    })
}

/// Turns the message of one of Bevy's panics into a short reason for the user.
fn cause(panic_message: &str) -> &str {
    if panic_message.contains("Failed to build event loop") {
        "no display is available"
    } else if panic_message.contains("Unable to find a GPU") {
        "no graphics driver was found"
    } else {
        panic_message.lines().next().unwrap_or_default()
    }
}

fn build(complete_frames: bool) -> App {
    let window = Window {
        title: "Spaceship: collision_predict".into(),
        resolution: DESIGN_SIZE.as_uvec2().into(),
        fit_canvas_to_parent: true,
        resize_constraints: WindowResizeConstraints {
            min_width: 400.0,
            min_height: 480.0,
            ..default()
        },
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin {
                primary_window: Some(window),
                ..default()
            })
            .set(RenderPlugin {
                synchronous_pipeline_compilation: complete_frames,
                ..default()
            })
            .set(LogPlugin {
                level: Level::WARN,
                ..default()
            }),
    );
    app
}

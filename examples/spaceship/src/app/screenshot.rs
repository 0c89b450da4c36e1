//! `--screenshot`: saves one picture of the window, then exits.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};

use crate::{Scene, storage};

/// How many frames the panels need to find their sizes, and the camera to frame the scene.
const SETTLING_FRAMES: u32 = 12;
/// How many frames a scene that moves by itself runs for, so that the picture shows some action.
const ACTION_FRAMES: u32 = 90;

/// The path that the picture is saved to.
#[derive(Resource)]
pub struct Destination(pub PathBuf);

/// Takes the screenshot once the picture has settled.
pub fn plugin(app: &mut App) {
    app.add_systems(Update, capture.run_if(is_due));
}

fn is_due(frames: Res<FrameCount>, scene: Res<State<Scene>>) -> bool {
    match scene.get() {
        Scene::Tuning => frames.0 == SETTLING_FRAMES,
        Scene::MoonRun | Scene::Swarm => frames.0 == ACTION_FRAMES,
    }
}

fn capture(mut commands: Commands) {
    commands
        .spawn(Screenshot::primary_window())
        .observe(save_and_exit);
}

fn save_and_exit(
    captured: On<ScreenshotCaptured>,
    destination: Res<Destination>,
    mut exit: MessageWriter<AppExit>,
) {
    exit.write(match save(&captured.image, &destination.0) {
        Ok(()) => AppExit::Success,
        Err(message) => {
            crate::complain(&message);
            AppExit::error()
        }
    });
}

/// Writes a captured picture as a PNG file.
pub fn save(picture: &Image, path: &Path) -> Result<(), String> {
    encode_png(picture.clone())
        .map_err(|error| format!("cannot encode the screenshot: {error}"))
        .and_then(|png| storage::write(path, &png))
}

fn encode_png(picture: Image) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut png = Cursor::new(Vec::new());
    let opaque = picture.try_into_dynamic()?.to_rgb8();
    opaque.write_to(&mut png, image::ImageFormat::Png)?;
    Ok(png.into_inner())
}

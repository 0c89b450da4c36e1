//! `--screenshot`: saves one picture of the window, then exits.

use std::io::Cursor;
use std::path::PathBuf;

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};

use crate::files;

/// Frames for the panels to find their sizes and the camera to frame the scene.
const SETTLING_FRAMES: u32 = 12;

/// Where the picture goes.
#[derive(Resource)]
pub struct Destination(pub PathBuf);

/// Takes the screenshot once the picture has settled.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        capture.run_if(|frames: Res<FrameCount>| frames.0 == SETTLING_FRAMES),
    );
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
    let saved = encode_png(captured.image.clone())
        .map_err(|error| format!("cannot encode the screenshot: {error}"))
        .and_then(|png| files::write(&destination.0, &png));
    exit.write(match saved {
        Ok(()) => AppExit::Success,
        Err(message) => {
            crate::complain(&message);
            AppExit::error()
        }
    });
}

fn encode_png(picture: Image) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut png = Cursor::new(Vec::new());
    let opaque = picture.try_into_dynamic()?.to_rgb8();
    opaque.write_to(&mut png, image::ImageFormat::Png)?;
    Ok(png.into_inner())
}

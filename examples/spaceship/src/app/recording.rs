//! `--record`: saves every frame, with time advancing evenly however long the saving takes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;

use super::screenshot;

/// The game time from one frame to the next, which gives the 20 frames a second that `--record` promises.
const FRAME: Duration = Duration::from_millis(50);

/// The folder that the frames go in.
#[derive(Resource)]
pub struct Folder(pub PathBuf);

/// Records until the window closes.
pub fn plugin(app: &mut App) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .add_systems(Update, capture);
}

/// The path of the file that holds the frame with this number.
pub fn frame_path(folder: &Path, frame: u32) -> PathBuf {
    folder.join(format!("{frame:05}.png"))
}

fn capture(mut commands: Commands, folder: Res<Folder>, frames: Res<FrameCount>) {
    let path = frame_path(&folder.0, frames.0);
    commands.spawn(Screenshot::primary_window()).observe(
        move |captured: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
            if let Err(message) = screenshot::save(&captured.image, &path) {
                crate::complain(&message);
                exit.write(AppExit::error());
            }
        },
    );
}

//! The program around the scenes: its flags, its window, and switching between scenes.

pub mod cli;
pub mod recording;
pub mod scene;
pub mod screenshot;
pub mod window;

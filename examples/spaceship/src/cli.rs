//! The command line. Scripts rely on these flags: add to them, never change one.

use std::path::PathBuf;

use clap::Parser;
use clap::builder::{PathBufValueParser, TypedValueParser};

/// Fly a spaceship and watch collision_predict work out what it will hit.
#[derive(Parser, Debug)]
#[command(version)]
pub struct Flags {
    /// Start from this scenario (TOML) instead of the head-on preset
    #[arg(long, value_name = "FILE")]
    pub scenario: Option<PathBuf>,

    /// Print the working and the verdict for each moon, and exit without opening a window
    #[arg(long, conflicts_with = "screenshot")]
    pub report: bool,

    /// Save a picture of the window as a PNG file, and exit
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(png_path))]
    pub screenshot: Option<PathBuf>,
}

fn png_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(path),
        _ => Err("screenshots are PNG files, so the name must end in .png"),
    }
}

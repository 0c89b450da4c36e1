//! The command-line flags. Scripts rely on them, so a flag may be added but never changed.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::Scene;
use crate::moon_run::LEVEL_COUNT;

/// Fly a spaceship and watch collision_predict work out what it will hit.
#[derive(Parser, Debug)]
#[command(version)]
pub struct Flags {
    /// The scene to open
    #[arg(long, value_enum, default_value_t)]
    pub scene: Scene,

    /// Start from this scenario (TOML) instead of the head-on preset
    #[arg(long, value_name = "FILE")]
    pub scenario: Option<PathBuf>,

    /// Print the working and the verdict for each moon, and exit without opening a window
    #[arg(long, conflicts_with = "screenshot")]
    pub report: bool,

    /// Save a picture of the window as a PNG file, and exit
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(png_path))]
    pub screenshot: Option<PathBuf>,

    /// Save every frame in this folder as a PNG file, 20 to each second of play
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["report", "screenshot"])]
    pub record: Option<PathBuf>,

    /// The level that Moon run opens on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=LEVEL_COUNT as i64))]
    pub level: Option<u8>,

    /// Let the autopilot fly Moon run, with no briefing
    #[arg(long)]
    pub autopilot: bool,
}

impl Flags {
    /// Reads the command line. Bad flags end the program, with status 2.
    pub fn read() -> Self {
        let flags = Self::parse_from(arguments());
        let tuning_only = [
            ("--scenario", flags.scenario.is_some()),
            ("--report", flags.report),
        ];
        for (flag, given) in tuning_only {
            if given && flags.scene != Scene::Tuning {
                let message = format!("{flag} belongs to the tuning scene, so leave out --scene");
                Self::command()
                    .error(ErrorKind::ArgumentConflict, message)
                    .exit();
            }
        }
        if (flags.level.is_some() || flags.autopilot) && flags.scene != Scene::MoonRun {
            let message = "--level and --autopilot need --scene moon-run";
            Self::command()
                .error(ErrorKind::ArgumentConflict, message)
                .exit();
        }
        flags
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn arguments() -> std::env::ArgsOs {
    std::env::args_os()
}

/// A web page has no command line, but its URL may name a scene, as in `?scene=swarm`.
#[cfg(target_arch = "wasm32")]
fn arguments() -> Vec<String> {
    use clap::ValueEnum;

    let query = web_sys::window()
        .and_then(|window| window.location().search().ok())
        .unwrap_or_default();
    let names = query
        .split(['?', '&'])
        .filter_map(|part| part.strip_prefix("scene="));
    let known = names
        .filter(|name| Scene::from_str(name, false).is_ok())
        .take(1);
    ["spaceship".to_owned()]
        .into_iter()
        .chain(known.map(|name| format!("--scene={name}")))
        .collect()
}

fn png_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(path),
        _ => Err("screenshots are PNG files, so the name must end in .png"),
    }
}

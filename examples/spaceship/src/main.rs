//! A spaceship, some moons, and `collision_predict` working out what will hit what.
//!
//! Each scene has a folder of its own and runs under one [`Scene`] state. The other modules
//! serve every scene.

mod art;
mod camera;
mod cli;
mod explosion;
#[cfg_attr(target_arch = "wasm32", path = "browser_files.rs")]
mod files;
mod inspector;
mod moon_run;
mod numbers;
mod recording;
mod scene;
mod screenshot;
mod starfield;
mod swarm;
mod tuning;
mod ui;
mod window;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::cli::Flags;
use crate::scene::Scene;
use crate::tuning::{Flight, Scenario};

fn main() -> ExitCode {
    run(Flags::read()).unwrap_or_else(|message| {
        complain(&message);
        ExitCode::FAILURE
    })
}

/// Prints an error. Unlike `eprintln!`, it does not panic if nobody is listening.
fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "error: {message}");
}

fn run(flags: Flags) -> Result<ExitCode, String> {
    let scenario = match &flags.scenario {
        Some(path) => Scenario::load(path)?,
        None => Scenario::opening(),
    };
    if flags.report {
        return print_report(&scenario);
    }
    if let Some(path) = &flags.screenshot {
        files::check_writable(path)?;
    }
    if let Some(folder) = &flags.record {
        files::check_writable(&recording::frame_path(folder, 0))?;
    }

    let mut app = window::open(flags.screenshot.is_some() || flags.record.is_some())?;
    app.insert_resource(Flight::new(scenario))
        .insert_state(flags.scene)
        .add_plugins((
            // Predicting every frame, not every fixed tick, shows edits at once, even while paused.
            CollisionPredictPlugin::new(Update),
            PredictionGizmosPlugin,
            art::plugin,
            camera::plugin,
            explosion::plugin,
            inspector::plugin,
            scene::plugin,
            starfield::plugin,
            ui::plugin,
            swarm::plugin,
            tuning::plugin,
            moon_run::plugin,
        ));
    moon_run::prepare(
        &mut app,
        flags.level.map_or(1, usize::from),
        flags.autopilot,
    );
    if let Some(folder) = flags.record {
        app.insert_resource(recording::Folder(folder))
            .add_plugins(recording::plugin);
    }
    if let Some(path) = flags.screenshot {
        app.insert_resource(screenshot::Destination(path))
            .add_plugins(screenshot::plugin);
    }
    Ok(match app.run() {
        AppExit::Success => ExitCode::SUCCESS,
        AppExit::Error(code) => code.get().into(),
    })
}

fn print_report(scenario: &Scenario) -> Result<ExitCode, String> {
    let mut output = BufWriter::new(io::stdout().lock());
    match tuning::write_report(scenario, &mut output).and_then(|()| output.flush()) {
        // A closed pipe only means that a reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot print the report: {error}"))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

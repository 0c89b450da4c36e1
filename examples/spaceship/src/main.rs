//! A spaceship, some moons, and `collision_predict` working out what will hit what.
//!
//! Each scene has a folder of its own and runs under one [`Scene`] state. The other modules
//! serve every scene.

mod art;
mod camera;
mod cli;
mod explosion;
mod files;
mod inspector;
mod numbers;
mod screenshot;
mod starfield;
mod tuning;
mod ui;
mod window;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use bevy::prelude::*;
use clap::Parser;
use collision_predict::prelude::*;

use crate::cli::Flags;
use crate::tuning::{Flight, Scenario};

/// The scene that is showing.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Scene {
    /// One ship and its moons, with every number open to editing.
    #[default]
    Tuning,
}

fn main() -> ExitCode {
    run(Flags::parse()).unwrap_or_else(|message| {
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

    let mut app = window::open(flags.screenshot.is_some())?;
    app.insert_resource(Flight::new(scenario))
        .init_state::<Scene>()
        .add_plugins((
            // Predicting every frame, not every fixed tick, shows edits at once, even while paused.
            CollisionPredictPlugin::new(Update),
            PredictionGizmosPlugin,
            art::plugin,
            camera::plugin,
            explosion::plugin,
            inspector::plugin,
            starfield::plugin,
            ui::plugin,
            tuning::plugin,
        ));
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

//! A spaceship, some moons, and `collision_predict` working out what will hit what.
//!
//! # Where the plugin is used
//!
//! Start with `tuning/scenario/solid.rs`, which describes a body, and `ui/event_log.rs`, which reads the results.
//!
//! | Feature | File |
//! |---|---|
//! | `CollisionPredictPlugin`, `PredictionGizmosPlugin` | `main.rs` |
//! | `BoundingCircle2d`, `BoundingShape2d`, `Velocity2d`, `Spin2d` | `tuning/scenario/solid.rs` |
//! | `Acceleration2d`, `LinearDrag`, `Attractor`, `Attracted` | `tuning/scenario/mod.rs` |
//! | `PredictionLayers`, `PredictionSettings` | `tuning/scenario/mod.rs` |
//! | `PredictedCollision`, `is_truncated` | `tuning/simulation/outlook.rs` |
//! | `PredictionSystems` | `tuning/simulation/mod.rs` |
//! | `PredictedPath`, `between` | `tuning/simulation/foresight.rs` |
//! | `first_impact` | `tuning/simulation/leg.rs` |
//! | `closest_approach` | `tuning/simulation/verdict.rs` |
//! | `worked_solution` | `tuning/simulation/working.rs` |
//! | `blocked_headings`, `dodge`, `intercept` | `tuning/simulation/answers.rs` |
//! | `PredictionGizmos` | `tuning/display/sprites.rs` |
//! | `InspectorSections` | `ui/pages.rs` |
//! | `PredictedNearMiss`, and every other message and event | `ui/event_log.rs` |
//! | `ThreatStarted`, `ThreatEnded` | `moon_run/simulation/alarm.rs` |
//! | `Threats`, `near_misses` | `moon_run/simulation/outlook.rs` |
//! | `LookAhead`, `NearMissMargin`, `NearMissPassed` | `moon_run/simulation/ship.rs` |
//! | `Probe`, `hits` | `moon_run/simulation/burn.rs` |
//! | `cast` | `moon_run/simulation/turret.rs` |
//! | `dodge` with `DodgeLimits`, to fly a ship | `moon_run/simulation/autopilot.rs` |
//! | `intercept`, to lead a target | `moon_run/simulation/turret.rs` |
//! | `Predictions`, with its `upcoming` and `overlaps` | `swarm/simulation/collisions.rs` |
//! | `Steering`, for a crowd | `swarm/simulation/steering.rs` |
//! | `PredictionDiagnostics` | `swarm/simulation/history.rs` |
//!
//! # The folders
//!
//! [`tuning`], [`moon_run`] and [`swarm`] are the scenes. Each has a `simulation` module, which runs with no window, and a
//! `display` module, which draws the scene. The other folders serve every scene.

mod app;
mod graphics;
mod input;
mod moon_run;
mod storage;
mod swarm;
mod tuning;
mod ui;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::app::cli::Flags;
use crate::app::scene::{self, Scene};
use crate::app::{recording, screenshot, window};
use crate::tuning::Scenario;

fn main() -> ExitCode {
    run(Flags::read()).unwrap_or_else(|message| {
        complain(&message);
        ExitCode::FAILURE
    })
}

/// Prints an error. Unlike `eprintln!`, it does not panic if stderr is closed.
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
        storage::check_writable(path)?;
    }
    if let Some(folder) = &flags.record {
        storage::check_writable(&recording::frame_path(folder, 0))?;
    }

    let mut app = window::open(flags.screenshot.is_some() || flags.record.is_some())?;
    app.insert_state(flags.scene).add_plugins((
        // Predicting every frame, not every fixed tick, shows edits at once, even while paused.
        CollisionPredictPlugin::new(Update),
        PredictionGizmosPlugin,
        graphics::plugin,
        input::keyboard::plugin,
        scene::plugin,
        ui::plugin,
        swarm::plugin,
        tuning::plugin,
        moon_run::plugin,
    ));
    tuning::prepare(&mut app, scenario, flags.scenario.as_deref());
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

#[test]
fn each_file_in_the_table_uses_the_features_beside_it() {
    let rows = include_str!("main.rs")
        .lines()
        .filter(|line| line.starts_with("//! | `"));
    assert!(rows.clone().count() > 10);
    for row in rows {
        let mut names: Vec<_> = row.split('`').skip(1).step_by(2).collect();
        let file = names.pop().unwrap();
        let source = std::fs::read_to_string(format!("{}/src/{file}", env!("CARGO_MANIFEST_DIR")));
        let source = source.unwrap();
        let code = source.lines().filter(|line| !line.trim().starts_with("//"));
        for name in names {
            assert!(
                code.clone().any(|line| line.contains(name)),
                "{file} lacks {name}"
            );
        }
    }
}

//! Times the plugin's whole tick, and compares it with its peers: other libraries and methods that a game could use.
//! docs/performance.md explains the columns.

mod chart;
mod crowds;
mod curves;
mod game;
mod hard_cases;
mod level;
mod peers;
mod questions;
mod row;
mod scene;
mod shapes;
mod space;
mod timings;

use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode};

use clap::Parser;
use peak_alloc::PeakAlloc;

use crate::{
    game::Game,
    row::{Row, rounded},
    scene::{Layout, Recipe},
};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// Each scene, with the share of its bodies that turn on each tick.
const SCENES: [(Layout, f32); 33] = [
    (Layout::Field, 0.0),
    (Layout::Field, 0.01),
    (Layout::Field, 0.05),
    (Layout::Field, 0.15),
    (Layout::Field, 1.0),
    (Layout::Smooth, 0.0),
    (Layout::MostlyStill, 0.0),
    (Layout::Children, 0.0),
    (Layout::Deep, 0.0),
    (Layout::Threats, 0.0),
    (Layout::Margin, 0.0),
    (Layout::Horizons, 0.0),
    (Layout::Formations, 0.0),
    (Layout::NoisyFormations, 0.0),
    (Layout::Long, 0.0),
    (Layout::Convoy, 0.0),
    (Layout::Mixed, 0.0),
    (Layout::Clusters, 0.0),
    (Layout::Ring, 0.0),
    (Layout::Bullets, 0.0),
    (Layout::Endless, 0.0),
    (Layout::Churn, 0.0),
    (Layout::Field3d, 0.0),
    (Layout::Field3d, 1.0),
    (Layout::Falling, 0.0),
    (Layout::Thrusting, 0.0),
    (Layout::Orbiting, 0.0),
    (Layout::Tiles, 0.0),
    (Layout::Terrain, 0.0),
    (Layout::Boxes, 0.0),
    (Layout::Spinning, 0.0),
    (Layout::Scenery, 0.0),
    (Layout::FarCircles, 0.0),
];

/// Caps the endless scene. Checking its results tests a quarter of all pairs, which takes minutes with many more bodies.
const MOST_ENDLESS_BODIES: usize = 20_000;

/// Times collision_predict beside a grid, broccoli, parry, obvhs and dodgy. Times are in milliseconds.
#[derive(Parser)]
struct Flags {
    /// Only these scenes.
    #[arg(long, value_delimiter = ',')]
    scene: Vec<Layout>,
    /// The sizes to run each scene at.
    #[arg(long, value_delimiter = ',', default_value = "100000")]
    bodies: Vec<NonZeroUsize>,
    /// Makes this share of the bodies, from 0 to 1, turn on each tick.
    #[arg(long)]
    turning: Option<f32>,
    /// Multiplies every length.
    #[arg(long, default_value_t = 1.0)]
    unit: f32,
    /// How many ticks to time.
    #[arg(long, default_value = "320")]
    ticks: NonZeroUsize,
    /// Also writes the table as an SVG chart.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Runs the plugin alone on this many threads, and prints time and memory as it goes.
    #[arg(long, value_name = "THREADS", conflicts_with = "chart")]
    alone: Option<usize>,
    /// Times a snapshot, dodging when shut in, deep hierarchies and a pile, in place of the scenes.
    #[arg(long, conflicts_with_all = ["chart", "alone"])]
    hard_cases: bool,
    /// Times a world that wraps and a long look among satellites, in place of the scenes.
    #[arg(long, conflicts_with_all = ["chart", "alone", "hard_cases"])]
    space: bool,
    /// Steers crowds beside dodgy, in place of the scenes: all of them, or those whose names have these words.
    #[arg(long, value_name = "WORDS", value_delimiter = ',', num_args = 0.., conflicts_with_all = ["chart", "alone", "hard_cases"])]
    crowds: Option<Vec<String>>,
}

impl Flags {
    fn recipes(&self) -> Vec<Recipe> {
        let chosen =
            |&(layout, _): &(Layout, f32)| self.scene.is_empty() || self.scene.contains(&layout);
        let scenes = SCENES.into_iter().filter(chosen);
        let mut scenes: Vec<_> = scenes
            .map(|(layout, share)| (layout, self.turning.unwrap_or(share)))
            .collect();
        scenes.dedup();
        let at_size = |bodies: &NonZeroUsize| {
            let bodies = bodies.get();
            scenes.iter().map(move |&(layout, turning)| {
                let capped = layout == Layout::Endless && self.alone.is_none();
                let bodies = if capped {
                    bodies.min(MOST_ENDLESS_BODIES)
                } else {
                    bodies
                };
                Recipe {
                    layout,
                    bodies,
                    turning,
                    unit: self.unit,
                }
            })
        };
        self.bodies.iter().flat_map(at_size).collect()
    }
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean little without --release");
    }
    let outcome = match flags.alone {
        _ if !(flags.unit.is_normal() && flags.unit > 0.0) => {
            Err("--unit must be a positive number".into())
        }
        _ if flags
            .turning
            .is_some_and(|share| !(0.0..=1.0).contains(&share)) =>
        {
            Err("--turning must be from 0 to 1".into())
        }
        Some(threads) => {
            flags
                .recipes()
                .into_iter()
                .for_each(|recipe| run_alone(recipe, threads, flags.ticks.get()));
            Ok(())
        }
        None if flags.space => {
            space::print(flags.ticks.get());
            Ok(())
        }
        None if flags.hard_cases => {
            hard_cases::print(flags.ticks.get());
            Ok(())
        }
        None if let Some(words) = &flags.crowds => {
            crowds::print(words, flags.ticks.get());
            Ok(())
        }
        None => compare(&flags),
    };
    outcome.map_or_else(
        |message| {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Prints a table for each kind of scene that was chosen: straight flight, questions, curves and shapes.
fn compare(flags: &Flags) -> Result<(), String> {
    let among = |layouts: &[Layout], recipes: Vec<Recipe>| -> (Vec<_>, Vec<_>) {
        recipes
            .into_iter()
            .partition(|recipe| layouts.contains(&recipe.layout))
    };
    let (curved, rest) = among(&curves::LAYOUTS, flags.recipes());
    let (shaped, straight) = among(&shapes::LAYOUTS, rest);
    if !straight.is_empty() {
        println!("{}", Row::HEADER);
    }
    let measure = |recipe| Row::measure(recipe, flags.ticks.get()).inspect(|row| println!("{row}"));
    let rows: Vec<_> = straight
        .into_iter()
        .map(measure)
        .collect::<Result<_, _>>()?;
    let fields: Vec<_> = rows
        .iter()
        .map(|row| row.recipe)
        .filter(|recipe| recipe.layout == Layout::Field)
        .collect();
    if !fields.is_empty() {
        println!("\n{}", questions::HEADER);
        fields
            .into_iter()
            .for_each(|recipe| println!("{}", questions::measure(recipe)));
    }
    if !curved.is_empty() {
        println!("\n{}", curves::HEADER);
    }
    for recipe in curved {
        println!("{}", curves::measure(recipe, flags.ticks.get())?);
    }
    if !shaped.is_empty() {
        println!("\n{}", shapes::HEADER);
    }
    for recipe in shaped {
        println!("{}", shapes::measure(recipe, flags.ticks.get())?);
    }
    let Some(path) = &flags.chart else {
        return Ok(());
    };
    std::fs::write(path, chart::svg(&rows))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn run_alone(recipe: Recipe, threads: usize, ticks: usize) {
    let mut game = Game::with_plugin(recipe, threads);
    print!(
        "{}, {} bodies: first tick {} ms",
        recipe.name(),
        recipe.bodies,
        rounded(game.tick())
    );
    for _ in 0..4 {
        let mean = game.play(ticks.div_ceil(4)).mean();
        print!("; {} ms, {} kB", rounded(mean), game.bytes_held / 1000);
    }
    println!();
}

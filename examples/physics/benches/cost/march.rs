//! A crowd of an engine's characters in a town, and what the bridge and its predictions add to that game's frame.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use crate::thing::{Form, Kind, Thing};

/// The town has this many plots along each side, each with one house on it.
const PLOTS: i32 = 6;
const PLOT: f32 = 8.0;
/// In metres a second.
const PACE: f32 = 4.0;
const FRAMES: u32 = 1024;

/// When the bridge last started, and how long it and the plugin have taken on each tick.
#[derive(Resource)]
struct Stopwatch(Instant, Vec<Duration>);

pub const HEADER: &str = "| Engine | Crowd | Characters | Bare frame | All pairs add | Slowest tick | Truncated ticks | Arrived |\n|---|---|--:|--:|--:|--:|--:|--:|";

/// Prints a row for crowds that steer across the town, and for hordes that run straight at its middle. Times are in milliseconds.
pub fn measure(engine: &str) {
    for (name, steers, count) in [
        ("steering", true, 60),
        ("steering", true, 200),
        ("horde", false, 60),
        ("horde", false, 200),
    ] {
        if !crate::is_wanted(&format!("march {engine} {name} {count}")) {
            continue;
        }
        let mut game = Game::new();
        let start = |mut watch: ResMut<Stopwatch>| watch.0 = Instant::now();
        let stop = |mut watch: ResMut<Stopwatch>| {
            let taken = watch.0.elapsed();
            watch.1.push(taken);
        };
        game.app
            .insert_resource(Stopwatch(Instant::now(), Vec::new()))
            .add_systems(
                glue::PREDICTS_IN,
                (
                    start.before(PredictionSystems::Prepare).after(glue::STEP.2),
                    stop.after(PredictionSystems::Predict),
                ),
            );
        let characters = spawn(&mut game, steers, count);
        let (mut truncated, mut whole) = (0, Duration::ZERO);
        for _ in 0..FRAMES {
            for &character in &characters {
                let mut character = game.entity(character);
                let inward = -character
                    .get::<Transform>()
                    .unwrap()
                    .translation
                    .xz()
                    .normalize_or_zero()
                    * PACE;
                let velocity = character
                    .get::<Steering3d>()
                    .map_or(inward, |steering| steering.velocity().xz());
                glue::walk(&mut character, velocity);
            }
            let began = Instant::now();
            game.app.update();
            whole += began.elapsed();
            truncated += u32::from(game.world().resource::<Predictions3d>().is_truncated());
        }
        let world = game.world();
        let has_arrived = |&&character: &&Entity| {
            world
                .get::<Steering3d>(character)
                .is_some_and(|it| it.status() == SteeringStatus::Arrived)
        };
        let arrived = if steers {
            characters.iter().filter(has_arrived).count().to_string()
        } else {
            "–".into()
        };
        let ticks = &world.resource::<Stopwatch>().1;
        let added: Duration = ticks.iter().sum();
        let [bare, added, slowest] = [
            (whole - added) / FRAMES,
            added / FRAMES,
            *ticks.iter().max().unwrap(),
        ]
        .map(|time| time.as_secs_f64() * 1e3);
        println!(
            "| {engine} | {name} | {count} | {bare:.2} | {added:.2} | {slowest:.0} | {truncated} | {arrived} |"
        );
    }
}

/// Builds the town, and puts the characters in its streets. One that `steers` is sent to another's place.
fn spawn(game: &mut Game, steers: bool, count: usize) -> Vec<Entity> {
    let mut rng = Rng::with_seed(1);
    let corners = (0..PLOTS * PLOTS)
        .map(|plot| (ivec2(plot % PLOTS, plot / PLOTS) - PLOTS / 2).as_vec2() * PLOT);
    let lift = |point: Vec2| vec3(point.x, 0.9, point.y);
    game.spawn(Thing::floor());
    for corner in corners.clone() {
        let size = vec3(2.0 + 2.0 * rng.f32(), 4.0, 2.0 + 2.0 * rng.f32());
        let mut house =
            Thing::new(Form::Box(size), lift(corner + PLOT / 2.0)).of_kind(Kind::Static);
        house.place.rotation = Quat::from_rotation_y(3.0 * rng.f32());
        game.spawn(house);
    }
    let streets = |corner: Vec2| {
        [1.5, 4.0, 6.5].map(|along| [corner + Vec2::X * along, corner + Vec2::Y * along])
    };
    let mut places: Vec<_> = corners.flat_map(streets).flatten().map(lift).collect();
    rng.shuffle(&mut places);
    let spawn = |(&start, &goal): (&Vec3, &Vec3)| {
        let character = game.spawn_with(
            Thing::new(Form::Capsule(0.4, 1.0), start),
            glue::LockedAxes::ROTATION_LOCKED,
        );
        if steers {
            game.entity(character).insert(
                Steering3d::new(DodgeLimits::new(PACE))
                    .on_ground(Dir3::Y)
                    .with_goal(goal),
            );
        }
        character
    };
    places
        .iter()
        .zip(places.iter().rev())
        .take(count)
        .map(spawn)
        .collect()
}

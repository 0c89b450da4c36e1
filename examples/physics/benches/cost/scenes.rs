//! Spawns the benchmark's scenes, and times the engine, the bridge and the plugin separately.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use collision_predict::prelude::*;
use fastrand::Rng;

use super::game::Game;
use super::glue;
use super::space::{in_3d, vector};
use crate::thing::{Form, Thing};

const BODIES: usize = 10_000;
const TICKS: u32 = 6;

/// The instants at which the engine's step started and ended, the bridge started and ended, and the plugin ended.
#[derive(Resource)]
struct Laps([Instant; 5]);

fn lap<const INDEX: usize>(world: &mut World) {
    world.resource_mut::<Laps>().0[INDEX] = Instant::now();
}

/// Prints a row for balls and boxes in the air, and one for them on the ground. Times are in milliseconds.
pub fn measure(engine: &str) {
    for (name, height) in [("in the air", 60.0), ("on the ground", 0.5)] {
        let mut game = Game::new();
        let (schedule, first, last) = glue::STEP;
        game.app
            .insert_resource(Laps([Instant::now(); 5]))
            .add_systems(
                schedule,
                (
                    lap::<0>.before(first),
                    lap::<1>.after(last).before(lap::<2>),
                ),
            )
            .add_systems(
                glue::PREDICTS_IN,
                (
                    lap::<2>.before(PredictionSystems::Prepare),
                    lap::<3>
                        .after(PredictionSystems::Prepare)
                        .before(PredictionSystems::Predict),
                    lap::<4>.after(PredictionSystems::Predict),
                ),
            );
        spawn(&mut game, height);
        game.run(0.1);
        let mut totals = [Duration::ZERO; 3];
        for _ in 0..TICKS {
            game.frame();
            let laps = game.world().resource::<Laps>().0;
            for (total, from) in totals.iter_mut().zip([0, 2, 3]) {
                *total += laps[from + 1] - laps[from];
            }
        }
        let [step, bridge, predicting] = totals.map(|total| (total / TICKS).as_secs_f64() * 1e3);
        let (share, collisions) = (100.0 * bridge / step, game.predictions().len());
        println!(
            "| {engine} | {name} | {step:.1} | {bridge:.2} | {share:.0}% | {predicting:.1} | {collisions} |"
        );
    }
}

/// Spawns the bodies on a grid, 6 m apart. In 2D, each row on the ground has a floor of its own.
fn spawn(game: &mut Game, height: f32) {
    let (mut rng, is_flat) = (Rng::with_seed(1), in_3d(vector(Vec3::Z)) == Vec3::ZERO);
    let across = if is_flat { Vec3::Y } else { Vec3::Z } * 6.0;
    for row in 0..if is_flat && height < 1.0 { 100 } else { 1 } {
        let mut floor = Thing::floor();
        floor.place.translation += across * row as f32;
        game.spawn(floor);
    }
    for index in 0..BODIES {
        let position =
            vec3(6.0 * (index % 100) as f32, height, 0.0) + across * (index / 100) as f32;
        let form = if index % 2 == 0 {
            Form::Ball(0.5)
        } else {
            Form::Box(Vec3::ONE)
        };
        let velocity = vec3(rng.f32(), 0.0, rng.f32()) * 4.0 - vec3(2.0, 0.0, 2.0);
        let spin = if height < 1.0 {
            Vec3::ZERO
        } else {
            velocity.zyx()
        };
        game.spawn(Thing {
            velocity,
            spin,
            ..Thing::new(form, position)
        });
    }
}

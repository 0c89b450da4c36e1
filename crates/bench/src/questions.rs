//! The cost of asking `Forecast` questions in a large scene.

use std::{hint::black_box, time::Instant};

use bevy::{ecs::system::SystemState, prelude::*};
use collision_predict::prelude::*;
use fastrand::Rng;

use crate::{
    game::Game,
    row::rounded,
    scene::Recipe,
    timings::{OPENING_TICKS, Timings},
};

const CALLS: usize = 1000;
const TICKS: usize = 100;

pub const HEADER: &str = "\
| Scene | Bodies | One `what_if` | Its tick | 1,000 `what_if` | 1,000 `dodge` | 1,000 `blocked_headings` | Their tick |
|---|--:|--:|--:|--:|--:|--:|--:|";

/// Returns a row of the table. On each tick, each kind of question is asked about newly picked random bodies. The ticks are timed
/// too, because questions may make a tick build a tree.
pub fn measure(recipe: Recipe) -> String {
    let (mut game, mut rng) = (Game::with_plugin(recipe, 1), Rng::with_seed(1));
    let speed = 100.0 * recipe.unit;
    let questions: [fn(&Forecast, Entity, Vec2, f32) -> bool; 3] = [
        |forecast, entity, velocity, _| forecast.what_if(entity, velocity).is_ok(),
        |forecast, entity, velocity, speed| {
            forecast
                .dodge(entity, velocity, DodgeLimits::new(speed))
                .is_ok()
        },
        |forecast, entity, velocity, _| {
            forecast.blocked_headings(entity, velocity.length()).is_ok()
        },
    ];
    let mut state = SystemState::<Forecast>::new(game.app.world_mut());
    // Asks each of the first `kinds` questions `calls` times a tick. Returns the times of each kind, and then those of the ticks.
    let mut play = |kinds: usize, calls: usize| {
        game.play(OPENING_TICKS);
        let mut times = vec![Vec::new(); kinds + 1];
        for _ in 0..TICKS {
            times[kinds].push(game.tick());
            let forecast = state
                .get(game.app.world())
                .expect("the plugin has been added");
            for (question, times) in questions[..kinds].iter().zip(&mut times) {
                let pick = |_| {
                    (
                        game.entities[rng.usize(..recipe.bodies)],
                        Vec2::from_angle(rng.f32() * std::f32::consts::TAU) * rng.f32() * speed,
                    )
                };
                let calls: Vec<_> = (0..calls).map(pick).collect();
                let start = Instant::now();
                for (entity, velocity) in calls {
                    black_box(question(&forecast, entity, velocity, speed));
                }
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        times
    };
    let times = [play(1, 1), play(questions.len(), CALLS)].concat();
    let means = times
        .into_iter()
        .map(|times| rounded(Timings::from_iter(times).mean()))
        .collect::<Vec<_>>();
    format!(
        "| {} | {} | {} |",
        recipe.name(),
        recipe.bodies,
        means.join(" | ")
    )
}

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

/// A row of the table. Each tick, each kind of question is asked for other bodies picked at random. The ticks are
/// timed too, since questions may make them build a tree.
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
    // The times of the first so many kinds, and then of the tick.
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

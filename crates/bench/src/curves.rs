//! Times the scenes that have curved paths, and compares each with a grid over chords and with the straight field.

use std::collections::BTreeSet;

use crate::{
    game::Game,
    peers::{self, Peer},
    row::{rounded, take_turns},
    scene::{Layout, Recipe, TICK},
    timings::OPENING_TICKS,
};

pub const LAYOUTS: [Layout; 3] = [Layout::Falling, Layout::Thrusting, Layout::Orbiting];

pub const HEADER: &str = "\
| Scene | Bodies | Collisions | Plugin | grid | Ratio | Straight field | Times the straight | Two threads | Bytes a body | The grid's other pairs |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

/// How many bodies are checked against all the others.
const CHECKED: usize = 200;
/// Further apart than this, in the scene's units, two bodies cannot meet within the horizon.
const REACH: f32 = 3000.0;
/// Gaps and overlaps smaller than this are not judged, because the scene's `f32` steps stray from the curve by up to this much.
const DOUBT: f32 = 0.5;

/// One row of the table. Fails if the plugin's pairs are not the right ones.
pub fn measure(recipe: Recipe, ticks: usize) -> Result<String, String> {
    let straight = Recipe {
        layout: Layout::Field,
        ..recipe
    };
    let mut games = [(recipe, 1), (recipe, 2), (straight, 1)]
        .map(|(recipe, threads)| Game::with_plugin(recipe, threads));
    games
        .iter_mut()
        .for_each(|game| _ = game.play(OPENING_TICKS));
    let mut peers = Peer::all(recipe);
    let times = take_turns(games.each_mut(), &mut peers, ticks);
    let [Some(grid), ..] = &mut peers else {
        return Err(format!("{} is not on curves", recipe.name()));
    };
    let (chords, different) = (
        grid.timings().mean(),
        peers::differences(&grid.pairs_in(&games[0].scene), &games[0].pairs()),
    );
    let [one_thread, two_threads, straight] = times.map(|times| times.mean());

    let wrong = wrong_pairs(&games[0], recipe.unit);
    if wrong > 0 || games[0].pairs() != games[1].pairs() {
        return Err(format!(
            "{}: the plugin got {wrong} pairs wrong, or others on two threads",
            recipe.name()
        ));
    }
    let cells = [
        recipe.name(),
        recipe.bodies.to_string(),
        games[0].pairs().len().to_string(),
        rounded(one_thread),
        rounded(chords),
        format!("**{}**", rounded(chords / one_thread)),
        rounded(straight),
        rounded(one_thread / straight),
        format!("{:.2}×", one_thread / two_threads),
        (games[0].bytes_held / recipe.bodies).to_string(),
        different.to_string(),
    ];
    Ok(format!("| {} |", cells.join(" | ")))
}

/// Counts the wrong predictions of the first `CHECKED` bodies, by playing a copy of the scene to the horizon.
fn wrong_pairs(game: &Game, unit: f32) -> usize {
    let (mut scene, mut gaps) = (game.scene.clone(), Vec::new());
    for (a, own) in scene.actors.iter().enumerate().take(CHECKED) {
        let others = scene.actors.iter().enumerate().skip(a + 1);
        let near = others
            .filter(|(_, other)| own.body.position.distance(other.body.position) < REACH * unit);
        gaps.extend(near.map(|(b, _)| ([a, b], f32::INFINITY)));
    }
    for _ in 0..(scene.horizon / TICK) as usize {
        scene.step();
        for (pair, gap) in &mut gaps {
            let [a, b] = pair.map(|index| scene.actors[index].body);
            let (offset, step) = (b.position - a.position, (b.velocity - a.velocity) * TICK);
            let back = (offset.dot(step) / step.length_squared()).clamp(0.0, 1.0);
            *gap = gap.min((offset - step * back).length() - a.radius - b.radius);
        }
    }
    let predicted: BTreeSet<_> = (game.pairs().iter())
        .map(|&[a, b]| [a.min(b) as usize, a.max(b) as usize])
        .collect();
    let is_wrong = |(pair, gap): &&([usize; 2], f32)| {
        gap.abs() > DOUBT * unit && predicted.contains(pair) != (*gap < 0.0)
    };
    gaps.iter().filter(is_wrong).count()
}

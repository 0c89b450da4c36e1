//! Times the scenes that have shapes, and compares each with parry and with a field of as many circles. Boxes that spin are
//! compared with boxes that do not.

use crate::{
    game::Game,
    peers::{self, LEVEL, Peer},
    row::{rounded, take_turns},
    scene::{Layout, Recipe},
    timings::OPENING_TICKS,
};

pub const LAYOUTS: [Layout; 6] = [
    Layout::Tiles,
    Layout::Terrain,
    Layout::Boxes,
    Layout::Spinning,
    Layout::Scenery,
    Layout::FarCircles,
];

pub const HEADER: &str = "\
| Scene | Movers | Collisions | Plugin | parry | Ratio | Plain | Times the plain | Two threads | Differ from parry |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

/// The largest share of pairs that may differ from parry's. parry casts in `f32`, so it judges some grazes differently, but
/// rounding cannot explain more than this.
const MOST_DIFFERENT: f64 = 0.01;

/// One row of the table. Fails if the plugin's pairs are far from parry's.
pub fn measure(mut recipe: Recipe, ticks: usize) -> Result<String, String> {
    if recipe.layout != Layout::Boxes {
        (recipe.bodies, recipe.unit) = (recipe.bodies.div_ceil(10), 1.0);
    }
    let are_boxes = matches!(recipe.layout, Layout::Boxes | Layout::Spinning);
    let field = Recipe {
        layout: if recipe.layout == Layout::Spinning {
            Layout::Boxes
        } else {
            Layout::Field
        },
        ..recipe
    };
    let [_, _, _, mut parry, _] = Peer::all(recipe);
    let mut games = [(recipe, 1), (recipe, 2), (field, 1)]
        .map(|(recipe, threads)| Game::with_plugin(recipe, threads));
    games
        .iter_mut()
        .for_each(|game| _ = game.play(OPENING_TICKS));
    let times = take_turns(games.each_mut(), std::slice::from_mut(&mut parry), ticks);
    let [one_thread, two_threads, circles] = times.map(|times| times.mean());

    let (found, scene) = (games[0].pairs(), &games[0].scene);
    let mut expected = parry
        .as_mut()
        .map_or_else(Vec::new, |parry| parry.pairs_in(scene));
    let (of_shapes, of_balls): (Vec<_>, Vec<_>) = found
        .iter()
        .partition(|pair| are_boxes || pair.contains(&LEVEL));
    let different = peers::differences(&of_shapes, &expected);
    expected = if are_boxes {
        Vec::new()
    } else {
        peers::truth(scene)
    };
    if different as f64 > (MOST_DIFFERENT * of_shapes.len() as f64).ceil()
        || peers::differences(&of_balls, &expected) > 0
        || found != games[1].pairs()
    {
        return Err(format!(
            "{}: {different} pairs differ from parry's, or the plugin got balls wrong, or other pairs on two threads",
            recipe.name()
        ));
    }
    let of_parry = |cell: &dyn Fn(f64) -> String| {
        parry
            .as_ref()
            .map_or("–".into(), |parry| cell(parry.timings().mean()))
    };
    let cells = [
        recipe.name(),
        recipe.bodies.to_string(),
        found.len().to_string(),
        rounded(one_thread),
        of_parry(&rounded),
        of_parry(&|time| format!("**{}**", rounded(time / one_thread))),
        rounded(circles),
        rounded(one_thread / circles),
        format!("{:.2}×", one_thread / two_threads),
        of_parry(&|_| different.to_string()),
    ];
    Ok(format!("| {} |", cells.join(" | ")))
}

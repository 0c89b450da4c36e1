//! Everything that is measured about one scene.

use std::fmt;

use crate::{
    ALLOCATOR,
    game::Game,
    peers::{self, PeerResult},
    scene::Recipe,
    timings::Timings,
};

/// The first tick searches from nothing, and the second lays in what later ones reuse.
const OPENING_TICKS: usize = 2;

pub struct Row {
    pub recipe: Recipe,
    pub one_thread: Timings,
    two_threads: Timings,
    opening: f64,
    floor: f64,
    collisions: usize,
    bytes_per_body: usize,
    /// broccoli, then parry.
    peers: [PeerResult; 2],
}

impl Row {
    pub const HEADER: &str = "\
| Scene | Bodies | Collisions | Plugin | broccoli | parry | Ratio | 99th / median | Opening tick | Two threads | Floor | Bytes a body | Wrong: broccoli, parry |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

    /// Fails if the plugin's pairs are not the right ones.
    pub fn measure(recipe: Recipe, ticks: usize) -> Result<Self, String> {
        let mut game = Game::with_plugin(recipe, 1);
        let bytes_before = ALLOCATOR.current_usage();
        let opening = game.play(OPENING_TICKS).percentile(100);
        let one_thread = game.play(ticks);
        let bytes_per_body = (ALLOCATOR.current_usage() - bytes_before) / recipe.bodies;

        let truth = peers::truth(&game.scene);
        let two_threads = play(Game::with_plugin(recipe, 2), ticks);
        let wrong = [&game, &two_threads.0].map(|game| peers::differences(&game.pairs(), &truth));
        if wrong != [0, 0] {
            return Err(format!("{}: the plugin got {wrong:?} pairs wrong on one and two threads", recipe.name()));
        }
        Ok(Self {
            recipe,
            one_thread,
            two_threads: two_threads.1,
            opening,
            floor: play(Game::floor(recipe, truth.len()), ticks.min(64)).1.mean(),
            collisions: truth.len(),
            bytes_per_body,
            peers: peers::measure(recipe, &game.scene, &truth),
        })
    }

    pub fn faster_peer(&self) -> f64 {
        self.peers[0].mean.min(self.peers[1].mean)
    }

    pub fn ratio(&self) -> f64 {
        self.faster_peer() / self.one_thread.mean()
    }
}

fn play(mut game: Game, ticks: usize) -> (Game, Timings) {
    game.play(OPENING_TICKS);
    let timings = game.play(ticks);
    (game, timings)
}

/// Three significant digits.
pub fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (plugin, [broccoli, parry]) = (&self.one_thread, &self.peers);
        let cells = [
            self.recipe.name(),
            self.recipe.bodies.to_string(),
            self.collisions.to_string(),
            rounded(plugin.mean()),
            rounded(broccoli.mean),
            rounded(parry.mean),
            format!("**{}**", rounded(self.ratio())),
            format!("{:.1}", plugin.percentile(99) / plugin.percentile(50)),
            rounded(self.opening),
            format!("{:.2}×", plugin.mean() / self.two_threads.mean()),
            rounded(self.floor),
            self.bytes_per_body.to_string(),
            format!("{}, {}", broccoli.wrong, parry.wrong),
        ];
        write!(formatter, "| {} |", cells.join(" | "))
    }
}

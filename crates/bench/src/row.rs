//! Measures one scene of straight flight, and formats it as a row of the main table.

use std::fmt;

use crate::{
    game::Game,
    peers::{self, Peer},
    scene::{Layout, Recipe},
    timings::{OPENING_TICKS, Timings},
};

/// How many ticks a game plays before the next game or peer has its turn.
const TICKS_PER_TURN: usize = 40;

pub struct Row {
    pub recipe: Recipe,
    one_thread: Timings,
    two_threads: Timings,
    /// The mean update of an `App` that has no plugin, in milliseconds.
    bare: f64,
    /// The slowest of the opening ticks, in milliseconds.
    opening: f64,
    /// What `Game::floor` adds to an update, in milliseconds.
    floor: f64,
    collisions: usize,
    bytes_per_body: usize,
    /// Each peer's mean tick in milliseconds, or `None` if the peer cannot play this scene.
    peers: [Option<f64>; peers::COUNT],
    /// How many pairs each peer got wrong.
    wrong: [Option<usize>; peers::COUNT],
}

impl Row {
    pub const HEADER: &str = "\
| Scene | Bodies | Collisions | Plugin | grid | vector grid | broccoli | parry | obvhs | Ratio | 99th / median | Opening tick | Two threads | Floor | Bytes a body | Peers' wrong pairs |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|";

    /// Fails if the plugin's pairs are not the right ones.
    pub fn measure(recipe: Recipe, ticks: usize) -> Result<Self, String> {
        let mut peers = Peer::all(recipe);
        let mut games = [1, 2].map(|threads| Game::with_plugin(recipe, threads));
        let [opening, _] = games
            .each_mut()
            .map(|game| game.play(OPENING_TICKS).percentile(100));
        let mut floor = Game::floor(recipe, games[0].pairs().len());
        floor.play(OPENING_TICKS);

        let [first, second] = games.each_mut();
        let mut bare = Game::bare(recipe);
        bare.play(OPENING_TICKS);
        let [one_thread, two_threads, floor, bare] =
            take_turns([first, second, &mut floor, &mut bare], &mut peers, ticks);

        let truth = peers::truth(&games[0].scene);
        let wrong = games
            .each_ref()
            .map(|game| peers::differences(&game.pairs(), &truth));
        if wrong != [0, 0] {
            return Err(format!(
                "{}: the plugin got {wrong:?} pairs wrong on one and two threads",
                recipe.name()
            ));
        }
        Ok(Self {
            recipe,
            one_thread,
            two_threads,
            opening,
            floor: floor.mean() - bare.mean(),
            bare: bare.mean(),
            collisions: truth.len(),
            bytes_per_body: games[0].bytes_held / recipe.bodies,
            peers: peers
                .each_ref()
                .map(|peer| Some(peer.as_ref()?.timings().mean())),
            wrong: peers.each_ref().map(|peer| peer.as_ref().map(Peer::wrong)),
        })
    }

    /// What the plugin adds to an update on one thread, in milliseconds.
    pub fn plugin(&self) -> f64 {
        self.one_thread.mean() - self.bare
    }

    /// The mean tick of the fastest peer, or `None` if no peer can do all that the scene asks.
    pub fn fastest_peer(&self) -> Option<f64> {
        // In these scenes the peers find the collisions, but not the threats or the near misses.
        let can_do = ![Layout::Threats, Layout::Margin].contains(&self.recipe.layout);
        self.peers
            .into_iter()
            .flatten()
            .reduce(f64::min)
            .filter(|_| can_do)
    }
}

/// Times about `ticks` ticks of each game. The games and peers take turns, so that a slow spell of the machine affects all alike.
pub fn take_turns<const N: usize>(
    mut games: [&mut Game; N],
    peers: &mut [Option<Peer>],
    ticks: usize,
) -> [Timings; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..ticks.div_ceil(TICKS_PER_TURN) {
        for (game, times) in games.iter_mut().zip(&mut times) {
            times.extend((0..ticks.min(TICKS_PER_TURN)).map(|_| game.tick()));
        }
        peers.iter_mut().flatten().for_each(Peer::play_stint);
    }
    times.map(Timings::from_iter)
}

/// Formats a value with three significant digits.
pub fn rounded(value: f64) -> String {
    format!(
        "{value:.*}",
        (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize
    )
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plugin = &self.one_thread;
        let [grid, vector_grid, broccoli, parry, obvhs] =
            self.peers.map(|mean| mean.map_or("–".into(), rounded));
        let wrong = self
            .wrong
            .map(|count| count.map_or("–".into(), |count| count.to_string()));
        let cells = [
            self.recipe.name(),
            self.recipe.bodies.to_string(),
            self.collisions.to_string(),
            rounded(self.plugin()),
            grid,
            vector_grid,
            broccoli,
            parry,
            obvhs,
            self.fastest_peer().map_or("–".into(), |peer| {
                format!("**{}**", rounded(peer / self.plugin()))
            }),
            format!("{:.1}", plugin.percentile(99) / plugin.percentile(50)),
            rounded(self.opening),
            format!("{:.2}×", plugin.mean() / self.two_threads.mean()),
            rounded(self.floor),
            self.bytes_per_body.to_string(),
            wrong.join(", "),
        ];
        write!(formatter, "| {} |", cells.join(" | "))
    }
}

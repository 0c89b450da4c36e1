//! The peers: what a game could use in place of the plugin. They get plain slices, and neither sort nor publish their pairs.

mod ball_grid;
mod broccoli;
mod chords;
mod driver;
mod grid;
mod obvhs;
mod parry;
mod parry_levels;

use std::{collections::HashSet, time::Instant};

use bevy::math::Vec3;
use collision_predict::prelude::*;

use self::driver::Index;
use crate::{
    scene::{Layout, Recipe, Scene},
    timings::{OPENING_TICKS, Timings},
};

/// The plain grid, the vector grid, broccoli, parry and obvhs.
pub const COUNT: usize = 5;

/// Two indices of actors.
pub type Pair = [u32; 2];

/// Stands for the level in a pair.
pub const LEVEL: u32 = u32::MAX;

/// A peer with one choice of settings, as a function that finds the colliding pairs of a tick.
type Finder = Box<dyn FnMut(&Scene, &mut Vec<Pair>)>;

/// A peer plays for about this many milliseconds at a time, or one tick if that is longer.
const STINT: f64 = 120.0;
/// A choice of settings stays in the running if its best early tick takes at most this many times as long as the best of all.
const CONTENDER: f64 = 1.6;
/// The remaining choices of settings play at least this many ticks before the best is chosen.
const TRIAL_TICKS: usize = 18;

/// A peer with its best settings, playing its own copy of a scene.
pub struct Peer {
    finder: Finder,
    scene: Scene,
    pairs: Vec<Pair>,
    ticks: Vec<f64>,
}

impl Peer {
    /// The peers in the order of the table's columns, with `None` for those that cannot play the scene. broccoli has no 3D, only
    /// parry has shapes, and no bounding box can hold an endless path.
    pub fn all(recipe: Recipe) -> [Option<Self>; COUNT] {
        let (none, scene) = (Vec::new, &Scene::new(recipe));
        let either = |one: Vec<Finder>, other: Vec<Finder>| one.into_iter().chain(other).collect();
        let settings = match recipe.layout {
            Layout::Field3d => [
                either(
                    grid::settings::<3>(),
                    ball_grid::settings::<3, false>(scene),
                ),
                ball_grid::settings::<3, true>(scene),
                none(),
                parry::spheres::settings(),
                obvhs::settings(),
            ],
            Layout::Tiles | Layout::Terrain => [
                none(),
                none(),
                none(),
                parry_levels::settings(scene),
                none(),
            ],
            Layout::Boxes | Layout::Spinning => {
                [none(), none(), none(), parry::boxes::settings(), none()]
            }
            Layout::Falling | Layout::Thrusting | Layout::Orbiting => {
                [chords::settings(), none(), none(), none(), none()]
            }
            Layout::Scenery | Layout::FarCircles | Layout::Endless => Default::default(),
            _ => [
                either(
                    grid::settings::<2>(),
                    ball_grid::settings::<2, false>(scene),
                ),
                ball_grid::settings::<2, true>(scene),
                broccoli::settings(),
                parry::circles::settings(),
                obvhs::settings(),
            ],
        };
        settings.map(|finders| Self::best_of(finders, recipe))
    }

    /// Tries each choice of settings on the scene, and keeps the fastest.
    fn best_of(finders: Vec<Finder>, recipe: Recipe) -> Option<Self> {
        let start = |finder| {
            let mut peer = Self {
                finder,
                scene: Scene::new(recipe),
                pairs: Vec::new(),
                ticks: Vec::new(),
            };
            // The opening ticks are not timed, because they allocate and build what later ticks only update.
            (0..OPENING_TICKS).for_each(|_| _ = peer.tick());
            peer
        };
        let mut peers: Vec<_> = finders.into_iter().map(start).collect();
        // Each plays two stints, so that one slow spell of the machine cannot rule it out.
        (0..2).for_each(|_| peers.iter_mut().for_each(Self::play_stint));
        // The settings that start well play on, for long enough that an index that is kept between ticks degrades or is rebuilt.
        let quickest = |peer: &Self| peer.timings().percentile(1);
        let least = peers.iter().map(quickest).reduce(f64::min)?;
        peers.retain(|peer| quickest(peer) <= CONTENDER * least);
        while peers.len() > 1 && peers.iter().any(|peer| peer.ticks.len() < TRIAL_TICKS) {
            peers.iter_mut().for_each(|peer| {
                let time = peer.tick();
                peer.ticks.push(time);
            });
        }
        let mean = |peer: &Self| peer.timings().mean();
        let mut best = peers
            .into_iter()
            .min_by(|a, b| mean(a).total_cmp(&mean(b)))?;
        best.ticks.clear();
        Some(best)
    }

    fn tick(&mut self) -> f64 {
        self.scene.step();
        self.pairs.clear();
        let start = Instant::now();
        (self.finder)(&self.scene, &mut self.pairs);
        start.elapsed().as_secs_f64() * 1e3
    }

    /// Plays and times one stint. It has fewer ticks than the plugin's turn, or the bodies of a small scene would drift apart and
    /// leave the peer less to do.
    pub fn play_stint(&mut self) {
        let mut spent = 0.0;
        for _ in 0..32 {
            let time = self.tick();
            self.ticks.push(time);
            spent += time;
            if spent > STINT {
                break;
            }
        }
    }

    pub fn timings(&self) -> Timings {
        self.ticks.iter().copied().collect()
    }

    /// The pairs that the peer finds in another copy of its scene.
    pub fn pairs_in(&mut self, scene: &Scene) -> Vec<Pair> {
        let mut pairs = Vec::new();
        (self.finder)(scene, &mut pairs);
        pairs
    }

    /// How many pairs the peer missed or wrongly reported on its latest tick.
    pub fn wrong(&self) -> usize {
        differences(&self.pairs, &truth(&self.scene))
    }
}

/// The correct pairs, found without the plugin's search: broccoli pairs slightly enlarged swept boxes, and `first_impact` tests
/// each pair.
pub fn truth(scene: &Scene) -> Vec<Pair> {
    /// Stands in for an endless horizon.
    const FOR_EVER: f32 = 1e12;
    let roomy = scene.actors.iter().map(|actor| {
        let [low, high] = driver::swept_box(actor, Vec3::ZERO, scene.horizon.min(FOR_EVER), 0.0);
        let room = low.abs().max(high.abs()) * 1e-6;
        [low - room, high + room]
    });
    let (mut tree, mut pairs) = (broccoli::Broccoli::new(80), Vec::new());
    tree.update(&roomy.collect::<Vec<_>>());
    tree.self_pairs(|pair| {
        let [a, b] = pair.map(|index| &scene.actors[index as usize]);
        let horizon = scene.horizon_of(a).max(scene.horizon_of(b));
        if a.pairs_with(b) && first_impact(a.body, b.body, horizon).is_some() {
            pairs.push(pair);
        }
    });
    pairs
}

/// How many pairs are in only one of the lists, or in the first more than once.
pub fn differences(found: &[Pair], truth: &[Pair]) -> usize {
    let set = |pairs: &[Pair]| -> HashSet<Pair> {
        pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect()
    };
    let distinct = set(found);
    distinct.symmetric_difference(&set(truth)).count() + found.len() - distinct.len()
}

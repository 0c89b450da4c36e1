//! What a game could use instead. Peers get plain slices, and neither sort nor publish their pairs.

mod broccoli;
mod parry;

use std::{collections::HashSet, time::Instant};

use bevy::math::Vec3;
use collision_predict::prelude::*;

use crate::{
    scene::{Actor, Recipe, Scene},
    timings::Timings,
};

/// Two indices of actors.
pub type Pair = [u32; 2];

/// A peer with one choice of settings: finds the colliding pairs of a tick.
type Finder = Box<dyn FnMut(&Scene, &mut Vec<Pair>)>;

/// Each setting gets this many seconds, or two ticks, to show what it can do.
const TRIAL_SECONDS: f64 = 0.5;

pub struct PeerResult {
    /// The mean tick with the best settings, in milliseconds.
    pub mean: f64,
    /// Pairs missed or made up, on one tick.
    pub wrong: usize,
}

/// Times broccoli and parry, and judges them on the tick that `truth` is for.
pub fn measure(recipe: Recipe, scene: &Scene, truth: &[Pair]) -> [PeerResult; 2] {
    let settings = [broccoli::settings(), parry::settings()];
    settings.map(|finders| {
        let timed = finders.into_iter().map(|mut finder| (time(recipe, &mut finder), finder));
        let (mean, mut best) = timed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a peer has settings");
        let mut pairs = Vec::new();
        best(scene, &mut pairs);
        PeerResult { mean, wrong: differences(&pairs, truth) }
    })
}

fn time(recipe: Recipe, finder: &mut Finder) -> f64 {
    let (mut scene, mut pairs) = (Scene::new(recipe), Vec::new());
    let mut tick = || {
        scene.step();
        pairs.clear();
        let start = Instant::now();
        finder(&scene, &mut pairs);
        start.elapsed().as_secs_f64() * 1e3
    };
    // The first tick allocates, and builds what later ones only update.
    let ticks = (TRIAL_SECONDS * 1e3 / tick()).clamp(2.0, 256.0) as usize;
    (0..ticks).map(|_| tick()).collect::<Timings>().mean()
}

/// The right pairs, found without the plugin's search: roomy swept boxes, then the exact test.
pub fn truth(scene: &Scene) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let roomy = |actor: &Actor| {
        let (low, high) = swept_box(actor, scene.horizon);
        let room = low.abs().max(high.abs()) * 1e-6;
        (low - room, high + room)
    };
    broccoli::overlapping(scene, &mut Vec::new(), 80, roomy, |a, b| {
        first_impact(a.body, b.body, scene.horizon).is_some()
    }, &mut pairs);
    pairs
}

/// How many pairs are in only one of the lists, or in the first more than once.
pub fn differences(found: &[Pair], truth: &[Pair]) -> usize {
    let set = |pairs: &[Pair]| -> HashSet<Pair> { pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect() };
    let distinct = set(found);
    distinct.symmetric_difference(&set(truth)).count() + found.len() - distinct.len()
}

/// Stands in for an endless horizon, which neither peer's tree can hold.
const FOR_EVER: f32 = 1e12;

/// The corners of the box around an actor's whole path.
fn swept_box(actor: &Actor, horizon: f32) -> (Vec3, Vec3) {
    let Body { position, velocity, radius } = actor.body;
    let end = position + velocity * horizon.min(FOR_EVER);
    (position.min(end) - radius, position.max(end) + radius)
}

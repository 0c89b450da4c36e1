//! Seeded bodies, and what the plugin must say about them.

use super::*;

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// A random size from `low` to `high`, spread evenly over the orders of magnitude.
pub fn any_size(rng: &mut Rng, low: f32, high: f32) -> f32 {
    between(rng, low.ln(), high.ln()).exp()
}

pub fn in_cube<V: Space>(rng: &mut Rng, half_side: f32) -> V {
    V::of(Vec3::from_array(
        [(); 3].map(|()| between(rng, -1.0, 1.0) * half_side),
    ))
}

pub fn on_grid<V: Space>(rng: &mut Rng, half_side: i32) -> V {
    V::of(Vec3::from_array(
        [(); 3].map(|()| rng.i32(-half_side..=half_side) as f32),
    ))
}

/// A random body, spread so that in a scene of a few hundred it has about one collision in the next few seconds.
pub fn ordinary<V: Space>(rng: &mut Rng) -> Body<V> {
    let half_side = if V::AXES == 2 { 600.0 } else { 65.0 };
    Body::new(
        in_cube(rng, half_side),
        in_cube(rng, 60.0),
        between(rng, 2.0, 6.0),
    )
}

/// A body with the rules that hold for it, once inheritance is worked out.
#[derive(Clone, Copy)]
pub struct Resolved<V: Space> {
    pub entity: Entity,
    pub body: Body<V>,
    pub horizon: f32,
    pub layers: PredictionLayers,
    /// `None` for scenery.
    pub craft: Option<Entity>,
}

impl<V: Space> Resolved<V> {
    pub fn spawn(game: &mut Game, body: Body<V>) -> Self {
        let (entity, horizon) = (game.spawn(bundle(body)), game.settings().horizon);
        Self {
            entity,
            body,
            horizon,
            layers: PredictionLayers::default(),
            craft: Some(entity),
        }
    }

    pub fn pairs_with(&self, other: &Self) -> bool {
        self.craft != other.craft
            && self.layers.memberships & other.layers.filters != 0
            && other.layers.memberships & self.layers.filters != 0
    }
}

/// The expected collisions, found by testing every pair with the plain functions, and listed in the plugin's order.
pub fn every_pair<V: Space>(
    bodies: &[Resolved<V>],
    touching: Touching,
) -> Vec<PredictedCollision<V>> {
    let mut bodies = bodies.to_vec();
    bodies.sort_by_key(|body| body.entity.index_u32());
    let mut hits = Vec::new();
    for (index, a) in bodies.iter().enumerate() {
        for b in bodies[index + 1..].iter().filter(|b| a.pairs_with(b)) {
            if let Some(impact) = touching.first_impact(a.body, b.body, a.horizon.max(b.horizon)) {
                let approach = closest_approach(a.body, b.body);
                hits.push(PredictedCollision::new(
                    a.entity, b.entity, impact, approach,
                ));
            }
        }
    }
    hits.sort_by(|one, other| one.impact.time.total_cmp(&other.impact.time));
    hits
}

#[track_caller]
pub fn assert_same<T: PartialEq + core::fmt::Debug>(actual: &[T], expected: &[T], context: &str) {
    let first = (0..actual.len().max(expected.len())).find(|&i| actual.get(i) != expected.get(i));
    if let Some(index) = first {
        panic!(
            "{context}: got {:?}, expected {:?}",
            actual.get(index),
            expected.get(index)
        );
    }
}

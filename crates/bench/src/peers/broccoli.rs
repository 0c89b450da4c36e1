//! broccoli over swept boxes, with a plain `f64` pair test.

use bevy::math::Vec3;
use broccoli::{
    axgeom::Rect,
    build::{DefaultSorter, TreeEmbryo},
    num_level,
};

use super::{Finder, Pair, swept_box};
use crate::scene::{Actor, Scene};

/// Its one setting is the number of boxes in a leaf. The default is 80.
pub fn settings() -> Vec<Finder> {
    let with_leaf_size = |leaf_size| -> Finder {
        let mut boxes = Vec::new();
        Box::new(move |scene, pairs| {
            let bound = |actor: &Actor| swept_box(actor, scene.horizon);
            overlapping(
                scene,
                &mut boxes,
                leaf_size,
                bound,
                |a, b| collides(a, b, scene.horizon),
                pairs,
            );
        })
    };
    [20, 80, 320].map(with_leaf_size).into()
}

/// Adds the pairs whose boxes overlap, whose layers agree, and that pass `test`.
pub fn overlapping(
    scene: &Scene,
    boxes: &mut Vec<(Rect<f32>, u32)>,
    leaf_size: usize,
    bound: impl Fn(&Actor) -> (Vec3, Vec3),
    test: impl Fn(&Actor, &Actor) -> bool,
    pairs: &mut Vec<Pair>,
) {
    // Last tick's order is nearly right, which speeds up the build.
    if boxes.is_empty() {
        boxes.extend((0..scene.actors.len() as u32).map(|index| (Rect::default(), index)));
    }
    for (rect, index) in boxes.iter_mut() {
        let (low, high) = bound(&scene.actors[*index as usize]);
        *rect = broccoli::rect(low.x, high.x, low.y, high.y);
    }
    let levels = num_level::with_num_elem_in_leaf(boxes.len(), leaf_size);
    let (mut embryo, visitor) = TreeEmbryo::with_num_level(boxes, levels);
    embryo.recurse(visitor, &mut DefaultSorter);
    embryo.finish().find_colliding_pairs(|a, b| {
        let pair = [a.1, b.1];
        let [a, b] = pair.map(|index| &scene.actors[index as usize]);
        if a.pairs_with(b) && test(a, b) {
            pairs.push(pair);
        }
    });
}

fn collides(a: &Actor, b: &Actor, horizon: f32) -> bool {
    let (a, b) = (a.flat(), b.flat());
    let offset = b.position.as_dvec2() - a.position.as_dvec2();
    let velocity = b.velocity.as_dvec2() - a.velocity.as_dvec2();
    let nearest = (-offset.dot(velocity) / velocity.length_squared())
        .max(0.0)
        .min(horizon.into());
    (offset + velocity * nearest).length_squared()
        <= (f64::from(a.radius) + f64::from(b.radius)).powi(2)
}

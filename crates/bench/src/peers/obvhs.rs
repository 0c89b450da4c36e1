//! obvhs's binary BVH, which avian uses, with one query for each box as in its own physics example.

use obvhs::{
    aabb::Aabb,
    bvh2::Bvh2,
    ploc::{PlocBuilder, PlocSearchDistance, SortPrecision},
};

use super::driver::{Bounds, Index, balls_collide, finder};
use super::{Finder, Pair};

/// The one setting is the period: the tree is rebuilt once in that many ticks, and refitted on the others.
pub fn settings() -> Vec<Finder> {
    let new = |period| Obvhs {
        period,
        ticks: 0,
        bvh: Bvh2::default(),
        builder: PlocBuilder::new(),
        boxes: Vec::new(),
    };
    [1, 16]
        .map(|period| finder(|| new(period), balls_collide))
        .into()
}

struct Obvhs {
    period: usize,
    ticks: usize,
    bvh: Bvh2,
    builder: PlocBuilder,
    boxes: Vec<Aabb>,
}

fn aabb(&[low, high]: &Bounds) -> Aabb {
    Aabb::new(low.to_array().into(), high.to_array().into())
}

impl Obvhs {
    /// Calls `visit` for each box that overlaps `bounds`. Each leaf holds exactly one box.
    #[inline]
    fn each_within(&self, bounds: Aabb, mut visit: impl FnMut(u32)) {
        self.bvh.aabb_traverse(bounds, |bvh, node| {
            visit(bvh.primitive_indices[bvh.nodes[node as usize].first_index as usize]);
            true
        });
    }
}

impl Index for Obvhs {
    fn update(&mut self, boxes: &[Bounds]) {
        self.boxes.clear();
        self.boxes.extend(boxes.iter().map(aabb));
        let bvh = &mut self.bvh;
        if self.ticks.is_multiple_of(self.period) {
            let indices = (0..boxes.len() as u32).collect();
            self.builder.build_with_bvh(
                bvh,
                PlocSearchDistance::Minimum,
                &self.boxes,
                indices,
                SortPrecision::U64,
                0,
            );
        } else {
            for node in bvh.nodes.iter_mut().filter(|node| node.is_leaf()) {
                node.set_aabb(
                    self.boxes[bvh.primitive_indices[node.first_index as usize] as usize],
                );
            }
            bvh.refit_all();
        }
        self.ticks += 1;
    }

    fn self_pairs(&mut self, mut visit: impl FnMut(Pair)) {
        // Querying in tree order lets each query find the previous query's nodes in the CPU's cache.
        for leaf in self.bvh.nodes.iter().filter(|node| node.is_leaf()) {
            let own = self.bvh.primitive_indices[leaf.first_index as usize];
            self.each_within(*leaf.aabb(), |other| {
                if own < other {
                    visit([own, other]);
                }
            });
        }
    }

    fn query(&mut self, queries: &[Bounds], mut visit: impl FnMut(Pair)) {
        (0..).zip(queries).for_each(|(index, bounds)| {
            self.each_within(aabb(bounds), |other| visit([index, other]))
        });
    }
}

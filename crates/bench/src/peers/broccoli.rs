//! broccoli's tree, which is built anew on every tick.

use broccoli::{
    Tree, TreeData,
    aabb::pin::AabbPin,
    axgeom::Rect,
    build::{DefaultSorter, TreeEmbryo},
    num_level,
};

use super::driver::{Bounds, Index, balls_collide, finder};
use super::{Finder, Pair};

/// The one setting is the number of boxes in a leaf. broccoli's default is 80.
pub fn settings() -> Vec<Finder> {
    [20, 80, 320]
        .map(|leaf_size| finder(|| Broccoli::new(leaf_size), balls_collide))
        .into()
}

pub struct Broccoli {
    leaf_size: usize,
    boxes: Vec<(Rect<f32>, u32)>,
    tree: Option<TreeData<f32>>,
}

impl Broccoli {
    pub fn new(leaf_size: usize) -> Self {
        Self {
            leaf_size,
            boxes: Vec::new(),
            tree: None,
        }
    }

    fn tree(&mut self) -> Tree<'_, (Rect<f32>, u32)> {
        Tree::from_tree_data(
            &mut self.boxes,
            self.tree.as_ref().expect("it has been updated"),
        )
    }
}

fn rect([low, high]: Bounds) -> Rect<f32> {
    broccoli::rect(low.x, high.x, low.y, high.y)
}

impl Index for Broccoli {
    fn update(&mut self, boxes: &[Bounds]) {
        // The boxes stay in the previous tick's order, which is nearly sorted and so speeds up the build.
        if self.boxes.is_empty() {
            self.boxes
                .extend((0..boxes.len() as u32).map(|index| (Rect::default(), index)));
        }
        self.boxes
            .iter_mut()
            .for_each(|(own, index)| *own = rect(boxes[*index as usize]));
        let levels = num_level::with_num_elem_in_leaf(boxes.len(), self.leaf_size);
        let (mut embryo, visitor) = TreeEmbryo::with_num_level(&mut self.boxes, levels);
        embryo.recurse(visitor, &mut DefaultSorter);
        self.tree = Some(embryo.finish().get_tree_data());
    }

    fn self_pairs(&mut self, mut visit: impl FnMut(Pair)) {
        self.tree().find_colliding_pairs(|a, b| visit([a.1, b.1]));
    }

    fn query(&mut self, queries: &[Bounds], mut visit: impl FnMut(Pair)) {
        let mut tree = self.tree();
        for (index, &bounds) in (0..).zip(queries) {
            tree.find_all_intersect_rect(AabbPin::new(&mut rect(bounds)), |_, found| {
                visit([index, found.1])
            });
        }
    }
}

//! An immutable bounding volume tree of axis-aligned boxes, with four children to a node.

use core::ops::Range;

use bevy_math::{Vec3, Vec4};

use super::aabb::Aabb;
use super::ray::{Ray, Slabs, SweepLimits};

/// Marks a child that is an item, and not a node.
const ITEM: u32 = 1 << 31;
/// Large items are set apart only in this many levels at the top, since that may leave the rest as many as before.
const SORTING_LEVELS: usize = 6;
/// Each level of a search leaves at most three children waiting. Median splits of [`ITEM`] items take at most 17 levels.
const TALLEST_STACK: usize = 3 * (17 + SORTING_LEVELS) + 1;

/// The lowest and the highest coordinates of four boxes, by axis.
pub(crate) type Faces = [[Vec4; 3]; 2];

/// What a test finds of four boxes.
pub(crate) struct Windows {
    /// A bit for each box that passes.
    pub lanes: u32,
    /// The time at which each box is entered, and that at which it is left.
    pub spans: [Vec4; 2],
}

/// Numbered items, each in a box.
pub(crate) trait Boxes {
    /// Gives `visit` each item whose box the `ray` may touch, with the span of time in which it may touch that box. An error from
    /// `visit` ends the sweep.
    fn sweep<E>(
        &self,
        ray: &Ray,
        reach: &SweepLimits,
        visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E>;

    /// Gives `visit` each item whose box passes a `test`, with its window of time. Earlier windows tend to come first. `visit` returns
    /// the latest time that is still of interest. The test is told whether its boxes are likely to be those of items, and not of groups.
    fn search<E>(
        &self,
        test: impl Fn(&Faces, bool) -> Windows,
        visit: impl FnMut(u32, [f32; 2]) -> Result<f32, E>,
    ) -> Result<(), E>;

    /// Gives `visit` each item whose box is `wanted`. The test is also put to the boxes around groups of items, and a group that
    /// fails is skipped.
    fn select<E>(
        &self,
        wanted: impl Fn(Aabb) -> bool,
        visit: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<(), E>;
}

/// Four children and their boxes, in two cache lines.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Node {
    /// The lowest and the highest coordinates, by axis and then by child.
    faces: [[[f32; 4]; 3]; 2],
    /// Each is the index of a node, an item marked with [`ITEM`], or `u32::MAX` for no child.
    children: [u32; 4],
}

impl Node {
    const EMPTY: Self = Self {
        faces: [[[f32::INFINITY; 4]; 3], [[f32::NEG_INFINITY; 4]; 3]],
        children: [u32::MAX; 4],
    };

    fn aabb(&self, lane: usize) -> Aabb {
        let [min, max] = self
            .faces
            .each_ref()
            .map(|axes| Vec3::new(axes[0][lane], axes[1][lane], axes[2][lane]));
        Aabb { min, max }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    /// The root comes first.
    nodes: Vec<Node>,
    /// The largest absolute coordinate of any box, apart from unbounded boxes.
    size: f32,
}

impl Tree {
    /// Builds a tree by splitting at the median of the longest axis, after setting large items apart from small ones. Searches
    /// report each item by the number that comes with its box.
    pub fn new(items: impl IntoIterator<Item = (u32, Aabb)>) -> Self {
        let mut items: Vec<_> = items.into_iter().collect();
        let bounded = items.iter().filter(|(_, aabb)| *aabb != Aabb::EVERYTHING);
        let sizes = bounded.map(|(_, aabb)| aabb.min.abs().max(aabb.max.abs()).max_element());
        let mut tree = Self {
            nodes: Vec::new(),
            size: sizes.fold(0.0, f32::max),
        };
        if !items.is_empty() {
            tree.add_node(&mut items, 0);
        }
        tree.nodes.shrink_to_fit();
        tree
    }

    /// Builds the subtree for some items at some `level` below the top, and returns the index of its root and its box.
    fn add_node(&mut self, items: &mut [(u32, Aabb)], level: usize) -> (u32, Aabb) {
        let (index, mut whole) = (self.nodes.len(), Aabb::EMPTY);
        self.nodes.push(Node::EMPTY);
        let groups: [Range<usize>; 4] = match items.len() {
            count @ ..=4 => core::array::from_fn(|lane| lane.min(count)..(lane + 1).min(count)),
            count => {
                let large = if level < SORTING_LEVELS {
                    large_to_front(items)
                } else {
                    None
                };
                let middle = large.unwrap_or_else(|| split(items));
                let (left, right) = (
                    split(&mut items[..middle]),
                    middle + split(&mut items[middle..]),
                );
                [0..left, left..middle, middle..right, right..count]
            }
        };
        for (lane, group) in groups.into_iter().enumerate() {
            let (child, aabb) = match &mut items[group] {
                [] => continue,
                [(item, aabb)] => (*item | ITEM, *aabb),
                group => self.add_node(group, level + 1),
            };
            let node = &mut self.nodes[index];
            node.children[lane] = child;
            for axis in 0..3 {
                (node.faces[0][axis][lane], node.faces[1][axis][lane]) =
                    (aabb.min[axis], aabb.max[axis]);
            }
            whole = whole.union(aabb);
        }
        (index as u32, whole)
    }

    pub fn bounds(&self) -> Aabb {
        let boxes = self
            .nodes
            .first()
            .into_iter()
            .flat_map(|root| (0..4).map(|lane| root.aabb(lane)));
        boxes.fold(Aabb::EMPTY, Aabb::union)
    }
}

impl Boxes for Tree {
    #[inline]
    fn sweep<E>(
        &self,
        ray: &Ray,
        reach: &SweepLimits,
        mut visit: impl FnMut(u32, [f64; 2]) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.nodes.is_empty() {
            return Ok(());
        }
        let mut slabs = Slabs::new(ray, reach, self.size);
        let (mut stack, mut height) = ([(0, [0.0, slabs.length], 0.0); TALLEST_STACK], 1);
        while height > 0 {
            height -= 1;
            let (child, window, _) = stack[height];
            if window[0] > slabs.length {
                continue;
            }
            if child & ITEM != 0 {
                visit(child & !ITEM, slabs.times(ray, window))?;
                slabs.narrow(ray, reach);
                continue;
            }
            let (node, base) = (&self.nodes[child as usize], height);
            let [near, far] = slabs.windows(&node.faces);
            // Every child is written and only the hits are kept, because a branch here would often be mispredicted.
            for lane in 0..4 {
                let key = slabs.key(ray, reach, near[lane], || node.aabb(lane));
                stack[height] = (node.children[lane], [near[lane], far[lane]], key);
                height += usize::from(near[lane] <= far[lane]);
            }
            // Reading both cache lines of each child now lets their cache misses overlap.
            for next in stack[base..height]
                .iter()
                .filter_map(|entry| self.nodes.get(entry.0 as usize))
            {
                core::hint::black_box(next.faces[0][0][0].to_bits() ^ next.children[3]);
            }
            // An insertion sort puts the child with the lowest key on top.
            for last in base + 1..height {
                for place in (base..last).rev() {
                    let (lower, upper) = (stack[place], stack[place + 1]);
                    (stack[place], stack[place + 1]) = core::hint::select_unpredictable(
                        lower.2 < upper.2,
                        (upper, lower),
                        (lower, upper),
                    );
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn search<E>(
        &self,
        test: impl Fn(&Faces, bool) -> Windows,
        mut visit: impl FnMut(u32, [f32; 2]) -> Result<f32, E>,
    ) -> Result<(), E> {
        let (mut stack, mut height, mut latest) = (
            [(0, [0.0; 2]); TALLEST_STACK],
            usize::from(!self.nodes.is_empty()),
            f32::INFINITY,
        );
        while height > 0 {
            height -= 1;
            let (child, window) = stack[height];
            if window[0] > latest {
                continue;
            } else if child & ITEM != 0 {
                latest = visit(child & !ITEM, window)?;
                continue;
            }
            let (node, base) = (&self.nodes[child as usize], height);
            let side = |[x, y, z]: &[[f32; 4]; 3]| [Vec4::from(*x), Vec4::from(*y), Vec4::from(*z)];
            let Windows {
                mut lanes,
                spans: [near, far],
            } = test(
                &[side(&node.faces[0]), side(&node.faces[1])],
                node.children[0] >= ITEM,
            );
            let (near, far) = (near.to_array(), far.to_array());
            // An insertion sort puts the earliest child on top.
            while lanes != 0 {
                let (lane, mut place) = (lanes.trailing_zeros() as usize & 3, height);
                while place > base && stack[place - 1].1[0] < near[lane] {
                    stack[place] = stack[place - 1];
                    place -= 1;
                }
                stack[place] = (node.children[lane], [near[lane], far[lane]]);
                (height, lanes) = (height + 1, lanes & (lanes - 1));
            }
        }
        Ok(())
    }

    fn select<E>(
        &self,
        wanted: impl Fn(Aabb) -> bool,
        mut visit: impl FnMut(u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut stack = Vec::from_iter(self.nodes.first());
        while let Some(node) = stack.pop() {
            for (lane, &child) in node.children.iter().enumerate() {
                match child {
                    _ if child == u32::MAX || !wanted(node.aabb(lane)) => {}
                    ITEM.. => visit(child & !ITEM)?,
                    _ => stack.push(&self.nodes[child as usize]),
                }
            }
        }
        Ok(())
    }
}

/// Moves the lower half of the items to the front, and returns its length. The length is a multiple of 4, so that the leaves are
/// full. Four items or fewer are not split.
fn split(items: &mut [(u32, Aabb)]) -> usize {
    if items.len() <= 4 {
        return items.len();
    }
    let centre = |aabb: &Aabb| aabb.min / 2.0 + aabb.max / 2.0;
    let axis = Aabb::of(items.iter().map(|(_, aabb)| centre(aabb)))
        .half_size()
        .max_position();
    let middle = (items.len() / 2).next_multiple_of(4);
    items.select_nth_unstable_by(middle, |(_, one), (_, other)| {
        centre(one)[axis].total_cmp(&centre(other)[axis])
    });
    middle
}

/// Moves the items that span most of the whole group to the front, and returns their number, unless they are none or are many. A
/// floor of two triangles would otherwise stretch the boxes of the small items that it is grouped with.
fn large_to_front(items: &mut [(u32, Aabb)]) -> Option<usize> {
    let size = |aabb: Aabb| (aabb.max / 2.0 - aabb.min / 2.0).max_element();
    let whole = size(
        items
            .iter()
            .fold(Aabb::EMPTY, |all, item| all.union(item.1)),
    );
    let mut count = 0;
    for index in 0..items.len() {
        if size(items[index].1) > whole / 2.0 {
            items.swap(count, index);
            count += 1;
        }
    }
    (count > 0 && count <= items.len() / 8).then_some(count)
}

//! The chunks of a tile map, in a persistent trie. An edit rebuilds one path through the trie, and shares all other nodes with
//! the old map.
//!
//! A chunk's *place* is its position, counted in chunks.

use std::sync::Arc;

use super::aabb::Aabb;
use super::edge_list::EdgeList;
use super::tree::Tree;
use crate::support::sort::sort_by_key;

/// Each level of the trie tells apart this many bits of each coordinate, and so has up to 8 × 8 children.
const BITS: u32 = 3;
/// Added to each coordinate of a place. It puts the origin in the middle of a node on every level, so that a map around the
/// origin has a shallow trie.
const OFFSET: u32 = 0o4_444_444_444;

/// The cells of a chunk, row by row. A bit is set for each solid cell.
pub(super) type Rows = [u32; u32::BITS as usize];

/// A square of 32 × 32 cells. All lengths are in cells.
#[derive(Debug)]
pub(super) struct Chunk {
    pub rows: Rows,
    /// The sides of its solid cells that face empty cells. Sides that continue one another are merged into one edge.
    pub edges: EdgeList,
}

/// A node of the trie, with one or more chunks. Its structure depends only on which chunks it has, and not on the order of the
/// edits.
#[derive(Debug)]
pub(super) struct Chunks {
    /// The place of any one of its chunks. The others differ from it only in the lowest `level` × [`BITS`] bits.
    place: [i32; 2],
    /// Zero for a leaf. Levels that would have only one child are skipped.
    level: u32,
    pub content: Content,
    /// The box around all its edges, in cells.
    pub bounds: Aabb,
    /// The number of edges in all its chunks.
    pub edges: usize,
}

#[derive(Debug)]
pub(super) enum Content {
    One(Chunk),
    Many {
        /// At least two, in the order of their slots.
        children: Vec<Arc<Chunks>>,
        /// A bit for each slot that has a child.
        slots: u64,
        /// The boxes of the children that have any edges.
        tree: Tree,
    },
}

/// The high bits that a `place` shares with all the other places in its node of this `level`.
fn prefix(place: [i32; 2], level: u32) -> [u32; 2] {
    place.map(|coordinate| {
        (coordinate as u32)
            .wrapping_add(OFFSET)
            .unbounded_shr(BITS * level)
    })
}

/// Which child of a node of this `level` holds a place.
fn slot(place: [i32; 2], level: u32) -> u32 {
    let [x, y] = prefix(place, level - 1).map(|bits| bits % (1 << BITS));
    x << BITS | y
}

impl Chunks {
    /// A leaf that holds one chunk.
    pub fn one(place: [i32; 2], chunk: Chunk) -> Arc<Self> {
        let (bounds, edges) = (chunk.edges.bounds, chunk.edges.len);
        Arc::new(Self {
            place,
            level: 0,
            content: Content::One(chunk),
            bounds,
            edges,
        })
    }

    /// Puts `nodes` that have no place in common under one root. Returns `None` if there are no nodes.
    pub fn join(mut nodes: Vec<Arc<Self>>) -> Option<Arc<Self>> {
        let [first, _, ..] = &nodes[..] else {
            return nodes.pop();
        };
        let place = first.place;
        let level = (1..).find(|&level| {
            nodes
                .iter()
                .all(|node| prefix(node.place, level) == prefix(place, level))
        })?;
        sort_by_key(&mut nodes, |node| slot(node.place, level));
        let slots = nodes
            .iter()
            .fold(0_u64, |bits, node| bits | 1 << slot(node.place, level));
        if slots.count_ones() as usize != nodes.len() {
            let groups =
                nodes.chunk_by(|one, other| slot(one.place, level) == slot(other.place, level));
            nodes = groups
                .filter_map(|group| Self::join(group.to_vec()))
                .collect();
        }
        let outlined = (0..).zip(&nodes).filter(|(_, child)| child.edges > 0);
        let tree = Tree::new(outlined.map(|(index, child)| (index, child.bounds)));
        let (bounds, edges) = (tree.bounds(), nodes.iter().map(|child| child.edges).sum());
        Some(Arc::new(Self {
            place,
            level,
            content: Content::Many {
                children: nodes,
                slots,
                tree,
            },
            bounds,
            edges,
        }))
    }

    /// The index of the child that would hold a `place`, if there is one.
    #[inline]
    fn index_of(&self, place: [i32; 2], slots: u64) -> Option<usize> {
        let bit = 1 << slot(place, self.level);
        (slots & bit != 0).then(|| (slots & (bit - 1)).count_ones() as usize)
    }

    #[inline]
    pub fn get(&self, place: [i32; 2]) -> Option<&Chunk> {
        match &self.content {
            Content::One(chunk) => (self.place == place).then_some(chunk),
            Content::Many {
                children, slots, ..
            } => children[self.index_of(place, *slots)?].get(place),
        }
    }

    /// A copy of the trie in which the chunk at `place` is replaced by `new`, or removed if `new` is `None`.
    pub fn with(self: &Arc<Self>, place: [i32; 2], new: Option<Arc<Self>>) -> Option<Arc<Self>> {
        if prefix(place, self.level) != prefix(self.place, self.level) {
            return Self::join([self.clone()].into_iter().chain(new).collect());
        }
        let Content::Many {
            children, slots, ..
        } = &self.content
        else {
            return new;
        };
        let mut children = children.clone();
        let edited = match self.index_of(place, *slots) {
            Some(index) => children.remove(index).with(place, new),
            None => new,
        };
        children.extend(edited);
        Self::join(children)
    }

    /// Appends the place of each chunk to `places`.
    pub fn list(&self, places: &mut Vec<[i32; 2]>) {
        match &self.content {
            Content::One(_) => places.push(self.place),
            Content::Many { children, .. } => children.iter().for_each(|child| child.list(places)),
        }
    }
}

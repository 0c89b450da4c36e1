//! The tracks laid since a survey was made, in a stack of ever smaller trees.
//!
//! Trees cannot be edited. Each tick's new tracks go into a new tree, along with those of any trees
//! that are not much larger. So the stack stays low, and a track is rebuilt only a few times.

use super::{
    Mover,
    crew::Crew,
    resize,
    tracks::Tracks,
    tree::{Source, Tree},
};
use crate::geometry::PredictionVector;

/// A tree is rebuilt with the new tracks unless it is more than this many times their number.
const GROWTH: usize = 3;

#[derive(Default)]
pub(super) struct Revisions<V: PredictionVector> {
    /// Trees from `depth` on are spare buffers.
    trees: Vec<Tree<V>>,
    depth: usize,
    /// By slot: the tree that has its latest track, counting from 1. The survey's own tree is 0.
    homes: Vec<u8>,
    members: Vec<u32>,
}

impl<V: PredictionVector> Revisions<V> {
    pub fn clear(&mut self) {
        self.depth = 0;
        self.homes.clear();
    }

    /// Largest first.
    pub fn trees(&self) -> &[Tree<V>] {
        &self.trees[..self.depth]
    }

    /// How many tracks the trees hold, counting those that have since been replaced.
    pub fn len(&self) -> usize {
        self.trees().iter().map(Tree::len).sum()
    }

    #[inline]
    pub fn home(&self, slot: u32) -> usize {
        self.homes.get(slot as usize).map_or(0, |&home| home.into())
    }

    /// Adds the new tracks of `slots`. They end up in the last tree.
    pub fn push(
        &mut self,
        slots: &[u32],
        movers: &[Mover<V>],
        tracks: &Tracks<V>,
        crew: &mut Crew<V>,
    ) {
        resize(&mut self.homes, movers.len());
        self.members.clear();
        self.members.extend(slots);
        slots.iter().for_each(|&slot| self.homes[slot as usize] = 0);
        while self
            .trees()
            .last()
            .is_some_and(|tree| tree.len() <= GROWTH * self.members.len())
        {
            let at_home = |&slot: &u32| usize::from(self.homes[slot as usize]) == self.depth;
            self.members
                .extend(self.trees[self.depth - 1].slots().filter(at_home));
            self.depth -= 1;
        }

        if self.trees.len() == self.depth {
            self.trees.push(Tree::default());
        }
        let source = Source {
            len: self.members.len(),
            slot: |index| self.members[index],
            mover: |slot| tracks.get(slot, movers),
        };
        self.trees[self.depth].build(&source, &mut crew.order, crew.workers);
        self.depth += 1;
        self.members
            .iter()
            .for_each(|&slot| self.homes[slot as usize] = self.depth as u8);
    }
}

//! Finds the pairs within a tree by walking down it two nodes at a time.

use core::ops::ControlFlow;

use fearless_simd::{Level, Simd, dispatch};

use super::{Pair, node::LANES, tree::Tree};
use crate::geometry::PredictionVector;

/// One job covers a lane of this level, which is 512 bodies.
const JOB_LEVEL: usize = 3;

/// One thread's working space.
#[derive(Default)]
pub(super) struct Join {
    partners: Vec<u32>,
    spare_partners: Vec<u32>,
    pairs: Vec<Pair>,
    spare_pairs: Vec<Pair>,
}

impl Join {
    /// The number of jobs that together find each pair of `tree` once.
    pub fn jobs<V: PredictionVector>(tree: &Tree<V>) -> usize {
        tree.len().div_ceil(LANES.pow(JOB_LEVEL as u32))
    }

    /// Hands `sink` the pairs of slots that belong to one job, in batches of bounded size.
    pub fn run<V: PredictionVector>(
        &mut self,
        tree: &Tree<V>,
        job: usize,
        simd: Level,
        sink: &mut dyn FnMut(&[Pair]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let level = JOB_LEVEL.min(tree.height() - 1);
        let probe = tree.level(level)[job / LANES].lane(job);
        dispatch!(simd, simd => {
            tree.descend(simd, &probe, level, &mut self.partners, &mut self.spare_partners);
            for &partner in self.partners.iter().filter(|&&partner| partner as usize >= job) {
                self.pairs.clear();
                self.pairs.push([job as u32, partner]);
                for level in (0..level).rev() {
                    core::mem::swap(&mut self.pairs, &mut self.spare_pairs);
                    self.pairs.clear();
                    for &nodes in &self.spare_pairs {
                        overlapping_lanes(simd, tree, level, nodes, &mut self.pairs);
                    }
                }
                for pair in &mut self.pairs {
                    *pair = pair.map(|lane| tree.slot(lane));
                }
                sink(&self.pairs)?;
            }
            ControlFlow::Continue(())
        })
    }
}

/// Adds each pair of lanes, one from each of two nodes, that overlap.
#[inline(always)]
fn overlapping_lanes<V: PredictionVector, S: Simd>(
    simd: S,
    tree: &Tree<V>,
    level: usize,
    [a, b]: Pair,
    found: &mut Vec<Pair>,
) {
    let (nodes, parents, span) = (tree.level(level), tree.level(level + 1), tree.frame.span);
    let whole = |node: u32| parents[node as usize / LANES].lane(node as usize);
    let index = |node: u32, lane: usize| node * LANES as u32 + lane as u32;

    // Only lanes that reach into the other node matter. Go through whichever side has fewer.
    let from_a = nodes[a as usize].overlaps(simd, &whole(b), span);
    if from_a.size() == 0 {
        return;
    }
    let from_b = nodes[b as usize].overlaps(simd, &whole(a), span);
    let (rows, a, b) = if from_a.size() <= from_b.size() {
        (from_a, a, b)
    } else {
        (from_b, b, a)
    };

    for row in rows {
        let mut columns = nodes[b as usize].overlaps(simd, &nodes[a as usize].lane(row), span);
        if a == b {
            if level > 0 && columns.contains(row) {
                found.push([index(a, row); 2]);
            }
            columns = columns.above(row);
        }
        for column in columns {
            found.push([index(a, row), index(b, column)]);
        }
    }
}

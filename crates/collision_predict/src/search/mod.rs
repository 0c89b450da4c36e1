//! Many bodies: which pairs are worth the exact test. Knows nothing of the ECS.
//!
//! The search may offer a pair that does not collide, but never leaves out one that does.

mod bound;
mod frame;
mod join;
mod mover;
mod node;
mod order;
mod tree;
mod workers;

use core::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use frame::Frame;
use join::Join;
pub(crate) use mover::{Filter, Mover};
use tree::Tree;
pub(crate) use workers::Workers;

use crate::geometry::PredictionVector;

/// Two indices, in no particular order.
pub(crate) type Pair = [u32; 2];

pub(crate) struct Search<V: PredictionVector> {
    workers: Workers,
    tree: Tree<V>,
    joins: Vec<Join>,
}

impl<V: PredictionVector> Search<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            workers,
            tree: Tree::default(),
            joins: Vec::new(),
        }
    }

    /// Offers `judge` every pair of slots that may collide, once, until it breaks.
    /// Each thread passes it an element of `outputs` of its own.
    pub fn run<O: Default + Send>(
        &mut self,
        movers: &[Mover<V>],
        outputs: &mut Vec<O>,
        judge: impl Fn(&mut O, &[Pair]) -> ControlFlow<()> + Sync,
    ) {
        self.tree.build(movers, self.workers);
        let threads = self.workers.threads_for(movers.len());
        outputs.resize_with(threads.max(outputs.len()), O::default);
        self.joins.resize_with(threads, Join::default);

        let stopped = AtomicBool::new(false);
        let jobs = (0..Join::jobs(&self.tree)).take_while(|_| !stopped.load(Relaxed));
        let mut states: Vec<_> = self.joins.iter_mut().zip(outputs).collect();
        workers::share(&mut states, jobs, |(join, output), job| {
            let flow = join.run(&self.tree, job, self.workers.simd, &mut |pairs| {
                judge(output, pairs)
            });
            stopped.fetch_or(flow.is_break(), Relaxed);
        });
    }
}

/// Resizes a buffer with little to spare, where doubling would waste much of the memory.
pub(crate) fn resize<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if len > buffer.capacity() {
        buffer.reserve_exact(len + len / 16 - buffer.len());
    }
    buffer.resize(len, T::default());
}

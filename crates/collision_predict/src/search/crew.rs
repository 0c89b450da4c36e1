//! Runs jobs that produce pairs on several threads, each with working space of its own.

use core::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use fearless_simd::Level;

use super::{
    FETCH_BATCH, Mover, Pair, Workers, bound::Bound, branch::Branch, order::Order, tree::BOUGH,
    workers::share,
};
use crate::geometry::PredictionVector;

/// Takes pairs of slots, a batch at a time, and may call off the search.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&[Pair]) -> ControlFlow<()>;

/// One thread's buffers. Aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Scratch<V: PredictionVector> {
    pub probes: Vec<Mover<V>>,
    pub bounds: Vec<Bound<V>>,
    /// The bounds of the bodies in one bough, a leaf at a time.
    pub bodies: Vec<Branch<V>>,
    pub walk: Walk,
    pub partners: Vec<Pair>,
    pub pairs: Vec<Pair>,
}

/// A walk down a tree, a level at a time.
#[derive(Default)]
pub(super) struct Walk {
    /// Pairs of nodes, or of a probe and a node.
    pub open: Vec<Pair>,
    tested: Vec<(Pair, u64)>,
}

impl Walk {
    pub fn start(&mut self, open: impl IntoIterator<Item = Pair>) {
        self.open.clear();
        self.open.extend(open);
    }

    /// Tests all that is open, and keeps what has any bits set. Nothing here branches on a result,
    /// so the processor can run far ahead.
    #[inline(always)]
    pub fn test(&mut self, test: impl Fn(Pair) -> u64) -> &[(Pair, u64)] {
        if self.tested.len() < self.open.len() {
            self.tested.resize(self.open.len(), Default::default());
        }
        let mut kept = 0;
        for &pair in &self.open {
            let bits = test(pair);
            self.tested[kept] = (pair, bits);
            kept += usize::from(bits != 0);
        }
        &self.tested[..kept]
    }

    /// Goes down a level: opens the `child` for each bit that `test` sets.
    #[inline(always)]
    pub fn descend(&mut self, test: impl Fn(Pair) -> u64, child: impl Fn(Pair, u32) -> Pair) {
        let kept = self.test(test).len();
        self.open.clear();
        for &(pair, bits) in &self.tested[..kept] {
            for bit in super::lanes::set_bits(bits) {
                self.open.push(child(pair, bit as u32));
            }
        }
    }
}

/// Hands over the pairs once there are enough for a few batches.
#[inline(always)]
pub(super) fn flush_if_full(pairs: &mut Vec<Pair>, sink: Sink) -> ControlFlow<()> {
    if pairs.len() >= 8 * FETCH_BATCH {
        sink(pairs)?;
        pairs.clear();
    }
    ControlFlow::Continue(())
}

pub(super) struct Crew<V: PredictionVector> {
    pub workers: Workers,
    /// For trees that are built within a tick, while the next survey may be using the other one.
    pub order: Order<V>,
    scratch: Vec<Scratch<V>>,
}

impl<V: PredictionVector> Crew<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            workers,
            order: Order::default(),
            scratch: vec![Scratch::default()],
        }
    }

    pub fn own_scratch(&mut self) -> &mut Scratch<V> {
        &mut self.scratch[0]
    }

    /// Passes the pairs that each job produces to `consume`, with one of `outputs` for each thread.
    /// Breaks once the counts that `consume` returns add up to more than `limit`, and otherwise
    /// returns the number of pairs.
    pub fn run<O: Default + Send>(
        &mut self,
        jobs: usize,
        outputs: &mut Vec<O>,
        limit: usize,
        produce: impl Fn(usize, &mut Scratch<V>, Level, Sink) -> ControlFlow<()> + Sync,
        consume: impl Fn(&mut O, &[Pair]) -> usize + Sync,
    ) -> ControlFlow<(), usize> {
        let (threads, simd) = (self.workers.threads_for(jobs * BOUGH), self.workers.simd);
        outputs.resize_with(threads.max(outputs.len()), O::default);
        self.scratch
            .resize_with(threads.max(self.scratch.len()), Scratch::default);

        let (counted, produced) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let within_limit = || counted.load(Relaxed) <= limit;
        let states = self.scratch.iter_mut().zip(outputs).take(threads);
        share(
            states,
            (0..jobs).take_while(|_| within_limit()),
            |(scratch, output), job| {
                let _ = produce(job, scratch, simd, &mut |pairs| {
                    produced.fetch_add(pairs.len(), Relaxed);
                    counted.fetch_add(consume(output, pairs), Relaxed);
                    if within_limit() {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                });
            },
        );
        if within_limit() {
            ControlFlow::Continue(produced.into_inner())
        } else {
            ControlFlow::Break(())
        }
    }
}

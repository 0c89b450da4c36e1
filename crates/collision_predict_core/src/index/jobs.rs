//! Runs the jobs of a pair search on several threads, each with its own scratch buffers.

use core::ops::{ControlFlow, Range};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;

use super::bvh::{SUBTREE, Scratch, Sink};
use super::grid::GridScratch;
use super::proxy::SlotPair;
use crate::geometry::PredictionVector;
use crate::support::parallel::{Workers, distribute};

/// The limits past which a search is cut off.
#[derive(Clone, Copy)]
pub(crate) struct SearchLimits {
    /// The most results, summed over all the calls to the [`Consume`] callback.
    pub results: usize,
    /// The most pairs to offer, whether or not they give results.
    pub pairs: usize,
}

/// A callback that processes a batch of pairs into one thread's output, and returns how many results they gave.
pub(super) type Consume<'a, O> = &'a (dyn Fn(&mut O, &[SlotPair]) -> usize + Sync);

/// One thread's scratch buffers.
#[derive(Default)]
pub(super) struct Buffers<V: PredictionVector> {
    pub bvh: Scratch<V>,
    pub grid: GridScratch,
}

/// The threads of a search, and their buffers.
pub(super) struct Jobs<V: PredictionVector> {
    pub workers: Workers,
    /// How many threads the latest run was shared among.
    pub threads: usize,
    scratch: Vec<Buffers<V>>,
}

impl<V: PredictionVector> Jobs<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            workers,
            threads: 0,
            scratch: Vec::new(),
        }
    }

    /// Calls `produce` for each of the `jobs`, and passes its pairs to `consume`. Each thread writes to one of the `outputs`. A
    /// job should be about as much work as searching one subtree.
    ///
    /// Returns the number of pairs, or `Break` if the search went past either of the `limits`.
    pub fn run<O: Default + Send>(
        &mut self,
        jobs: Range<usize>,
        outputs: &mut Vec<O>,
        limits: SearchLimits,
        produce: &(dyn Fn(usize, &mut Buffers<V>, Level, Sink) -> ControlFlow<()> + Sync),
        consume: Consume<O>,
    ) -> ControlFlow<(), usize> {
        self.threads = self.workers.threads_for(jobs.len() * SUBTREE);
        let (threads, simd) = (self.threads, self.workers.simd);
        outputs.resize_with(threads.max(outputs.len()), O::default);
        self.scratch
            .resize_with(threads.max(self.scratch.len()), Buffers::default);

        let (counted, produced) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let within_limit =
            || counted.load(Relaxed) <= limits.results && produced.load(Relaxed) <= limits.pairs;
        let states = self.scratch.iter_mut().zip(outputs).take(threads);
        distribute(
            states,
            jobs.take_while(|_| within_limit()),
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

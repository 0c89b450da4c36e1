//! Finds the grid's pairs: makes the sweeps of each bin with SIMD, and tests each outsider against every proxy.

use core::ops::ControlFlow;

use crate::support::parallel::with_simd;
use fearless_simd::Level;

use super::bins::{Bin, Sweep};
use super::columns::{Columns, WIDTH};
use super::strips::Strips;
use super::table::Grid;
use crate::geometry::PredictionVector;
use crate::index::bvh::{SUBTREE, Sink, flush_if_full, scan, set_bits};
use crate::index::proxy::{Proxy, SlotPair};

/// One thread's buffers.
#[derive(Default)]
pub(in crate::index) struct GridScratch {
    columns: Columns,
    /// The sweeps of one round and of the next.
    sweeps: [Vec<Sweep>; 2],
}

impl<V: PredictionVector> Grid<V> {
    /// The number of jobs in a search of this many `slots`: one for each bin, and one for each run of slots that the outsiders
    /// are tested against. Each is about as much work as searching one subtree.
    pub fn jobs(&self, slots: usize) -> usize {
        let runs = if self.outsiders.is_empty() {
            0
        } else {
            slots.div_ceil(SUBTREE)
        };
        self.bins.len() + runs
    }

    /// Runs one job of the search, and passes its pairs to `sink`. The grid must have been filled with the same `proxies`.
    pub fn self_pairs(
        &self,
        proxies: &[Proxy<V>],
        job: usize,
        (scratch, pairs): (&mut GridScratch, &mut Vec<SlotPair>),
        simd: Level,
        sink: Sink,
    ) -> ControlFlow<()> {
        pairs.clear();
        match self.bins.get(job) {
            Some(bin) => pairs_in_bin(bin, (proxies, &self.strips), (scratch, pairs), simd, sink)?,
            None => self.pairs_of_outsiders(proxies, job - self.bins.len(), pairs, simd, sink)?,
        }
        sink(pairs)
    }

    /// Finds the pairs between the outsiders and the proxies in one run of [`SUBTREE`] slots.
    fn pairs_of_outsiders(
        &self,
        proxies: &[Proxy<V>],
        run: usize,
        pairs: &mut Vec<SlotPair>,
        simd: Level,
        sink: Sink,
    ) -> ControlFlow<()> {
        let probes: Vec<_> = self
            .outsiders
            .iter()
            .map(|&slot| [proxies[slot as usize]; 2])
            .collect();
        let others = proxies.chunks(SUBTREE).nth(run).unwrap_or_default();
        scan(others, &probes, None, simd, &mut |[own, other]| {
            let (own, other) = (self.outsiders[own], (run * SUBTREE + other) as u32);
            // Two outsiders each find the other, and only one of them keeps the pair.
            if own < other || self.outsiders.binary_search(&other).is_err() {
                pairs.push([own, other]);
            }
            flush_if_full(pairs, sink)
        })
    }
}

/// Finds the pairs among the entries of one bin.
fn pairs_in_bin<V: PredictionVector>(
    bin: &Bin,
    (proxies, strips): (&[Proxy<V>], &Strips<V>),
    (GridScratch { columns, sweeps }, pairs): (&mut GridScratch, &mut Vec<SlotPair>),
    simd: Level,
    sink: Sink,
) -> ControlFlow<()> {
    let entries = &bin.sorted[..];
    let mut hand_over = |Sweep { own, first, .. }: Sweep, bits: u32| {
        for bit in set_bits(bits.into()) {
            let (own, other) = (entries[own as usize], entries[first as usize + bit]);
            if own.owns_pair_with(other)
                && proxies[own.slot as usize]
                    .filter
                    .admits(proxies[other.slot as usize].filter)
            {
                pairs.push([own.slot, other.slot]);
            }
        }
        flush_if_full(pairs, sink)
    };
    with_simd!(simd, simd => {
        let rows = columns.fill(entries, proxies, strips);
        // Each round makes one vector test for each sweep, and the sweeps that go further make up the next round.
        let mut round = &bin.sweeps[..];
        let [next, spare] = sweeps;
        while !round.is_empty() {
            next.clear();
            for sweeps in round.chunks(u64::BITS as usize) {
                // No branch and no address depends on a result here, so the processor overlaps the tests.
                let (mut results, mut touching, mut unfinished) = ([0; u64::BITS as usize], 0, 0);
                for (index, (&Sweep { own, first, end }, bits)) in sweeps.iter().zip(&mut results).enumerate() {
                    let wanted = !(u32::MAX << (end - first).min(WIDTH as u32));
                    *bits = rows.touching::<V, _>(simd, own as usize, first as usize) & wanted;
                    touching |= u64::from(*bits != 0) << index;
                    unfinished |= u64::from(end - first > WIDTH as u32) << index;
                }
                set_bits(touching).try_for_each(|index| hand_over(sweeps[index], results[index]))?;
                for index in set_bits(unfinished) {
                    next.push(Sweep { first: sweeps[index].first + WIDTH as u32, ..sweeps[index] });
                }
            }
            core::mem::swap(next, spare);
            round = spare;
        }
        ControlFlow::Continue(())
    })
}

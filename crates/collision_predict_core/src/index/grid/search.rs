//! Finds the grid's pairs: tests the proxies of each cell against each other with SIMD, and each outsider against every proxy.

use core::ops::ControlFlow;

use crate::support::parallel::with_simd;
use fearless_simd::Level;

use super::bins::Bin;
use super::cells::Cells;
use super::columns::{Columns, HEIGHT, WIDTH};
use super::table::Grid;
use crate::geometry::PredictionVector;
use crate::index::bvh::{SUBTREE, Sink, flush_if_full, scan, set_bits};
use crate::index::proxy::{Proxy, SlotPair};

/// How many [`Touch`]es are buffered before they are turned into pairs.
const TOUCHES: usize = 256;

/// The mask for a test of the rows from `own` against the rows from `own + 1`. It keeps only the pairs of a row with a later row.
const LATER_ROWS: u64 = 0xfff8_fffc_fffe_ffff;
/// The lowest bit of each row in a test's result. Multiplying by it copies a mask to every row.
const EVERY_ROW: u64 = 0x0001_0001_0001_0001;

/// A vector test that found something: its `own` and `first` rows, and the bits from
/// [`touching`](super::columns::Rows::touching).
type Touch = ([u32; 2], u64);

/// One thread's buffers.
#[derive(Default)]
pub(in crate::index) struct GridScratch {
    columns: Columns,
    touches: Vec<Touch>,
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
            Some(bin) => pairs_in_cells(bin, (proxies, &self.cells), (scratch, pairs), simd, sink)?,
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

/// Finds the pairs within each cell of one bin.
fn pairs_in_cells<V: PredictionVector>(
    bin: &Bin,
    (proxies, cells): (&[Proxy<V>], &Cells<V>),
    (GridScratch { columns, touches }, pairs): (&mut GridScratch, &mut Vec<SlotPair>),
    simd: Level,
    sink: Sink,
) -> ControlFlow<()> {
    let entries = &bin.sorted[..];
    let mut hand_over = |touches: &[Touch]| {
        for &([own, first], bits) in touches {
            for bit in set_bits(bits) {
                let (own, other) = (
                    entries[own as usize + bit / WIDTH],
                    entries[first as usize + bit % WIDTH],
                );
                let (ours, theirs) = (
                    proxies[own.slot as usize].filter,
                    proxies[other.slot as usize].filter,
                );
                pairs.push([own.slot, other.slot]);
                pairs.truncate(
                    pairs.len() - usize::from(!(own.owns_pair_with(other) & ours.admits(theirs))),
                );
            }
            flush_if_full(pairs, sink)?;
        }
        ControlFlow::Continue(())
    };
    touches.resize(TOUCHES, Touch::default());
    let touches = &mut touches[..TOUCHES];
    with_simd!(simd, simd => {
        let (rows, mut count) = (columns.fill(entries, proxies, cells), 0);
        for &[start, passive, end] in &bin.buckets {
            for own in (start..passive).step_by(HEIGHT) {
                let active = u64::MAX >> (WIDTH as u32 * (own + HEIGHT as u32).saturating_sub(passive));
                let (mut first, mut wanted) = (own + 1, active & LATER_ROWS);
                while first < end {
                    let in_bucket = EVERY_ROW * !(u64::MAX << (end - first).min(WIDTH as u32));
                    let bits = rows.touching::<V, _>(simd, own as usize, first as usize) & in_bucket & wanted;
                    // Nothing branches on the result, so the next test need not wait for it.
                    touches[count] = ([own, first], bits);
                    count += usize::from(bits != 0);
                    if count == TOUCHES {
                        hand_over(touches)?;
                        count = 0;
                    }
                    (first, wanted) = (first + WIDTH as u32, active);
                }
            }
        }
        hand_over(&touches[..count])
    })
}

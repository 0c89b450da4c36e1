//! Groups the grid's entries by cell: first into bins by the top bits of the cell's hash, and then into buckets by a counting
//! sort.
//!
//! A bin fits in the processor's first-level cache, and is one job for a thread.

use super::cells::Entry;
use super::columns::WIDTH;
use crate::support::buffers::resize;

/// Sets the number of buckets. A cell usually has several entries, so most cells get a bucket of their own.
const ENTRIES_PER_BUCKET: usize = 2;

/// The entries that one thread has made. It is aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Intake {
    /// The entries for each bin.
    pub entries: Vec<Vec<Entry>>,
    pub outsiders: Vec<u32>,
    /// How many proxies the thread has processed.
    pub proxies: usize,
    /// How many cells those proxies cover, including the cells in which a passive proxy was not entered.
    pub cells: usize,
    /// Whether the thread gave up because the proxies cover far too many cells.
    pub has_overflowed: bool,
}

impl Intake {
    pub fn clear(&mut self, bins: usize) {
        self.entries.resize_with(bins, Vec::new);
        self.entries.iter_mut().for_each(Vec::clear);
        self.outsiders.clear();
        (self.proxies, self.cells, self.has_overflowed) = Default::default();
    }
}

/// Three indices into [`Bin::sorted`]: where a bucket starts, where its passive entries start, and where it ends.
type Bucket = [u32; 3];

/// The entries of all the cells whose hashes share their top bits.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Bin {
    /// The entries in order of bucket. Within a bucket, the passive entries come last.
    pub sorted: Vec<Entry>,
    /// The buckets that hold at least one pair to test.
    pub buckets: Vec<Bucket>,
    /// An estimate of the work to search the buckets: their pairs, divided by [`WIDTH`].
    pub tests: usize,
}

impl Bin {
    /// Collects the entries of bin `number` from all the `intakes`, and sorts them into buckets. The top `skipped` bits of their
    /// hashes chose the bin, so the next bits choose the bucket. `ends` is scratch space.
    pub fn sort(&mut self, intakes: &[Intake], number: usize, skipped: u32, ends: &mut Vec<u32>) {
        let parts = || intakes.iter().map(|intake| &intake.entries[number]);
        let len: usize = parts().map(Vec::len).sum();
        let bits = (len / ENTRIES_PER_BUCKET).max(1).ilog2();
        let key = |entry: Entry| 2 * entry.hash(skipped, bits) + usize::from(entry.is_passive());

        ends.clear();
        ends.resize(2 << bits, 0);
        parts().for_each(|part| part.iter().for_each(|&entry| ends[key(entry)] += 1));
        self.buckets.clear();
        let mut total = 0;
        for sizes in ends.as_chunks_mut().0 {
            let [active, passive] = *sizes;
            *sizes = [total, total + active];
            if (active > 0) & (active + passive > 1) {
                self.buckets
                    .push([total, total + active, total + active + passive]);
            }
            total += active + passive;
        }
        resize(&mut self.sorted, len);
        for part in parts() {
            for &entry in part {
                let next = &mut ends[key(entry)];
                self.sorted[*next as usize] = entry;
                *next += 1;
            }
        }

        let pairs = self.buckets.iter().map(|&[start, passive, end]| {
            u64::from(passive - start) * u64::from(end - start.midpoint(passive))
        });
        self.tests = usize::try_from(pairs.sum::<u64>() / WIDTH as u64).unwrap_or(usize::MAX);
    }
}

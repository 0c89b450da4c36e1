//! Brings the entries of each cell together: first into bins by the top of their hash, and then by a counting sort.
//!
//! A bin fits in the processor's nearest cache, and is one thread's job.

use super::cells::Entry;
use super::columns::WIDTH;
use crate::support::buffers::resize;

/// With several entries to a cell, this leaves most cells a bucket of their own.
const ENTRIES_PER_BUCKET: usize = 2;

/// What one thread has entered.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Intake {
    /// For each bin.
    pub entries: Vec<Vec<Entry>>,
    pub outsiders: Vec<u32>,
    /// The proxies that it has looked at, and their cells, whether or not those were entered.
    pub proxies: usize,
    pub cells: usize,
    /// Whether it gave up, for far too many cells.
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

/// Where a bucket starts, where its passive entries do, and where it ends.
type Bucket = [u32; 3];

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Bin {
    pub sorted: Vec<Entry>,
    /// Those that have a pair to test.
    pub buckets: Vec<Bucket>,
    /// About how many vector tests those take, if none were part empty.
    pub tests: usize,
}

impl Bin {
    /// Takes the entries of this `number` from each of the `intakes`. They share the first `skipped` bits of their hash.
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

//! Turns proxies into entries, and deals those out to the bins.

use fearless_simd::Level;

use super::sizing::Passive;
use super::strips::{BATCH, Covers, Entry, Strips};
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;
use crate::support::buffers::prefetch_line;
use crate::support::parallel::with_simd;

/// How far past its end a bin is prefetched: three cache lines of entries.
const PREFETCH_AHEAD: usize = 16;
/// A job gives up once the proxies that have several entries have this many in all, since the strips are then far too narrow.
const MOST_ENTRIES: usize = 64 * JOB;
/// The number of proxies that a thread enters in one job.
pub(super) const JOB: usize = 2048;

/// The entries that one thread has made. It is aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Intake {
    /// The entries for each bin.
    pub entries: Vec<Vec<Entry>>,
    pub outsiders: Vec<u32>,
    /// How many proxies the thread has processed.
    pub proxies: usize,
    /// Whether the thread gave up because the proxies cover far too many strips.
    pub has_overflowed: bool,
}

impl Intake {
    pub fn clear(&mut self, bins: usize) {
        self.entries.resize_with(bins, Vec::new);
        self.entries.iter_mut().for_each(Vec::clear);
        self.outsiders.clear();
        (self.proxies, self.has_overflowed) = Default::default();
    }

    /// Enters a run of `proxies` that starts at slot `first`.
    pub fn enter<V: PredictionVector>(
        &mut self,
        (proxies, first): (&[Proxy<V>], u32),
        strips: Strips<V>,
        passive: Option<Passive>,
        simd: Level,
    ) {
        let mut entries = 0;
        for (batch, first) in proxies.chunks(BATCH).zip((first..).step_by(BATCH)) {
            let covers = with_simd!(simd, _simd => strips.cover(batch));
            let mut others = [(0, Entry::default()); BATCH];
            let count = match passive {
                Some(kind) => self.enter_lone(
                    &covers,
                    (batch, first),
                    |it| kind.includes(it.filter),
                    &mut others,
                ),
                None => self.enter_lone(&covers, (batch, first), |_| false, &mut others),
            };
            for &(row, only) in &others[..count] {
                match covers.is_outsider(row % BATCH) {
                    true => self.outsiders.push(only.slot),
                    false => {
                        covers.each_entry::<V>(row % BATCH, only, strips.line, |bin, entry| {
                            push(&mut self.entries[bin], entry);
                            entries += 1;
                        })
                    }
                }
            }
            if entries > MOST_ENTRIES {
                self.has_overflowed = true;
                return;
            }
        }
    }

    /// Enters those proxies of a `batch` that have just one entry, as most do. Lists the rows of the `others` that are active, and returns
    /// how many those are.
    #[inline(never)]
    fn enter_lone<V: PredictionVector>(
        &mut self,
        covers: &Covers,
        (batch, first): (&[Proxy<V>], u32),
        is_passive: impl Fn(&Proxy<V>) -> bool,
        others: &mut [(usize, Entry); BATCH],
    ) -> usize {
        let (bins, mut count, mut inactive) = (&mut self.entries[..], 0, 0);
        for (row, proxy) in (0..BATCH).zip(batch) {
            let (bin, entry) = covers.first_entry(row, first + row as u32, is_passive(proxy));
            match bins.get_mut(bin) {
                _ if !proxy.filter.is_active() => inactive += 1,
                Some(bin) => push(bin, entry),
                None => (others[count % BATCH], count) = ((row, entry), count + 1),
            }
        }
        self.proxies += batch.len() - inactive;
        count
    }
}

#[inline(always)]
fn push(bin: &mut Vec<Entry>, entry: Entry) {
    // The hardware prefetcher cannot follow this many streams.
    prefetch_line(bin, bin.len() + PREFETCH_AHEAD);
    bin.push(entry);
}

//! Fills the grid, and fills it again with another cell size if the first size was far from the best.

use super::bins::{Bin, Intake};
use super::cells::{Cells, Entry};
use super::sizing::{BestSide, Passive, ProxySample, Work};
use crate::geometry::PredictionVector;
use crate::index::bvh::SUBTREE;
use crate::index::proxy::Proxy;
use crate::support::buffers::prefetch;
use crate::support::parallel::{LANES, Workers, distribute};

/// Each bin is a separate stream of writes, and the first-level cache has room for this many streams.
const MOST_BINS: usize = 256;
/// The number of proxies that a thread enters in one job.
const JOB: usize = 2048;
/// Within a job, this many proxies are turned into entries before those entries go to their bins.
const BATCH: usize = 64;
/// How far past its end a bin is prefetched: two cache lines of entries.
const PREFETCH_AHEAD: usize = 16;
/// If the proxies of a job cover more cells than this on average, the cells are far too small and the job gives up.
const MOST_CELLS_PER_PROXY: usize = 64;
/// Testing this many outsiders against every proxy costs half as much as the rest of a search.
const MOST_OUTSIDERS: usize = 64;
/// The grid is filled again if the best cell size differs from the present size by more than this factor.
const FAR_OFF: f32 = 2.0;
/// The most times that the grid is filled for one search.
const MOST_TRIES: usize = 5;
/// Before the grid declines a scene, its cell size is brought within this factor of the best.
const NEAR_BEST: f32 = 1.25;
/// What a tree costs for each proxy in 2D and in 3D, in the unit of [`Work::cost`].
const TREE_COST: [f32; 2] = [30.0, 70.0];
/// After declining a scene, the grid declines this many more searches without trying. A lengthened span is kept for as many
/// searches.
const REST: u32 = 128;

/// The filled grid, and what it has learned about the scene from earlier searches.
#[derive(Default)]
pub(in crate::index) struct Grid<V> {
    pub(super) cells: Cells<V>,
    pub(super) bins: Vec<Bin>,
    /// The slots of the outsiders, in ascending order.
    pub(super) outsiders: Vec<u32>,
    /// One for each thread.
    intakes: Vec<Intake>,
    /// Indexed by the top bits of a cell's hash: whether the cell may hold a proxy that is not passive.
    is_occupied: Vec<bool>,
    best: BestSide,
    /// How many more searches to decline without trying.
    rest: u32,
    /// For how many more searches the previous span is kept, even if the usual horizon is shorter.
    span_kept: u32,
    /// The share of a tree's cost that the last search saved.
    saving: f32,
}

impl<V: PredictionVector> Grid<V> {
    /// Prepares the grid for a search of `proxies`, or returns `false` if a tree would be quicker.
    pub fn fill(&mut self, proxies: &[Proxy<V>], workers: Workers) -> bool {
        if self.rest > 0 {
            self.rest -= 1;
            return false;
        }
        let tree_cost = TREE_COST[V::AXES - 2] * proxies.len() as f32;
        self.saving = self
            .fit(proxies, tree_cost, workers)
            .map_or(0.0, |work| 1.0 - work.cost() / tree_cost);
        if self.saving > 0.0 {
            return true;
        }
        *self = Self {
            rest: REST,
            ..Self::default()
        };
        false
    }

    /// The cost of the last search, from 0 to 1, where 1 is the cost of building a tree and searching it.
    pub fn cost(&self) -> f32 {
        1.0 - self.saving
    }

    /// Fills the grid, adjusting the span and the cell size between tries. Returns the work that a search will take, or `None` if
    /// no try succeeded.
    fn fit(&mut self, proxies: &[Proxy<V>], tree_cost: f32, workers: Workers) -> Option<Work> {
        let sample = ProxySample::new(proxies);
        let (velocity, passive) = (sample.common_velocity(), sample.passive());
        let mut span = sample.usual_horizon();
        if self.span_kept > 0 {
            (span, self.span_kept) = (span.max(self.cells.span), self.span_kept - 1);
        }
        let usual_box = sample.box_side(velocity, span);
        let mut side = self.best.first_for(usual_box);
        for tries in 1..=MOST_TRIES {
            if !(span.is_finite() && side.is_normal() && side.recip().is_normal()) {
                break;
            }
            self.cells = Cells {
                velocity,
                span,
                per_unit: side.recip(),
            };
            if !self.enter(proxies, passive, workers) {
                side *= FAR_OFF * FAR_OFF;
            } else if self.outsiders.len() > MOST_OUTSIDERS {
                let longer = self.longer_span(proxies);
                side = if longer > span {
                    side.max(sample.box_side(velocity, longer))
                } else {
                    side * FAR_OFF * FAR_OFF
                };
                (span, self.span_kept) = (span.max(longer), REST);
            } else {
                let work = self.sort(proxies.len(), workers);
                let least = sample.box_side(velocity, span);
                let cell = (side * work.better_side(V::AXES)).max(least);
                self.best = BestSide { cell, usual_box };
                let leeway = if work.cost() < tree_cost {
                    FAR_OFF
                } else {
                    NEAR_BEST
                };
                if (side / leeway..side * leeway).contains(&cell) || tries == MOST_TRIES {
                    return Some(work);
                }
                side = cell;
            }
        }
        None
    }

    /// The shortest span that at most half of [`MOST_OUTSIDERS`] horizons exceed.
    fn longer_span(&mut self, proxies: &[Proxy<V>]) -> f32 {
        let horizon = |slot: u32| proxies[slot as usize].horizon;
        let longest_first = |&a: &u32, &b: &u32| horizon(b).total_cmp(&horizon(a));
        horizon(
            *self
                .outsiders
                .select_nth_unstable_by(MOST_OUTSIDERS / 2, longest_first)
                .1,
        )
    }

    fn bin_bits(&self) -> u32 {
        self.bins.len().ilog2()
    }

    /// Enters each proxy in its cells. A `passive` proxy is entered only in cells that may hold a proxy that is not passive.
    /// Returns `false` if it gave up because the cells are far too small.
    fn enter(&mut self, proxies: &[Proxy<V>], passive: Option<Passive>, workers: Workers) -> bool {
        let bins = (proxies.len() / SUBTREE).next_power_of_two().min(MOST_BINS);
        self.bins.resize_with(bins, Bin::default);
        self.intakes
            .resize_with(workers.threads_for(proxies.len()), Intake::default);
        self.intakes
            .iter_mut()
            .for_each(|intake| intake.clear(bins));

        let (cells, bin_bits) = (&self.cells, self.bin_bits());
        let jobs = || proxies.chunks(JOB).zip((0..).step_by(JOB));
        let is_passive = |proxy: &Proxy<V>| passive.is_some_and(|kind| kind.includes(proxy.filter));
        distribute(self.intakes.iter_mut(), jobs(), |intake, job| {
            enter_job::<V, false>(intake, job, cells, bin_bits, is_passive, |_| true);
        });
        if passive.is_some() {
            // With a table this large, few passive entries are kept only because of a hash collision.
            let bits = (4 * proxies.len()).max(1).ilog2();
            self.is_occupied.clear();
            self.is_occupied.resize(1 << bits, false);
            for entry in self
                .intakes
                .iter()
                .flat_map(|intake| &intake.entries)
                .flatten()
            {
                self.is_occupied[entry.hash(0, bits)] = true;
            }
            let is_wanted = |entry: Entry| self.is_occupied[entry.hash(0, bits)];
            distribute(self.intakes.iter_mut(), jobs(), |intake, job| {
                enter_job::<V, true>(intake, job, cells, bin_bits, is_passive, is_wanted);
            });
        }
        self.outsiders.clear();
        self.outsiders
            .extend(self.intakes.iter().flat_map(|intake| &intake.outsiders));
        self.outsiders.sort_unstable();
        !self.intakes.iter().any(|intake| intake.has_overflowed)
    }

    /// Sorts each bin into buckets, and returns the work that a search will take.
    fn sort(&mut self, slots: usize, workers: Workers) -> Work {
        let (bin_bits, intakes) = (self.bin_bits(), &self.intakes);
        let entries = intakes
            .iter()
            .flat_map(|intake| &intake.entries)
            .map(Vec::len)
            .sum::<usize>();
        distribute(
            (0..workers.threads_for(entries / 8)).map(|_| Vec::new()),
            self.bins.iter_mut().enumerate(),
            |ends, (number, bin)| bin.sort(intakes, number, bin_bits, ends),
        );
        Work {
            proxies: intakes.iter().map(|intake| intake.proxies).sum(),
            cells: intakes.iter().map(|intake| intake.cells).sum(),
            entries,
            tests: self
                .bins
                .iter()
                .map(|bin| bin.tests)
                .fold(0, usize::saturating_add),
            outsider_tests: self.outsiders.len() * slots / LANES,
        }
    }
}

/// Enters a run of proxies that starts at slot `first`. It takes only the passive proxies if `PASSIVE` is true, and only the
/// others if it is false. Entries that `is_wanted` rejects are dropped.
#[inline(always)]
fn enter_job<V: PredictionVector, const PASSIVE: bool>(
    intake: &mut Intake,
    (proxies, first): (&[Proxy<V>], u32),
    cells: &Cells<V>,
    bin_bits: u32,
    is_passive: impl Fn(&Proxy<V>) -> bool,
    is_wanted: impl Fn(Entry) -> bool,
) {
    let (mut entered, mut covered) = (0, 0);
    let mut entries = [Entry::default(); BATCH << 3];
    for (batch, first) in proxies.chunks(BATCH).zip((first..).step_by(BATCH)) {
        let mut keep = |entry: Entry| {
            covered += 1;
            if is_wanted(entry) {
                let bin = &mut intake.entries[entry.hash(0, bin_bits)];
                // The hardware prefetcher cannot follow this many streams.
                prefetch(bin, bin.len() + PREFETCH_AHEAD);
                bin.push(entry);
            }
        };
        let mut count = 0;
        for (proxy, slot) in batch.iter().zip(first..) {
            if !proxy.filter.is_active() || is_passive(proxy) != PASSIVE {
                continue;
            }
            entered += 1;
            match cells.cover(proxy, slot, PASSIVE) {
                Some(cover) if cover.is_small() => count += cover.corners(&mut entries[count..]),
                Some(cover) => cover.entries(&mut keep),
                None => intake.outsiders.push(slot),
            }
        }
        entries[..count].iter().copied().for_each(keep);
        if covered > MOST_CELLS_PER_PROXY * JOB {
            intake.has_overflowed = true;
            break;
        }
    }
    intake.proxies += entered;
    intake.cells += covered;
}

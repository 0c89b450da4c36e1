//! Fills the grid, and fills it again with another width of strip if the first width was far from the best.

use super::bins::Bin;
use super::intake::{Intake, JOB};
use super::sizing::{BestWidth, Passive, ProxySample, Work};
use super::strips::{Line, Strips};
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;

use crate::support::parallel::{LANES, Workers, distribute};

/// Testing this many outsiders against every proxy costs half as much as the rest of a search.
const MOST_OUTSIDERS: usize = 64;
/// The grid is filled again if the best width differs from the present width by more than this factor.
const FAR_OFF: f32 = 2.0;
/// The most times that the grid is filled for one search.
const MOST_TRIES: usize = 5;
/// Before the grid declines a scene, its width is brought within this factor of the best.
const NEAR_BEST: f32 = 1.25;
/// What a tree costs for each proxy in 2D and in 3D, in the unit of [`Work::cost`].
const TREE_COST: [f32; 2] = [21.0, 58.0];
/// After declining a scene, the grid declines this many more searches without trying. A lengthened span is kept for as many
/// searches.
const REST: u32 = 128;

/// The filled grid, and what it has learned about the scene from earlier searches.
#[derive(Default)]
pub(in crate::index) struct Grid<V> {
    pub(super) strips: Strips<V>,
    pub(super) bins: Vec<Bin>,
    /// The slots of the outsiders, in ascending order.
    pub(super) outsiders: Vec<u32>,
    /// One for each thread.
    intakes: Vec<Intake>,

    best: BestWidth,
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

    /// Fills the grid, adjusting the span and the width between tries. Returns the work that a search will take, or `None` if
    /// no try succeeded.
    fn fit(&mut self, proxies: &[Proxy<V>], tree_cost: f32, workers: Workers) -> Option<Work> {
        let sample = ProxySample::new(proxies);
        let (velocity, passive) = (sample.common_velocity(), sample.passive());
        let mut span = sample.usual_horizon();
        if self.span_kept > 0 {
            (span, self.span_kept) = (span.max(self.strips.span), self.span_kept - 1);
        }
        let usual_box = sample.box_side(velocity, span);
        let mut width = self.best.first_for(usual_box);
        for tries in 1..=MOST_TRIES {
            if !(span.is_finite() && width.is_normal() && width.recip().is_normal()) {
                break;
            }
            self.strips = Strips {
                line: Line::new::<V>(proxies.len()),
                velocity,
                span,
                per_unit: width.recip(),
            };
            if !self.enter(proxies, passive, workers) {
                width *= FAR_OFF * FAR_OFF;
            } else if self.outsiders.len() > MOST_OUTSIDERS {
                let longer = self.longer_span(proxies);
                width = if longer > span {
                    width.max(sample.box_side(velocity, longer))
                } else {
                    width * FAR_OFF * FAR_OFF
                };
                (span, self.span_kept) = (span.max(longer), REST);
            } else {
                let work = self.sort(proxies.len(), passive.is_some(), workers);
                let least = sample.box_side(velocity, span);
                let best = (width * work.better_width(V::AXES - 1)).max(least);
                self.best = BestWidth {
                    width: best,
                    usual_box,
                };
                let leeway = if work.cost() < tree_cost {
                    FAR_OFF
                } else {
                    NEAR_BEST
                };
                if (width / leeway..width * leeway).contains(&best) || tries == MOST_TRIES {
                    return Some(work);
                }
                width = best;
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

    /// Makes each proxy's entries. Returns `false` if it gave up because the strips are far too narrow.
    fn enter(&mut self, proxies: &[Proxy<V>], passive: Option<Passive>, workers: Workers) -> bool {
        let bins = self.strips.line.bins();
        self.bins.resize_with(bins, Bin::default);
        self.intakes
            .resize_with(workers.threads_for(proxies.len()), Intake::default);
        self.intakes
            .iter_mut()
            .for_each(|intake| intake.clear(bins));
        let jobs = proxies.chunks(JOB).zip((0..).step_by(JOB));
        distribute(self.intakes.iter_mut(), jobs, |intake, job| {
            intake.enter(job, self.strips, passive, workers.simd)
        });
        self.outsiders.clear();
        self.outsiders
            .extend(self.intakes.iter().flat_map(|intake| &intake.outsiders));
        self.outsiders.sort_unstable();
        !self.intakes.iter().any(|intake| intake.has_overflowed)
    }

    /// Sorts each bin, and returns the work that a search will take.
    fn sort(&mut self, slots: usize, has_passive: bool, workers: Workers) -> Work {
        let (steps, intakes) = (self.strips.line.steps_per_bin(), &self.intakes);
        let entries = intakes
            .iter()
            .flat_map(|intake| &intake.entries)
            .map(Vec::len)
            .sum::<usize>();
        distribute(
            (0..workers.threads_for(entries / 8)).map(|_| Vec::new()),
            self.bins.iter_mut().enumerate(),
            |starts, (number, bin)| bin.sort(intakes, number, (steps, has_passive), starts),
        );
        Work {
            proxies: intakes.iter().map(|intake| intake.proxies).sum(),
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

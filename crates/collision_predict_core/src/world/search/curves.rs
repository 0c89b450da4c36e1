//! Finds the pairs among bodies on curves: from the cache for those that it holds, and by a new search for the rest.

use super::curve_cache::CurveCache;
use super::sliced::Sliced;
use super::track::Track;
use crate::geometry::{PredictionVector, Wrap};
use crate::index::{Backoff, SlotPair, Upkeep};
use crate::support::completeness::Completeness;
use crate::support::parallel::{Workers, distribute};
use crate::world::store::BodyStore;

/// The straight bodies join the slices while there are at most this many for each curved body. Beyond that, it is cheaper for
/// each curved body to search the broad phase.
const STRAIGHT_PER_CURVED: usize = 4;
/// A search for one body costs about as much as adding this many bodies to a new cache.
const SEARCH_PER_BUILD: usize = 4;
/// A cache repays the cost of building it after six ticks. If one is dropped sooner, no new one is built for 2 to 128 ticks.
const BACKOFF: Backoff = Backoff::new(6, [2, 128]);
/// The bodies that one thread searches for at a time.
const JOB: usize = 64;

/// The part of the search that holds the bodies on curves.
pub(crate) struct Curves<V: PredictionVector> {
    /// The bodies that the cache does not hold.
    pub fresh: Sliced<V>,
    /// Whether the straight bodies are also in `fresh` or in the cache.
    pub has_straight: bool,
    /// Whether this tick has made no slices, so that any curve may meet anything.
    pub is_skipped: bool,
    /// The slots of the bodies whose paths are not known as far as the slices go.
    pub short_paths: Vec<u32>,
    cache: Option<CurveCache<V>>,
    /// The ticks since the cache was built or dropped.
    ticks: u32,
    upkeep: Upkeep,
    backoff: Backoff,
    /// How many ticks to wait before building a cache. It starts at one, so a scene that is searched only once never builds any.
    wait: u32,
    workers: Workers,
}

impl<V: PredictionVector> Curves<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            fresh: Sliced::new(workers),
            has_straight: false,
            is_skipped: false,
            short_paths: Vec::new(),
            cache: None,
            ticks: 0,
            upkeep: Upkeep::default(),
            backoff: BACKOFF,
            wait: 1,
            workers,
        }
    }

    /// Lists the pairs of members that may touch and are not both straight, some of them more than once. The search is cut off
    /// past `most` pairs. If that is zero, the curves are only made ready for queries. If `are_kept`, the paths of a long look
    /// are too long to cache, or to slice just for queries.
    pub fn update(
        &mut self,
        bodies: &BodyStore<V>,
        (most, are_kept): (usize, bool),
        pairs: &mut Vec<SlotPair>,
    ) -> Completeness {
        let curved = bodies.sliced();
        self.is_skipped = are_kept && most == 0;
        self.has_straight = curved > 0
            && most > 0
            && !are_kept
            && !bodies.is_endless()
            && bodies.unfixed() - bodies.curved() <= STRAIGHT_PER_CURVED * curved;
        self.update_cache(bodies, most, pairs);

        let members = &mut self.fresh.members;
        members.clear();
        if self.has_straight {
            let is_held = |slot| self.cache.as_ref().is_some_and(|cache| cache.holds(slot));
            bodies.each_unfixed_run(|run| {
                let slots = (run.start as u32..run.end as u32).filter(|&slot| {
                    !bodies.kind(slot).is_fixed() && !bodies.kind(slot).is_followed()
                });
                members.extend(
                    slots.filter(|&slot| !is_held(slot) && bodies.view(slot).filter.is_active()),
                );
            });
        } else {
            members.extend(bodies.curved_slots());
        }
        let near = if members.is_empty() {
            0.0
        } else {
            bodies.longest_horizon()
        };
        let endless = members.iter().filter(|_| bodies.is_endless());
        let far = endless
            .map(|&slot| bodies.view(slot).longest_horizon())
            .fold(near, f32::max);
        let track = |slot| Track::of_member(bodies.view(slot));
        pairs.clear();
        let mut completeness = match self.is_skipped {
            true => Completeness::Whole,
            false => self
                .fresh
                .rebuild([near, far].map(f64::from), &track, most, pairs),
        };

        let members = &self.fresh.members;
        self.short_paths.clear();
        if bodies.attracted() > 0 {
            let is_cut = |slot| {
                let body = bodies.view(slot);
                track(slot).until < body.lasts_until(body.longest_horizon()).into()
            };
            (self.short_paths).extend(members.iter().filter(|&&slot| is_cut(slot)));
        }
        if let Some(cache) = &self.cache {
            pairs.extend(cache.due_pairs());
            completeness |= search_for_each(members, self.workers, most, pairs, &|slot, found| {
                let keep = &mut |other| found.extend(cache.holds(other).then_some(other));
                cache.sliced.query(&track(slot), 0.0, usize::MAX, keep);
            });
        }
        completeness
    }

    /// Updates, drops or builds the cache. It is kept until the searches for bodies that it has lost have cost as
    /// much as a new cache.
    fn update_cache(&mut self, bodies: &BodyStore<V>, most: usize, pairs: &mut Vec<SlotPair>) {
        self.ticks = self.ticks.saturating_add(1);
        if let Some(cache) = &mut self.cache {
            if self.has_straight
                && cache.update(bodies, self.workers)
                && !self
                    .upkeep
                    .is_due(SEARCH_PER_BUILD * cache.strays(bodies), bodies.unfixed())
            {
                return;
            }
            self.drop_cache();
        }
        if self.has_straight && self.ticks > self.wait {
            let buffers = core::mem::replace(&mut self.fresh, Sliced::new(self.workers));
            let (cache, completeness) = CurveCache::new(buffers, bodies, self.workers, most, pairs);
            (self.cache, self.ticks, self.upkeep) = (Some(cache), 1, Upkeep::default());
            if !completeness.is_whole() {
                self.drop_cache();
            }
        }
    }

    fn drop_cache(&mut self) {
        if let Some(cache) = self.cache.take() {
            self.fresh = cache.sliced;
        }
        (self.wait, self.ticks) = (self.backoff.rest_after(self.ticks), 1);
    }

    /// The cache, if it has the pairs across the edges of a world with this `wrap`.
    pub(super) fn cache_for(&self, wrap: &Wrap) -> Option<&CurveCache<V>> {
        self.cache.as_ref().filter(|cache| cache.wrap == *wrap)
    }

    /// How many bodies the cache holds.
    pub fn held(&self) -> usize {
        self.cache.as_ref().map_or(0, CurveCache::held)
    }

    /// Adds the slots of the curved bodies that `track` may hit, if its velocity may be off by `spread`. Some are added more than
    /// once. The track must not go on for longer than the slices do.
    pub(super) fn query(
        &self,
        track: &Track<V>,
        spread: f32,
        bodies: &BodyStore<V>,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        let mut keep = |slot: u32| slots.extend(bodies.kind(slot).is_sliced().then_some(slot));
        let mut completeness = self.fresh.query(track, spread, breadth, &mut keep);
        if let Some(cache) = &self.cache {
            completeness |= cache.sliced.query(track, spread, breadth, &mut |slot| {
                if cache.holds(slot) {
                    keep(slot);
                }
            });
        }
        completeness
    }
}

/// Calls `search` for each of the `slots` in parallel, and pairs that slot with each slot that is found. The search is cut off
/// past `most` pairs.
pub(super) fn search_for_each(
    slots: &[u32],
    workers: Workers,
    most: usize,
    pairs: &mut Vec<SlotPair>,
    search: &(dyn Fn(u32, &mut Vec<u32>) + Sync),
) -> Completeness {
    let mut found = vec![(Vec::new(), Vec::new()); workers.threads_for(8 * slots.len())];
    distribute(
        found.iter_mut(),
        slots.chunks(JOB),
        |(pairs, others), job| {
            for &slot in job {
                if pairs.len() <= most {
                    search(slot, others);
                    pairs.extend(others.drain(..).map(|other| [slot, other]));
                }
            }
        },
    );
    found.iter_mut().for_each(|(found, _)| pairs.append(found));
    Completeness::within(pairs.len(), most)
}

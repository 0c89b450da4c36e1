//! Finds the pairs among bodies on curves: from the cache for those that it holds, and by a new search for the rest.

use core::ops::ControlFlow;

use super::curve_cache::CurveCache;
use super::sliced::Sliced;
use super::track::Track;
use crate::bodies::BodyStore;
use crate::broad_phase::SlotPair;
use crate::geometry::PredictionVector;
use crate::parallel::{Workers, distribute};
use crate::settings::CheckedSettings;

/// While there are at most this many straight bodies for each curved one, they join the slices. Beyond that
/// it is cheaper for each curved one to search their own trees.
const STRAIGHT_PER_CURVED: usize = 4;
/// A search for one body costs about what this many do in a new cache.
const SEARCH_PER_BUILD: usize = 4;
/// A cache that lasts fewer ticks than this has not paid for itself...
const SHORTEST_LIFE: u32 = 5;
/// ...and the wait for the next doubles, up to this many ticks.
const LONGEST_WAIT: u32 = 128;
/// The bodies that one thread searches for at a time.
const JOB: usize = 64;

pub(crate) struct Curves<V: PredictionVector> {
    /// The bodies that the cache does not hold.
    pub fresh: Sliced<V>,
    /// Whether the straight bodies are among those, or in the cache.
    pub has_straight: bool,
    /// The slots of those whose paths are not known as far as the slices go.
    pub cut_short: Vec<u32>,
    cache: Option<CurveCache<V>>,
    /// The ticks since the cache was built or dropped, and the searches that have been made in it.
    ticks: u32,
    searches: usize,
    /// The ticks to go without a cache. One that is asked only once never needs any.
    wait: u32,
    workers: Workers,
}

impl<V: PredictionVector> Curves<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            fresh: Sliced::new(workers),
            has_straight: false,
            cut_short: Vec::new(),
            cache: None,
            ticks: 0,
            searches: 0,
            wait: 1,
            workers,
        }
    }

    /// Lists the members that may touch and are not both straight, some more than once. Returns `false` if it left
    /// any out, for being more than `most`.
    pub fn update(
        &mut self,
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
        most: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> bool {
        let curved = bodies.curved();
        self.has_straight = curved > 0
            && !bodies.is_endless()
            && bodies.unfixed() - curved <= STRAIGHT_PER_CURVED * curved;
        self.update_cache(bodies, settings, most, pairs);

        let members = &mut self.fresh.members;
        members.clear();
        if self.has_straight {
            let is_held = |slot| self.cache.as_ref().is_some_and(|cache| cache.holds(slot));
            bodies.each_unfixed_run(|run| {
                let slots =
                    (run.start as u32..run.end as u32).filter(|&slot| !bodies.is_fixed(slot));
                members.extend(
                    slots.filter(|&slot| !is_held(slot) && bodies.view(slot).filter.is_active()),
                );
            });
        } else {
            members.extend(bodies.curved_slots());
        }
        let reach = if members.is_empty() {
            0.0
        } else {
            bodies.reach()
        };
        let endless = members.iter().filter(|_| bodies.is_endless());
        let far = endless
            .map(|&slot| bodies.view(slot).reach())
            .fold(reach, f32::max);
        let track = |slot| Track::of_member(bodies.view(slot), settings);
        let mut is_whole = self
            .fresh
            .rebuild([reach, far].map(f64::from), track, most, pairs);

        let members = &self.fresh.members;
        self.cut_short.clear();
        if bodies.attracted() > 0 {
            let is_cut = |slot| {
                let body = bodies.view(slot);
                track(slot).until < body.lasts_until(body.reach()).into()
            };
            (self.cut_short).extend(members.iter().filter(|&&slot| is_cut(slot)));
        }
        if let Some(cache) = &self.cache {
            pairs.extend(cache.due_pairs());
            is_whole &= search_for_each(members, self.workers, most, pairs, |slot, found| {
                let keep = |other| found.extend(cache.holds(other).then_some(other));
                let _ = cache.sliced.query(&track(slot), 0.0, usize::MAX, keep);
            });
        }
        is_whole
    }

    /// Keeps the cache until the searches in it have cost as much as a new one would.
    fn update_cache(
        &mut self,
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
        most: usize,
        pairs: &mut Vec<SlotPair>,
    ) {
        self.ticks = self.ticks.saturating_add(1);
        if let Some(cache) = &mut self.cache {
            if self.has_straight && cache.update(bodies, settings, self.workers) {
                self.searches += cache.strays(bodies);
                if SEARCH_PER_BUILD * self.searches <= bodies.unfixed() {
                    return;
                }
            }
            self.drop_cache();
        }
        if self.has_straight && self.ticks > self.wait {
            let buffers = core::mem::replace(&mut self.fresh, Sliced::new(self.workers));
            let (cache, is_whole) =
                CurveCache::new(buffers, bodies, settings, self.workers, most, pairs);
            (self.cache, self.ticks, self.searches) = (Some(cache), 1, 0);
            if !is_whole {
                self.drop_cache();
            }
        }
    }

    fn drop_cache(&mut self) {
        if let Some(cache) = self.cache.take() {
            self.fresh = cache.sliced;
        }
        let has_paid = self.ticks > SHORTEST_LIFE;
        self.wait = if has_paid {
            0
        } else {
            (2 * self.wait).clamp(2, LONGEST_WAIT)
        };
        self.ticks = 1;
    }

    /// How many bodies the cache holds.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        self.cache.as_ref().map_or(0, CurveCache::held)
    }

    /// Adds the slots of the bodies on curves that `track` may hit, some more than once, if its velocity may be off
    /// by `spread`. It must not go further than any of those looks.
    pub(super) fn query(
        &self,
        track: &Track<V>,
        spread: f32,
        bodies: &BodyStore<V>,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        let mut keep = |slot: u32| slots.extend(bodies.is_curved(slot).then_some(slot));
        let flow = self.fresh.query(track, spread, breadth, &mut keep);
        if let Some(cache) = &self.cache {
            cache.sliced.query(track, spread, breadth, |slot| {
                if cache.holds(slot) {
                    keep(slot)
                }
            })?;
        }
        flow
    }
}

/// Adds a pair of each of `slots` with each slot that `search` adds for it. Returns `false` if it left any out, for
/// `pairs` being more than `most`.
pub(super) fn search_for_each(
    slots: &[u32],
    workers: Workers,
    most: usize,
    pairs: &mut Vec<SlotPair>,
    search: impl Fn(u32, &mut Vec<u32>) + Sync,
) -> bool {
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
    pairs.len() <= most
}

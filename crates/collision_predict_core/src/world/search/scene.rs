//! The bodies of a tick with the structures that hold them, and the search for all their pairs.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::curves::{Curves, search_for_each};
use super::journeys::Journeys;
use super::orbits::Orbits;
use super::parking::Parking;
use super::reach::Reach;
use super::scenery::Scenery;
use super::seams::Seams;
use super::sight::Sight;
use super::sliced::sort_and_dedup;
use super::track::Track;
use crate::geometry::PredictionVector;
use crate::index::{BroadPhase, Filter, Proxies, SearchLimits, SlotPair, lower_first};
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;
use crate::world::settings::{KEPT_WHEN_CUT_OFF, Settings};
use crate::world::store::{BodyStore, Writer};

/// A tick may test this many more pairs for each body, on top of its fixed limit. A crowd needs a tenth of that.
const PAIRS_PER_BODY: usize = 64;

/// Tests some pairs of `bodies` into one thread's output, and returns how many predictions that made. The flag tells whether
/// they may meet across the edge of a world that wraps.
type Test<'a, O, V> = &'a (dyn Fn(&mut O, &[SlotPair], &BodyStore<V>, bool) -> usize + Sync);

/// The bodies of the latest tick, and the structures that find which of them are near each other.
pub struct Scene<V: PredictionVector> {
    /// The bodies.
    pub bodies: BodyStore<V>,
    pub(super) broad_phase: BroadPhase<V>,
    pub(super) curves: Curves<V>,
    pub(crate) scenery: Scenery,
    parking: Parking,
    pub(crate) orbits: Orbits<V>,
    /// It is worked out on first use, once the paths are known.
    pub(super) seams: OnceLock<Seams>,
    /// The list of pairs that have a body on a curve or at the edge of a world that wraps, and the list of pairs that have a fixed body.
    listed: [Vec<SlotPair>; 2],
    /// Whether the first list is complete, if it was made early so that the curves could be searched.
    sliced: Option<Completeness>,
    /// The followed bodies, and the pairs of theirs that are worth testing.
    pub(crate) journeys: Arc<Journeys<V>>,
    pub(crate) followed_pairs: Vec<SlotPair>,
    /// Which bodies can matter to the watched ones. It is `None` if every craft is followed.
    pub(crate) reach: Option<Reach>,
    /// The journeys of every followed body, once a question has needed one that is out of that reach.
    pub(crate) all_journeys: OnceLock<Arc<Journeys<V>>>,
    /// How many bodies have been followed anew, over all the ticks.
    pub(crate) followed_anew: u64,
    /// The same bodies followed for longer, by the questions that look further than the tick does.
    pub(crate) longer_journeys: Mutex<Vec<Arc<Journeys<V>>>>,
}

/// Counters of the search's work. No result depends on whether a cache was used, so tests need these counters to tell.
#[derive(Clone, Copy, Debug)]
pub struct Statistics {
    /// The ticks on which straight bodies took their pairs from the cache.
    pub cached_ticks: u64,
    /// How many times that cache was built within a single tick.
    pub builds: u64,
    /// How many times that cache was rebuilt over several ticks.
    pub rebuilds: u64,
    /// How many threads shared the latest list of pairs.
    pub threads: usize,
    /// How many bodies the cache for curves holds.
    pub cached_curves: usize,
    /// How often the main tree of scenery has been built.
    pub scenery_builds: usize,
    /// How many bodies were written in the latest tick.
    pub written: usize,

    /// How many bodies have been followed through their contacts anew, over all the ticks.
    pub followed_anew: u64,
}

impl<V: PredictionVector> Scene<V> {
    /// Unless there are no `bodies`, the new scene cannot be searched until it has been [updated](Self::update).
    pub(crate) fn new(workers: Workers, bodies: BodyStore<V>) -> Self {
        Self {
            scenery: Scenery::new(&bodies),
            bodies,
            broad_phase: BroadPhase::new(workers),
            curves: Curves::new(workers),
            listed: Default::default(),
            sliced: None,
            journeys: Arc::default(),
            followed_pairs: Vec::new(),
            parking: Parking::default(),
            orbits: Orbits::default(),
            seams: OnceLock::new(),
            reach: None,
            all_journeys: OnceLock::new(),
            followed_anew: 0,
            longer_journeys: Mutex::default(),
        }
    }

    pub(crate) fn workers(&self) -> Workers {
        self.broad_phase.workers()
    }

    /// About how many items its buffers hold.
    pub(crate) fn size(&self) -> usize {
        self.bodies.len() + self.bodies.curved() + self.listed[0].len() + self.listed[1].len()
    }

    /// The slots of the bodies whose paths are not known as far as the search went.
    pub(crate) fn short_paths(&self) -> &[u32] {
        &self.curves.short_paths
    }

    /// Counters of the search's work so far.
    pub fn statistics(&self) -> Statistics {
        let counters = self.broad_phase.counters();
        Statistics {
            cached_ticks: counters.cached_ticks,
            builds: counters.builds,
            rebuilds: counters.rebuilds,
            threads: self.broad_phase.threads_in_latest_search(),
            cached_curves: self.curves.held(),
            scenery_builds: self.scenery.builds,
            written: self.bodies.written_slots().count(),

            followed_anew: self.followed_anew,
        }
    }

    /// Starts a tick with about this many `expected` bodies.
    pub(crate) fn begin(&mut self, settings: &Settings, expected: usize) -> Writer<'_, V> {
        self.bodies.begin(settings, expected);
        Writer {
            bodies: &mut self.bodies,
            escape_check: self.broad_phase.escape_check(),
            workers: self.broad_phase.workers(),
        }
    }

    /// Takes in the bodies that have been written. Curves are sliced later, since that finds their pairs too.
    pub(crate) fn update(&mut self) {
        self.bodies.finish();
        self.parking.update(&mut self.bodies);
        self.orbits.update(&mut self.bodies);
        self.forget_journeys();
        let bodies = &self.bodies;
        match self.starts_from_watched() {
            true => self.broad_phase.replace(bodies, bodies.look_back()),
            false => self
                .broad_phase
                .update(bodies, &bodies.changes, bodies.look_back()),
        }
        self.scenery.update(bodies, &bodies.fixed_changes);
    }

    /// Replaces all the bodies with unrelated ones, and makes the scene ready for questions.
    pub(crate) fn replace(&mut self, bodies: BodyStore<V>) {
        self.broad_phase.replace(&bodies, 0.0);
        self.parking = Parking::default();
        (self.scenery, self.bodies) = (Scenery::new(&bodies), bodies);
        self.forget_journeys();
        self.list_curved_pairs(0, &mut Vec::new());
    }

    fn forget_journeys(&mut self) {
        (
            self.sliced,
            self.seams,
            self.reach,
            self.all_journeys,
            self.longer_journeys,
        ) = Default::default();
        if self.journeys.until > 0.0 || !self.journeys.slots.is_empty() {
            (self.journeys, self.followed_pairs) = Default::default();
        }
    }

    fn slice_curves(&mut self) {
        let mut curved = core::mem::take(&mut self.listed[0]);
        self.sliced = Some(self.list_curved_pairs(self.limits().pairs, &mut curved));
        self.listed[0] = curved;
    }

    /// Slices the curves ahead of the search for pairs, so that followed bodies can look for them. Returns the slots of the bodies
    /// that the tick must follow.
    pub(crate) fn prepare_to_follow(&mut self) -> Vec<u32> {
        self.slice_curves();
        let (bodies, settings) = (&self.bodies, &self.bodies.settings);
        // In a world that wraps, the far side is near.
        self.reach = (settings.is_watching && !settings.is_moving && !bodies.wrap.is_on())
            .then(|| Reach::new(bodies, &self.scenery));
        match &self.reach {
            Some(reach) => reach
                .near
                .iter()
                .copied()
                .filter(|&slot| bodies.kind(slot).is_followed())
                .collect(),
            None => bodies.followed().to_vec(),
        }
    }

    /// Gives some followed bodies their paths, in place of any that they had. `pairs` are those pairs of theirs that may have a prediction.
    pub(crate) fn add_journeys(&mut self, mut journeys: Journeys<V>, mut pairs: Vec<SlotPair>) {
        for (&slot, extras) in journeys
            .slots
            .iter()
            .zip(core::mem::take(&mut journeys.extras))
        {
            self.bodies.rouse(slot);
            self.bodies.replace_extras(slot, extras);
        }
        if !self.journeys.slots.is_empty() {
            journeys.slots.extend(&self.journeys.slots);
            journeys.slots.sort_unstable();
            journeys.slots.dedup();
            pairs.append(&mut self.followed_pairs);
            sort_and_dedup(&mut pairs);
        }
        (self.journeys, self.followed_pairs) = (Arc::new(journeys), pairs);
        self.seams.take();
    }

    /// The most predictions and the most pairs that a tick may have.
    pub(crate) fn limits(&self) -> SearchLimits {
        let (count, settings) = (self.bodies.len(), &self.bodies.settings);
        SearchLimits {
            results: settings.most_predictions(count),
            pairs: settings
                .spare_pairs()
                .saturating_mul(2)
                .saturating_add(PAIRS_PER_BODY * count),
        }
    }

    /// Calls `test` with each pair that may touch within its horizon, or that came within a margin in the last step. Each pair is
    /// offered once, and each thread writes to one of the `outputs`. Too many pairs or predictions cut the search off.
    pub(crate) fn find_pairs<O: Default + Send>(
        &mut self,
        outputs: &mut Vec<O>,
        test: Test<O, V>,
    ) -> Completeness {
        let (limits, is_from_watched, wraps) = (
            self.limits(),
            self.starts_from_watched(),
            self.bodies.wrap.is_on(),
        );
        let found = AtomicUsize::new(0);
        let test = |output: &mut O, pairs: &[SlotPair], bodies: &BodyStore<V>, are_across: bool| {
            let count = match bodies.settings.is_watching {
                true => test(
                    output,
                    &Vec::from_iter(
                        pairs
                            .iter()
                            .copied()
                            .filter(|&pair| bodies.is_watched(pair)),
                    ),
                    bodies,
                    are_across,
                ),
                false => test(output, pairs, bodies, are_across),
            };
            found.fetch_add(count, Relaxed);
            count
        };

        if is_from_watched {
            let mut pairs = Vec::new();
            if self.sliced.is_none() {
                self.list_curved_pairs(0, &mut pairs);
            }
            let listed = self.list_watched_pairs(limits.pairs, &mut pairs)
                | Completeness::within(self.followed_pairs.len(), limits.pairs);
            pairs.extend(&self.followed_pairs);
            sort_and_dedup(&mut pairs);
            self.orbits.drop_clear_pairs(&self.bodies, &mut pairs);
            pairs.truncate(if listed.is_whole() {
                usize::MAX
            } else {
                KEPT_WHEN_CUT_OFF
            });
            return listed
                | self
                    .broad_phase
                    .offer(&pairs, outputs, limits.results, &|output, pairs| {
                        test(output, pairs, &self.bodies, wraps)
                    });
        }

        // A pair that may meet across an edge is tested on every lap, and must then be left out of the other lists.
        let (mut across, mut at_seams) = (Vec::new(), Completeness::Whole);
        if wraps {
            if self.sliced.is_none() {
                self.slice_curves();
            }
            at_seams = self.list_pairs_across_seams(limits.pairs, &mut across);
        }
        let bodies = &self.bodies;
        let mut is_at_seam = vec![false; if wraps { bodies.records().len() } else { 0 }];
        for slot in across
            .iter()
            .map(|pair| pair[0])
            .chain(self.broad_phase.slots_with_ghosts())
        {
            is_at_seam[slot as usize] = true;
        }
        let may_be_across =
            |pair: &SlotPair| wraps && is_at_seam[pair[0] as usize] | is_at_seam[pair[1] as usize];

        // The broad phase also holds the last step of each curved body. Those pairs, and any that may be across an edge too, are set
        // aside and join the curves' list. So none is tested twice.
        let set_aside = Mutex::new(Vec::new());
        let must_wait = |pair: &SlotPair| {
            may_be_across(pair)
                || (bodies.curved() > 0 && pair.iter().any(|&slot| bodies.kind(slot).is_curved()))
        };
        let straight = self
            .broad_phase
            .find_pairs(outputs, limits, &|output, pairs| {
                if !((wraps || bodies.curved() > 0) && pairs.iter().any(must_wait)) {
                    return test(output, pairs, bodies, false);
                }
                let mut ready = pairs.to_vec();
                set_aside
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .extend(ready.extract_if(.., |pair| must_wait(pair)));
                test(output, &ready, bodies, false)
            });
        self.broad_phase.take_pairs_across_seams(&mut across);
        sort_and_dedup(&mut across);

        let most = if straight.is_whole() {
            limits.pairs
        } else {
            KEPT_WHEN_CUT_OFF
        };
        let [mut curved, mut fixed] = core::mem::take(&mut self.listed);
        let sliced = self
            .sliced
            .unwrap_or_else(|| self.list_curved_pairs(most, &mut curved));
        let listed = sliced
            | self.list_fixed_pairs(most, &mut fixed)
            | Completeness::within(self.followed_pairs.len(), limits.pairs);
        curved.extend(&self.followed_pairs);
        if !self.followed_pairs.is_empty() {
            // The last steps of followed bodies may repeat pairs that following them has found.
            curved.extend(fixed.extract_if(.., |pair| {
                pair.iter()
                    .any(|&slot| self.bodies.kind(slot).is_followed())
            }));
        }
        curved.append(
            &mut set_aside
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner),
        );
        sort_and_dedup(&mut curved);

        if !across.is_empty() {
            for pairs in [&mut curved, &mut fixed] {
                pairs.retain(|pair| {
                    !may_be_across(pair) || across.binary_search(&lower_first(*pair)).is_err()
                });
            }
        }

        let mut completeness = straight | listed | at_seams;
        for (pairs, search, are_across) in [
            (&mut across, at_seams | straight, true),
            (&mut curved, listed, false),
            (&mut fixed, listed, false),
        ] {
            pairs.truncate(if search.is_whole() {
                usize::MAX
            } else {
                KEPT_WHEN_CUT_OFF
            });
            let room = limits.results.saturating_sub(found.load(Relaxed));
            completeness |= self
                .broad_phase
                .offer(pairs, outputs, room, &|output, pairs| {
                    test(output, pairs, &self.bodies, are_across)
                });
        }
        self.listed = [curved, fixed];
        completeness
    }

    /// Slices the curves, and lists each pair that may touch and has a curved body, some of them more than once. The search goes
    /// only as far as paths are known, and is cut off past `most` pairs.
    fn list_curved_pairs(&mut self, most: usize, pairs: &mut Vec<SlotPair>) -> Completeness {
        if self.starts_from_watched() {
            self.curves
                .update(&self.bodies, (0, !self.orbits.is_empty()), pairs);
            pairs.clear();
            return Completeness::Whole;
        }
        let sliced = self
            .curves
            .update(&self.bodies, (most, !self.orbits.is_empty()), pairs);
        if !sliced.is_whole() || self.curves.has_straight || self.bodies.sliced() == 0 {
            return sliced;
        }
        let curved: Vec<_> = self.bodies.curved_slots().collect();
        search_for_each(&curved, self.workers(), most, pairs, &|slot, found| {
            self.query_straight(
                &Track::of_member(self.bodies.view(slot)),
                0.0,
                usize::MAX,
                found,
            );
        })
    }

    /// Lists, once each, the pairs of a craft's body and a fixed body that may touch, or that may have come near in the last
    /// step. The search is cut off past `most` pairs.
    fn list_fixed_pairs(&self, most: usize, pairs: &mut Vec<SlotPair>) -> Completeness {
        let (bodies, scenery) = (&self.bodies, &self.scenery);
        pairs.clear();
        if scenery.is_empty() {
            return Completeness::Whole;
        }
        let span = |slot: u32| {
            [
                -bodies.look_back(),
                bodies.records()[slot as usize].horizon.max(scenery.horizon),
            ]
        };
        let mut slots = Vec::new();
        let is_plain = bodies.curved() == 0 && !bodies.settings.tracks_steps;
        bodies.each_unfixed_run(|run| {
            for (slot, own) in (run.start as u32..).zip(&bodies.records()[run]) {
                // With no margins and no curves, a proxy is the body's ball.
                let is_far = match is_plain {
                    true => scenery.is_far_from(&own.ball, [0.0, own.horizon.max(scenery.horizon)]),
                    false => {
                        !bodies.kind(slot).is_curved()
                            && scenery.is_far_from(&bodies.proxy(slot).ball, span(slot))
                    }
                };
                let is_far =
                    is_far || (bodies.kind(slot).is_followed() && bodies.look_back() == 0.0);
                if !is_far
                    && own.filter.is_active()
                    && own.filter.craft != Filter::SCENERY
                    && !bodies.kind(slot).is_fixed()
                {
                    slots.push(slot);
                }
            }
        });
        Scenery::sort_by_place(bodies, &mut slots);
        search_for_each(&slots, self.workers(), most, pairs, &|slot, found| {
            let (own, ball) = (bodies.view(slot), bodies.proxy(slot).ball);
            if !own.is_curved() {
                scenery.query(&ball, span(slot), usize::MAX, found);
                return;
            }
            if bodies.look_back() > 0.0 {
                scenery.query(&ball, [-bodies.look_back(), 0.0], usize::MAX, found);
            }
            if !own.kind.is_followed() {
                self.query_fixed(own, Sight::Mutual, 0.0, usize::MAX, found);
            }
        })
    }
}

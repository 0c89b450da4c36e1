//! The stages of one tick, and the state that is kept from one tick to the next.

use super::contacts::{Keeper, follow_without_spent};
use super::impacts::Contacts;
use super::pairs;
use super::passes::Visits;
use super::results::Results;
use super::search::{Orbits, Scene};
use super::settings::{KEPT_WHEN_CUT_OFF, Settings};
use super::store::{BodyStore, BodyView, SavedBodies, Writer};
use super::tester::{FIRST_TRY, Tester};
use super::timeline::Timeline;
use crate::geometry::PredictionVector;
use crate::index::SlotPair;
use crate::motion::FOR_EVER;
use crate::solve::Budget;
use crate::support::buffers::HighWater;
use crate::support::completeness::Completeness;
use crate::support::id::{Id, IdMapper};
use crate::support::parallel::{Workers, distribute};
use crate::support::sort::sort_by_key;

/// In each round of retries, the hard pairs share this much work evenly. It takes about a third of a second.
const WORK_PER_ROUND: usize = 5_000_000;
/// There are at most this many rounds. The pairs that one round decides leave a larger share for the rest in the next round.
const ROUNDS: usize = 3;
/// A hard pair takes at least as long as this many plain bodies do. The number of threads is chosen by this estimate.
const BODIES_PER_HARD_PAIR: usize = 256;
/// If more paths than this end before their horizons, they all count as unresolved, and their pairs are not checked one by one.
const MOST_SHORT_PATHS: usize = 16;

/// The predictor of one dimension: a scene, its results, and the buffers that each tick reuses.
pub(crate) struct Ticker<V: PredictionVector> {
    pub scene: Scene<V>,
    pub results: Results<V>,
    /// One tester for each thread.
    testers: Vec<Tester<V>>,
    visits: Visits<V>,
    contacts: Contacts,
    keeper: Keeper<V>,
    high_water: HighWater,
}

/// All that a predictor remembers between ticks.
#[derive(Clone, Default)]
pub struct Saved<V: PredictionVector> {
    bodies: SavedBodies<V>,
    visits: Visits<V>,
    contacts: Contacts,
    keeper: Keeper<V>,
    orbits: Orbits<V>,
}

impl<V: PredictionVector> Saved<V> {
    /// Replaces every id in it.
    pub fn map_ids(&mut self, map: IdMapper) {
        self.bodies.map_ids(map);
        self.visits.map_ids(map);
        self.contacts.map_ids(map);
        self.keeper.map_ids(map);
        self.orbits.map_ids(map);
    }
}

impl<V: PredictionVector> Ticker<V> {
    pub fn new(workers: Workers, bodies: BodyStore<V>) -> Self {
        Self {
            scene: Scene::new(workers, bodies),
            results: Results::default(),
            testers: Vec::new(),
            visits: Visits::default(),
            contacts: Contacts::default(),
            keeper: Keeper::default(),
            high_water: HighWater::default(),
        }
    }

    pub fn begin(&mut self, settings: &Settings, expected: usize) -> Writer<'_, V> {
        let found = self.results.collisions.len() + self.results.near_misses.len();
        let close: usize = self
            .testers
            .iter()
            .map(|tester| tester.close_pairs.len())
            .sum();
        let used = self.scene.size() + found + close;
        if self.high_water.has_ebbed(used) || self.scene.bodies.is_mostly_vacant() {
            self.drop_caches();
        }
        self.scene.begin(settings, expected)
    }

    /// Frees every cache and spare buffer, by rebuilding the ticker from its saved state.
    pub fn drop_caches(&mut self) {
        let (bodies, orbits) = (
            BodyStore::load(&self.scene.bodies.save()),
            core::mem::take(&mut self.scene.orbits),
        );
        *self = Self {
            visits: self.visits.clone(),
            contacts: self.contacts.clone(),
            keeper: self.keeper.clone(),
            ..Self::new(self.scene.workers(), bodies)
        };
        self.scene.orbits = orbits;
    }

    pub fn follow(&mut self) {
        self.keeper.follow(&mut self.scene);
    }

    pub fn solve(&mut self) {
        // If the last tick was cut off, the pile is most likely still there, and a skim confirms that quickly. If the pile has
        // gone, the search is repeated in full.
        let mut completeness = self.test_pairs(self.results.completeness == Completeness::CutOff);
        if completeness.is_whole() && self.testers.iter().any(Tester::has_skipped) {
            completeness = self.test_pairs(false);
        }
        self.results.unresolved.clear();
        self.results.unknown_paths.clear();
        if completeness.is_whole() {
            self.retry_hard_pairs();
            self.find_unknown_paths();
        }
        if !(self.results.unresolved.is_empty() && self.results.unknown_paths.is_empty()) {
            completeness |= Completeness::Unresolved;
        }
        self.results.completeness = completeness;
        self.sort_results();
    }

    /// Tests every pair that the search offers, or with `skims` only a sample of a pile.
    fn test_pairs(&mut self, skims: bool) -> Completeness {
        let simd = self.scene.workers().simd;
        self.testers.iter_mut().for_each(Tester::clear);
        let search =
            self.scene
                .find_pairs(
                    &mut self.testers,
                    &|tester, pairs, bodies, are_across| match skims {
                        true => tester.skim(pairs, bodies, (!are_across).then_some(simd)),
                        false => tester.test(pairs, bodies, (!are_across).then_some(simd)),
                    },
                );
        let close = self
            .testers
            .iter()
            .map(|tester| tester.close_pairs.len())
            .sum();
        search | Completeness::within(close, self.scene.bodies.settings.spare_pairs())
    }

    /// Gives more work to the pairs that needed it. Each gets the same share, so no result depends on the number of threads.
    fn retry_hard_pairs(&mut self) {
        let (bodies, testers) = (&self.scene.bodies, &mut self.testers);
        let take_hard_pairs = |testers: &mut Vec<Tester<V>>| -> Vec<SlotPair> {
            testers
                .iter_mut()
                .flat_map(|tester| core::mem::take(&mut tester.hard_pairs))
                .collect()
        };
        let (mut hard, mut last_share) = (take_hard_pairs(testers), FIRST_TRY);
        for round in 1..=ROUNDS {
            if hard.is_empty() {
                return;
            }
            let share = (WORK_PER_ROUND / hard.len()).clamp(last_share, Budget::MOST_PER_PAIR);
            let is_last =
                round == ROUNDS || share < 2 * last_share || share == Budget::MOST_PER_PAIR;
            let threads = self
                .scene
                .workers()
                .threads_for(BODIES_PER_HARD_PAIR * hard.len());
            testers.resize_with(threads.max(testers.len()), Tester::default);
            distribute(
                testers.iter_mut().take(threads),
                hard.iter(),
                |tester, &pair| {
                    tester.test_future(pair, bodies, share, is_last);
                },
            );
            (hard, last_share) = (take_hard_pairs(testers), share);
            if is_last {
                break;
            }
        }
        let unresolved = &mut self.results.unresolved;
        unresolved.extend(
            hard.as_flattened()
                .iter()
                .map(|&slot| bodies.records()[slot as usize].id),
        );
        sort_by_key(unresolved, |&id| id);
        unresolved.dedup();
    }

    /// Lists the bodies whose paths end too early. The search goes only as far as paths are known, so a pair is unresolved if
    /// either path ends before the horizon and no hit was found.
    fn find_unknown_paths(&mut self) {
        let (bodies, short_paths) = (&self.scene.bodies, self.scene.short_paths());
        let is_unresolved = |pair @ [own, other]: [BodyView<V>; 2]| {
            let horizon = own.horizon_with(other);
            let followed = f64::from(pairs::followed(pair, horizon));
            pair.iter()
                .any(|body| body.path(0.0).known_until() < followed)
                && pairs::impact(pair, horizon, &mut Budget::for_question()).is_err()
        };
        let unknown = short_paths
            .iter()
            .map(|&slot| bodies.view(slot))
            .filter(|&own| {
                short_paths.len() > MOST_SHORT_PATHS
                    || bodies
                        .iter()
                        .any(|other| own.pairs_with(other) && is_unresolved([own, other]))
            });
        self.results.unknown_paths.extend(unknown.map(|own| own.id));
        let followed = bodies.followed().iter().map(|&slot| bodies.view(slot));
        let cut_short = followed.filter(|body| {
            body.filter.is_active() && body.journey().is_some_and(|journey| journey.is_cut_short)
        });
        self.results
            .unknown_paths
            .extend(cut_short.map(|body| body.id));
        sort_by_key(&mut self.results.unknown_paths, |&id| id);
    }

    /// Gathers what the threads found, soonest first.
    fn sort_results(&mut self) {
        let Results {
            collisions,
            near_misses,
            completeness,
            ..
        } = &mut self.results;
        let bodies = &self.scene.bodies;
        let most = match completeness {
            Completeness::CutOff => bodies.settings.max_predictions.min(KEPT_WHEN_CUT_OFF),
            _ => usize::MAX,
        };
        collisions.clear();
        near_misses.clear();
        for tester in &mut self.testers {
            if bodies.wrap.is_on() {
                tester.wrap_results(bodies);
            }
            collisions.take(&mut tester.collisions, most);
            near_misses.take(&mut tester.near_misses, most);
        }
        collisions.sort(|hit| (hit.impact.time, hit.ids), bodies, most);
        near_misses.sort(
            |miss| (miss.approach.time, miss.ids),
            bodies,
            most - collisions.len(),
        );
    }

    pub fn is_in_contact(&self, ids: [Id; 2]) -> bool {
        self.contacts.contains(ids)
    }

    pub fn review(&mut self) {
        let (bodies, results) = (&self.scene.bodies, &mut self.results);
        let close_pairs = self.testers.iter().flat_map(|tester| &tester.close_pairs);
        results.passes = self
            .visits
            .advance(bodies, close_pairs.copied(), results.completeness);
        let impacts = self.testers.iter().flat_map(|tester| &tester.impacts);
        results.impacts = self.contacts.advance(bodies, impacts.copied());
    }

    pub fn settle(&mut self, spent: &[[Id; 2]]) {
        self.scene
            .bodies
            .spent
            .extend(spent.iter().map(|&[craft, stopper]| (craft, stopper)));
        self.scene.bodies.retire_expired();
        if follow_without_spent(&mut self.scene) {
            self.solve();
        }
        let (bodies, results) = (&self.scene.bodies, &mut self.results);
        results.endless_horizon = endless_horizon(bodies);
        if !bodies.expired.is_empty() {
            let both_live = |ids: [Id; 2]| !ids.into_iter().any(|id| bodies.has_expired(id));
            results.collisions.retain(|hit| both_live(hit.ids));
            results.near_misses.retain(|miss| both_live(miss.ids));
        }
        if bodies.has_stoppers() {
            let mut timeline = Timeline::of_tick(&self.scene, results.completeness);
            let views = |[a, b]: [_; 2]| Some([bodies.get(a)?, bodies.get(b)?]);
            (results.collisions)
                .retain(|hit| views(hit.ids).is_some_and(|pair| timeline.admit(pair, &hit.impact)));
            (results.near_misses).retain(|miss| {
                views(miss.ids).is_some_and(|pair| timeline.both_last(pair, miss.approach.time))
            });
            results.completeness |= timeline.completeness;
        }
    }

    pub fn save(&self) -> Saved<V> {
        Saved {
            bodies: self.scene.bodies.save(),
            visits: self.visits.clone(),
            contacts: self.contacts.clone(),
            keeper: self.keeper.clone(),
            orbits: self.scene.orbits.clone(),
        }
    }

    pub fn restore(&mut self, saved: &Saved<V>) {
        self.scene.orbits.clone_from(&saved.orbits);
        self.scene.replace(BodyStore::load(&saved.bodies));
        self.keeper.clone_from(&saved.keeper);
        // The paths are worked out as the tick did, which did not at first know what was spent.
        let spent = core::mem::take(&mut self.scene.bodies.spent);
        self.keeper.restore(&mut self.scene);
        self.scene.bodies.spent = spent;
        follow_without_spent(&mut self.scene);
        self.visits.clone_from(&saved.visits);
        self.contacts.clone_from(&saved.contacts);
        self.results.passes.clear();
        self.results.impacts.clear();
    }
}

/// For how many seconds every infinite horizon was followed, unless that was for ever.
fn endless_horizon<V: PredictionVector>(bodies: &BodyStore<V>) -> Option<f32> {
    if bodies.wrap.is_on() {
        return bodies
            .has_infinite_horizon()
            .then(|| bodies.endless_horizon(None));
    } else if !(bodies.has_extras() && bodies.has_infinite_horizon()) {
        return None;
    }
    let bent = bodies
        .iter()
        .filter(|body| body.is_bent() && body.filter.is_active());
    let horizons = bent.map(|body| match body.spins().next() {
        Some(_) => bodies.settings.on_curves(f32::INFINITY),
        None => bodies.endless_horizon(body.course()),
    });
    horizons
        .reduce(f32::min)
        .filter(|&horizon| horizon < FOR_EVER)
}

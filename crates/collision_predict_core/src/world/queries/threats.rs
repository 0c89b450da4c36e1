//! Searches for threats on a tick that was cut off, whose predictions are too incomplete to use.
//!
//! First, the threats that were open on the last tick are all tested again. Then each watcher searches the trees within a small
//! budget. The watchers that run into a crowd without touching anything in it then share a large budget.

use core::ops::Range;

use crate::geometry::PredictionVector;
use crate::solve::Budget;
use crate::support::completeness::Completeness;
use crate::support::id::Id;
use crate::support::sort::sort_by_key;
use crate::world::pairs;
use crate::world::results::Collision;
use crate::world::search::{Scene, Sight};
use crate::world::store::{BodyRecord, BodyView};
use crate::world::timeline::Timeline;

/// The watchers share a budget of this many threats, and those in a crowd share this many tree nodes. It is some
/// milliseconds' work.
const SHARED_BUDGET: usize = 100_000;
/// However many watchers there are, each may list this many threats.
const LEAST_THREATS: usize = 8;
/// However many watchers there are, each may follow this many nodes on each level of a tree.
const LEAST_BREADTH: usize = 32;
/// This many piles are remembered, each by one of its bodies. A watcher that touches such a body needs no search.
const PILES: usize = 8;

/// What a search for threats has found.
#[derive(Default)]
pub struct Sightings<V: PredictionVector> {
    /// Each threat, as its watcher and a collision in which the watcher's body comes first. A threat may be listed more than once.
    pub threats: Vec<(Id, Collision<V>)>,
    /// Each watcher whose list of threats may be incomplete. If the doubt is about one body only, that body's id comes with it.
    pub doubts: Vec<(Id, Option<Id>)>,
}

pub(crate) fn threats<V: PredictionVector>(
    scene: &Scene<V>,
    watchers: &[Id],
    open: &dyn Fn(Id) -> Vec<Id>,
) -> Sightings<V> {
    let mut search = ThreatSearch {
        scene,
        timeline: Timeline::new(scene, None),
        budget: Budget::for_question(),
        most: (SHARED_BUDGET / watchers.len().max(1)).max(LEAST_THREATS),
        piles: Vec::new(),
        sightings: Sightings::default(),
    };
    let mut unsure = Vec::new();
    for &watcher in watchers {
        let first = search.sightings.threats.len();
        if !search.list_threats(watcher, open(watcher), 0..0, LEAST_BREADTH) {
            unsure.push((watcher, first..search.sightings.threats.len()));
        }
    }
    let breadth = SHARED_BUDGET / unsure.len().max(1);
    search.piles.clear();
    for (watcher, listed) in unsure {
        if breadth <= LEAST_BREADTH || !search.list_threats(watcher, open(watcher), listed, breadth)
        {
            search.sightings.doubts.push((watcher, None));
        }
    }
    search.sightings
}

/// The state of one tick's search for threats.
struct ThreatSearch<'a, V: PredictionVector> {
    scene: &'a Scene<V>,
    timeline: Timeline<'a, V>,
    budget: Budget,
    /// How many new threats each watcher may list.
    most: usize,
    /// One body from each of the piles that were found most recently.
    piles: Vec<BodyView<'a, V>>,
    sightings: Sightings<V>,
}

impl<'a, V: PredictionVector> ThreatSearch<'a, V> {
    /// The collision of a pair, if it comes within the first body's own horizon and both bodies last until then.
    fn test(&mut self, watcher: Id, pair @ [own, other]: [BodyView<V>; 2]) -> Option<Collision<V>> {
        if !own.pairs_with(other) {
            return None;
        }
        let found =
            pairs::impacts(pair, own.horizon, &mut self.budget).map(|mut hits| hits.next_back());
        let (impact, approach) = found
            .inspect_err(|_| self.sightings.doubts.push((watcher, Some(other.id))))
            .ok()??;
        let ids = [own.id, other.id];
        self.timeline
            .both_last(pair, impact.time)
            .then_some(Collision {
                ids,
                impact,
                approach,
            })
    }

    /// Lists the threats to one watcher. Returns `true` if the soonest threat is sure to be among them, or if the watcher is in a
    /// pile. `open` holds the bodies that were threats to it, and `listed` is the range of threats that an earlier search listed.
    fn list_threats(
        &mut self,
        watcher: Id,
        mut open: Vec<Id>,
        listed: Range<usize>,
        breadth: usize,
    ) -> bool {
        let (scene, bodies) = (self.scene, &self.scene.bodies);
        open.extend(
            self.sightings.threats[listed]
                .iter()
                .map(|(_, threat)| threat.ids[1]),
        );
        sort_by_key(&mut open, |&id| id);
        open.dedup();
        let open: Vec<_> = open
            .into_iter()
            .filter_map(|other| bodies.get(other))
            .collect();
        let (mut still_open, mut new, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        for own in bodies.covered_by(watcher) {
            still_open.extend(
                open.iter()
                    .filter_map(|&other| self.test(watcher, [own, other])),
            );
        }
        let is_now = |threat: &Collision<V>| threat.impact.time == 0.0;
        let was_touching = still_open.iter().any(is_now);

        let (mut completeness, mut is_in_pile) = (Completeness::Whole, false);
        for own in bodies.covered_by(watcher) {
            let touches = |other: &BodyView<V>| pairs::gap([own, *other]) <= 0.0;
            if let Some(pile) = self.piles.iter().copied().find(touches) {
                (completeness, is_in_pile) = (Completeness::CutOff, true);
                if !was_touching {
                    new.extend(self.test(watcher, [own, pile]));
                }
                continue;
            }
            // A near-miss margin plays no part in a threat.
            let record = &BodyRecord {
                margin: 0.0,
                ..*own
            };
            let near = scene.near(
                BodyView { record, ..own },
                Sight::Own,
                0.0,
                breadth,
                &mut slots,
            );
            let others = slots.iter().map(|&slot| bodies.view(slot));
            completeness |= near;
            if !near.is_whole() && others.clone().filter(touches).count() >= LEAST_THREATS {
                is_in_pile = true;
                self.piles.insert(0, own);
                self.piles.truncate(PILES);
            }
            new.extend(others.filter_map(|other| self.test(watcher, [own, other])));
        }

        let rank =
            |it: &Collision<V>| (it.impact.time.to_bits(), bodies.rank(it.ids[1]), it.ids[0]);
        sort_by_key(&mut new, |it| (it.ids[1], it.impact.time.to_bits()));
        new.dedup_by_key(|it| it.ids[1]);
        sort_by_key(&mut new, rank);
        // A search that is cut off finds different bodies on each tick, so without a limit the open threats would pile up.
        let room = self.most.saturating_sub(if completeness.is_whole() {
            0
        } else {
            open.len()
        });
        let is_soonest = |new: &Collision<V>| {
            still_open
                .iter()
                .all(|open| new.impact.time < open.impact.time)
        };
        let kept = room.max(new.first().is_some_and(is_soonest).into());
        let lists_all = completeness.is_whole() && new.len() <= kept;
        new.truncate(kept);
        new.append(&mut still_open);
        sort_by_key(&mut new, rank);
        // Nothing is sooner than an overlap.
        let is_sure = completeness.is_whole() || is_in_pile || new.first().is_some_and(is_now);
        if is_sure && !lists_all {
            self.sightings.doubts.push((watcher, None));
        }
        self.sightings
            .threats
            .extend(new.into_iter().map(|threat| (watcher, threat)));
        is_sure
    }
}

//! Picks a tick's threats out of its predictions, in one dimension.

use bevy_ecs::prelude::*;

use super::list::Threats;
use super::lookout::Lookout;
use super::search::search;
use super::tracking::ThreatTracker;
use crate::bodies::BodyStore;
use crate::buffers::HighWater;
use crate::components::PredictionKey;
use crate::geometry::PredictionVector;
use crate::narrow_phase::Budget;
use crate::pipeline::LatestTick;
use crate::predictions::{PredictedCollision, Predictions};
use crate::scene::Stops;

/// A time further than this share from a horizon cannot have been rounded across it.
const HORIZON_DOUBT: f32 = 1e-3;
/// The bodies of a collision are fetched this many collisions before it is read.
const AHEAD: usize = 8;

type Watchers<'w, 's> = Query<'w, 's, (Entity, Option<&'static PredictionKey>), With<Threats>>;

/// Which entities with [`Threats`] cover each body.
#[derive(Default)]
pub(super) struct Watched {
    /// By entity index: whether it has them itself, and whether it is among `by_ancestors`.
    flags: Vec<[bool; 2]>,
    /// A body and an ancestor, sorted by the body and then in the order of the ancestors.
    by_ancestors: Vec<[Entity; 2]>,
    high_water: HighWater,
}

impl Watched {
    fn fill<V: PredictionVector>(&mut self, watchers: &Watchers, bodies: &BodyStore<V>) {
        if self.high_water.has_ebbed(self.by_ancestors.len()) {
            self.by_ancestors = Vec::new();
        }
        let Self {
            flags,
            by_ancestors,
            ..
        } = self;
        flags.clear();
        flags.resize(bodies.entity_indices(), [false; 2]);
        by_ancestors.clear();
        let mut flag = |entity: Entity, kind: usize| {
            (flags.get_mut(entity.index_u32() as usize).into_iter())
                .for_each(|flags| flags[kind] = true);
        };
        watchers.iter().for_each(|(watcher, _)| {
            flag(watcher, 0);
            if !bodies.crafts.is_empty() {
                for member in bodies.crafts.members(watcher).skip(1) {
                    flag(member, 1);
                    by_ancestors.push([member, watcher]);
                }
            }
        });
        by_ancestors.sort_unstable();
        let shared = by_ancestors.chunk_by_mut(|one, other| one[0] == other[0]);
        for shared in shared.filter(|shared| shared.len() > 1) {
            let own_key = |watcher| watchers.get(watcher).ok()?.1;
            shared
                .sort_by_cached_key(|&[_, watcher]| bodies.key_of_host(watcher, own_key(watcher)));
        }
    }

    #[inline(always)]
    fn flags(&self, body: Entity) -> [bool; 2] {
        self.flags
            .get(body.index_u32() as usize)
            .copied()
            .unwrap_or_default()
    }

    /// Its ancestors come before the body itself.
    #[inline(always)]
    fn each_watcher(&self, body: Entity, mut visit: impl FnMut(Entity)) {
        let [by_itself, by_ancestor] = self.flags(body);
        if by_ancestor {
            let from = self
                .by_ancestors
                .partition_point(|&[member, _]| member < body);
            let own = self.by_ancestors[from..]
                .iter()
                .take_while(|[member, _]| *member == body);
            own.for_each(|&[_, watcher]| visit(watcher));
        }
        if by_itself {
            visit(body);
        }
    }
}

pub(super) fn sight_threats<V: PredictionVector>(
    watchers: Watchers,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    mut tracker: ResMut<ThreatTracker>,
    mut watched: Local<Watched>,
) {
    let bodies = &latest.bodies;
    tracker.begin_dimension::<V>();
    let mut lookout = Lookout {
        latest: &latest,
        tracker: tracker.into_inner(),
        stops: Stops::new(&latest, None),
        budget: Budget::default(),
    };
    if latest.is_cut_off {
        let has_body = |&watcher: &Entity| bodies.covered_by(watcher).next().is_some();
        let hosts = watchers.iter().map(|(watcher, _)| watcher).filter(has_body);
        search(&mut lookout, hosts.collect());
    } else if !predictions.collisions().is_empty() {
        watched.fill(&watchers, bodies);
        read(&mut lookout, predictions.collisions(), &watched);
    }
}

fn read<V: PredictionVector>(
    lookout: &mut Lookout<V>,
    hits: &[PredictedCollision<V>],
    watched: &Watched,
) {
    let bodies = &lookout.latest.bodies;
    let is_watched = |&body: &Entity| watched.flags(body) != [false; 2];
    for (hit, coming) in hits.iter().zip(AHEAD..) {
        let coming = hits.get(coming).into_iter().flat_map(|hit| [hit.a, hit.b]);
        coming
            .filter(is_watched)
            .for_each(|body| bodies.prefetch_entity(body));
        for (own, other, impact) in [
            (hit.a, hit.b, hit.impact),
            (hit.b, hit.a, hit.impact.reversed()),
        ] {
            let Some(body) = Some(own).filter(is_watched).and_then(|own| bodies.get(own)) else {
                continue;
            };
            let is_in_time = impact.time < body.horizon * (1.0 - HORIZON_DOUBT)
                || (impact.time * (1.0 - HORIZON_DOUBT) <= body.horizon
                    && bodies
                        .get(other)
                        .is_some_and(|other| lookout.test(body, other).is_some()));
            if is_in_time {
                let threat = lookout.threat([own, other], impact, hit.approach.clearance);
                watched.each_watcher(own, |watcher| lookout.tracker.note(watcher, threat));
            }
        }
    }
}

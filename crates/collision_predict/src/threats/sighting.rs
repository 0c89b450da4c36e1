//! Picks a tick's threats out of its predictions, in one dimension. A *watcher* is an entity that has [`Threats`].

use bevy_ecs::prelude::*;
use collision_predict_core::{
    geometry::{Impact, PredictionVector},
    support::{completeness::Completeness, id::Id, sort::sort_by_key},
    world::{BodyStore, Collision},
};

use super::list::{Threat, Threats};
use super::tracking::ThreatTracker;
use crate::components::PredictionKey;
use crate::ids::{entity_of, id_of};
use crate::latest::LatestTick;
use crate::predictions::{PredictedCollision, Predictions};

/// A time of impact that differs from a horizon by more than this fraction cannot have been rounded across the horizon.
const HORIZON_DOUBT: f32 = 1e-3;
/// The bodies of a collision are prefetched this many collisions before they are read.
const PREFETCH_DISTANCE: usize = 8;

type Watchers<'w, 's> = Query<'w, 's, (Entity, Option<&'static PredictionKey>), With<Threats>>;

/// Which entities with [`Threats`] cover each body.
#[derive(Default)]
pub(super) struct Coverage {
    /// By entity index: whether the entity is itself a watcher, and whether it is a body in `by_ancestors`.
    flags: Vec<[bool; 2]>,
    /// Pairs of a body and an ancestor that watches it, sorted by the body and then by the ancestor's key.
    by_ancestors: Vec<[Entity; 2]>,
}

impl Coverage {
    fn fill<V: PredictionVector>(&mut self, watchers: &Watchers, bodies: &BodyStore<V>) {
        let Self {
            flags,
            by_ancestors,
        } = self;
        by_ancestors.shrink_to(4 * by_ancestors.len());
        flags.clear();
        flags.resize(bodies.id_indices(), [false; 2]);
        by_ancestors.clear();
        let mut flag = |entity: Entity, kind: usize| {
            (flags.get_mut(entity.index_u32() as usize).into_iter())
                .for_each(|flags| flags[kind] = true);
        };
        watchers.iter().for_each(|(watcher, _)| {
            flag(watcher, 0);
            if !bodies.crafts.is_empty() {
                for member in bodies.crafts.members(id_of(watcher)).skip(1).map(entity_of) {
                    flag(member, 1);
                    by_ancestors.push([member, watcher]);
                }
            }
        });
        radsort::sort_by_key(by_ancestors, |[member, _]| member.to_bits());
        let shared = by_ancestors.chunk_by_mut(|one, other| one[0] == other[0]);
        for shared in shared.filter(|shared| shared.len() > 1) {
            let own_key = |watcher| Some(watchers.get(watcher).ok()?.1?.0);
            sort_by_key(shared, |&[_, watcher]| {
                (
                    bodies.key_of_host(id_of(watcher), own_key(watcher)),
                    watcher,
                )
            });
        }
    }

    #[inline(always)]
    fn flags(&self, body: Entity) -> [bool; 2] {
        self.flags
            .get(body.index_u32() as usize)
            .copied()
            .unwrap_or_default()
    }

    /// Visits each watcher of a `body`: first its ancestors, and then the body itself.
    #[inline(always)]
    fn each_watcher(&self, body: Entity, mut visit: impl FnMut(Entity)) {
        let [by_itself, by_ancestor] = self.flags(body);
        if by_ancestor {
            let from = self
                .by_ancestors
                .partition_point(|&[member, _]| member.to_bits() < body.to_bits());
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

/// Gives the tracker this tick's threats in one dimension.
pub(super) fn sight_threats<V: PredictionVector>(
    watchers: Watchers,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    mut tracker: ResMut<ThreatTracker>,
    mut coverage: Local<Coverage>,
    lists: Query<&Threats>,
) {
    let first = tracker.begin_dimension::<V>();
    let completeness = latest.predictor.results().completeness;
    if completeness == Completeness::CutOff {
        search(&watchers, &latest, &mut tracker);
    } else if !predictions.collisions().is_empty() {
        coverage.fill(&watchers, latest.bodies());
        read(predictions.collisions(), &coverage, &latest, &mut tracker);
    }
    if completeness == Completeness::Unresolved {
        note_doubts(&watchers, &latest, &mut tracker);
    }
    if lists.iter().any(|list| list.ignored_layers != 0) {
        tracker.retain_noted(first, |watcher, threat| {
            let found = lists
                .get(watcher)
                .ok()
                .zip(latest.bodies().get(id_of(threat.other)));
            found.is_some_and(|(list, other)| other.filter.memberships & !list.ignored_layers != 0)
        });
    }
}

/// Picks the threats out of a tick's predictions. Each watcher sees only as far as its own horizon.
fn read<V: PredictionVector>(
    hits: &[PredictedCollision<V>],
    coverage: &Coverage,
    latest: &LatestTick<V>,
    tracker: &mut ThreatTracker,
) {
    let bodies = latest.bodies();
    let is_watched = |&body: &Entity| coverage.flags(body) != [false; 2];
    for (hit, coming) in hits.iter().zip(PREFETCH_DISTANCE..) {
        let coming = hits.get(coming).into_iter().flat_map(|hit| [hit.a, hit.b]);
        coming
            .filter(is_watched)
            .for_each(|body| bodies.prefetch_by_id(id_of(body)));
        for (pair @ [own, _], impact) in [
            ([hit.a, hit.b], hit.impact),
            ([hit.b, hit.a], hit.impact.reversed()),
        ] {
            let Some(body) = Some(own)
                .filter(is_watched)
                .and_then(|own| bodies.get(id_of(own)))
            else {
                continue;
            };
            // Near the horizon, the pair is tested again. If that takes too much work, it counts as a threat.
            let is_in_time = impact.time < body.horizon * (1.0 - HORIZON_DOUBT)
                || (impact.time * (1.0 - HORIZON_DOUBT) <= body.horizon
                    && latest.questions().sees_hit(pair.map(id_of)) != Ok(false));
            if is_in_time {
                let threat = threat(pair, impact, hit.approach.clearance, bodies);
                coverage.each_watcher(own, |watcher| tracker.note(watcher, threat));
            }
        }
    }
}

/// Searches separately for the threats of each watcher, since any prediction may be missing from a tick that was cut off.
fn search<V: PredictionVector>(
    watchers: &Watchers,
    latest: &LatestTick<V>,
    tracker: &mut ThreatTracker,
) {
    let watchers = watchers
        .iter()
        .map(|(watcher, _)| watcher)
        .filter(|&watcher| latest.covers_any(watcher));
    let open = |watcher: Id| tracker.open_to(entity_of(watcher)).map(id_of).collect();
    let found = latest
        .questions()
        .threats(&watchers.map(id_of).collect::<Vec<_>>(), &open);
    for (
        watcher,
        Collision {
            ids,
            impact,
            approach,
        },
    ) in found.threats
    {
        let threat = threat(
            ids.map(entity_of),
            impact,
            approach.clearance,
            latest.bodies(),
        );
        tracker.note(entity_of(watcher), threat);
    }
    for (watcher, other) in found.doubts {
        tracker.doubt(entity_of(watcher), other.map(entity_of));
    }
}

/// Notes the watchers that have a pair which took too much work, and the open threats among those pairs.
fn note_doubts<V: PredictionVector>(
    watchers: &Watchers,
    latest: &LatestTick<V>,
    tracker: &mut ThreatTracker,
) {
    let (bodies, results) = (latest.bodies(), latest.predictor.results());
    for (watcher, _) in watchers {
        let is_unresolved = |other: &Option<Entity>| {
            bodies
                .covered_by(id_of(watcher))
                .any(|own| results.is_unresolved(own.id, other.map(id_of)))
        };
        let others = tracker.open_to(watcher).map(Some).chain([None]);
        for other in others.filter(is_unresolved).collect::<Vec<_>>() {
            tracker.doubt(watcher, other);
        }
    }
}

fn threat<V: PredictionVector>(
    [own, other]: [Entity; 2],
    impact: Impact<V>,
    clearance: f32,
    bodies: &BodyStore<V>,
) -> Threat {
    let (plane, contacts_before) = (
        bodies.settings.plane,
        bodies.contacts_before([own, other].map(id_of), impact.time),
    );
    Threat {
        contacts_before,
        ..Threat::new(other, own, impact.time, clearance, impact.closing_speed)
    }
    .with_contact(plane.lift(impact.point), plane.lift(impact.normal))
}

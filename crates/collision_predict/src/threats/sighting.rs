//! Picks a tick's threats out of its predictions, in one dimension.

use bevy_ecs::prelude::*;

use super::list::Threats;
use super::lookout::Lookout;
use super::search::search;
use super::tracking::ThreatTracker;
use crate::bodies::OrderKey;
use crate::components::PredictionKey;
use crate::geometry::PredictionVector;
use crate::narrow_phase::Budget;
use crate::pipeline::LatestTick;
use crate::predictions::Predictions;
use crate::scene::Stops;

/// A time further than this share from a horizon cannot have been rounded across it.
const HORIZON_DOUBT: f32 = 1e-3;

/// An entity with [`Threats`], and the slot of one of the bodies that it covers. They sort by body, and
/// then with ancestors before the body itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Watched {
    slot: usize,
    is_watcher: bool,
    key: OrderKey,
    watcher: Entity,
}

pub(super) fn sight_threats<V: PredictionVector>(
    watchers: Query<(Entity, Option<&PredictionKey>), With<Threats>>,
    lists: Query<&'static mut Threats>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    tracker: ResMut<ThreatTracker>,
    mut watched: Local<Vec<Watched>>,
) {
    let bodies = &latest.bodies;
    let mut lookout = Lookout {
        latest: &latest,
        tracker: tracker.into_inner(),
        lists,
        stops: Stops::new(&latest, None),
        budget: Budget::default(),
    };
    let mut hosts = Vec::new();
    watched.clear();
    for (watcher, key) in watchers.iter().take_while(|_| bodies.len() > 0) {
        let (key, before) = (bodies.key_of_host(watcher, key), watched.len());
        watched.extend(bodies.crafts.members(watcher).filter_map(|member| {
            Some(Watched {
                slot: bodies.slot(member)?,
                is_watcher: member == watcher,
                key,
                watcher,
            })
        }));
        if watched.len() > before {
            let is_body = |other| bodies.slot(other).is_some();
            lookout.tracker.note_present(watcher, is_body);
            hosts.extend(latest.is_cut_off.then_some((watcher, key)));
        }
    }
    let wanted = 2 * watched.len();
    watched.shrink_to(wanted);

    if latest.is_cut_off {
        search(&mut lookout, &hosts);
    } else if !watched.is_empty() {
        watched.sort_unstable();
        read(&mut lookout, &predictions, &watched);
    }
}

fn read<V: PredictionVector>(
    lookout: &mut Lookout<V>,
    predictions: &Predictions<V>,
    watched: &[Watched],
) {
    let bodies = &lookout.latest.bodies;
    for hit in predictions.collisions() {
        for (own, other, impact) in [
            (hit.a, hit.b, hit.impact),
            (hit.b, hit.a, hit.impact.reversed()),
        ] {
            let Some((slot, other)) = bodies.slot(own).zip(bodies.get(other)) else {
                continue;
            };
            let own = bodies.view(slot as u32);
            let from = watched.partition_point(|by| by.slot < slot);
            for by in watched[from..].iter().take_while(|by| by.slot == slot) {
                let is_in_time = impact.time < own.horizon * (1.0 - HORIZON_DOUBT)
                    || (impact.time * (1.0 - HORIZON_DOUBT) <= own.horizon
                        && lookout.test(own, other).is_some());
                if is_in_time {
                    let threat = lookout.threat(&own, &other, impact, hit.approach.clearance);
                    lookout.note(by.watcher, by.key, threat);
                }
            }
        }
    }
}

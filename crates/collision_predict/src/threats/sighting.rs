//! Finds the threats of one tick, in one dimension.

use bevy_ecs::{entity::EntityHashMap, prelude::*};

use super::list::{Threat, Threats};
use super::tracking::{Sighting, ThreatTracker};
use crate::bodies::{BodyRecord, OrderKey};
use crate::components::PredictionKey;
use crate::geometry::{Impact, PredictionVector};
use crate::narrow_phase;
use crate::pipeline::LatestTick;
use crate::predictions::Predictions;

/// A time further than this share from a horizon cannot have been rounded across it.
const HORIZON_DOUBT: f32 = 1e-3;
/// On a truncated tick, the watched bodies share this many threats and this many nodes of the tree...
const SHARED_BUDGET: usize = 100_000;
/// ...but each may have this many of them.
const LEAST_THREATS: usize = 8;
const LEAST_BREADTH: usize = 32;
/// How many piles are remembered, by one body each, so that the rest of a pile needs no search.
const PILES: usize = 8;

/// An entity with [`Threats`], and one of the bodies that it covers. They sort by body, and then with
/// ancestors before the body itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Watched {
    body: Entity,
    is_watcher: bool,
    key: OrderKey,
    watcher: Entity,
}

pub(super) fn sight_threats<V: PredictionVector>(
    watchers: Query<(Entity, Option<&PredictionKey>), With<Threats>>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    mut tracker: ResMut<ThreatTracker>,
    mut watched: Local<Vec<Watched>>,
) {
    let bodies = &latest.bodies;
    watched.clear();
    if bodies.len() > 0 {
        for (watcher, key) in &watchers {
            let key = bodies.key_of_host(watcher, key);
            watched.extend(bodies.covered_by(watcher).map(|own| Watched {
                body: own.entity,
                is_watcher: own.entity == watcher,
                key,
                watcher,
            }));
        }
        watched.sort_unstable();
        tracker.note_present(|watcher, other| {
            bodies.get(other).is_some() && bodies.covered_by(watcher).next().is_some()
        });
    }
    let wanted = 2 * watched.len();
    watched.shrink_to(wanted);

    let lookout = Lookout {
        latest: &latest,
        watched: &watched,
    };
    if predictions.is_truncated() {
        lookout.search(&mut tracker);
    } else {
        lookout.read(&predictions, &mut tracker.sighted);
    }
}

struct Lookout<'a, V: PredictionVector> {
    latest: &'a LatestTick<V>,
    watched: &'a [Watched],
}

impl<V: PredictionVector> Lookout<'_, V> {
    /// Picks out the collisions that concern a watched body.
    fn read(&self, predictions: &Predictions<V>, sighted: &mut Vec<Sighting>) {
        let bodies = &self.latest.bodies;
        for hit in predictions.collisions() {
            for (own, other, impact) in [
                (hit.a, hit.b, hit.impact),
                (hit.b, hit.a, hit.impact.reversed()),
            ] {
                let mut watchers = self.watchers_of(own).peekable();
                let Some((own, other)) = watchers
                    .peek()
                    .and_then(|_| bodies.get(own).zip(bodies.get(other)))
                else {
                    continue;
                };
                let is_in_time = impact.time < own.horizon * (1.0 - HORIZON_DOUBT)
                    || (impact.time * (1.0 - HORIZON_DOUBT) <= own.horizon
                        && self.impact(own, other).is_some());
                if is_in_time {
                    let clearance = hit.approach.clearance;
                    sighted.extend(watchers.map(|by| self.sighting(by, other, impact, clearance)));
                }
            }
        }
    }

    /// A truncated tick's predictions are no guide, so each watched body looks for itself. Open threats
    /// are all tested. Of the rest, each body takes its share of the soonest, and in a crowd any will do.
    fn search(&self, tracker: &mut ThreatTracker) {
        let (bodies, first) = (&self.latest.bodies, tracker.sighted.len());
        let mut sighted = core::mem::take(&mut tracker.sighted);
        for (watcher, other) in tracker.open_pairs() {
            let Some(other) = bodies.get(other) else {
                continue;
            };
            for own in bodies.covered_by(watcher) {
                let by = self
                    .watchers_of(own.entity)
                    .filter(|by| by.watcher == watcher);
                sighted.extend(by.filter_map(|by| self.test(by, own, other)));
            }
        }

        // For each watcher: how many threats it has already, and how many of those are overlaps.
        let mut known = EntityHashMap::<[usize; 2]>::default();
        for sighting in &sighted[first..] {
            let [threats, overlaps] = known.entry(sighting.watcher).or_default();
            *threats += 1;
            *overlaps += usize::from(sighting.threat.time == 0.0);
        }

        let share = SHARED_BUDGET / self.watched.len().max(1);
        let most = share.max(LEAST_THREATS);
        let (mut piles, mut slots, mut found) =
            (Vec::<&BodyRecord<V>>::new(), Vec::new(), Vec::new());
        for by in self.watched {
            let [threats, overlaps] = known.get(&by.watcher).copied().unwrap_or_default();
            // Nothing is sooner than an overlap.
            let Some(own) = bodies.get(by.body).filter(|_| overlaps < most) else {
                continue;
            };
            let is_in = |pile: &&&BodyRecord<V>| {
                own.filter.admits(pile.filter) && narrow_phase::gap(own, pile) <= 0.0
            };
            if let Some(pile) = piles.iter().find(is_in) {
                sighted.extend(self.test(by, own, pile));
                continue;
            }
            let flow = self.latest.broad_phase.query(
                &own.proxy(),
                0.0,
                share.max(LEAST_BREADTH),
                &mut slots,
            );
            if flow.is_break() {
                piles.insert(0, own);
                piles.truncate(PILES);
            }
            found.extend(
                slots
                    .iter()
                    .filter_map(|&slot| self.test(by, own, &bodies.records()[slot as usize])),
            );
            found.sort_unstable_by_key(Sighting::rank);
            // A search that broke off finds others each time, which must not add up.
            let taken = if flow.is_break() { threats } else { 0 };
            sighted.extend(found.drain(..).take(most.saturating_sub(taken)));
        }
        sighted[first..].sort_unstable_by_key(Sighting::rank);
        tracker.sighted = sighted;
    }

    fn watchers_of(&self, body: Entity) -> impl Iterator<Item = &Watched> {
        let from = self.watched.partition_point(|watched| watched.body < body);
        self.watched[from..]
            .iter()
            .take_while(move |watched| watched.body == body)
    }

    /// Within the horizon of `own` alone.
    fn impact(&self, own: &BodyRecord<V>, other: &BodyRecord<V>) -> Option<Impact<V>> {
        narrow_phase::impact(own, other, own.horizon, self.latest.settings.touching)
    }

    fn test(&self, by: &Watched, own: &BodyRecord<V>, other: &BodyRecord<V>) -> Option<Sighting> {
        let impact = self
            .impact(own, other)
            .filter(|_| own.filter.admits(other.filter))?;
        Some(self.sighting(
            by,
            other,
            impact,
            narrow_phase::approach(own, other).clearance,
        ))
    }

    fn sighting(
        &self,
        by: &Watched,
        other: &BodyRecord<V>,
        impact: Impact<V>,
        clearance: f32,
    ) -> Sighting {
        let plane = self.latest.settings.plane;
        Sighting {
            watcher: by.watcher,
            keys: [by.key, self.latest.bodies.key(other.entity)],
            threat: Threat {
                point: plane.lift(impact.point),
                direction: plane.lift(impact.normal),
                ..Threat::new(
                    other.entity,
                    by.body,
                    impact.time,
                    clearance,
                    impact.closing_speed,
                )
            },
        }
    }
}

//! Fills in [`Threats`], and pairs every start with one end.

use bevy_ecs::{entity::EntityHashMap, entity_disabling::Disabled, prelude::*, query::Allow};
use bevy_platform::collections::HashMap;
use bevy_time::Time;

use super::events::{ThreatEndReason, ThreatEnded, ThreatStarted};
use super::list::{Threat, Threats};
use crate::geometry::PredictionVector;
use crate::narrow_phase;
use crate::pipeline::LatestTick;
use crate::predictions::Predictions;
use crate::warnings::EntityWarnings;

/// The threats that have started and not ended. They are kept here, since an end is owed even
/// when the component is gone.
#[derive(Resource, Default)]
pub(super) struct ThreatTracker {
    /// By the watching entity and the other.
    open: HashMap<(Entity, Entity), OpenThreat>,
    /// This tick's threats, each with the entity that watches for it.
    sighted: Vec<(Entity, Threat)>,
    truncated: bool,
}

#[derive(Default)]
struct OpenThreat {
    /// Whether both sides are still bodies in this tick.
    present: bool,
    seen: bool,
    seconds_absent: f64,
}

/// Picks out one dimension's collisions that concern an entity with [`Threats`].
pub(super) fn sight_threats<V: PredictionVector>(
    watchers: Query<Entity, With<Threats>>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    mut tracker: ResMut<ThreatTracker>,
    mut watched: Local<EntityHashMap<Watchers>>,
) {
    let (bodies, touching) = (&latest.bodies, latest.settings.touching);
    let ThreatTracker {
        open,
        sighted,
        truncated,
    } = &mut *tracker;
    *truncated |= predictions.is_truncated();
    for (&(watcher, other), open_threat) in open {
        open_threat.present |=
            bodies.get(other).is_some() && bodies.covered_by(watcher).next().is_some();
    }

    watched.clear();
    for watcher in &watchers {
        for own in bodies.covered_by(watcher) {
            let entry = watched.entry(own.entity).or_insert(Watchers {
                by: [None; 2],
                horizon: own.horizon,
            });
            entry.by[usize::from(own.entity == watcher)] = Some(watcher);
        }
    }
    for hit in predictions.collisions() {
        for (own, other) in [(hit.a, hit.b), (hit.b, hit.a)] {
            let Some(&Watchers { by, horizon }) = watched.get(&own) else {
                continue;
            };
            // A time that has rounded onto the horizon may be on either side of it.
            let exactly =
                || narrow_phase::impact(bodies.get(own)?, bodies.get(other)?, horizon, touching);
            let time = hit.impact.time;
            if time < horizon * 0.999 || (time * 0.999 <= horizon && exactly().is_some()) {
                let threat = Threat::new(
                    other,
                    own,
                    time,
                    hit.approach.clearance,
                    hit.impact.closing_speed,
                );
                sighted.extend(by.into_iter().flatten().map(|watcher| (watcher, threat)));
            }
        }
    }
}

/// Who watches one body: its craft, itself, or both.
#[derive(Clone, Copy)]
pub(super) struct Watchers {
    by: [Option<Entity>; 2],
    horizon: f32,
}

pub(super) fn threats_are_in_use(
    lists: Query<(), (With<Threats>, Allow<Disabled>)>,
    tracker: Res<ThreatTracker>,
) -> bool {
    !(lists.is_empty() && tracker.open.is_empty())
}

pub(super) fn update_threats(
    mut commands: Commands,
    mut lists: Query<(Entity, &mut Threats), Allow<Disabled>>,
    enabled: Query<(), With<Threats>>,
    mut tracker: ResMut<ThreatTracker>,
    time: Option<Res<Time>>,
    mut warnings: Local<EntityWarnings>,
) {
    for (entity, mut threats) in &mut lists {
        if !threats.is_empty() {
            threats.list.clear();
        }
        if threats.hold < 0.0 || threats.hold.is_nan() {
            warnings.report(
                entity,
                format_args!(
                    "has a Threats hold of {}, which counts as zero",
                    threats.hold
                ),
            );
        }
    }
    warnings.end_tick();

    let ThreatTracker {
        open,
        sighted,
        truncated,
    } = &mut *tracker;
    // Each dimension is in order already, which leaves little to do.
    sighted.sort_by_key(|(_, threat)| threat.time.to_bits());
    let mut starts = Vec::new();
    for (watcher, threat) in sighted.drain(..) {
        let open_threat = open.entry((watcher, threat.other)).or_insert_with(|| {
            starts.push(ThreatStarted::new(watcher, threat));
            OpenThreat::default()
        });
        // Sightings come soonest first, so the first of each other body is the one to list.
        if !open_threat.seen
            && let Ok((_, mut threats)) = lists.get_mut(watcher)
        {
            threats.list.push(threat);
        }
        *open_threat = OpenThreat {
            present: true,
            seen: true,
            seconds_absent: 0.0,
        };
    }

    // Without a clock no hold could ever run out.
    let elapsed = time.map_or(f64::INFINITY, |time| time.delta_secs_f64());
    let truncated = core::mem::take(truncated);
    let mut ends = Vec::new();
    open.retain(|&(watcher, other), open_threat| {
        let (present, seen) = (
            core::mem::take(&mut open_threat.present),
            core::mem::take(&mut open_threat.seen),
        );
        let reason = if seen {
            return true;
        } else if !present || !enabled.contains(watcher) {
            ThreatEndReason::Gone
        } else if truncated {
            return true;
        } else {
            open_threat.seconds_absent += elapsed;
            if lists
                .get(watcher)
                .is_ok_and(|(_, threats)| open_threat.seconds_absent < threats.hold.into())
            {
                return true;
            }
            ThreatEndReason::Cleared
        };
        ends.push(ThreatEnded::new(watcher, other, reason));
        false
    });

    ends.sort_unstable_by_key(|end| (end.entity, end.other));
    ends.into_iter().for_each(|end| commands.trigger(end));
    starts.into_iter().for_each(|start| commands.trigger(start));
}

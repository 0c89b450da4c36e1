//! Fills in [`Threats`], and pairs every start with one end.

use bevy_ecs::{entity::EntityHashMap, entity_disabling::Disabled, prelude::*, query::Allow};
use bevy_platform::collections::HashMap;
use bevy_time::Time;

use crate::{
    PredictionVector, Predictions, Threat, ThreatEndReason, ThreatEnded, ThreatStarted, Threats,
    bodies::Bodies, checked_settings::CheckedSettings, warnings::EntityWarnings,
};

/// The threats that have started and not ended. They are kept here, since an end is owed even
/// when the component is gone.
#[derive(Resource, Default)]
pub(crate) struct Alarms {
    /// By the watching entity and the other.
    open: HashMap<(Entity, Entity), Alarm>,
    /// This tick's threats, each with the entity that watches for it.
    sighted: Vec<(Entity, Threat)>,
    truncated: bool,
}

#[derive(Default)]
struct Alarm {
    /// Whether both sides are still bodies in this tick.
    present: bool,
    seen: bool,
    seconds_absent: f64,
}

/// Picks out one dimension's collisions that concern an entity with [`Threats`].
pub(crate) fn sight_threats<V: PredictionVector>(
    watchers: Query<Entity, With<Threats>>,
    bodies: Res<Bodies<V>>,
    predictions: Res<Predictions<V>>,
    settings: Res<CheckedSettings>,
    mut alarms: ResMut<Alarms>,
    mut watched: Local<EntityHashMap<Watch>>,
) {
    let Alarms {
        open,
        sighted,
        truncated,
    } = &mut *alarms;
    *truncated |= predictions.is_truncated();
    for (&(watcher, other), alarm) in open {
        alarm.present |= bodies.get(other).is_some() && bodies.covered_by(watcher).next().is_some();
    }

    watched.clear();
    for watcher in &watchers {
        for own in bodies.covered_by(watcher) {
            let watch = watched.entry(own.entity()).or_insert(Watch {
                by: [None; 2],
                horizon: own.horizon,
            });
            watch.by[usize::from(own.entity() == watcher)] = Some(watcher);
        }
    }
    for hit in predictions.collisions() {
        for (own, other) in [(hit.a, hit.b), (hit.b, hit.a)] {
            let Some(&Watch { by, horizon }) = watched.get(&own) else {
                continue;
            };
            // A time that has rounded onto the horizon may be on either side of it.
            let exactly = || {
                settings.touching.first_impact(
                    bodies.get(own)?.body,
                    bodies.get(other)?.body,
                    horizon,
                )
            };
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
pub(crate) struct Watch {
    by: [Option<Entity>; 2],
    horizon: f32,
}

pub(crate) fn threats_are_in_use(
    lists: Query<(), (With<Threats>, Allow<Disabled>)>,
    alarms: Res<Alarms>,
) -> bool {
    !(lists.is_empty() && alarms.open.is_empty())
}

pub(crate) fn update_threats(
    mut commands: Commands,
    mut lists: Query<(Entity, &mut Threats), Allow<Disabled>>,
    enabled: Query<(), With<Threats>>,
    mut alarms: ResMut<Alarms>,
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

    let Alarms {
        open,
        sighted,
        truncated,
    } = &mut *alarms;
    // Each dimension is in order already, which leaves little to do.
    sighted.sort_by_key(|(_, threat)| threat.time.to_bits());
    let mut starts = Vec::new();
    for (watcher, threat) in sighted.drain(..) {
        let alarm = open.entry((watcher, threat.other)).or_insert_with(|| {
            starts.push(ThreatStarted::new(watcher, threat));
            Alarm::default()
        });
        // Sightings come soonest first, so the first of each other body is the one to list.
        if !alarm.seen
            && let Ok((_, mut threats)) = lists.get_mut(watcher)
        {
            threats.list.push(threat);
        }
        *alarm = Alarm {
            present: true,
            seen: true,
            seconds_absent: 0.0,
        };
    }

    // Without a clock no hold could ever run out.
    let elapsed = time.map_or(f64::INFINITY, |time| time.delta_secs_f64());
    let truncated = core::mem::take(truncated);
    let mut ends = Vec::new();
    open.retain(|&(watcher, other), alarm| {
        let (present, seen) = (
            core::mem::take(&mut alarm.present),
            core::mem::take(&mut alarm.seen),
        );
        let reason = if seen {
            return true;
        } else if !present || !enabled.contains(watcher) {
            ThreatEndReason::Gone
        } else if truncated {
            return true;
        } else {
            alarm.seconds_absent += elapsed;
            if lists
                .get(watcher)
                .is_ok_and(|(_, threats)| alarm.seconds_absent < threats.hold.into())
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

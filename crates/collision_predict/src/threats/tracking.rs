//! Fills in [`Threats`], and pairs every start with one end.

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
    system::SystemState,
};
use bevy_platform::collections::HashMap;
use bevy_time::Time;

use super::events::{ThreatEndReason, ThreatEnded, ThreatStarted};
use super::list::{Threat, Threats};
use crate::bodies::OrderKey;
use crate::buffers::HighWater;
use crate::disabled::EvenDisabled;
use crate::schedule::trigger_all;
use crate::warnings::Warnings;

/// The threats that have started and not ended. They are kept here, since an end is owed even
/// when the component is gone.
#[derive(Resource, Default)]
pub(super) struct ThreatTracker {
    /// By the watching entity and the other.
    open: HashMap<(Entity, Entity), OpenThreat>,
    /// This tick's threats, in order within each dimension.
    pub sighted: Vec<Sighting>,
    high_water: HighWater,
}

#[derive(Clone, Default)]
struct OpenThreat {
    /// Of the watcher and the other, which may be gone by the end.
    keys: [OrderKey; 2],
    /// Whether both sides are still bodies in this tick.
    present: bool,
    seen: bool,
    seconds_absent: f64,
}

/// A threat, and an entity that watches for it.
pub(super) struct Sighting {
    pub watcher: Entity,
    /// Of the watcher and the other.
    pub keys: [OrderKey; 2],
    pub threat: Threat,
}

impl Sighting {
    pub fn rank(&self) -> (u32, [OrderKey; 2], [u32; 3]) {
        let entities = [self.watcher, self.threat.other, self.threat.own];
        (
            self.threat.time.to_bits(),
            self.keys,
            entities.map(Entity::index_u32),
        )
    }
}

impl ThreatTracker {
    /// Each watcher with each other body, in no particular order.
    pub fn open_pairs(&self) -> impl Iterator<Item = (Entity, Entity)> {
        self.open.keys().copied()
    }

    pub fn note_present(&mut self, are_bodies: impl Fn(Entity, Entity) -> bool) {
        for (&(watcher, other), open) in &mut self.open {
            open.present = open.present || are_bodies(watcher, other);
        }
    }
}

pub(super) fn threats_are_in_use(
    lists: EvenDisabled<(), With<Threats>>,
    tracker: Res<ThreatTracker>,
) -> bool {
    !(lists.is_empty() && tracker.open.is_empty())
}

pub(super) fn update_threats(
    mut commands: Commands,
    mut lists: EvenDisabled<(Entity, &mut Threats)>,
    enabled: Query<(), With<Threats>>,
    mut tracker: ResMut<ThreatTracker>,
    time: Option<Res<Time>>,
    mut warnings: Local<Warnings>,
) {
    for (entity, mut threats) in lists.iter_mut() {
        // A list keeps room for twice its last length, so it neither grows on every tick nor stays long.
        let wanted = 2 * threats.len().max(2);
        if !threats.is_empty() {
            threats.list.clear();
        }
        threats.bypass_change_detection().list.shrink_to(wanted);
        if threats.hold < 0.0 || threats.hold.is_nan() {
            let fault = format_args!(
                "has a Threats hold of {}, which counts as zero",
                threats.hold
            );
            warnings.report(entity, "hold", fault);
        }
    }
    warnings.end_tick();

    let ThreatTracker {
        open,
        sighted,
        high_water,
    } = &mut *tracker;
    // Each dimension is in order already, which leaves little to do.
    sighted.sort_by_key(|sighting| sighting.threat.time.to_bits());
    let mut starts = Vec::new();
    for Sighting {
        watcher,
        keys,
        threat,
    } in sighted.drain(..)
    {
        let open = open.entry((watcher, threat.other)).or_insert_with(|| {
            starts.push(ThreatStarted::new(watcher, threat));
            OpenThreat::default()
        });
        // Sightings come soonest first, so the first of each other body is the one to list.
        if !open.seen
            && let Ok((_, mut threats)) = lists.get_mut(watcher)
        {
            threats.list.push(threat);
        }
        *open = OpenThreat {
            keys,
            present: true,
            seen: true,
            seconds_absent: 0.0,
        };
    }

    // Without a clock no hold could ever run out.
    let elapsed = time.map_or(f64::INFINITY, |time| time.delta_secs_f64());
    let mut ends = Vec::new();
    open.retain(|&(watcher, other), open| {
        let (present, seen) = (
            core::mem::take(&mut open.present),
            core::mem::take(&mut open.seen),
        );
        let reason = if seen {
            return true;
        } else if !present || !enabled.contains(watcher) {
            ThreatEndReason::Gone
        } else {
            open.seconds_absent += elapsed;
            let is_held = |(_, threats): (_, &Threats)| open.seconds_absent < threats.hold.into();
            if lists.get(watcher).is_ok_and(is_held) {
                return true;
            }
            ThreatEndReason::Cleared
        };
        ends.push((open.keys, ThreatEnded::new(watcher, other, reason)));
        false
    });
    if high_water.has_ebbed(open.len()) {
        open.shrink_to_fit();
        sighted.shrink_to_fit();
    }

    ends.sort_unstable_by_key(|(keys, end)| (keys[0], end.entity, keys[1], end.other));
    trigger_all(
        &mut commands,
        ends.into_iter().map(|(_, end)| end).collect(),
    );
    trigger_all(&mut commands, starts);
}

/// The open threats and the lists, for a snapshot.
#[derive(Clone, Default)]
pub(crate) struct SavedThreats {
    open: Vec<((Entity, Entity), OpenThreat)>,
    lists: Vec<(Entity, Threat)>,
}

impl SavedThreats {
    pub fn take(world: &World) -> Self {
        let Some(tracker) = world.get_resource::<ThreatTracker>() else {
            return Self::default();
        };
        // Whatever is in a list is open, so only these can have any.
        let mut watchers: Vec<_> = tracker.open_pairs().map(|(watcher, _)| watcher).collect();
        watchers.sort_unstable();
        watchers.dedup();
        let list = |watcher| {
            world
                .get::<Threats>(watcher)
                .into_iter()
                .flatten()
                .map(move |&threat| (watcher, threat))
        };
        Self {
            open: tracker
                .open
                .iter()
                .map(|(&pair, open)| (pair, open.clone()))
                .collect(),
            lists: watchers.into_iter().flat_map(list).collect(),
        }
    }

    pub fn restore(&self, world: &mut World) {
        let Some(mut tracker) = world.get_resource_mut::<ThreatTracker>() else {
            return;
        };
        tracker.open = self.open.iter().cloned().collect();
        let mut lists = SystemState::<EvenDisabled<&mut Threats>>::new(world);
        if let Ok(mut lists) = lists.get_mut(world) {
            let filled = lists.iter_mut().filter(|threats| !threats.is_empty());
            filled.for_each(|mut threats| threats.list.clear());
        }
        for &(watcher, threat) in &self.lists {
            if let Some(mut threats) = world.get_mut::<Threats>(watcher) {
                threats.list.push(threat);
            }
        }
    }
}

impl MapEntities for SavedThreats {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for ((watcher, other), _) in &mut self.open {
            watcher.map_entities(mapper);
            other.map_entities(mapper);
        }
        for (watcher, threat) in &mut self.lists {
            watcher.map_entities(mapper);
            threat.map_entities(mapper);
        }
    }
}

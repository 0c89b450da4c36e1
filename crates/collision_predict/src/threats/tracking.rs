//! Fills in [`Threats`], and pairs every start with one end.

use bevy_ecs::{
    entity::{EntityHashMap, EntityMapper, MapEntities},
    prelude::*,
    system::SystemState,
};
use bevy_time::Time;

use super::events::{ThreatEndReason, ThreatEnded, ThreatStarted};
use super::list::{Threat, Threats};
use crate::bodies::OrderKey;
use crate::buffers::HighWater;
use crate::disabled::EvenDisabled;
use crate::schedule::trigger_all;
use crate::settings::CheckedSettings;
use crate::warnings::Warnings;

/// The threats that have started and not ended. They are kept here, since an end is owed even
/// when the component is gone.
#[derive(Resource, Default)]
pub(super) struct ThreatTracker {
    watchers: EntityHashMap<Watcher>,
    /// This tick's, in order within each dimension.
    starts: Vec<ThreatStarted>,
    high_water: HighWater,
}

#[derive(Clone, Default)]
struct Watcher {
    key: OrderKey,
    /// By the other body.
    open: EntityHashMap<OpenThreat>,
}

#[derive(Clone)]
struct OpenThreat {
    /// Of the other body, which may be gone by the end.
    key: OrderKey,
    status: Status,
    seconds_absent: f64,
}

/// What this tick has found of an open threat so far.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Gone,
    /// Both sides are still bodies.
    Absent,
    /// It is in the list, with this time.
    Listed(f32),
}

impl ThreatTracker {
    /// The bodies that are open threats to `watcher`, in no particular order.
    pub fn open_to(&self, watcher: Entity) -> impl Iterator<Item = Entity> {
        let watcher = self.watchers.get(&watcher).into_iter();
        watcher.flat_map(|watcher| watcher.open.keys().copied())
    }

    /// Says that `watcher` stands for a body, and which of its open threats are still bodies.
    pub fn note_present(&mut self, watcher: Entity, is_body: impl Fn(Entity) -> bool) {
        let watcher = self.watchers.get_mut(&watcher).into_iter();
        for (&other, open) in watcher.flat_map(|watcher| &mut watcher.open) {
            if open.status == Status::Gone && is_body(other) {
                open.status = Status::Absent;
            }
        }
    }

    /// Lists a threat, unless a sooner one of the same body is listed. `keys` are those of the watcher
    /// and the other body.
    pub fn note(
        &mut self,
        watcher: Entity,
        [own_key, key]: [OrderKey; 2],
        threat: Threat,
        list: &mut Vec<Threat>,
    ) {
        let entry = self.watchers.entry(watcher).or_default();
        entry.key = own_key;
        let listed = OpenThreat {
            key,
            status: Status::Listed(threat.time),
            seconds_absent: 0.0,
        };
        let Some(open) = entry.open.get_mut(&threat.other) else {
            entry.open.insert(threat.other, listed);
            self.starts.push(ThreatStarted::new(watcher, threat));
            return list.push(threat);
        };
        match open.status {
            Status::Listed(time) if time <= threat.time => return,
            Status::Listed(_) => list.retain(|later| later.other != threat.other),
            Status::Gone | Status::Absent => {}
        }
        *open = listed;
        list.push(threat);
    }
}

pub(super) fn threats_are_in_use(
    lists: EvenDisabled<(), With<Threats>>,
    tracker: Res<ThreatTracker>,
) -> bool {
    !(lists.is_empty() && tracker.watchers.is_empty())
}

pub(super) fn clear_lists(
    mut lists: EvenDisabled<(Entity, &mut Threats)>,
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
}

/// Ends the threats that were not seen, and triggers the tick's events.
pub(super) fn finish_tick(
    mut commands: Commands,
    mut lists: Query<&mut Threats>,
    mut tracker: ResMut<ThreatTracker>,
    time: Option<Res<Time>>,
    settings: Res<CheckedSettings>,
) {
    // Holds are a comfort, and must not gather threats without end.
    let open = tracker.watchers.values().map(|watcher| watcher.open.len());
    let can_hold = open.sum::<usize>() <= settings.spare_pairs();
    // Without a clock no hold could ever run out.
    let elapsed = time.map_or(f64::INFINITY, |time| time.delta_secs_f64());
    let mut ends = Vec::new();
    tracker.watchers.retain(|&entity, watcher| {
        let mut hold = 0.0;
        if let Ok(mut threats) = lists.get_mut(entity) {
            hold = threats.hold.into();
            sort_by_time(&mut threats.bypass_change_detection().list, |it| it.time);
        }
        watcher.open.retain(|&other, open| {
            let reason = match core::mem::replace(&mut open.status, Status::Gone) {
                Status::Listed(_) => return true,
                Status::Gone => ThreatEndReason::Gone,
                Status::Absent => {
                    open.seconds_absent += elapsed;
                    if can_hold && open.seconds_absent < hold {
                        return true;
                    }
                    ThreatEndReason::Cleared
                }
            };
            let end = ThreatEnded::new(entity, other, reason);
            ends.push(([watcher.key, open.key], end));
            false
        });
        let wanted = 4 * watcher.open.len();
        watcher.open.shrink_to(wanted);
        !watcher.open.is_empty()
    });
    let tracker = &mut *tracker;
    if tracker.high_water.has_ebbed(tracker.watchers.len()) {
        tracker.watchers.shrink_to_fit();
    }

    ends.sort_unstable_by_key(|(keys, end)| (keys[0], end.entity, keys[1], end.other));
    let ends = ends.into_iter().map(|(_, end)| end);
    trigger_all(&mut commands, ends.collect());
    sort_by_time(&mut tracker.starts, |start| start.threat.time);
    trigger_all(&mut commands, core::mem::take(&mut tracker.starts));
}

/// Merges the dimensions. A game with one has nothing to merge, and is spared the sort's buffer.
fn sort_by_time<T>(items: &mut [T], time: impl Fn(&T) -> f32) {
    if !items.is_sorted_by_key(&time) {
        items.sort_by_key(|item| time(item).to_bits());
    }
}

/// The open threats and the lists, for a snapshot.
#[derive(Clone, Default)]
pub(crate) struct SavedThreats(Vec<(Entity, Watcher, Vec<Threat>)>);

impl SavedThreats {
    pub fn take(world: &World) -> Self {
        // Whatever is in a list is open, so only these can have any.
        let tracker = world.get_resource::<ThreatTracker>().into_iter();
        let saved = tracker
            .flat_map(|tracker| &tracker.watchers)
            .map(|(&entity, watcher)| {
                let list = world.get::<Threats>(entity).into_iter().flatten();
                (entity, watcher.clone(), list.copied().collect())
            });
        Self(saved.collect())
    }

    pub fn restore(&self, world: &mut World) {
        let Some(mut tracker) = world.get_resource_mut::<ThreatTracker>() else {
            return;
        };
        let watchers = self.0.iter();
        tracker.watchers = watchers
            .map(|(entity, watcher, _)| (*entity, watcher.clone()))
            .collect();
        let mut lists = SystemState::<EvenDisabled<&mut Threats>>::new(world);
        if let Ok(mut lists) = lists.get_mut(world) {
            let filled = lists.iter_mut().filter(|threats| !threats.is_empty());
            filled.for_each(|mut threats| threats.list.clear());
        }
        for (entity, _, list) in &self.0 {
            if let Some(mut threats) = world.get_mut::<Threats>(*entity) {
                threats.list.clone_from(list);
            }
        }
    }
}

impl MapEntities for SavedThreats {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for (entity, watcher, list) in &mut self.0 {
            entity.map_entities(mapper);
            list.map_entities(mapper);
            let open = watcher.open.drain();
            watcher.open = open
                .map(|(other, open)| (mapper.get_mapped(other), open))
                .collect();
        }
    }
}

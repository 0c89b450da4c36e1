//! Fills in each [`Threats`] list, and triggers exactly one end for every start.
//!
//! A *watcher* is an entity that has `Threats`, and a threat is *open* from its start to its end. Starts and ends are found by
//! merging two sorted lists: the open threats, and the threats that this tick has noted.

use bevy_ecs::prelude::*;
use bevy_time::Time;
use collision_predict_core::{
    geometry::PredictionVector,
    support::buffers::{HighWater, prefetch},
    support::sort::sort_by_key,
    world::OrderKey,
};

use super::events::{ThreatEndReason, ThreatEnded, ThreatStarted};
use super::list::{Threat, Threats};
use crate::components::PredictionKey;
use crate::ids::id_of;
use crate::latest::{LatestTick, LatestTicks};
use crate::schedule::trigger_all;
use crate::settings::CheckedSettings;
use crate::warnings::Warnings;

/// A threat is prefetched this many places before it is listed.
const PREFETCH_DISTANCE: usize = 8;

/// The open threats of both dimensions, and the buffers in which a tick gathers its threats.
#[derive(Resource, Default)]
pub(super) struct ThreatTracker {
    /// The open threats, sorted by their pairs. They are kept here and not in the component, since a threat must get its end
    /// even when the component is gone.
    pub open: Vec<OpenThreat>,
    /// This tick's threats, each with its watcher. The same body may threaten one watcher more than once.
    noted: Vec<(Entity, Threat)>,
    /// The watchers whose lists may lack a threat on this tick, each with the other body if that is known.
    doubts: Vec<(Entity, Option<Entity>)>,
    /// The index in `noted` at which the 3D threats begin.
    first_3d: usize,
    /// For each noted threat, the bits of its watcher and its index in `noted`, for sorting by watcher.
    order: Vec<(u64, u32)>,
    high_water: HighWater,
}

/// A threat that has started and has not yet ended.
#[derive(Clone, Copy)]
pub(super) struct OpenThreat {
    /// The watcher, and the other body.
    pub pair: [Entity; 2],
    /// The order keys of the pair. They are kept because either entity may be gone when the threat ends.
    keys: [OrderKey; 2],
    /// Whether this tick has seen the threat, or is unsure of it.
    is_listed: bool,
    seconds_absent: f64,
}

impl ThreatTracker {
    /// The bodies that were open threats to `watcher` before this tick.
    pub fn open_to(&self, watcher: Entity) -> impl Iterator<Item = Entity> {
        let from = self.open.partition_point(|open| open.pair[0] < watcher);
        let pairs = self.open[from..].iter().map(|open| open.pair);
        pairs.map_while(move |[own, other]| (own == watcher).then_some(other))
    }

    /// Must be called before the threats of each dimension are noted, and for 2D before 3D. Returns how many threats have
    /// been noted so far.
    pub fn begin_dimension<V: PredictionVector>(&mut self) -> usize {
        self.first_3d = if V::AXES == 3 {
            self.noted.len()
        } else {
            usize::MAX
        };
        self.noted.len()
    }

    /// Of the threats that were noted after the `first` few, drops those for which `keeps` returns `false`.
    pub fn retain_noted(&mut self, first: usize, keeps: impl Fn(Entity, &Threat) -> bool) {
        self.noted
            .extract_if(first.., |(watcher, threat)| !keeps(*watcher, threat))
            .for_each(drop);
    }

    /// Records a threat to a `watcher`. The threat will be listed, unless the same body is also a sooner threat to that
    /// watcher.
    #[inline(always)]
    pub fn note(&mut self, watcher: Entity, threat: Threat) {
        self.noted.push((watcher, threat));
    }

    /// Records that a `watcher` may have a threat that was not noted. If the `other` body is known, its open threat does not
    /// end.
    pub fn doubt(&mut self, watcher: Entity, other: Option<Entity>) {
        self.doubts.push((watcher, other));
    }

    /// Puts the noted threats in their watchers' lists, and opens those that are new. Returns the starts, soonest first.
    fn list(&mut self, watchers: &mut WatcherLists, latest: &LatestTicks) -> Vec<ThreatStarted> {
        let Self {
            open,
            noted,
            first_3d,
            order,
            ..
        } = self;
        order.clear();
        order.extend(noted.iter().map(|(watcher, _)| watcher.to_bits()).zip(0..));
        radsort::sort_by_key(order, |&(watcher, _)| watcher);
        // The extra eighth is room for the threats that are about to end.
        let room = noted.len().max(open.len());
        let old = core::mem::replace(open, Vec::with_capacity(room + room / 8));
        let mut old = old
            .into_iter()
            .map(|open| OpenThreat {
                is_listed: false,
                ..open
            })
            .peekable();

        let threat = |place: u32| &noted[place as usize].1;
        let soonest_first = |&place: &u32| (threat(place).time.to_bits(), place);
        let (mut starts, mut places, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        let mut coming = order.iter().skip(PREFETCH_DISTANCE);
        for group in order.chunk_by(|one, other| one.0 == other.0) {
            (coming.by_ref().take(group.len()))
                .for_each(|&(_, place)| prefetch(noted, place as usize));
            let (watcher, last) = (Entity::from_bits(group[0].0), group[group.len() - 1].1);
            let Ok((_, mut threats, own_key)) = watchers.get_mut(watcher) else {
                continue;
            };
            let is_3d = |place: u32| place as usize >= *first_3d;
            let own_key = key_of_host(latest, watcher, own_key, is_3d(last));
            places.clear();
            places.extend(group.iter().map(|&(_, place)| place));
            sort_by_key(&mut places, |&place| (threat(place).other, place));
            let first_open = open.len();
            for same in places.chunk_by(|&one, &other| threat(one).other == threat(other).other) {
                let pair = [watcher, threat(same[0]).other];
                open.extend(core::iter::from_fn(|| old.next_if(|old| old.pair < pair)));

                // A touch that is not closing must not hide the impact that is to come.
                let is_touch =
                    |place: u32| threat(place).time == 0.0 && threat(place).closing_speed <= 0.0;
                let soonest = same
                    .iter()
                    .copied()
                    .min_by_key(|place| (is_touch(*place), soonest_first(place)))
                    .unwrap_or(same[0]);
                if old.next_if(|old| old.pair == pair).is_none() {
                    starts.push(soonest);
                }
                listed.push(soonest);
                let keys = [own_key, key_of_body(latest, pair[1], is_3d(soonest))];
                open.push(OpenThreat {
                    pair,
                    keys,
                    is_listed: true,
                    seconds_absent: 0.0,
                });
            }
            open.extend(core::iter::from_fn(|| {
                old.next_if(|old| old.pair[0] == watcher)
            }));
            let own = open[first_open..]
                .iter_mut()
                .filter(|open| open.pair[0] == watcher);
            own.for_each(|open| open.keys[0] = own_key);
            sort_by_key(&mut listed, soonest_first);
            threats.list.extend(listed.drain(..).map(threat));
        }
        open.extend(old);
        radsort::sort_by_key(&mut starts, soonest_first);
        let start = |place: u32| ThreatStarted::new(noted[place as usize].0, *threat(place));
        starts.into_iter().map(start).collect()
    }

    /// Clears this tick's buffers, and frees their memory once a burst of threats is over.
    fn end_tick(&mut self) {
        if self
            .high_water
            .has_ebbed(self.noted.len() + self.open.len())
        {
            self.open.shrink_to_fit();
            *self = Self {
                open: core::mem::take(&mut self.open),
                ..Self::default()
            };
        }
        self.noted.clear();
        self.doubts = Vec::new();
    }
}

type WatcherLists<'w, 's> =
    Query<'w, 's, (Entity, &'static mut Threats, Option<&'static PredictionKey>)>;

fn key_of_body(latest: &LatestTicks, body: Entity, is_3d: bool) -> OrderKey {
    let key = match is_3d {
        false => latest
            .circles
            .as_ref()
            .map(|latest| latest.bodies().key(id_of(body))),
        true => latest
            .spheres
            .as_ref()
            .map(|latest| latest.bodies().key(id_of(body))),
    };
    key.unwrap_or_default()
}

/// The order key of an entity that stands for bodies: its `own` key, or else the least of the keys of those bodies.
fn key_of_host(
    latest: &LatestTicks,
    host: Entity,
    own: Option<&PredictionKey>,
    is_3d: bool,
) -> OrderKey {
    let (host, own) = (id_of(host), own.map(|key| key.0));
    let key = match is_3d {
        false => latest
            .circles
            .as_ref()
            .map(|latest| latest.bodies().key_of_host(host, own)),
        true => latest
            .spheres
            .as_ref()
            .map(|latest| latest.bodies().key_of_host(host, own)),
    };
    key.unwrap_or_default()
}

/// Whether a watcher still stands for a body in one dimension, and the other entity is still a body there.
fn are_both_there<V: PredictionVector>(
    latest: Option<&LatestTick<V>>,
    [watcher, other]: [Entity; 2],
) -> bool {
    latest.is_some_and(|latest| {
        let bodies = latest.bodies();
        bodies.slot(id_of(other)).is_some()
            && latest.covers_any(watcher)
            && ![watcher, other]
                .into_iter()
                .any(|it| bodies.has_expired(id_of(it)))
    })
}

fn clear_lists(watchers: &mut WatcherLists, warnings: &mut Warnings) {
    for (entity, mut threats, _) in watchers {
        // A list that is empty already must not trigger change detection.
        match threats.is_blank() {
            true => threats.bypass_change_detection().clear(),
            false => threats.clear(),
        }
        if threats.hold < 0.0 || threats.hold.is_nan() {
            warnings.report(
                entity,
                "hold",
                format_args!(
                    "has a Threats hold of {}, which counts as zero",
                    threats.hold
                ),
            );
        }
    }
    warnings.end_tick();
}

/// Lists the threats that were seen, ends those that were not, and triggers the tick's events.
pub(super) fn finish_tick(
    mut commands: Commands,
    mut watchers: WatcherLists,
    mut tracker: ResMut<ThreatTracker>,
    latest: LatestTicks,
    time: Option<Res<Time>>,
    settings: Res<CheckedSettings>,
    mut warnings: Local<Warnings>,
) {
    clear_lists(&mut watchers, &mut warnings);
    let starts = tracker.list(&mut watchers, &latest);
    let ThreatTracker { open, doubts, .. } = &mut *tracker;
    for &(watcher, other) in &*doubts {
        watchers
            .get_mut(watcher)
            .into_iter()
            .for_each(|(_, mut threats, _)| threats.is_truncated = true);
        if let Some(Ok(index)) =
            other.map(|other| open.binary_search_by_key(&[watcher, other], |open| open.pair))
        {
            open[index].is_listed = true;
        }
    }
    // Holds only prevent flicker, so they are ignored rather than let open threats pile up without limit.
    let can_hold = tracker.open.len() <= settings.spare_pairs();
    // Without a clock no hold could ever run out.
    let elapsed = time.map_or(f64::INFINITY, |time| time.delta_secs_f64());
    let (mut ends, mut hidden) = (Vec::new(), Vec::new());
    tracker.open.retain_mut(|open| {
        if open.is_listed {
            return true;
        }
        let [watcher, other] = open.pair;
        let reason = match watchers.get(watcher) {
            Ok((_, threats, _))
                if are_both_there(latest.circles.as_deref(), open.pair)
                    || are_both_there(latest.spheres.as_deref(), open.pair) =>
            {
                open.seconds_absent += elapsed;
                if can_hold
                    && (open.seconds_absent < threats.hold.into() || latest.may_graze(open.pair))
                {
                    return true;
                }
                ThreatEndReason::Cleared
            }
            Ok(_) => ThreatEndReason::Gone,
            Err(_) => {
                hidden.push(watcher);
                ThreatEndReason::Gone
            }
        };
        ends.push((open.keys, ThreatEnded::new(watcher, other, reason)));
        false
    });
    tracker.end_tick();
    if !hidden.is_empty() {
        // No query sees a watcher that has been disabled, but its list must be emptied too.
        commands.queue(move |world: &mut World| {
            for watcher in hidden {
                world
                    .get_mut::<Threats>(watcher)
                    .into_iter()
                    .for_each(|mut threats| threats.clear());
            }
        });
    }

    sort_by_key(&mut ends, |(keys, end)| {
        (keys[0], end.entity, keys[1], end.other)
    });
    trigger_all(
        &mut commands,
        ends.into_iter().map(|(_, end)| end).collect(),
    );
    trigger_all(&mut commands, starts);
}

//! Fills in [`Threats`], and pairs every start with one end: a merge of two sorted lists.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};
use bevy_time::Time;

use super::events::{ThreatEndReason, ThreatEnded, ThreatStarted};
use super::list::{Threat, Threats};
use crate::bodies::{BodyStore, OrderKey};
use crate::buffers::{HighWater, prefetch};
use crate::components::PredictionKey;
use crate::disabled::EvenDisabled;
use crate::geometry::PredictionVector;
use crate::pipeline::LatestTick;
use crate::schedule::trigger_all;
use crate::settings::CheckedSettings;
use crate::warnings::Warnings;

/// A threat is fetched this many places before it is listed.
const AHEAD: usize = 8;

#[derive(Resource, Default)]
pub(super) struct ThreatTracker {
    /// Those that have started and not ended, sorted by their pairs. They are kept here, since an end is owed even
    /// when the component is gone.
    pub open: Vec<OpenThreat>,
    /// This tick's, each with its watcher. The same body may come more than once.
    noted: Vec<(Entity, Threat)>,
    /// Where those of spheres begin.
    first_3d: usize,
    /// The watcher and the place of each that is noted.
    order: Vec<(u64, u32)>,
    high_water: HighWater,
}

#[derive(Clone, Copy)]
pub(super) struct OpenThreat {
    /// The watcher, and the other body.
    pub pair: [Entity; 2],
    /// Theirs, since either may be gone by the end.
    keys: [OrderKey; 2],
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

    /// Circles come first.
    pub fn begin_dimension<V: PredictionVector>(&mut self) {
        self.first_3d = if V::AXES == 3 {
            self.noted.len()
        } else {
            usize::MAX
        };
    }

    /// It will be listed, unless a sooner one of the same body is.
    #[inline(always)]
    pub fn note(&mut self, watcher: Entity, threat: Threat) {
        self.noted.push((watcher, threat));
    }

    pub fn noted(&self) -> &[(Entity, Threat)] {
        &self.noted
    }

    /// Lists what has been noted, and opens what is new. Returns the starts, soonest first.
    fn list(&mut self, watchers: &mut Watchers, bodies: &Bodies) -> Vec<ThreatStarted> {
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
        // With some room for those that are about to end.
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
        let mut coming = order.iter().skip(AHEAD);
        for group in order.chunk_by(|one, other| one.0 == other.0) {
            (coming.by_ref().take(group.len()))
                .for_each(|&(_, place)| prefetch(noted, place as usize));
            let (watcher, last) = (Entity::from_bits(group[0].0), group[group.len() - 1].1);
            let Ok((mut threats, own_key)) = watchers.get_mut(watcher) else {
                continue;
            };
            let is_3d = |place: u32| place as usize >= *first_3d;
            let own_key = bodies.key_of_host(watcher, own_key, is_3d(last));
            places.clear();
            places.extend(group.iter().map(|&(_, place)| place));
            places.sort_unstable_by_key(|&place| (threat(place).other, place));
            let first_open = open.len();
            for same in places.chunk_by(|&one, &other| threat(one).other == threat(other).other) {
                let pair = [watcher, threat(same[0]).other];
                open.extend(core::iter::from_fn(|| old.next_if(|old| old.pair < pair)));
                if old.next_if(|old| old.pair == pair).is_none() {
                    starts.push(same[0]);
                }
                let soonest = same
                    .iter()
                    .copied()
                    .min_by_key(soonest_first)
                    .unwrap_or(same[0]);
                listed.push(soonest);
                let keys = [own_key, bodies.key(pair[1], is_3d(soonest))];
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
            listed.sort_unstable_by_key(soonest_first);
            threats.list.extend(listed.drain(..).map(threat));
        }
        open.extend(old);
        starts.sort_unstable_by_key(soonest_first);
        let start = |place: u32| ThreatStarted::new(noted[place as usize].0, *threat(place));
        starts.into_iter().map(start).collect()
    }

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
    }
}

type Watchers<'w, 's> = Query<'w, 's, (&'static mut Threats, Option<&'static PredictionKey>)>;

#[derive(SystemParam)]
pub(super) struct Bodies<'w> {
    circles: Res<'w, LatestTick<Vec2>>,
    spheres: Res<'w, LatestTick<Vec3>>,
}

impl Bodies<'_> {
    fn key(&self, body: Entity, is_3d: bool) -> OrderKey {
        match is_3d {
            false => self.circles.bodies.key(body),
            true => self.spheres.bodies.key(body),
        }
    }

    fn key_of_host(&self, host: Entity, own: Option<&PredictionKey>, is_3d: bool) -> OrderKey {
        match is_3d {
            false => self.circles.bodies.key_of_host(host, own),
            true => self.spheres.bodies.key_of_host(host, own),
        }
    }

    /// Whether a watcher still stands for a body, and the other is one of the same dimension.
    fn has(&self, pair: [Entity; 2]) -> bool {
        fn has<V: PredictionVector>(bodies: &BodyStore<V>, [watcher, other]: [Entity; 2]) -> bool {
            bodies.slot(other).is_some() && bodies.covered_by(watcher).next().is_some()
        }
        has(&self.circles.bodies, pair) || has(&self.spheres.bodies, pair)
    }
}

pub(super) fn threats_are_in_use(
    lists: EvenDisabled<(), With<Threats>>,
    tracker: Res<ThreatTracker>,
) -> bool {
    !(lists.is_empty() && tracker.open.is_empty())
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

/// Lists the threats that were seen, ends those that were not, and triggers the tick's events.
pub(super) fn finish_tick(
    mut commands: Commands,
    mut watchers: Watchers,
    mut tracker: ResMut<ThreatTracker>,
    bodies: Bodies,
    time: Option<Res<Time>>,
    settings: Res<CheckedSettings>,
) {
    let starts = tracker.list(&mut watchers, &bodies);
    // Holds are a comfort, and must not gather threats without end.
    let can_hold = tracker.open.len() <= settings.spare_pairs();
    // Without a clock no hold could ever run out.
    let elapsed = time.map_or(f64::INFINITY, |time| time.delta_secs_f64());
    let mut ends = Vec::new();
    tracker.open.retain_mut(|open| {
        if open.is_listed {
            return true;
        }
        let [watcher, other] = open.pair;
        let reason = match watchers.get(watcher) {
            Ok((threats, _)) if bodies.has(open.pair) => {
                open.seconds_absent += elapsed;
                if can_hold && open.seconds_absent < threats.hold.into() {
                    return true;
                }
                ThreatEndReason::Cleared
            }
            _ => ThreatEndReason::Gone,
        };
        ends.push((open.keys, ThreatEnded::new(watcher, other, reason)));
        false
    });
    tracker.end_tick();

    ends.sort_unstable_by_key(|(keys, end)| (keys[0], end.entity, keys[1], end.other));
    trigger_all(
        &mut commands,
        ends.into_iter().map(|(_, end)| end).collect(),
    );
    trigger_all(&mut commands, starts);
}

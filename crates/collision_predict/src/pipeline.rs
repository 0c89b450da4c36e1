//! One tick of one dimension: bodies, broad phase, narrow phase, predictions.
//!
//! It is all one system, so nothing else can run between its stages and see half a tick.

use core::time::Duration;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
use bevy_platform::time::Instant;

use crate::bodies::{BodyRecord, BodyStore, Dimension, SavedBodies, WorldBodies};
use crate::broad_phase::{BroadPhase, Limits};
use crate::buffers::HighWater;
use crate::geometry::PredictionVector;
use crate::narrow_phase::PairTester;
use crate::parallel::Workers;
use crate::predictions::{KEPT_WHEN_TRUNCATED, Predictions, Publisher};
use crate::schedule::TickSystems;
use crate::settings::CheckedSettings;
use crate::warnings::WarnedAbout;

/// On the web, asking the time panics unless the game has turned on Bevy's `web` feature.
pub(crate) const HAS_CLOCK: bool =
    !cfg!(all(target_family = "wasm", target_os = "unknown")) || bevy_platform::cfg::web!();

/// A tick may test this many pairs for each body on top of its limits. A crowd needs a tenth of that.
const PAIRS_PER_BODY: usize = 64;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel, workers: Workers) {
    let ticks = (
        tick::<Vec2>.run_if(has_work::<Vec2>),
        tick::<Vec3>.run_if(has_work::<Vec3>),
    );
    app.insert_resource(LatestTick::<Vec2>::new(workers))
        .insert_resource(LatestTick::<Vec3>::new(workers))
        .add_systems(schedule, ticks.chain().in_set(TickSystems::Pipeline));
}

/// The scene as the latest tick saw it. It is `changed` on each tick that the dimension is not skipped.
#[derive(Resource)]
pub(crate) struct LatestTick<V: PredictionVector> {
    pub settings: CheckedSettings,
    pub bodies: BodyStore<V>,
    pub broad_phase: BroadPhase<V>,
    /// From reading the components to writing the messages.
    pub duration: Duration,
    /// For each thread.
    testers: Vec<PairTester<V>>,
    high_water: HighWater,
}

impl<V: PredictionVector> LatestTick<V> {
    fn new(workers: Workers) -> Self {
        Self {
            settings: CheckedSettings::default(),
            bodies: BodyStore::default(),
            broad_phase: BroadPhase::new(workers),
            duration: Duration::ZERO,
            testers: Vec::new(),
            high_water: HighWater::default(),
        }
    }

    /// Goes back to an earlier tick, as far as questions and the next tick can tell.
    pub fn restore(&mut self, settings: CheckedSettings, bodies: &SavedBodies<V>) {
        (self.settings, self.bodies) = (settings, BodyStore::load(bodies));
        self.broad_phase.replace(&self.bodies);
        self.testers.iter_mut().for_each(PairTester::clear);
    }

    /// Starts afresh from the same bodies if most of the memory is idle, and returns whether it did.
    fn shrink_after_burst(&mut self) -> bool {
        let found = self
            .testers
            .iter()
            .map(|tester| tester.len() + tester.close_pairs.len());
        let used = self.bodies.len() + found.sum::<usize>();
        let is_idle = self.high_water.has_ebbed(used) || self.bodies.is_mostly_vacant();
        if is_idle {
            *self = Self {
                bodies: BodyStore::load(&self.bodies.save()),
                ..Self::new(self.broad_phase.workers())
            };
        }
        is_idle
    }

    /// Tests the pairs that the broad phase offers, and returns whether that was all of them.
    fn test_pairs(&mut self, was_truncated: bool) -> bool {
        let Self {
            settings,
            bodies,
            broad_phase,
            testers,
            ..
        } = self;
        let spare = settings.spare_pairs();
        let limits = Limits {
            results: settings.max_predictions,
            pairs: spare
                .saturating_mul(2)
                .saturating_add(PAIRS_PER_BODY * bodies.len()),
        };
        let simd = broad_phase.workers().simd;
        let mut search = |testers: &mut Vec<PairTester<V>>, skims: bool| {
            testers.iter_mut().for_each(PairTester::clear);
            broad_phase.find_pairs(testers, limits, |tester, pairs| match skims {
                true => tester.skim(pairs, bodies, settings, simd),
                false => tester.test(pairs, bodies, settings, simd),
            })
        };
        // What cut the last tick short is most likely still there. If not, the whole search is due.
        let is_complete = search(testers, was_truncated)
            && (!testers.iter().any(PairTester::has_skipped) || search(testers, false));
        is_complete
            && testers
                .iter()
                .map(|tester| tester.close_pairs.len())
                .sum::<usize>()
                <= spare
    }

    /// The pairs that moved within a margin during the tick just gone, in no particular order.
    pub fn close_pairs(&self) -> impl Iterator<Item = [&BodyRecord<V>; 2]> {
        let pairs = self.testers.iter().flat_map(|tester| &tester.close_pairs);
        pairs.map(|pair| pair.map(|slot| &self.bodies.records()[slot as usize]))
    }
}

/// The tick after the last body has gone still has results to clear, as does one after a load.
fn has_work<V: Dimension>(
    shapes: Query<(), With<V::Shape>>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
) -> bool {
    !shapes.is_empty()
        || latest.bodies.len() > 0
        || latest.bodies.is_mostly_vacant()
        || !predictions.is_blank()
}

fn tick<V: Dimension>(
    mut world: WorldBodies<V>,
    settings: Res<CheckedSettings>,
    mut latest: ResMut<LatestTick<V>>,
    mut publisher: Publisher<V>,
    mut warned_limit: Local<WarnedAbout<usize>>,
) {
    let start = HAS_CLOCK.then(Instant::now);
    let (latest, limit) = (&mut *latest, settings.max_predictions);
    if latest.shrink_after_burst() {
        publisher.shrink();
    }
    latest.settings = *settings;
    let LatestTick {
        bodies,
        broad_phase,
        ..
    } = latest;
    world.gather(bodies, broad_phase.escape_check(), &settings);
    broad_phase.update(bodies, bodies.changes(), bodies.look_back());

    let is_complete = latest.test_pairs(publisher.was_truncated());
    let cut = (!is_complete).then_some(limit.min(KEPT_WHEN_TRUNCATED));
    publisher.publish(&latest.testers, &latest.bodies, cut);
    latest.duration = start.map_or(Duration::ZERO, |start| start.elapsed());

    if !is_complete && warned_limit.is_new(limit) {
        log::warn!(
            "There are more than {limit} predictions, or too many bodies close together, so some \
             are left out. Disable bodies that are parked, use PredictionLayers or a shorter horizon, \
             or raise PredictionSettings::max_predictions."
        );
    }
}

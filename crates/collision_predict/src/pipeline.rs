//! One tick of one dimension: bodies, broad phase, narrow phase, predictions.
//!
//! It is all one system, so nothing else can run between its stages and see half a tick.

use core::time::Duration;

use bevy_app::App;
use bevy_derive::Deref;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
use bevy_platform::time::Instant;

use crate::bodies::{Attractors, BodyStore, BodyView, Dimension, IsBody, SavedBodies, WorldBodies};
use crate::broad_phase::{Limits, SlotPair};
use crate::buffers::HighWater;
use crate::dimensions::systems_of_each_dimension;
use crate::geometry::PredictionVector;
use crate::narrow_phase::{self, Budget, PairTester, Spans};
use crate::parallel::Workers;
use crate::predictions::{KEPT_WHEN_TRUNCATED, Predictions, Publisher};
use crate::scene::{Scene, Scenery, Stops};
use crate::schedule::TickSystems;
use crate::settings::{CheckedSettings, FOR_EVER};
use crate::warnings::WarnedAbout;

/// On the web, asking the time panics unless the game has turned on Bevy's `web` feature.
pub(crate) const HAS_CLOCK: bool =
    !cfg!(all(target_family = "wasm", target_os = "unknown")) || bevy_platform::cfg::web!();

/// A tick may test this many pairs for each body on top of its limits. A crowd needs a tenth of that.
const PAIRS_PER_BODY: usize = 64;
/// With more paths than this cut short, a tick is truncated without asking whether that matters.
const MOST_CUT_SHORT: usize = 16;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel, workers: Workers) {
    let ticks = systems_of_each_dimension!(V => tick::<V>.run_if(has_work::<V>));
    app.insert_resource(LatestTick::<Vec2>::new(workers))
        .insert_resource(LatestTick::<Vec3>::new(workers))
        .add_systems(schedule, ticks.in_set(TickSystems::Pipeline));
}

/// The scene as the latest tick saw it. It is `changed` on each tick that the dimension is not skipped.
#[derive(Resource, Deref)]
pub(crate) struct LatestTick<V: PredictionVector> {
    #[deref]
    pub scene: Scene<V>,
    /// Whether the search stopped at a limit, so that any pair may be missing.
    pub is_cut_off: bool,
    /// From reading the components to writing the messages.
    pub duration: Duration,
    /// For each thread.
    testers: Vec<PairTester<V>>,
    curved_pairs: Vec<SlotPair>,
    fixed_pairs: Vec<SlotPair>,
    high_water: HighWater,
}

impl<V: PredictionVector> LatestTick<V> {
    fn new(workers: Workers) -> Self {
        Self {
            scene: Scene::new(workers),
            is_cut_off: false,
            duration: Duration::ZERO,
            testers: Vec::new(),
            curved_pairs: Vec::new(),
            fixed_pairs: Vec::new(),
            high_water: HighWater::default(),
        }
    }

    /// Goes back to an earlier tick, as far as questions and the next tick can tell.
    pub fn restore(&mut self, settings: CheckedSettings, bodies: &SavedBodies<V>) {
        let scene = &mut self.scene;
        (scene.settings, scene.bodies) = (settings, BodyStore::load(bodies));
        scene.broad_phase.replace(&scene.bodies);
        scene.scenery = Scenery::new(&scene.bodies);
        scene.find_curved_pairs(0, &mut self.curved_pairs);
        self.testers.iter_mut().for_each(PairTester::clear);
    }

    /// Starts afresh from the same bodies if most of the memory is idle, and returns whether it did.
    fn shrink_after_burst(&mut self) -> bool {
        let found = self
            .testers
            .iter()
            .map(|tester| tester.len() + tester.close_pairs.len());
        let used = self.bodies.len()
            + self.bodies.curved()
            + self.curved_pairs.len()
            + self.fixed_pairs.len()
            + found.sum::<usize>();
        let is_idle = self.high_water.has_ebbed(used) || self.bodies.is_mostly_vacant();
        if is_idle {
            let bodies = BodyStore::load(&self.bodies.save());
            *self = Self::new(self.broad_phase.workers());
            (self.scene.scenery, self.scene.bodies) = (Scenery::new(&bodies), bodies);
        }
        is_idle
    }

    fn limits(&self) -> Limits {
        let spare = self.settings.spare_pairs().saturating_mul(2);
        Limits {
            results: self.settings.most_predictions(self.bodies.len()),
            pairs: spare.saturating_add(PAIRS_PER_BODY * self.bodies.len()),
        }
    }

    /// Tests the pairs that the broad phase offers, and returns whether that was all of them.
    fn test_straight_pairs(&mut self) -> bool {
        let (limits, testers) = (self.limits(), &mut self.testers);
        let Scene {
            settings,
            bodies,
            broad_phase,
            ..
        } = &mut self.scene;
        let simd = broad_phase.workers().simd;
        let mut search = |testers: &mut Vec<PairTester<V>>, skims: bool| {
            testers.iter_mut().for_each(PairTester::clear);
            broad_phase.find_pairs(testers, limits, |tester, pairs| match skims {
                true => tester.skim(pairs, bodies, settings, simd),
                false => tester.test(pairs, bodies, settings, simd),
            })
        };
        // What cut the last tick short is most likely still there. If not, the whole search is due.
        search(testers, self.is_cut_off)
            && (!testers.iter().any(PairTester::has_skipped) || search(testers, false))
    }

    /// Tests the pairs in which a body is on a curve or is a fixed shape, and returns whether that was all of them. If
    /// the tick is cut off already, it finds only enough to keep.
    fn test_listed_pairs(&mut self, is_cut_off: bool) -> bool {
        let limits = self.limits();
        let most = if is_cut_off {
            KEPT_WHEN_TRUNCATED
        } else {
            limits.pairs
        };
        let simd = self.broad_phase.workers().simd;
        let mut is_whole = self.scene.find_curved_pairs(most, &mut self.curved_pairs)
            & self.scene.find_fixed_pairs(most, &mut self.fixed_pairs);
        let Scene {
            settings,
            bodies,
            curves,
            ..
        } = &mut self.scene;
        let (testers, kept) = (
            &mut self.testers,
            if is_whole {
                usize::MAX
            } else {
                KEPT_WHEN_TRUNCATED
            },
        );
        // The last step of a curve is tested with the straight pairs.
        for (pairs, spans) in [
            (&mut self.curved_pairs, Spans::Future),
            (&mut self.fixed_pairs, Spans::Both),
        ] {
            pairs.truncate(kept);
            let room = limits
                .results
                .saturating_sub(testers.iter().map(PairTester::len).sum());
            let test = |tester: &mut PairTester<V>, pairs: &[SlotPair]| {
                tester.test_any(pairs, spans, bodies, settings, simd)
            };
            is_whole &= pairs.is_empty() || curves.fresh.slices.offer(pairs, testers, room, test);
        }
        is_whole
            && testers
                .iter()
                .map(|tester| tester.close_pairs.len())
                .sum::<usize>()
                <= settings.spare_pairs()
    }

    /// Whether any pair was cut short. One whose path ends early is, unless they meet before that.
    fn is_in_doubt(&self) -> bool {
        let is_open = |slot: u32| {
            let own = self.bodies.view(slot);
            let mut others = self.bodies.iter().filter(|&other| own.pairs_with(other));
            others.any(|other| {
                let (horizon, mut budget) = (own.horizon_with(other), Budget::default());
                narrow_phase::is_beyond_known([own, other], horizon)
                    && narrow_phase::impact([own, other], horizon, &self.settings, &mut budget)
                        .is_err()
            })
        };
        let cut_short = &self.curves.cut_short;
        self.testers.iter().any(|tester| tester.is_in_doubt)
            || cut_short.len() > MOST_CUT_SHORT
            || cut_short.iter().any(|&slot| is_open(slot))
    }

    /// How far every endless horizon was followed, if that was not for ever.
    fn endless_horizon(&self) -> Option<f32> {
        let bodies = &self.bodies;
        if !bodies.has_extras()
            || !bodies
                .records()
                .iter()
                .any(|body| body.horizon == f32::INFINITY)
        {
            return None;
        }
        let bent = bodies
            .iter()
            .filter(|body| body.is_bent() && body.filter.is_active());
        let horizons = bent.map(|body| match body.spins().next() {
            Some(_) => self.settings.on_curves(f32::INFINITY),
            None => bodies.endless_horizon(body.course()),
        });
        horizons
            .reduce(f32::min)
            .filter(|&horizon| horizon < FOR_EVER)
    }

    /// The pairs that moved within a margin during the tick just gone, in no particular order.
    pub fn close_pairs(&self) -> impl Iterator<Item = [BodyView<'_, V>; 2]> {
        let pairs = self.testers.iter().flat_map(|tester| &tester.close_pairs);
        pairs.map(|pair| pair.map(|slot| self.bodies.view(slot)))
    }
}

/// The tick after the last body has gone still has results to clear, as does one after a load. Even
/// with no bodies, a question may be about a path.
fn has_work<V: Dimension>(
    shapes: Query<(), IsBody<V>>,
    latest: Res<LatestTick<V>>,
    predictions: Res<Predictions<V>>,
    settings: Res<CheckedSettings>,
    attractors: Res<Attractors>,
) -> bool {
    !shapes.is_empty()
        || latest.bodies.len() > 0
        || latest.bodies.is_mostly_vacant()
        || !predictions.is_blank()
        || !latest.settings.bends_like(&settings)
        || attractors.0.has_attractors()
        || latest.bodies.gravity.has_attractors()
}

fn tick<V: Dimension>(
    mut world: WorldBodies<V>,
    settings: Res<CheckedSettings>,
    mut latest: ResMut<LatestTick<V>>,
    mut publisher: Publisher<V>,
    mut warned_limit: Local<WarnedAbout<usize>>,
    mut warned_doubt: Local<WarnedAbout<()>>,
) {
    let start = HAS_CLOCK.then(Instant::now);
    let (latest, limit) = (&mut *latest, settings.max_predictions);
    if latest.shrink_after_burst() {
        publisher.shrink();
    }
    latest.scene.settings = *settings;
    let Scene {
        bodies,
        broad_phase,
        scenery,
        ..
    } = &mut latest.scene;
    world.gather(
        bodies,
        broad_phase.escape_check(),
        &settings,
        broad_phase.workers(),
    );
    broad_phase.update(bodies, bodies.changes(), bodies.look_back());
    scenery.update(bodies, bodies.fixed_changes().iter().copied());

    let is_complete = latest.test_straight_pairs();
    let is_complete = latest.test_listed_pairs(!is_complete) && is_complete;
    latest.is_cut_off = !is_complete;
    let cut = latest.is_cut_off.then_some(limit.min(KEPT_WHEN_TRUNCATED));
    let mut is_in_doubt = is_complete && latest.is_in_doubt();
    publisher.publish(
        &latest.testers,
        &latest.bodies,
        cut,
        latest.endless_horizon(),
        |collisions, near_misses| {
            if latest.bodies.has_stoppers() {
                is_in_doubt |= Stops::settle(latest, is_complete, collisions, near_misses);
            }
            is_in_doubt
        },
    );
    latest.duration = start.map_or(Duration::ZERO, |start| start.elapsed());

    if !is_complete && warned_limit.is_new(limit) {
        let limit = latest.limits().results;
        log::warn!(
            "There are more than {limit} predictions, or too many bodies close together, so some \
             are left out. Disable bodies that are parked, use PredictionLayers or a shorter horizon, \
             or raise PredictionSettings::max_predictions."
        );
    }
    if is_complete && is_in_doubt && warned_doubt.is_new(()) {
        log::warn!(
            "A curved path or a shape takes too much work to follow to its horizon, so the tick is truncated. Use a \
             shorter horizon, fewer attractors, or a larger radius for an Attractor that is flown through."
        );
    }
}

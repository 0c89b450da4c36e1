//! One tick of one dimension: bodies, broad phase, narrow phase, predictions.
//!
//! It is all one system, so nothing else can run between its stages and see half a tick.

use core::time::Duration;

use bevy_app::App;
use bevy_ecs::{prelude::*, schedule::InternedScheduleLabel};
use bevy_math::{Vec2, Vec3};
use bevy_platform::time::Instant;

use crate::bodies::{BodyRecord, BodyStore, Dimension, WorldBodies};
use crate::broad_phase::BroadPhase;
use crate::geometry::PredictionVector;
use crate::narrow_phase::PairTester;
use crate::parallel::Workers;
use crate::predictions::Publisher;
use crate::schedule::TickSystems;
use crate::settings::CheckedSettings;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel, workers: Workers) {
    let ticks = (
        tick::<Vec2>.run_if(has_bodies::<Vec2>),
        tick::<Vec3>.run_if(has_bodies::<Vec3>),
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
}

impl<V: PredictionVector> LatestTick<V> {
    fn new(workers: Workers) -> Self {
        Self {
            settings: CheckedSettings::default(),
            bodies: BodyStore::default(),
            broad_phase: BroadPhase::new(workers),
            duration: Duration::ZERO,
            testers: Vec::new(),
        }
    }

    /// The pairs that were within a margin during the tick just gone, in no particular order.
    pub fn close_pairs(&self) -> impl Iterator<Item = [&BodyRecord<V>; 2]> {
        let pairs = self.testers.iter().flat_map(|tester| &tester.close_pairs);
        pairs.map(|pair| pair.map(|slot| &self.bodies.records()[slot as usize]))
    }
}

/// The tick after the last body has gone still has results to clear.
fn has_bodies<V: Dimension>(shapes: Query<(), With<V::Shape>>, latest: Res<LatestTick<V>>) -> bool {
    !shapes.is_empty() || latest.bodies.len() > 0
}

fn tick<V: Dimension>(
    mut world: WorldBodies<V>,
    settings: Res<CheckedSettings>,
    mut latest: ResMut<LatestTick<V>>,
    mut publisher: Publisher<V>,
) {
    let start = Instant::now();
    latest.settings = *settings;
    let LatestTick {
        settings,
        bodies,
        broad_phase,
        duration,
        testers,
    } = &mut *latest;
    world.gather(bodies, broad_phase.escape_check(), settings);

    let (simd, limit) = (broad_phase.workers().simd, settings.max_predictions);
    testers.iter_mut().for_each(PairTester::clear);
    let is_complete = broad_phase.find_pairs(
        bodies,
        bodies.changes(),
        settings.look_back,
        testers,
        limit,
        |tester, pairs| tester.test(pairs, bodies.records(), settings, simd),
    );

    publisher.publish(testers, limit, !is_complete);
    *duration = start.elapsed();
}

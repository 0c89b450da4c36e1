//! The rest of a tick: search, test each pair exactly, and publish.

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;

use crate::{
    PredictedCollision, PredictedNearMiss, PredictionVector, Predictions,
    bodies::Bodies,
    checked_settings::CheckedSettings,
    diagnostics::Tally,
    judge::Findings,
    ranking::Ranking,
    search::{Pair, Search, Workers},
    warnings::WarnedAbout,
};

/// The search, and buffers that are reused from tick to tick.
#[derive(Resource)]
pub(crate) struct Predictor<V: PredictionVector> {
    pub search: Search<V>,
    findings: Vec<Findings<V>>,
    ranking: Ranking,
    warned_limit: WarnedAbout<usize>,
}

impl<V: PredictionVector> Predictor<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            search: Search::new(workers),
            findings: Vec::new(),
            ranking: Ranking::default(),
            warned_limit: WarnedAbout::default(),
        }
    }

    /// The pairs of slots that were within a margin during the tick just gone, in no particular order.
    pub fn close_pairs(&self) -> impl Iterator<Item = Pair> {
        self.findings
            .iter()
            .flat_map(|found| found.close_pairs.iter().copied())
    }
}

pub(crate) fn predict<V: PredictionVector>(
    bodies: Res<Bodies<V>>,
    settings: Res<CheckedSettings>,
    mut predictor: ResMut<Predictor<V>>,
    mut predictions: ResMut<Predictions<V>>,
    mut collisions: MessageWriter<PredictedCollision<V>>,
    mut near_misses: MessageWriter<PredictedNearMiss>,
    mut tally: ResMut<Tally>,
) {
    let start = Instant::now();
    let Predictor {
        search,
        findings,
        ranking,
        warned_limit,
    } = &mut *predictor;
    let (bodies, settings, limit) = (&*bodies, &*settings, settings.max_predictions);

    findings.iter_mut().for_each(Findings::clear);
    let simd = search.workers().simd;
    let complete = search.run(
        bodies.movers(),
        bodies.changes(),
        settings.past,
        findings,
        limit,
        |found, pairs| found.judge(pairs, bodies.movers(), settings, simd),
    );

    predictions.by_entity.take();
    predictions.truncated = !complete;
    ranking.soonest_first(
        findings,
        |found| &found.collisions,
        |hit| (hit.impact.time, hit.a, hit.b),
        &mut predictions.collisions,
    );
    predictions.collisions.truncate(limit);
    collisions.write_batch(predictions.collisions.iter().copied());

    let room = limit - predictions.collisions.len();
    ranking.soonest_first(
        findings,
        |found| &found.near_misses,
        |miss| (miss.approach.time, miss.a, miss.b),
        &mut predictions.near_misses,
    );
    predictions.near_misses.truncate(room);
    near_misses.write_batch(predictions.near_misses.iter().copied());
    tally.collisions += predictions.collisions.len();
    tally.add_time_since(start);

    if predictions.truncated && warned_limit.is_new(limit) {
        log::warn!(
            "There are more than {limit} predictions, so some are left out. Raise \
             PredictionSettings::max_predictions, or use PredictionLayers or a shorter horizon."
        );
    }
}

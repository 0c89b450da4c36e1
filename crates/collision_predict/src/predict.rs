//! The rest of a tick: search, test each pair exactly, and publish.

use bevy_ecs::prelude::*;

use crate::{
    PredictedCollision, PredictionSettings, PredictionVector, Predictions,
    bodies::Bodies,
    judge::Findings,
    ranking::Ranking,
    search::{Search, Workers},
    warnings::WarnedAbout,
};

/// The search, and buffers that are reused from tick to tick.
#[derive(Resource)]
pub(crate) struct Predictor<V: PredictionVector> {
    search: Search<V>,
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
}

pub(crate) fn predict<V: PredictionVector>(
    bodies: Res<Bodies<V>>,
    settings: Res<PredictionSettings>,
    mut predictor: ResMut<Predictor<V>>,
    mut predictions: ResMut<Predictions<V>>,
    mut messages: MessageWriter<PredictedCollision<V>>,
) {
    let Predictor {
        search,
        findings,
        ranking,
        warned_limit,
    } = &mut *predictor;
    let (bodies, limit, touching) = (&*bodies, settings.max_predictions, settings.touching);

    findings.iter_mut().for_each(Findings::clear);
    let simd = search.workers().simd;
    let complete = search.run(
        bodies.movers(),
        bodies.changed(),
        findings,
        limit,
        |found, pairs| found.judge(pairs, bodies.movers(), touching, simd),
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
    messages.write_batch(predictions.collisions.iter().copied());

    if predictions.truncated && warned_limit.is_new(limit) {
        log::warn!(
            "There are more than {limit} predictions, so some are left out. Raise \
             PredictionSettings::max_predictions, or use PredictionLayers or a shorter horizon."
        );
    }
}

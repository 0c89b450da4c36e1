//! The rest of a tick: search, test each pair exactly, and publish.

use core::{
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use bevy_ecs::prelude::*;

use crate::{
    PredictedCollision, PredictionSettings, PredictionVector, Predictions, Touching,
    bodies::Bodies,
    geometry::Encounter,
    ranking::Ranking,
    search::{Pair, Search, Workers},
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

/// What one thread has found. Aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
struct Findings<V: PredictionVector> {
    collisions: Vec<PredictedCollision<V>>,
}

impl<V: PredictionVector> Findings<V> {
    /// Tests each pair with today's numbers, and returns how many predictions that added.
    fn judge(&mut self, pairs: &[Pair], bodies: &Bodies<V>, touching: Touching) -> usize {
        let before = self.collisions.len();
        for pair in pairs {
            let [first, second] = pair.map(|slot| bodies.at(slot));
            let in_order = first.0.index_u32() < second.0.index_u32();
            let ((a, mover_a), (b, mover_b)) = if in_order {
                (first, second)
            } else {
                (second, first)
            };
            let encounter = Encounter::new(&mover_a.body, &mover_b.body);
            if let Some(impact) = encounter.impact(mover_a.horizon.max(mover_b.horizon), touching) {
                self.collisions
                    .push(PredictedCollision::new(a, b, impact, encounter.approach()));
            }
        }
        self.collisions.len() - before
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

    findings
        .iter_mut()
        .for_each(|found| found.collisions.clear());
    let total = AtomicUsize::new(0);
    search.run(bodies.movers(), findings, |found, pairs| {
        let added = found.judge(pairs, bodies, touching);
        let within_limit = total.fetch_add(added, Relaxed) + added <= limit;
        if within_limit {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });

    predictions.by_entity.take();
    predictions.truncated = total.into_inner() > limit;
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

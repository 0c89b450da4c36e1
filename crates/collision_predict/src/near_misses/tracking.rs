//! Keeps a [`Visit`] for each body within a margin, and triggers the passes.

use bevy_ecs::{
    entity::{EntityMapper, MapEntities},
    prelude::*,
};
use bevy_platform::collections::HashMap;

use super::event::NearMissPassed;
use super::visit::Visit;
use crate::bodies::{BodyStore, BodyView};
use crate::buffers::HighWater;
use crate::components::PredictionKey;
use crate::disabled::EvenDisabled;
use crate::geometry::PredictionVector;
use crate::narrow_phase::LastStep;
use crate::pipeline::LatestTick;
use crate::predictions::KEPT_WHEN_TRUNCATED;
use crate::schedule::trigger_all;

/// By the entity that has the margin and the visitor, with whether this tick has dealt with it.
#[derive(Resource, Clone, Default)]
pub(crate) struct Visits<V: PredictionVector>(HashMap<(Entity, Entity), (Visit<V>, bool)>);

impl<V: PredictionVector> Visits<V> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<V: PredictionVector> MapEntities for Visits<V> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let visits = self.0.iter();
        self.0 = visits
            .map(|(&(host, other), &visit)| {
                ((mapper.get_mapped(host), mapper.get_mapped(other)), visit)
            })
            .collect();
    }
}

pub(super) fn report_passes<V: PredictionVector>(
    mut commands: Commands,
    keys: EvenDisabled<&PredictionKey>,
    latest: Res<LatestTick<V>>,
    mut visits: ResMut<Visits<V>>,
    mut high_water: Local<HighWater>,
) {
    let (bodies, visits) = (&latest.bodies, &mut visits.0);
    let (mut passes, mut steps) = (Vec::new(), Vec::new());
    let mut advance = |visit: &mut Visit<V>, host: Entity, other: BodyView<V>| {
        let mut margin = 0.0;
        steps.clear();
        for own in hosted(bodies, host, other) {
            margin = own.margin.into();
            steps.extend(LastStep::new([own, other]).filter(LastStep::is_forward));
        }
        if let Some(clearance) = visit.advance(&steps, margin, latest.settings.touching) {
            let key = bodies.key_of_host(host, keys.get(host).ok());
            let order = (key, host, bodies.key(other.entity), other.entity);
            passes.push((
                order,
                NearMissPassed::new(host, other.entity, clearance as f32),
            ));
        }
    };

    // A truncated tick finds other pairs each time, and must not gather them all.
    let is_truncated = latest.is_cut_off;
    let most = if is_truncated {
        KEPT_WHEN_TRUNCATED
    } else {
        usize::MAX
    };
    let sides = latest
        .close_pairs()
        .take(most)
        .flat_map(|[a, b]| [(a, b), (b, a)]);
    for (own, other) in sides.filter(|(own, _)| own.has_margin()) {
        let pair = (bodies.margin_host(own.entity), other.entity);
        if visits.len() < most || visits.contains_key(&pair) {
            let (visit, is_updated) = visits.entry(pair).or_default();
            if !core::mem::replace(is_updated, true) {
                advance(visit, pair.0, other);
            }
        }
    }

    // A visitor may have stopped, or be between two bodies of a craft. What is known of it is kept
    // while it is within the margin of any, or has any ahead, unless it has jumped.
    visits.retain(|&(host, other), (visit, is_updated)| {
        let Some(other) = bodies.get(other) else {
            return false;
        };
        if core::mem::take(is_updated) {
            return true;
        }
        if is_truncated {
            advance(visit, host, other);
        }
        hosted(bodies, host, other).any(|own| LastStep::is_at_hand([own, other]))
    });
    if high_water.has_ebbed(visits.len()) {
        visits.shrink_to_fit();
    }
    passes.sort_unstable_by_key(|&(order, _)| order);
    trigger_all(
        &mut commands,
        passes.into_iter().map(|(_, pass)| pass).collect(),
    );
}

/// The bodies that use the margin of `host`, and that `other` could hit.
fn hosted<'a, V: PredictionVector>(
    bodies: &'a BodyStore<V>,
    host: Entity,
    other: BodyView<'a, V>,
) -> impl Iterator<Item = BodyView<'a, V>> {
    bodies.covered_by(host).filter(move |own| {
        own.has_margin() && bodies.margin_host(own.entity) == host && own.pairs_with(other)
    })
}

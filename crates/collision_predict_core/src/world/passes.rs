//! Tracks each body that is within the near-miss margin of another, and reports when it has passed.

use bevy_platform::collections::HashMap;

use super::impacts::{has_turned, tick_of};
use super::last_step::LastStep;
use super::settings::KEPT_WHEN_CUT_OFF;
use super::store::{BodyStore, BodyView};
use super::visit::Visit;
use crate::geometry::PredictionVector;
use crate::index::SlotPair;
use crate::support::completeness::Completeness;
use crate::support::id::{Id, IdMapper};

/// A near miss that was completed during the tick just gone.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// The owner of the margin, which is a body or an ancestor of bodies.
    pub host: Id,
    /// The body that went by.
    pub other: Id,
    /// The least gap, edge to edge.
    pub clearance: f32,
}

/// The visit of each body to each host, with whether this tick has updated it yet. The key is the host's id and the visitor's.
#[derive(Clone, Default)]
pub(super) struct Visits<V: PredictionVector>(HashMap<(Id, Id), (Visit<V>, bool)>);

impl<V: PredictionVector> Visits<V> {
    pub fn map_ids(&mut self, map: IdMapper) {
        let visits = self.0.iter();
        self.0 = visits
            .map(|(&(host, other), &visit)| ((map(host), map(other)), visit))
            .collect();
    }

    /// Updates the visits from the pairs that moved within a margin since the last tick, and returns the passes
    /// that were completed.
    pub fn advance(
        &mut self,
        bodies: &BodyStore<V>,
        close_pairs: impl Iterator<Item = SlotPair>,
        search: Completeness,
    ) -> Vec<Pass> {
        let (visits, mut passes, mut steps) = (&mut self.0, Vec::new(), Vec::new());
        let mut advance = |visit: &mut Visit<V>, host: Id, other: BodyView<V>| {
            let (mut margin, mut has_hit) = (0.0, false);
            steps.clear();
            for own in hosted(bodies, host, other) {
                margin = own.margin.into();
                has_hit |= has_turned([own, other]);
                let step = LastStep::new([own, other]).filter(LastStep::is_forward);
                steps.extend(step.filter(|step| is_nearest_before_expiry([own, other], step)));
            }
            if let Some(clearance) =
                visit.advance((&steps, has_hit), margin, bodies.settings.touching)
            {
                passes.push(Pass {
                    host,
                    other: other.id,
                    clearance: clearance as f32,
                });
            }
        };

        // A search that is cut off finds different pairs on each tick, so without a limit the visits would pile up.
        let is_cut_off = search == Completeness::CutOff;
        let most = if is_cut_off {
            KEPT_WHEN_CUT_OFF
        } else {
            usize::MAX
        };
        let sides = close_pairs.take(most).flat_map(|[a, b]| [[a, b], [b, a]]);
        for [own, other] in sides.map(|pair| pair.map(|slot| bodies.view(slot))) {
            let pair = (bodies.margin_host(own.id), other.id);
            if own.has_margin() && (visits.len() < most || visits.contains_key(&pair)) {
                let (visit, is_updated) = visits.entry(pair).or_default();
                if !core::mem::replace(is_updated, true) {
                    advance(visit, pair.0, other);
                }
            }
        }

        // A visitor may have stopped, or be between two bodies of one craft. Unless it has jumped, its visit lasts while it is
        // within the margin of any of the host's bodies, or is headed there.
        visits.retain(|&(host, other), (visit, is_updated)| {
            let Some(other) = bodies.get(other) else {
                return false;
            };
            if core::mem::take(is_updated) {
                return true;
            }
            if is_cut_off {
                advance(visit, host, other);
            }
            hosted(bodies, host, other).any(|own| LastStep::is_near_or_headed_near([own, other]))
        });
        visits.shrink_to(4 * visits.len());
        passes
    }
}

/// Whether a `pair` came nearest in its last `step` before either body expired. It is `true` if neither has.
fn is_nearest_before_expiry<V: PredictionVector>(
    pair: [BodyView<V>; 2],
    step: &LastStep<V>,
) -> bool {
    let mut expiries = pair
        .iter()
        .filter_map(|body| body.store.expired.get(&body.id));
    expiries.all(|&ago| (1.0 - step.nearest()) * tick_of(pair[0]) >= ago.into())
}

/// The bodies that use the margin of `host`, and that `other` could hit.
fn hosted<'a, V: PredictionVector>(
    bodies: &'a BodyStore<V>,
    host: Id,
    other: BodyView<'a, V>,
) -> impl Iterator<Item = BodyView<'a, V>> {
    bodies.covered_by(host).filter(move |own| {
        own.has_margin() && bodies.margin_host(own.id) == host && own.pairs_with(other)
    })
}

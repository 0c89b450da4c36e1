//! The bodies among which crafts are followed.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::geometry::PredictionVector;
use crate::world::search::{Journeys, Scene};
use crate::world::store::BodyView;

/// A scene, as one tick or one question sees it. A question may see some followed bodies on other paths than the tick does.
#[derive(Clone)]
pub(crate) struct Stage<'a, V: PredictionVector> {
    pub scene: &'a Scene<V>,
    /// The paths of followed bodies. A later layer overrides an earlier one.
    pub layers: SmallVec<[Arc<Journeys<V>>; 2]>,
    /// For how many seconds crafts are followed.
    pub until: f32,
}

impl<V: PredictionVector> Stage<'_, V> {
    /// The body in a `slot`, on the path that it takes on this stage.
    pub fn view(&self, slot: u32) -> BodyView<'_, V> {
        let (bodies, stored) = (&self.scene.bodies, self.scene.bodies.view(slot));
        let layers = self
            .layers
            .iter()
            .rev()
            .filter(|_| stored.response().is_some());
        layers
            .filter_map(|layer| layer.view(bodies, slot))
            .next()
            .unwrap_or(stored)
    }

    /// Every followed body, with its slot.
    pub fn followed(&self) -> impl Iterator<Item = (u32, BodyView<'_, V>)> {
        let bodies = &self.scene.bodies;
        let layered = self
            .layers
            .iter()
            .filter(|_| bodies.has_dormant())
            .flat_map(|layer| &layer.slots);
        let mut roused: Vec<_> = layered
            .copied()
            .filter(|&slot| bodies.view(slot).is_dormant())
            .collect();
        roused.sort_unstable();
        roused.dedup();
        bodies
            .followed()
            .iter()
            .copied()
            .chain(roused)
            .map(|slot| (slot, self.view(slot)))
    }
}

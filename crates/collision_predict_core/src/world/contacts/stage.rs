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
        let bodies = &self.scene.bodies;
        let layers = self
            .layers
            .iter()
            .rev()
            .filter(|_| bodies.kind(slot).is_followed());
        let mut views = layers.filter_map(|layer| layer.view(bodies, slot));
        views.next().unwrap_or_else(|| bodies.view(slot))
    }

    /// Every followed body, with its slot.
    pub fn followed(&self) -> impl Iterator<Item = (u32, BodyView<'_, V>)> {
        self.scene
            .bodies
            .followed()
            .iter()
            .map(|&slot| (slot, self.view(slot)))
    }
}

//! The scene round a group of crafts, which is open space or the ground.

use super::demands::{Demands, ObstacleBuffers};
use super::members::{Craft, Member};
use crate::geometry::PredictionVector;

/// What a group must know of the scene. A craft is named by its index in the group.
pub(super) trait Setting<V: PredictionVector>: Sync {
    /// Whether there is any body that is not of the group.
    fn has_obstacles(&self) -> bool;

    /// Adds what those bodies ask of a `craft` to its `demands`.
    fn avoid(
        &self,
        index: usize,
        craft: &Craft<V::Wide>,
        buffers: &mut ObstacleBuffers<V::Wide>,
        demands: &mut Demands<V::Wide>,
    );

    /// Whether a `velocity` that obeys the rules in a craft's `demands` keeps it clear of those bodies.
    fn is_clear(&self, craft: &Craft<V::Wide>, demands: &Demands<V::Wide>, velocity: V) -> bool;

    /// For how many seconds two crafts matter to each other.
    fn both_last(&self, members: [&Member; 2]) -> f32;
}

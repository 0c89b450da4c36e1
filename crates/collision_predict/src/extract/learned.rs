//! What is known of how the game moves its crafts.

use bevy_derive::Deref;
use bevy_ecs::prelude::*;
use collision_predict_core::{geometry::PredictionVector, motion::LearnedSteps};

#[derive(Resource, Clone, Default, Deref)]
pub(crate) struct Learned<V: PredictionVector>(pub LearnedSteps<V>);

/// Exists if `MoveBodiesPlugin` has been added. The crafts that it moves keep to their predicted paths, so they need no
/// watching.
#[derive(Resource, Default)]
pub(crate) struct HasMover;

//! What has been learned of the steps in which the game moves its crafts.

use bevy_derive::Deref;
use bevy_ecs::prelude::*;
use collision_predict_core::{geometry::PredictionVector, motion::LearnedSteps};

#[derive(Resource, Clone, Default, Deref)]
pub(crate) struct Learned<V: PredictionVector>(pub LearnedSteps<V>);

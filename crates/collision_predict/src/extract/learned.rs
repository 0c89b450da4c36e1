//! The resource that holds the integration steps that have been learned from how the game moves its crafts.

use bevy_derive::Deref;
use bevy_ecs::prelude::*;
use collision_predict_core::{geometry::PredictionVector, motion::LearnedSteps};

#[derive(Resource, Clone, Default, Deref)]
pub(crate) struct Learned<V: PredictionVector>(pub LearnedSteps<V>);

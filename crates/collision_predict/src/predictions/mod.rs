//! Reading what is going to collide.
//!
//! Each tick writes one [`PredictedCollision`] message for each pair that will touch within its horizon, soonest first. The
//! [`Predictions`] resource holds the same results, and finds those of one entity.

mod messages;
mod ordering;
mod outbox;
mod publish;
mod resource;

use bevy_app::{App, First};
use bevy_ecs::{
    message::{MessageUpdateSystems, message_update_condition},
    prelude::*,
    schedule::InternedScheduleLabel,
};
pub use messages::{PredictedCollision, PredictedCollision3d, PredictedNearMiss};
pub(crate) use outbox::replay_messages;
pub(crate) use publish::{KEPT_WHEN_TRUNCATED, Publisher, Unsorted};
pub use resource::{Predictions, Predictions3d};

use crate::schedule::TickSystems;

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<Predictions>()
        .init_resource::<Predictions3d>()
        .register_type::<Predictions>()
        .register_type::<Predictions3d>()
        .init_resource::<Messages<PredictedCollision>>()
        .init_resource::<Messages<PredictedCollision3d>>()
        .init_resource::<Messages<PredictedNearMiss>>()
        .init_resource::<outbox::Delivery>()
        .add_systems(
            First,
            outbox::age_messages
                .run_if(message_update_condition)
                .before(MessageUpdateSystems),
        )
        .add_systems(
            schedule,
            outbox::tidy_messages.in_set(TickSystems::Settings),
        );
}

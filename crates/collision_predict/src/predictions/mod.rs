//! Reading what is going to collide.
//!
//! Each tick writes one [`PredictedCollision`] message for each pair that will touch within its horizon, soonest first, and one
//! [`PredictedNearMiss`] for each pair that will pass within a margin. The [`Predictions`] resource holds the same results
//! until the next tick, and can look up the collisions [`involving`](Predictions::involving) one entity. In 3D, use
//! [`PredictedCollision3d`] and [`Predictions3d`].

mod messages;
mod outbox;
mod publish;
mod resource;

use bevy_app::{App, First};
use bevy_ecs::{
    message::{MessageUpdateSystems, message_update_condition},
    prelude::*,
    schedule::InternedScheduleLabel,
};

use crate::dimensions::for_each_dimension;
use crate::schedule::TickSystems;

pub use messages::{PredictedCollision, PredictedCollision3d, PredictedNearMiss};
pub(crate) use outbox::replay_messages;
pub(crate) use publish::Publisher;
pub use resource::{Predictions, Predictions3d};

pub(crate) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    for_each_dimension!(V => app.register_type::<Predictions<V>>());
    app.init_resource::<Predictions>()
        .init_resource::<Predictions3d>()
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
            outbox::drop_stale_messages.in_set(TickSystems::Settings),
        );
}

//! Moving crafts along their predicted paths, for a game with no physics of its own.
//!
//! [`CollisionPredictPlugin`](crate::CollisionPredictPlugin) moves nothing. Add [`MoveBodiesPlugin`] as well, and each craft
//! follows its velocity and the components in [`motion`](crate::components::motion) just as predicted. To move some entities
//! yourself, mark them [`MovedExternally`](crate::MovedExternally).

mod apply;
mod plan;
mod poses;
mod unrounded;

use bevy_app::prelude::*;
use bevy_ecs::{
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
    system::{ParamBuilder, SystemParamBuilder},
};

use self::{plan::Movers, poses::Poses};
use crate::extract::{BodyWarnings, HasMover};
use crate::schedule::PredictionSystems;

pub(crate) use unrounded::Unrounded;

/// Moves crafts along their predicted paths, so that predictions come true. Add it if nothing else moves them.
///
/// On each tick the plugin applies [`Steering`](crate::Steering), moves every entity that has a velocity, writes the new
/// velocity, turns the entities that spin, and advances each [`PlannedPath`](crate::PlannedPath). It also counts down each
/// [`ExpiresIn`](crate::ExpiresIn), and despawns the entity at zero.
///
/// It does not move a craft that has an [`EstimateVelocity`](crate::EstimateVelocity), or a bad value in its velocity, forces
/// or planned path. It leaves alone entities that are [`MovedExternally`](crate::MovedExternally). It does not resolve
/// contacts, so bodies pass through each other.
///
/// The error from rounding each step to `f32` is carried over to the next step, so a slow craft covers the right distance
/// however far it is from the origin.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// App::new().add_plugins((MinimalPlugins, CollisionPredictPlugin::default(), MoveBodiesPlugin::default()));
/// ```
#[derive(Clone, Debug)]
pub struct MoveBodiesPlugin {
    schedule: InternedScheduleLabel,
}

impl MoveBodiesPlugin {
    /// Moves crafts in `schedule`, in [`PredictionSystems::Move`]. The default is `FixedUpdate`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
        }
    }
}

impl Default for MoveBodiesPlugin {
    fn default() -> Self {
        Self::new(FixedUpdate)
    }
}

impl Plugin for MoveBodiesPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            #[cfg(feature = "avoidance")]
            crate::dimensions::systems_of_each_dimension!(V => crate::steering::apply_steering::<V>),
            (Movers::builder(), ParamBuilder).build_system(plan::plan_moves),
            (Poses::builder(), ParamBuilder).build_system(apply::apply_moves),
            apply::expire,
        );
        app.init_resource::<BodyWarnings>()
            .init_resource::<HasMover>()
            .init_resource::<Unrounded>()
            .init_resource::<plan::Moves>()
            .add_systems(
                self.schedule,
                systems.chain().in_set(PredictionSystems::Move),
            );
    }
}

//! Moving crafts along their predicted paths, for a game with no physics of its own.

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
pub(crate) use unrounded::Unrounded;

use self::{plan::Movers, poses::Poses};
use crate::extract::{BodyWarnings, HasMover};
use crate::schedule::PredictionSystems;

/// Moves crafts along their predicted paths, so that predictions come true. Add it if nothing else moves them.
///
/// On each tick it applies [`Steering`](crate::Steering), moves every entity that has a velocity, writes the new velocity, turns what spins, advances each
/// [`PlannedPath`](crate::PlannedPath), and counts down [`ExpiresIn`](crate::ExpiresIn) and despawns at zero. It does not
/// fly a craft that has an [`EstimateVelocity`](crate::EstimateVelocity), or a bad value in its velocity, forces or plan.
/// It leaves alone what is [`MovedExternally`](crate::MovedExternally), and resolves no contact.
/// It carries over what rounding to `f32` takes off each step, so a slow craft covers its distance however far out it is.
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

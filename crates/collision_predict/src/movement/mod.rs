//! Moving crafts along their predicted paths, for a game with no physics of its own.
//!
//! [`CollisionPredictPlugin`](crate::CollisionPredictPlugin) moves nothing. Add [`MoveBodiesPlugin`] as well, and each craft
//! follows its velocity and the components in [`motion`](crate::components::motion) just as predicted. To move some entities
//! yourself, mark them [`MovedExternally`](crate::MovedExternally).

mod apply;
mod contacts;
mod expiry;
mod impacts;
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
use crate::dimensions::{for_each_dimension, systems_of_each_dimension};
use crate::extract::{BodyWarnings, Extract, HasMover, WorldAttractors};
use crate::schedule::PredictionSystems;

pub(crate) use unrounded::Unrounded;

/// Moves crafts along their predicted paths, so that predictions come true. Add it if nothing else moves them.
///
/// On each tick the plugin applies [`Steering`](crate::Steering), moves every entity that has a velocity, writes the new
/// velocity, turns the entities that spin, and advances each [`PlannedPath`](crate::PlannedPath). It makes the [`Burns`](crate::Burns), and
/// brings a craft that leaves a world that [wraps](crate::PredictionSettings::wrap) in by the other side. It also counts down each
/// [`ExpiresIn`](crate::ExpiresIn), and despawns the entity at zero. If any entity has
/// [`ReportsImpacts`](crate::ReportsImpacts) or a [`NearMissMargin`](crate::NearMissMargin), that waits for the coming tick of
/// prediction, so that the events of the last step
/// come first. If no tick comes, the entity flies on for a quarter of a second and is then despawned.
///
/// It does not move a craft that has an [`EstimateVelocity`](crate::EstimateVelocity), or a bad value in its velocity, forces
/// or planned path. It leaves alone entities that are [`MovedExternally`](crate::MovedExternally).
///
/// A craft that [`Bounces`](crate::Bounces) or [`Walks`](crate::Walks) is followed through every contact of the step, so it never
/// tunnels. The plugin writes the spin of a ball that rolls, zeroes a spin that a contact stops, and removes a `PlannedPath` that a
/// contact ends. A craft in a pile that is too deep to follow, or one that is being crushed, stays where it is for the rest of
/// the step. Other crafts pass through each other.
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
            systems_of_each_dimension!(V => crate::steering::apply_steering::<V>),
            (WorldAttractors::builder(), ParamBuilder).build_system(plan::read_gravity),
            systems_of_each_dimension!(V => (
    contacts::forget_climbs::<V>,
    (Extract::<V>::builder(), ParamBuilder).build_system(contacts::follow_contacts::<V>),
).chain().run_if(contacts::has_work::<V>)),
            (Movers::builder(), ParamBuilder).build_system(plan::plan_moves),
            (Poses::builder(), ParamBuilder).build_system(apply::apply_moves),
            expiry::expire,
        );
        for_each_dimension!(V => app.init_resource::<contacts::Follower<V>>());
        app.init_resource::<BodyWarnings>()
            .init_resource::<contacts::PresentGravity>()
            .init_resource::<HasMover>()
            .init_resource::<Unrounded>()
            .init_resource::<plan::Moves>()
            .add_systems(
                self.schedule,
                systems.chain().in_set(PredictionSystems::Move),
            );
    }
}

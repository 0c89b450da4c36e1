//! A velocity worked out from how an entity moves.

use core::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::{
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
};
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_time::Time;
use bevy_transform::components::Transform;

use super::pending::VelocitySources;
use crate::bodies::{Ancestry, Dimension};
use crate::schedule::PredictionSystems;

/// Keeps [`Velocity2d`](crate::Velocity2d) in step with how this entity's world position changes,
/// for things that are moved by animation or by hand. A sphere gets [`Velocity3d`](crate::Velocity3d).
///
/// The velocity reads zero until there are two samples. After a teleport, insert this component
/// again to start afresh. Removing it leaves the last velocity in place.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component)]
#[require(Transform)]
pub struct EstimateVelocity {
    per_frame: bool,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    last: Option<(Duration, Vec3)>,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    velocity: Vec3,
}

impl EstimateVelocity {
    /// For an entity that is moved in a fixed schedule, such as `FixedUpdate`.
    pub const fn per_tick() -> Self {
        Self {
            per_frame: false,
            last: None,
            velocity: Vec3::ZERO,
        }
    }

    /// For an entity that is moved in `Update`.
    pub const fn per_frame() -> Self {
        Self {
            per_frame: true,
            ..Self::per_tick()
        }
    }

    fn add_sample(&mut self, now: Duration, position: Vec3) {
        // While time stands still, the last estimate holds.
        if let Some((then, before)) = self.last.replace((now, position))
            && now > then
        {
            self.velocity = (position - before) / (now - then).as_secs_f32();
        }
    }
}

/// Samples after the game has moved: in the plugin's own schedule if that is of the right kind.
pub(super) fn plugin(app: &mut App, schedule: InternedScheduleLabel) {
    let fixed = [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
    ];
    let per_tick = if fixed.contains(&schedule) {
        schedule
    } else {
        FixedLast.intern()
    };
    let per_frame = if schedule == Update.intern() {
        schedule
    } else {
        PostUpdate.intern()
    };
    let (prepare, in_use) = (
        PredictionSystems::Prepare,
        any_with_component::<EstimateVelocity>,
    );
    app.register_type::<EstimateVelocity>()
        .add_systems(
            per_tick,
            sample::<false>
                .run_if(in_use)
                .in_set(prepare)
                .before(VelocitySources),
        )
        .add_systems(
            per_frame,
            sample::<true>
                .run_if(in_use)
                .in_set(prepare)
                .before(VelocitySources),
        )
        .add_systems(
            schedule,
            (apply::<Vec2, Vec3>, apply::<Vec3, Vec2>)
                .run_if(in_use)
                .in_set(prepare)
                .in_set(VelocitySources)
                .ambiguous_with(VelocitySources),
        );
}

fn sample<const PER_FRAME: bool>(
    mut estimates: Query<(&mut EstimateVelocity, &Transform, Option<&ChildOf>)>,
    ancestry: Ancestry,
    time: Option<Res<Time>>,
) {
    let now = time.map_or(Duration::ZERO, |time| time.elapsed());
    for (mut estimate, transform, child_of) in &mut estimates {
        if estimate.per_frame == PER_FRAME
            && let Some(pose) =
                ancestry.place::<Vec3>(transform, child_of.map(ChildOf::parent), |_| {})
        {
            estimate.add_sample(now, pose.position);
        }
    }
}

/// An entity with no shape may carry either kind, and so gets both velocities.
fn apply<V: Dimension, Other: Dimension>(
    mut commands: Commands,
    mut estimates: Query<
        (Entity, &EstimateVelocity, Option<&mut V::Velocity>),
        Or<(With<V::Shape>, With<V::Velocity>, Without<Other::Shape>)>,
    >,
) {
    for (entity, estimate, velocity) in &mut estimates {
        let wanted = V::Velocity::from(V::from_world(estimate.velocity));
        match velocity {
            Some(mut velocity) => _ = velocity.set_if_neq(wanted),
            None => _ = commands.entity(entity).try_insert(wanted),
        }
    }
}

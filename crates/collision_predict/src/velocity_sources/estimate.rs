//! A velocity worked out from how an entity moves.

use core::time::Duration;

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_reflect::prelude::*;
use bevy_time::Time;
use bevy_transform::components::Transform;
use collision_predict_core::geometry::Wrap;

/// Keeps [`Velocity2d`](crate::Velocity2d) in step with how this entity's world position changes,
/// for things that are moved by animation or by hand. A sphere gets [`Velocity3d`](crate::Velocity3d).
///
/// The velocity is zero until the position has been sampled twice. Sampling starts afresh for a clone, after the entity has
/// been disabled, and when this component is inserted again. For a teleport, see [`jumped`](Self::jumped). Removing this
/// component leaves the last velocity in place.
///
/// The default is [`per_tick`](Self::per_tick).
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct EstimateVelocity {
    pub(super) per_frame: bool,
    #[reflect(ignore, clone)]
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) samples: Samples,
}

impl EstimateVelocity {
    /// For an entity that is moved in a fixed schedule, such as `FixedUpdate`, or in a schedule of the
    /// game's own that the plugin runs in.
    pub const fn per_tick() -> Self {
        Self {
            per_frame: false,
            samples: Samples::NONE,
        }
    }

    /// For an entity that is moved once a frame: in `Update`, or in `PostUpdate` as animation does.
    pub const fn per_frame() -> Self {
        Self {
            per_frame: true,
            ..Self::per_tick()
        }
    }

    /// Says that the next displacement is a teleport or a shift of the origin, so the velocity is kept.
    /// Call it when you move the entity or any of its ancestors that way.
    pub const fn jumped(&mut self) {
        self.samples.has_jumped = true;
    }
}

/// What is known of one entity's movement.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Samples {
    velocity: Vec3,
    /// The position at the last sample, and the time on the clock then.
    last: Option<(DVec3, Duration)>,
    /// Whether the clock went on by more than one step between the last two samples.
    skips_steps: bool,
    has_jumped: bool,
    /// Where the entity was when the plugin ran, part of the way through this frame.
    early: Option<DVec3>,
    /// Whether the entity went on moving after the plugin had run, in the previous frame.
    moves_late: bool,
    /// Where the entity was at the start of the fixed tick, as long as the plugin has not sampled it during that tick.
    before_fixed_tick: Option<DVec3>,
    /// The entity's velocity during the latest such fixed tick, if it moved then. It overrides `velocity`, since the entity
    /// evidently moves by the fixed clock.
    fixed_velocity: Option<Vec3>,
    /// The origin that the positions count from.
    origin: DVec3,
}

impl Samples {
    pub const NONE: Self = Self {
        velocity: Vec3::ZERO,
        last: None,
        skips_steps: false,
        has_jumped: false,
        early: None,
        moves_late: false,
        before_fixed_tick: None,
        fixed_velocity: None,
        origin: DVec3::ZERO,
    };

    pub fn velocity(&self) -> Vec3 {
        self.fixed_velocity.unwrap_or(self.velocity)
    }

    /// The samples to restore from a snapshot. The game may not have wound its clock back too, so the time of the last sample
    /// is discarded, which makes the next estimate use the length of one step. The time is kept if samples are several steps
    /// apart.
    pub fn restored(mut self) -> Self {
        if let Some((_, then)) = self.last.as_mut().filter(|_| !self.skips_steps) {
            *then = Duration::MAX;
        }
        self
    }

    /// Has the earlier positions count from the present `origin`, on the lap of a `wrap` that is nearest to a new `position`.
    pub fn follow(&mut self, position: DVec3, (origin, wrap): (DVec3, Wrap)) {
        let shift = core::mem::replace(&mut self.origin, origin) - origin;
        let last = self.last.as_mut().map(|(last, _)| last);
        for old in [last, self.early.as_mut(), self.before_fixed_tick.as_mut()]
            .into_iter()
            .flatten()
        {
            let shifted = *old + shift;
            *old = shifted + wrap.lap(position - shifted);
        }
    }

    /// Records the position at the end of a step, and updates the estimate.
    pub fn add(&mut self, position: DVec3, time: &Time) {
        self.estimate(position, time);
        self.moves_late = self.early.take().is_some_and(|early| early != position);
        (self.last, self.has_jumped) = (Some((position, time.elapsed())), false);
        if self.before_fixed_tick.take().is_some() {
            self.fixed_velocity = None;
        }
    }

    /// Records the position before the step is over. It updates the estimate unless the entity tends to move later in the
    /// frame.
    pub fn add_early(&mut self, position: DVec3, time: &Time) {
        self.early = Some(position);
        if !self.moves_late {
            self.estimate(position, time);
        }
    }

    pub fn start_fixed_tick(&mut self, position: DVec3, _: &Time) {
        self.before_fixed_tick = Some(position);
    }

    pub fn end_fixed_tick(&mut self, position: DVec3, time: &Time) {
        if let Some(before) = self.before_fixed_tick.take().filter(|_| !self.has_jumped) {
            self.fixed_velocity =
                (position != before).then(|| (position - before).as_vec3() / time.delta_secs());
        }
    }

    fn estimate(&mut self, position: DVec3, time: &Time) {
        let Some((before, then)) = self.last.filter(|_| !self.has_jumped) else {
            return;
        };
        // A game may run several steps of its own on one reading of the clock.
        let elapsed = time.elapsed().saturating_sub(then);
        let step = if elapsed.is_zero() {
            time.delta()
        } else {
            elapsed
        };
        // While time stands still, the last estimate holds.
        if !step.is_zero() {
            self.skips_steps = step > time.delta();
            self.velocity = (position - before).as_vec3() / step.as_secs_f32();
        }
    }
}

//! A craft that does not exist, for asking questions.

use std::sync::Arc;

use bevy_ecs::entity::Entity;
use bevy_math::{Vec2, Vec3};
use collision_predict_core::{
    geometry::{Body, PredictionVector},
    world,
};

use crate::components::PredictionLayers;
use crate::components::contacts::{Bounces, Walks};
use crate::components::motion::{Burns, PlannedPath};
use crate::components::shapes::{BoundingShape2d, BoundingShape3d};
use crate::ids::id_of;

/// A craft that does not exist, to try with [`Forecast::hits`](crate::Forecast::hits),
/// [`path`](crate::Forecast::path) or [`aim`](crate::Forecast::aim).
///
/// Make a new one, or copy a craft with [`Forecast::probe`](crate::Forecast::probe) and alter it.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// fn grenade_lands(forecast: &Forecast, thrower: Entity, hand: Vec2, throw: Vec2) -> Option<Vec2> {
///     let grenade = Probe::new(Body::new(hand, throw, 4.0), 3.0)
///         .with_acceleration(Vec2::new(0.0, -980.0))
///         .ignoring(thrower);
///     Some(forecast.hits(&grenade).ok()?.first()?.impact.point)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Probe<V: PredictionVector = Vec2>(pub(super) world::Probe<V>);

impl<V: PredictionVector> Probe<V> {
    /// A probe of one body on the default layers, which flies straight. It looks only as far as its own `horizon`, whatever the
    /// horizons of other bodies are.
    pub fn new(body: Body<V>, horizon: f32) -> Self {
        Self(world::Probe::new(body, horizon)).with_layers(PredictionLayers::default())
    }

    /// The position of the probe's origin. For a craft that spins about a [`SpinPivot`](crate::SpinPivot), it is the position
    /// of that pivot.
    pub const fn position(&self) -> V {
        self.0.course.origin
    }

    /// The probe's starting velocity.
    pub const fn velocity(&self) -> V {
        self.0.course.velocity
    }

    /// Sets the probe's starting velocity. It keeps its forces and any planned path.
    #[must_use]
    pub fn with_velocity(mut self, velocity: V) -> Self {
        self.0.course.set_velocity(velocity);
        self
    }

    /// Sets the horizon of all its bodies.
    #[must_use]
    pub fn with_horizon(mut self, horizon: f32) -> Self {
        self.0
            .parts
            .iter_mut()
            .for_each(|part| part.record.horizon = horizon);
        self
    }

    /// Sets the layers of all its bodies.
    #[must_use]
    pub fn with_layers(mut self, layers: PredictionLayers) -> Self {
        for part in &mut self.0.parts {
            let filter = &mut part.record.filter;
            (filter.memberships, filter.filters) = (layers.memberships, layers.filters);
        }
        self
    }

    /// Widens all its bodies, so that coming within this gap counts as a hit.
    #[must_use]
    pub fn with_margin(mut self, margin: f32) -> Self {
        self.0.margin = margin;
        self
    }

    /// Sets its constant acceleration, as [`Acceleration2d`](crate::Acceleration2d) does.
    #[must_use]
    pub fn with_acceleration(mut self, acceleration: V) -> Self {
        self.0.course.acceleration = acceleration;
        self.under_its_own_forces()
    }

    /// Sets its drag, as [`LinearDrag`](crate::LinearDrag) does.
    #[must_use]
    pub fn with_drag(mut self, drag: f32) -> Self {
        self.0.course.drag = drag;
        self.under_its_own_forces()
    }

    /// Lets attractors pull it, as [`Attracted`](crate::Attracted) does.
    #[must_use]
    pub fn attracted(mut self) -> Self {
        self.0.course.is_attracted = true;
        self.under_its_own_forces()
    }

    /// Sets its deceleration, as [`Deceleration`](crate::Deceleration) does.
    #[must_use]
    pub fn with_deceleration(mut self, deceleration: f32) -> Self {
        self.0
            .edit_response(|response| response.deceleration = deceleration);
        self.under_its_own_forces()
    }

    /// Has it make these burns from the time at which it appears, in place of any others.
    #[must_use]
    pub fn with_burns(mut self, burns: Burns<V>) -> Self {
        self.0.course.burns = (!burns.is_empty()).then(|| Arc::new(burns.schedule()));
        self.under_its_own_forces()
    }

    /// Makes solid bodies turn it, as the component does. Beside a physics engine, the probe bounces with that engine's timing. These
    /// values are then used as they are, so give those that the engine would combine from the two surfaces.
    #[must_use]
    pub fn with_bounces(mut self, bounces: Bounces) -> Self {
        self.0.edit_response(|response| {
            (response.bounces, response.rigid_body) = (Some(bounces.material()), None)
        });
        self
    }

    /// Makes it walk, as the component does.
    #[must_use]
    pub fn with_walk(mut self, walks: Walks) -> Self {
        self.0
            .edit_response(|response| response.max_slope = Some(walks.max_slope));
        self
    }

    /// Gives it a planned path, in place of its velocity and its forces.
    #[must_use]
    pub fn with_path(mut self, path: PlannedPath<V>) -> Self {
        self.0.course.plan = Some(Arc::new(path.plan()));
        self
    }

    /// Makes the probe ignore the craft of `entity`, or if `entity` is scenery, that entity and all the scenery under it. Call
    /// it once for each entity to ignore. Naming a part of a craft that is not itself a body, such as a muzzle, has no effect.
    #[must_use]
    pub fn ignoring(mut self, entity: Entity) -> Self {
        self.0.ignored.push(id_of(entity));
        self
    }

    /// Makes the probe appear at its position only after `start` seconds. All times still count from now: its horizon, the
    /// times of its path, and the times in the answers.
    #[must_use]
    pub fn starting_in(mut self, start: f32) -> Self {
        self.0.start = start;
        self
    }

    /// Drops a planned path that a physics engine's bridge made, since that path assumed the craft's old forces.
    fn under_its_own_forces(mut self) -> Self {
        self.0.course.plan.take_if(|plan| plan.is_replannable());
        self
    }
}

impl Probe<Vec2> {
    /// Lets a circle that [bounces](Self::with_bounces) roll, starting with this spin, as a [`Spin2d`](crate::Spin2d) does.
    #[must_use]
    pub fn rolling(mut self, spin: f32) -> Self {
        self.0
            .edit_response(|response| response.spin = Some(Vec3::Z * spin));
        self
    }

    /// Makes it one body of this shape, about its origin, that does not spin. To turn the shape, put it in a
    /// [`compound`](BoundingShape2d::compound).
    #[must_use]
    pub fn with_shape(mut self, shape: BoundingShape2d) -> Self {
        self.0.set_shape(&shape.0);
        self
    }
}

impl Probe<Vec3> {
    /// Lets a sphere that [bounces](Self::with_bounces) roll, starting with this spin, as a [`Spin3d`](crate::Spin3d) does.
    #[must_use]
    pub fn rolling(mut self, spin: Vec3) -> Self {
        self.0.edit_response(|response| response.spin = Some(spin));
        self
    }

    /// Makes it one body of this shape, about its origin, that does not spin. To turn the shape, put it in a
    /// [`compound`](BoundingShape3d::compound).
    #[must_use]
    pub fn with_shape(mut self, shape: BoundingShape3d) -> Self {
        self.0.set_shape(&shape.0);
        self
    }
}

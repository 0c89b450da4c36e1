//! A craft that does not exist, for asking questions.

use std::sync::Arc;

use bevy_ecs::entity::Entity;
use bevy_math::{DAffine3, Vec2, Vec3};

use crate::bodies::{BodyRecord, Rules};
use crate::broad_phase::Filter;
use crate::components::PredictionLayers;
use crate::geometry::{Body, PredictionVector};
use crate::motion::{Course, PlannedPath, Spin};
use crate::shapes::{BoundingShape2d, BoundingShape3d, Placed, Shape};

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
pub struct Probe<V: PredictionVector = Vec2> {
    pub(super) course: Course<V>,
    /// Whether that has the integration step of the craft that it is a copy of. If not, it takes the usual one.
    pub(super) has_own_step: bool,
    /// At least one.
    pub(crate) parts: Vec<Part<V>>,
    pub(super) margin: f32,
    pub(super) start: f32,
    pub(super) ignored: Vec<Entity>,
    /// The craft, or the scenery, that it is a copy of.
    pub(super) original: Option<Entity>,
}

#[derive(Clone, Debug)]
pub(crate) struct Part<V: PredictionVector> {
    /// Its velocity does not count.
    pub record: BodyRecord<V>,
    pub shape: Option<Placed>,
    pub spin: Spin,
    pub rules: Rules,
}

impl<V: PredictionVector> Probe<V> {
    /// One body on the default layers, which flies straight and looks only as far as its own `horizon`.
    pub fn new(body: Body<V>, horizon: f32) -> Self {
        let record = BodyRecord {
            ball: body,
            horizon,
            ..BodyRecord::default()
        };
        let part = Part {
            record,
            shape: None,
            spin: Spin::default(),
            rules: Rules::default(),
        };
        let course = Course::straight(Entity::PLACEHOLDER, body.position, body.velocity);
        Self::of_parts(course, vec![part], None).with_layers(PredictionLayers::default())
    }

    pub(super) fn of_parts(
        course: Course<V>,
        parts: Vec<Part<V>>,
        original: Option<Entity>,
    ) -> Self {
        Self {
            has_own_step: course.has_forces(true),
            course,
            parts,
            margin: 0.0,
            start: 0.0,
            ignored: Vec::new(),
            original,
        }
    }

    /// Where its origin is. For a craft that spins about a [`SpinPivot`](crate::SpinPivot), it is that pivot.
    pub const fn position(&self) -> V {
        self.course.origin
    }

    /// The velocity that it sets out with.
    pub const fn velocity(&self) -> V {
        self.course.velocity
    }

    /// Sets the velocity that it sets out with. Its forces, and any planned path, stay.
    #[must_use]
    pub fn with_velocity(mut self, velocity: V) -> Self {
        self.course.set_velocity(velocity);
        self
    }

    /// Sets the horizon of all its bodies.
    #[must_use]
    pub fn with_horizon(mut self, horizon: f32) -> Self {
        self.parts
            .iter_mut()
            .for_each(|part| part.record.horizon = horizon);
        self
    }

    /// Sets the layers of all its bodies.
    #[must_use]
    pub fn with_layers(mut self, layers: PredictionLayers) -> Self {
        let PredictionLayers {
            memberships,
            filters,
        } = layers;
        for part in &mut self.parts {
            part.record.filter = Filter {
                memberships,
                filters,
                craft: Filter::NO_CRAFT,
            };
        }
        self
    }

    /// Widens all its bodies, so that coming within this gap counts as a hit.
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets its constant acceleration, as [`Acceleration2d`](crate::Acceleration2d) does.
    #[must_use]
    pub fn with_acceleration(mut self, acceleration: V) -> Self {
        self.course.acceleration = acceleration;
        self.under_its_own_forces()
    }

    /// Sets its drag, as [`LinearDrag`](crate::LinearDrag) does.
    #[must_use]
    pub fn with_drag(mut self, drag: f32) -> Self {
        self.course.drag = drag;
        self.under_its_own_forces()
    }

    /// Lets attractors pull it, as [`Attracted`](crate::Attracted) does.
    #[must_use]
    pub fn attracted(mut self) -> Self {
        self.course.is_attracted = true;
        self.under_its_own_forces()
    }

    /// Gives it a planned path, in place of its velocity and its forces.
    #[must_use]
    pub fn with_path(mut self, path: PlannedPath<V>) -> Self {
        self.course.plan = Some(Arc::new(path));
        self
    }

    /// Leaves out a craft, the craft of a body, or scenery and all that is under it. It may be called many times.
    /// A part of a craft that has no shape, such as a muzzle, stands for nothing here.
    #[must_use]
    pub fn ignoring(mut self, entity: Entity) -> Self {
        self.ignored.push(entity);
        self
    }

    /// Makes it appear, where it is, only after this many seconds. All times still count from now: its horizon,
    /// those of its path, and those of the answers.
    #[must_use]
    pub fn starting_in(self, start: f32) -> Self {
        Self { start, ..self }
    }

    /// Drops the plan that a physics engine's bridge made for other forces.
    fn under_its_own_forces(mut self) -> Self {
        self.course.plan.take_if(|plan| plan.is_replannable());
        self
    }

    fn with_any_shape(mut self, shape: &Shape) -> Self {
        let pose = DAffine3::from_translation(self.course.origin.to_world().as_dvec3());
        self.parts.truncate(1);
        let part = &mut self.parts[0];
        let (position, radius) = match shape.fault() {
            Some(_) => (self.course.origin, 0.0),
            None => Placed::ball(shape, &pose, 1.0),
        };
        (
            part.record.ball.position,
            part.record.ball.radius,
            part.spin,
        ) = (position, radius, Spin::default());
        part.shape = Some(Placed::new(
            shape,
            &pose,
            1.0,
            position.to_world().as_dvec3(),
        ));
        self
    }

    /// The same bodies with their spins and their forces, setting out at a `velocity` in place of any planned path.
    pub(crate) fn redirected(mut self, velocity: V) -> Self {
        self.course = self.course.redirected(velocity);
        self
    }
}

impl Probe<Vec2> {
    /// Makes it one body of this shape, about its origin, that does not spin. To turn the shape, put it in a
    /// [`compound`](BoundingShape2d::compound).
    #[must_use]
    pub fn with_shape(self, shape: BoundingShape2d) -> Self {
        self.with_any_shape(&shape.0)
    }
}

impl Probe<Vec3> {
    /// Makes it one body of this shape, about its origin, that does not spin. To turn the shape, put it in a
    /// [`compound`](BoundingShape3d::compound).
    #[must_use]
    pub fn with_shape(self, shape: BoundingShape3d) -> Self {
        self.with_any_shape(&shape.0)
    }
}

//! The component that asks for steering, and holds the answer.

use bevy_ecs::{entity::EntityHashMap, lifecycle::HookContext, prelude::*, world::DeferredWorld};
use bevy_math::{Dir3, Vec2, Vec3};
use bevy_reflect::{prelude::*, serde::ReflectDeserializeWithRegistry};
use bevy_transform::components::Transform;
use collision_predict_core::{
    avoidance::{Choice, Progress, SteeringStatus, Wanted},
    geometry::PredictionVector,
};

use crate::avoidance::DodgeLimits;
use crate::components::{BringsVelocity, Steers, Velocity2d, Velocity3d, add_velocity};

/// Steers a craft to a goal, round walls and shots, and among any number of other crafts that steer. It adds a velocity if the
/// entity has none.
///
/// [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) applies the chosen velocity. A game that moves its own crafts copies
/// [`velocity`](Self::velocity) after [`PredictionSystems::Predict`](crate::PredictionSystems::Predict), on every tick.
///
/// Two crafts that both steer share the work of avoiding each other. A craft never steers into a wall to make room for a
/// neighbour. In 2D, and [on the ground](Steering3d::on_ground) in 3D, a craft finds its way to its goal through a maze if need be,
/// and its [`status`](Self::status) tells how far it has got. For one craft that must be exactly
/// safe, see [`Forecast::dodge`](crate::Forecast::dodge).
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// # let mut world = World::new();
/// let steering = Steering::new(DodgeLimits::new(120.0).with_margin(2.0)).with_goal(Vec2::new(500.0, 0.0));
/// world.spawn((BoundingCircle2d::new(10.0), steering));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, DeserializeWithRegistry)]
#[component(on_insert = take_over::<V>, on_discard = hand_over::<V>, on_remove = forget::<V>)]
#[require(Transform, BringsVelocity, Steers)]
#[type_path = "collision_predict::steering::component"]
pub struct Steering<V: PredictionVector = Vec2> {
    /// What the craft can do. Here [`max_change`](DodgeLimits::max_change) is for one tick.
    pub limits: DodgeLimits,
    /// Of two crafts, the one with the higher priority gives way less. It is 1 by default, and must be zero or more.
    pub priority: f32,
    pub(crate) wanted: Wanted<V>,
    pub(crate) answer: Choice<V>,
    #[reflect(default)]
    pub(crate) arrival_radius: Option<f32>,
    #[reflect(default)]
    pub(crate) holds_ground: bool,
    #[reflect(default)]
    pub(crate) up: Option<Dir3>,
    #[reflect(ignore, clone)]
    pub(super) progress: Progress,
    #[reflect(ignore, clone)]
    pub(super) owner: Owner,
}

collision_predict_core::may_be_endless!(Steering<V: PredictionVector>);

/// The entity that an answer was chosen for, so that a clone of the component does not apply the answer to another entity. A
/// `Steering` that has just been loaded has no owner. Comparisons ignore the owner.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Owner(pub Option<Entity>);

impl PartialEq for Owner {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<V: PredictionVector> Steering<V> {
    /// Whether a tick has chosen the answer, and did not choose it for a different entity.
    pub(super) fn is_chosen_for(&self, entity: Entity) -> bool {
        self.answer.is_chosen && self.owner.0.is_none_or(|owner| owner == entity)
    }

    pub(super) fn set_answer(&mut self, entity: Entity, answer: Choice<V>) {
        (self.answer, self.owner) = (answer, Owner(Some(entity)));
    }
}

/// [`Steering`] for circles.
pub type Steering2d = Steering<Vec2>;
/// [`Steering`] for spheres.
pub type Steering3d = Steering<Vec3>;

/// Holds the answer of a `Steering` while that component is being replaced, so that a game may insert a new one on every frame.
#[derive(Resource, Default)]
pub(super) struct Handover<V: PredictionVector>(EntityHashMap<(Choice<V>, Progress)>);

/// The hook that saves the answer of a `Steering` that is about to be replaced or removed.
fn hand_over<V: PredictionVector>(
    mut world: DeferredWorld,
    HookContext { entity, .. }: HookContext,
) {
    let answer = world
        .get::<Steering<V>>(entity)
        .map(|old| (old.answer, old.progress.clone()));
    if let Some((answer, mut handover)) = answer.zip(world.get_resource_mut::<Handover<V>>()) {
        handover.0.insert(entity, answer);
    }
}

/// The hook that drops the saved answer if the `Steering` is removed rather than replaced.
fn forget<V: PredictionVector>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    Handover::<V>::take(&mut world, entity);
    world
        .commands()
        .entity(entity)
        .queue_silenced(|mut entity: EntityWorldMut| {
            // It may have been given the `Steering` of the other dimension instead.
            if !(entity.contains::<Steering2d>() || entity.contains::<Steering3d>()) {
                entity.remove::<Steers>();
            }
        });
}

impl<V: PredictionVector> Handover<V> {
    fn take(world: &mut DeferredWorld, entity: Entity) -> Option<(Choice<V>, Progress)> {
        world.get_resource_mut::<Self>()?.0.remove(&entity)
    }
}

/// The hook that gives a new `Steering` its first answer: that of the component that it replaces, or else the craft's present
/// velocity. So a craft that is given steering in flight is not told to stop dead.
fn take_over<V: PredictionVector>(
    mut world: DeferredWorld,
    context @ HookContext { entity, .. }: HookContext,
) {
    let velocity = match V::AXES {
        2 => world.get::<Velocity2d>(entity).map(|own| own.extend(0.0)),
        _ => world.get::<Velocity3d>(entity).map(|own| own.0),
    };
    let (answer, progress) = Handover::take(&mut world, entity).unwrap_or((
        Choice::holding(V::from_world(velocity.unwrap_or_default())),
        Progress::default(),
    ));
    // A `Steering` that already has an answer for this entity is being restored, and keeps that answer.
    if let Some(mut steering) = world
        .get_mut::<Steering<V>>(entity)
        .filter(|own| !own.is_chosen_for(entity))
    {
        steering.set_answer(entity, answer);
        steering.progress = progress;
    }
    if velocity.is_none() {
        add_velocity::<V>(world, context);
    }
}

impl Steering3d {
    /// Has the craft keep to the ground, where this direction is `up`. The floor is then no wall, and the craft finds its way to its
    /// goal round walls and ledges, and up ramps. Its limits apply to its speed along the ground.
    ///
    /// A craft that gravity or a physics engine holds down keeps the speed at which it rises or falls. Any other is steered to
    /// keep its height above the ground.
    #[must_use]
    pub const fn on_ground(mut self, up: Dir3) -> Self {
        self.up = Some(up);
        self
    }
}

/// The default has a top speed of 1, and prefers to stand still.
impl<V: PredictionVector> Default for Steering<V> {
    fn default() -> Self {
        Self::new(DodgeLimits::new(1.0))
    }
}

impl<V: PredictionVector> Steering<V> {
    /// Steering within these `limits`. Until it is given a goal or a preferred velocity, the craft stands still, but gives way
    /// to others.
    pub fn new(limits: DodgeLimits) -> Self {
        Self {
            limits,
            priority: 1.0,
            wanted: Wanted::Velocity(V::default()),
            answer: Choice::default(),
            arrival_radius: None,
            holds_ground: false,
            up: None,
            progress: Progress::default(),
            owner: Owner::default(),
        }
    }

    /// Sets [`priority`](Self::priority).
    #[must_use]
    pub const fn with_priority(mut self, priority: f32) -> Self {
        self.priority = priority;
        self
    }

    /// Has the craft arrive, and stop, once its origin is within this `radius` of its goal. A craft that others keep further off than
    /// that stops against them, and is [`Blocked`](SteeringStatus::Blocked).
    ///
    /// Without it, a craft arrives at its goal, or against a craft that has arrived at the same goal.
    #[must_use]
    pub const fn with_arrival_radius(mut self, radius: f32) -> Self {
        self.arrival_radius = Some(radius);
        self
    }

    /// Has other crafts go round this one while it stands, which is when it has arrived or prefers to stand. It then gives way to
    /// nothing.
    #[must_use]
    pub const fn holding_ground(mut self) -> Self {
        self.holds_ground = true;
        self
    }

    /// The builder form of [`set_goal`](Self::set_goal).
    #[must_use]
    pub const fn with_goal(mut self, point: V) -> Self {
        self.set_goal(point);
        self
    }

    /// The builder form of [`set_preferred`](Self::set_preferred).
    #[must_use]
    pub const fn with_preferred(mut self, velocity: V) -> Self {
        self.set_preferred(velocity);
        self
    }

    /// Takes the craft's origin to a point in the world at top speed, and stops there.
    pub const fn set_goal(&mut self, point: V) {
        self.wanted = Wanted::Goal(point);
    }

    /// Keeps the craft as near to this velocity as it can safely fly. This replaces any goal.
    pub const fn set_preferred(&mut self, velocity: V) {
        self.wanted = Wanted::Velocity(velocity);
    }

    /// The goal, if one is set.
    pub const fn goal(&self) -> Option<V> {
        match self.wanted {
            Wanted::Goal(point) => Some(point),
            Wanted::Velocity(_) => None,
        }
    }

    /// The preferred velocity, or `None` if a goal is set.
    pub const fn preferred(&self) -> Option<V> {
        match self.wanted {
            Wanted::Velocity(velocity) => Some(velocity),
            Wanted::Goal(_) => None,
        }
    }

    /// The velocity that the craft should fly at next. Before the first tick, or if a field has a bad value, it is the craft's
    /// present velocity.
    pub const fn velocity(&self) -> V {
        self.answer.velocity
    }

    /// How far the craft has got with its goal. A new goal makes it [`Moving`](SteeringStatus::Moving) at once.
    pub fn status(&self) -> SteeringStatus {
        self.progress.status(self.goal().map(V::to_world))
    }

    /// Whether [`velocity`](Self::velocity) is safe. It is false if that velocity is only the least bad one: the craft overlaps
    /// something, or is on course to do so if its forces are left to act. It is also false before the first tick, and if a
    /// field has a bad value.
    pub const fn is_clear(&self) -> bool {
        self.answer.is_clear
    }
}

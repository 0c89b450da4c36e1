//! Adapts avian to the tests that run with both engines.

pub use super::engine::{
    parry,
    prelude::{
        Collider, ColliderDisabled, GravityScale, LockedAxes, PhysicsSystems, RigidBody,
        RigidBodyDisabled, Sensor,
    },
};
use bevy::{
    ecs::{schedule::ScheduleLabel, system::SystemParam},
    platform::{collections::HashSet, sync::Mutex},
    prelude::*,
};
pub use collision_predict_avian::{
    AvianPredictPlugin as Bridge, PredictionOptIn, PredictionOptOut,
};

use super::engine::prelude::*;
use super::space::{angular, vector};
use crate::thing::{Kind, Thing};

/// The frame rates to test at. One is enough, because avian's step is fixed.
pub const FRAME_RATES: &[f32] = &[64.0];
/// For the benchmark: the schedule of avian's step, and the step's first and last sets.
#[allow(dead_code)]
pub const STEP: (FixedPostUpdate, PhysicsSystems, PhysicsSystems) =
    (FixedPostUpdate, PhysicsSystems::First, PhysicsSystems::Last);
/// How many frames late avian reports a contact. It looks a step ahead, so it reports a contact in the step where it happens.
pub const FRAMES_LATE: f32 = 0.0;
pub const PREDICTS_IN: FixedLast = FixedLast;

pub fn plugins() -> PhysicsPlugins {
    PhysicsPlugins::default()
}

pub fn plugins_in(schedule: impl ScheduleLabel) -> PhysicsPlugins {
    PhysicsPlugins::new(schedule)
}

/// Joins two bodies by a slack rope that turns their contacts off.
pub fn tether(world: &mut World, [a, b]: [Entity; 2]) {
    world.spawn((
        DistanceJoint::new(a, b).with_limits(0.0, 99.0),
        JointCollisionDisabled,
    ));
}

pub fn kind(kind: Kind) -> RigidBody {
    match kind {
        Kind::Dynamic => RigidBody::Dynamic,
        Kind::Kinematic => RigidBody::Kinematic,
        Kind::Static => RigidBody::Static,
    }
}

pub fn launch(entity: &mut EntityWorldMut, thing: &Thing) {
    entity.insert((
        LinearVelocity(vector(thing.velocity)),
        AngularVelocity(angular(thing.spin)),
    ));
}

pub fn events() -> impl Bundle {
    CollisionEventsEnabled
}

pub fn scaled_shape(collider: &Collider) -> &parry::shape::SharedShape {
    collider.shape_scaled()
}

pub fn damping(linear: f32, angular: f32) -> impl Bundle {
    (LinearDamping(linear), AngularDamping(angular))
}

pub fn friction(coefficient: f32) -> impl Bundle + Clone {
    Friction::new(coefficient)
}

pub fn margin(thickness: f32) -> impl Bundle {
    CollisionMargin(thickness)
}

pub fn force(force: Vec3) -> impl Bundle {
    ConstantForce(vector(force))
}

pub fn layers(memberships: u32, filters: u32) -> impl Bundle {
    CollisionLayers::from_bits(memberships, filters)
}

pub fn locked_height() -> LockedAxes {
    LockedAxes::new().lock_translation_y()
}

pub fn is_asleep(entity: EntityRef) -> bool {
    entity.contains::<Sleeping>()
}

pub fn set_gravity(world: &mut World, gravity: Vec3) {
    world.insert_resource(Gravity(vector(gravity)));
}

/// A `scale` of zero pauses the engine.
pub fn set_time_scale(world: &mut World, scale: f32) {
    let mut clock = world.resource_mut::<Time<Physics>>();
    if scale == 0.0 {
        clock.pause()
    } else {
        clock.set_relative_speed(scale)
    }
}

pub fn set_substeps(world: &mut World, count: u32) {
    world.insert_resource(SubstepCount(count));
}

pub fn take_started(world: &mut World) -> Vec<[Entity; 2]> {
    world
        .resource_mut::<Messages<CollisionStart>>()
        .drain()
        .map(|it| [it.collider1, it.collider2])
        .collect()
}

/// Whether the solver pushed the pair apart in the last step. The engine also starts contacts for bodies that only come near.
pub fn is_pressed(world: &mut World, [a, b]: [Entity; 2]) -> bool {
    world
        .resource::<ContactGraph>()
        .get(a, b)
        .is_some_and(|(_, pair)| pair.total_normal_impulse_magnitude() > 0.0)
}

pub fn restitution(coefficient: f32) -> Restitution {
    Restitution::new(coefficient)
}

/// Sets a body's velocity along x and z, and lets it fall as it will.
pub fn walk(entity: &mut EntityWorldMut, velocity: Vec2) {
    let mut own = entity.get_mut::<LinearVelocity>().unwrap();
    own.0 = vector(vec3(velocity.x, own.y, velocity.y));
}

pub fn rope(world: &mut World, [a, b]: [Entity; 2], length: f32) {
    world.spawn(DistanceJoint::new(a, b).with_limits(0.0, length));
}

/// Joins two bodies by a hinge about z, at an anchor in the space of each.
pub fn hinge(world: &mut World, [a, b]: [Entity; 2], anchors: [Vec3; 2]) {
    world.spawn(
        RevoluteJoint::new(a, b)
            .with_local_anchor1(vector(anchors[0]))
            .with_local_anchor2(vector(anchors[1])),
    );
}

/// Whether a pair whose contact has started overlaps.
pub fn is_overlapping(world: &mut World, [a, b]: [Entity; 2]) -> bool {
    let pair = world.resource::<ContactGraph>().get(a, b);
    pair.and_then(|(_, pair)| pair.find_deepest_contact())
        .is_some_and(|point| point.penetration >= 0.0)
}

pub fn dominance(rank: i8) -> impl Bundle {
    Dominance(rank)
}

/// For the benchmark: what a body needs for `is_asleep` to work.
#[allow(dead_code)]
pub fn may_sleep() -> impl Bundle {}

/// The hook of a game with one-way platforms. It leaves the contacts of any collider that has a `Name` alone.
#[derive(SystemParam)]
pub struct Hook<'w, 's>(
    Query<'w, 's, (), (With<ActiveCollisionHooks>, Without<Name>)>,
    Res<'w, Passing>,
);

/// The pairs that are passing through each other.
#[derive(Resource, Default)]
struct Passing(Mutex<HashSet<[Entity; 2]>>);

impl CollisionHooks for Hook<'_, '_> {
    fn modify_contacts(&self, contacts: &mut ContactPair, _: &mut Commands) -> bool {
        let pair = [contacts.collider1, contacts.collider2];
        let Some(side) = pair.iter().position(|&it| self.0.contains(it)) else {
            return true;
        };
        let mut passing = self.1.0.lock().unwrap();
        let is_inside = contacts
            .find_deepest_contact()
            .is_some_and(|point| point.penetration > 0.0);
        let is_on_top = contacts
            .manifolds
            .iter()
            .all(|it| it.normal.y * [1.0, -1.0][side] >= 0.5);
        if !is_on_top {
            passing.insert(pair);
        } else if !is_inside {
            passing.remove(&pair);
        }
        !passing.contains(&pair)
    }
}

pub fn plugins_with_hook(app: &mut App) {
    app.init_resource::<Passing>()
        .add_plugins(plugins().with_collision_hooks::<Hook>());
}

pub fn hooked() -> impl Bundle + Clone {
    ActiveCollisionHooks::MODIFY_CONTACTS
}

/// How many bounces off a rolling ball are replayed closely. Fewer are with avian 0.8, even if it recycles no contacts.
pub const REPLAYED_PER_CENT: usize = if cfg!(bevy_0_20) { 80 } else { 85 };

/// How many contacts of characters that push against walls are foreseen. Avian 0.8 reuses a contact while a character hangs on a corner,
/// and the prediction does not.
pub const PUSHERS_PER_CENT: f32 = if cfg!(bevy_0_20) { 85.0 } else { 90.0 };

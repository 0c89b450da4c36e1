//! Adapts bevy_rapier to the tests that run with both engines.

pub use super::engine::{
    parry,
    prelude::{
        Collider, ColliderDisabled, GravityScale, LockedAxes, PhysicsSet, RigidBody,
        RigidBodyDisabled, Sensor,
    },
};
use bevy::{
    ecs::{schedule::ScheduleLabel, system::SystemParam},
    prelude::*,
};
pub use collision_predict_rapier::{
    PredictionOptIn, PredictionOptOut, RapierPredictPlugin as Bridge,
};

use super::engine::prelude::*;
use super::space::{angular, vector};
use crate::thing::{Kind, Thing};

/// The frame rates to test at. rapier steps once a frame, by at most 1/60 s.
pub const FRAME_RATES: &[f32] = &[60.0, 30.0, 144.0];
/// For the benchmark: the schedule of rapier's step, and the step's first and last sets.
#[allow(dead_code)]
pub const STEP: (PostUpdate, PhysicsSet, PhysicsSet) =
    (PostUpdate, PhysicsSet::SyncBackend, PhysicsSet::Writeback);
/// How many frames late rapier reports a contact. It finds contacts before it moves the bodies, and reports them afterwards.
pub const FRAMES_LATE: f32 = 1.0;
pub const PREDICTS_IN: PostUpdate = PostUpdate;

pub fn plugins() -> RapierPhysicsPlugin {
    RapierPhysicsPlugin::default()
}

pub fn plugins_in(schedule: impl ScheduleLabel) -> RapierPhysicsPlugin {
    plugins().in_schedule(schedule)
}

/// Joins two bodies by a slack rope that turns their contacts off.
pub fn tether(world: &mut World, [a, b]: [Entity; 2]) {
    let mut rope = RopeJointBuilder::new(99.0).build();
    rope.set_contacts_enabled(false);
    world.entity_mut(a).insert(ImpulseJoint::new(b, rope));
}

pub fn kind(kind: Kind) -> RigidBody {
    match kind {
        Kind::Dynamic => RigidBody::Dynamic,
        Kind::Kinematic => RigidBody::KinematicVelocityBased,
        Kind::Static => RigidBody::Fixed,
    }
}

/// A body that starts at rest gets no `Velocity` component, as in many games.
pub fn launch(entity: &mut EntityWorldMut, thing: &Thing) {
    if thing.velocity != Vec3::ZERO || thing.spin != Vec3::ZERO {
        entity.insert(Velocity {
            linear: vector(thing.velocity),
            angular: angular(thing.spin),
        });
    }
}

pub fn events() -> impl Bundle {
    (ActiveEvents::COLLISION_EVENTS, Sleeping::default())
}

pub fn scaled_shape(collider: &Collider) -> &parry::shape::SharedShape {
    &collider.raw
}

pub fn damping(linear_damping: f32, angular_damping: f32) -> impl Bundle {
    Damping {
        linear_damping,
        angular_damping,
    }
}

pub fn friction(coefficient: f32) -> impl Bundle + Clone {
    Friction::coefficient(coefficient)
}

pub fn margin(thickness: f32) -> impl Bundle {
    ContactSkin(thickness)
}

pub fn force(force: Vec3) -> impl Bundle {
    ExternalForce {
        force: vector(force),
        ..default()
    }
}

pub fn layers(memberships: u32, filters: u32) -> impl Bundle {
    CollisionGroups::new(
        Group::from_bits_retain(memberships),
        Group::from_bits_retain(filters),
    )
}

pub fn locked_height() -> LockedAxes {
    LockedAxes::TRANSLATION_LOCKED_Y
}

pub fn is_asleep(entity: EntityRef) -> bool {
    entity.get::<Sleeping>().is_some_and(|it| it.sleeping)
}

fn configuration(world: &mut World) -> Mut<'_, RapierConfiguration> {
    world
        .query::<&mut RapierConfiguration>()
        .single_mut(world)
        .unwrap()
}

pub fn set_gravity(world: &mut World, gravity: Vec3) {
    configuration(world).gravity = vector(gravity);
}

/// A `scale` of zero pauses the engine.
pub fn set_time_scale(world: &mut World, scale: f32) {
    configuration(world).physics_pipeline_active = scale > 0.0;
    if let TimestepMode::Variable { time_scale, .. } = &mut *world.resource_mut() {
        *time_scale = scale;
    }
}

pub fn set_substeps(world: &mut World, count: u32) {
    if let TimestepMode::Variable { substeps, .. } = &mut *world.resource_mut() {
        *substeps = count as usize;
    }
}

pub fn take_started(world: &mut World) -> Vec<[Entity; 2]> {
    let mut events = world.resource_mut::<Messages<CollisionEvent>>();
    let started = events.drain().filter_map(|event| match event {
        CollisionEvent::Started(a, b, _) => Some([a, b]),
        CollisionEvent::Stopped(..) => None,
    });
    started.collect()
}

/// Whether the solver pushed the pair apart in the last step. The engine also starts contacts for bodies that only come near.
pub fn is_pressed(world: &mut World, pair: [Entity; 2]) -> bool {
    let [a, b] = pair.map(|entity| world.get::<RapierColliderHandle>(entity).unwrap().0);
    let simulation = world
        .query::<&RapierContextSimulation>()
        .single(world)
        .unwrap();
    simulation
        .narrow_phase
        .contact_pair(a, b)
        .is_some_and(|pair| pair.total_impulse_magnitude() > 0.0)
}

pub fn restitution(coefficient: f32) -> Restitution {
    Restitution::coefficient(coefficient)
}

/// Sets a body's speed along x, and leaves the rest of its velocity alone.
pub fn walk(entity: &mut EntityWorldMut, velocity: Vec2) {
    let mut own = entity.entry::<Velocity>().or_default().into_mut();
    own.linear = vector(vec3(velocity.x, own.linear.y, velocity.y));
}

pub fn rope(world: &mut World, [a, b]: [Entity; 2], length: f32) {
    world
        .entity_mut(b)
        .insert(ImpulseJoint::new(a, RopeJointBuilder::new(length)));
}

/// Joins two bodies by a hinge about z, at an anchor in the space of each.
pub fn hinge(world: &mut World, [a, b]: [Entity; 2], anchors: [Vec3; 2]) {
    let hinge = super::space::hinge!()
        .local_anchor1(vector(anchors[0]))
        .local_anchor2(vector(anchors[1]));
    world.entity_mut(b).insert(ImpulseJoint::new(a, hinge));
}

/// Whether a pair whose contact has started overlaps. Rapier starts that of a sensor only then.
pub fn is_overlapping(_: &mut World, _: [Entity; 2]) -> bool {
    true
}

pub fn dominance(rank: i8) -> impl Bundle {
    Dominance::group(rank)
}

/// For the benchmark: what a body needs for `is_asleep` to work.
#[allow(dead_code)]
pub fn may_sleep() -> impl Bundle {
    Sleeping::default()
}

/// The hook of a game with one-way platforms. It leaves the contacts of any collider that has a `Name` alone.
#[derive(SystemParam)]
pub struct Hook<'w, 's>(Query<'w, 's, (), (With<ActiveHooks>, Without<Name>)>);

impl BevyPhysicsHooks for Hook<'_, '_> {
    fn modify_solver_contacts(&self, context: ContactModificationContextView) {
        let sides = [
            (context.collider1(), Vec3::Y),
            (context.collider2(), Vec3::NEG_Y),
        ];
        if let Some((_, normal)) = sides.into_iter().find(|side| self.0.contains(side.0)) {
            // The normal is in the space of the first collider, which may be a ball that has rolled.
            let turn = context.raw.colliders[context.raw.collider1]
                .position()
                .rotation;
            context
                .raw
                .update_as_oneway_platform(turn.inverse() * vector(normal), 1.0);
        }
    }
}

pub fn plugins_with_hook(app: &mut App) {
    app.add_plugins(RapierPhysicsPlugin::<Hook>::default());
}

pub fn hooked() -> impl Bundle + Clone {
    ActiveHooks::MODIFY_SOLVER_CONTACTS
}

/// How many bounces off a rolling ball are replayed closely.
pub const REPLAYED_PER_CENT: usize = 85;

/// How many contacts of characters that push against walls are foreseen.
pub const PUSHERS_PER_CENT: f32 = 90.0;

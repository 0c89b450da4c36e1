//! Reads avian's colliders, contacts and bodies. The file is compiled once in `flat.rs` for 2D, and once in `solid.rs` for 3D.

use bevy::{
    ecs::{
        entity::EntityHashSet, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    prelude::*,
};
use collision_predict::{
    PredictionLayers,
    bridging::{Coefficient, CombineRule, EngineRules, EngineSolver, Spring, columns},
};
use collision_predict_bridge::{
    BodyBridge, BodyMirror, BodyState, Bridge, ColliderBridge, ColliderMirror, ColliderState,
    Contact, ContactSide, Due, EngineCrate, Sleep, Stepping, ToWorld,
};

use super::attachments::{Attachments, Placement};
use super::avian::{
    dynamics::{integrator::CustomVelocityIntegration, solver::SolverConfig},
    parry::math::Pose,
    prelude::*,
};
use super::joints::Joints;
use super::{Vector, form, free_axes, inertia, inverse_inertia, matrix, trace};

use super::version::HABITS;

pub(crate) const CRATE: EngineCrate = EngineCrate { is_there, plugin };

/// The components whose values matter while an entity sleeps or is static.
type Settings = columns![
    RigidBody,
    Position,
    Rotation,
    Collider,
    ColliderOf,
    ColliderTransform,
    CollisionLayers,
    CollisionMargin,
    ActiveCollisionHooks,
    Restitution,
    Friction,
    ComputedMass,
    LinearDamping,
    AngularDamping
];

fn plugin(app: &mut App, bridge: Bridge) {
    use PhysicsSystems::*;

    let sets = [First, Prepare, StepSimulation, Writeback, Last];
    let systems = (mirror_bodies, mirror_colliders)
        .chain_ignore_deferred()
        .run_if(resource_exists::<Gravity>);
    bridge.add::<Vector, RigidBody, Collider, Settings, _>(
        app,
        (&sets.map(|set| set.intern()), FixedLast),
        systems,
    );
    let around = [Prepare, StepSimulation].map(|set| set.intern());
    Bridge::watch_drives::<Vector, LinearVelocity>(app, (around, FixedPostUpdate), |it| it.in_3d());
}

fn is_there(world: &World) -> bool {
    world.contains_resource::<Gravity>()
}

#[derive(QueryData)]
struct ColliderData {
    place: Placement,
    collider: Ref<'static, Collider>,
    layers: Option<&'static CollisionLayers>,
    margin: Option<&'static CollisionMargin>,
    restitution: Option<&'static Restitution>,
    friction: Option<&'static Friction>,
    hooks: Option<&'static ActiveCollisionHooks>,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

/// The surface of a collider that has none of its own.
#[derive(SystemParam)]
struct Defaults<'w> {
    restitution: Res<'w, DefaultRestitution>,
    friction: Res<'w, DefaultFriction>,
}

fn coefficient(value: f32, combine: CoefficientCombine) -> Coefficient {
    let rule = match combine {
        CoefficientCombine::Average => CombineRule::Average,
        CoefficientCombine::GeometricMean => CombineRule::GeometricMean,
        CoefficientCombine::Min => CombineRule::Min,
        CoefficientCombine::Multiply => CombineRule::Multiply,
        CoefficientCombine::Max => CombineRule::Max,
    };
    Coefficient {
        value,
        rule,
        priority: combine as u8,
    }
}

fn mirror_colliders(
    mut colliders: Query<(Entity, (ColliderMirror<Vector>, ColliderData))>,
    (margins, frictions, kinds, defaults): (
        Query<&CollisionMargin>,
        Query<&Friction>,
        Query<&RigidBody>,
        Defaults,
    ),
    disabled: Query<
        (),
        (
            With<RigidBody>,
            Or<(With<RigidBodyDisabled>, With<Disabled>)>,
        ),
    >,
    attachments: Attachments,
    mut due: ResMut<Due<Vector>>,
    mut bridge: ColliderBridge<Vector>,
) {
    let (has_margins, has_disabled) = (!margins.is_empty(), !disabled.is_empty());
    let with_strays: EntityHashSet = attachments.strays(&due).map(|(_, body)| body).collect();
    bridge.begin();
    due.each(&mut colliders, |(mirror, own), _| {
        let pose = attachments.pose(&own.place);
        let rules = own.place.of.and_then(|of| {
            let joined = attachments.joined(of.body);
            (!joined.is_empty() || with_strays.contains(&of.body)).then(|| EngineRules {
                body: Some(of.body),
                joined,
                ..default()
            })
        });
        let of_body = || margins.get(own.place.of.filter(|_| has_margins)?.body).ok();
        let (margin, layers) = (
            own.margin.or_else(of_body),
            own.layers.copied().unwrap_or_default(),
        );
        let (has_changed, shape) = (
            own.collider.is_changed(),
            own.collider.into_inner().shape_scaled(),
        );
        // Avian takes a collider's friction from its body if need be, but never its restitution.
        let friction = own
            .friction
            .or_else(|| frictions.get(own.place.of?.body).ok())
            .unwrap_or(&defaults.friction.0);
        let restitution = own.restitution.unwrap_or(&defaults.restitution.0);
        let layers = PredictionLayers::new(layers.memberships.0, layers.filters.0);
        let is_dynamic = || {
            own.place
                .of
                .is_some_and(|of| kinds.get(of.body).is_ok_and(RigidBody::is_dynamic))
        };
        let is_hooked = own
            .hooks
            .is_some_and(|hooks| hooks.contains(ActiveCollisionHooks::MODIFY_CONTACTS));
        let state = ColliderState {
            address: std::sync::Arc::as_ptr(&shape.0).addr(),
            has_changed,
            margin: margin.map_or(0.0, |margin| margin.0),
            layers,
            solid_layers: layers,
            restitution: coefficient(restitution.coefficient, restitution.combine_rule),
            friction: coefficient(friction.dynamic_coefficient, friction.combine_rule),
            body: own.place.of.map(|of| of.body),
            // Avian's solver skips a collider that has no enabled body, so bodies pass through it.
            is_sensor: own.is_sensor
                || own
                    .place
                    .of
                    .is_none_or(|of| has_disabled && disabled.contains(of.body)),
            hooked_size: (is_hooked && shape.is_convex() && !is_dynamic())
                .then(|| shape.compute_local_aabb().extents().in_3d()),
            rotation: own.place.rotation.map_or(Mat3::IDENTITY, matrix),
            pose,
            rules,
        };
        bridge.write(mirror, (!own.is_disabled).then_some(state), |outline| {
            trace(&**shape, &Pose::IDENTITY, 0.0, outline)
        });
    });
}

#[derive(QueryData)]
struct Movement {
    kind: &'static RigidBody,
    velocity: &'static LinearVelocity,
    spin: &'static AngularVelocity,
    aabb: Option<&'static ColliderAabb>,
    is_asleep: Has<Sleeping>,
    is_disabled: Has<RigidBodyDisabled>,
    is_entity_disabled: Has<Disabled>,
}

#[derive(QueryData)]
struct BodyData {
    entity: Entity,
    movement: Movement,
    position: &'static Position,
    rotation: &'static Rotation,
    centre_of_mass: &'static ComputedCenterOfMass,
    mass: &'static ComputedMass,
    inertia: &'static ComputedAngularInertia,
    locks: Option<&'static LockedAxes>,
    dominance: Option<&'static Dominance>,
    surface: (Option<&'static Restitution>, Option<&'static Friction>),
    colliders: Option<&'static RigidBodyColliders>,
    gravity_scale: Option<&'static GravityScale>,
    damping: Option<&'static LinearDamping>,
    angular_damping: Option<&'static AngularDamping>,
    force: Option<&'static ConstantForce>,
    local_force: Option<&'static ConstantLocalForce>,
    acceleration: Option<&'static ConstantLinearAcceleration>,
    local_acceleration: Option<&'static ConstantLocalLinearAcceleration>,
    max_speed: Option<&'static MaxLinearSpeed>,
    sleep: Option<(&'static SleepThreshold, &'static SleepTimer)>,
    never_sleeps: Has<SleepingDisabled>,
    /// Whether avian leaves the integration of its velocity to the game.
    is_custom: Has<CustomVelocityIntegration>,
}

impl MovementItem<'_, '_> {
    fn is_still(&self) -> bool {
        self.is_asleep || self.is_disabled || self.is_entity_disabled || self.kind.is_static()
    }
}

/// What holds for all the bodies of a tick.
#[derive(SystemParam)]
struct Rules<'w, 's> {
    gravity: Res<'w, Gravity>,
    unit: Res<'w, PhysicsLengthUnit>,
    time_to_sleep: Option<Res<'w, TimeToSleep>>,
    clock: Res<'w, Time<Physics>>,
    substeps: Res<'w, Time<Substeps>>,
    solver: Res<'w, SolverConfig>,
    narrow_phase: Res<'w, NarrowPhaseConfig>,
    defaults: Defaults<'w>,
    attachments: Attachments<'w, 's>,
}

impl Rules<'_, '_> {
    fn stepping(&self) -> Stepping {
        Stepping {
            step: self.substeps.delta_secs(),
            substep: self.substeps.delta_secs(),
            damps_first: true,
            pace: if self.clock.is_paused() {
                0.0
            } else {
                self.clock.relative_speed()
            },
        }
    }

    fn solver(&self) -> EngineSolver {
        let (step, substep) = (self.clock.delta_secs(), self.substeps.delta_secs());
        // Avian keeps its springs slow enough for both of its steps, and makes them twice as fast against what is not dynamic.
        let frequency = self.solver.contact_frequency_factor * (0.5 / step).min(0.25 / substep);
        EngineSolver {
            step,
            substeps: ((step / substep).round() as u32).max(1),
            foresight: self.narrow_phase.contact_tolerance * self.unit.0,
            look_ahead: HABITS.look_ahead,
            springs: [frequency, 2.0 * frequency].map(|frequency| Spring {
                frequency,
                damping_ratio: self.solver.contact_damping_ratio,
            }),
            fastest_push: self.solver.max_overlap_solve_speed * self.unit.0,
            rubs_while_sprung: HABITS.rubs_while_sprung,
            rebounds_again: HABITS.rebounds_again,
            deepest_fast_overlap: HABITS.deepest_fast_overlap * self.unit.0,
            least_rebound: self.solver.restitution_threshold * self.unit.0,
            gravity: self.gravity.0.in_3d(),
        }
    }

    /// How near a body is to falling asleep. `None` for a body with a joint, which sleeps only when the bodies joined to it do.
    fn sleep(&self, body: &BodyDataItem) -> Option<Sleep> {
        let (threshold, timer) = body
            .sleep
            .filter(|(_, timer)| timer.0 > 0.0 && !body.never_sleeps)?;
        let is_joined = self
            .attachments
            .joints
            .as_ref()
            .is_some_and(|all| all.joints_of(body.entity).next().is_some());
        (!is_joined).then_some(Sleep {
            speed: threshold.linear * self.unit.0,
            delay: self.time_to_sleep.as_ref()?.0,
            seconds_slow: timer.0,
            step: self.clock.delta_secs(),
        })
    }
}

impl BodyDataItem<'_, '_> {
    /// `None` if the body is static. `is_placed` tells whether the `Transform` of the mirrored entity has the body's true pose.
    fn state(&self, rules: &Rules, is_placed: bool) -> Option<BodyState> {
        let (movement, free) = (
            &self.movement,
            free_axes(self.locks.copied().unwrap_or_default()),
        );
        if movement.kind.is_static() {
            return None;
        }
        let (is_dynamic, is_integrated) = (movement.kind.is_dynamic(), !self.is_custom);
        let sum = |pushes: &[Option<Vector>]| {
            pushes.iter().flatten().sum::<Vector>() * f32::from(is_integrated)
        };
        // Unlike gravity and world-space forces, local ones act on a kinematic body too.
        let thrust = sum(&[
            self.local_acceleration.map(|it| it.0),
            self.local_force.map(|it| it.0 * self.mass.inverse()),
        ]);
        let thrust = (*self.rotation * thrust).in_3d();
        let (restitution, friction) = (
            self.surface.0.unwrap_or(&rules.defaults.restitution.0),
            self.surface.1.unwrap_or(&rules.defaults.friction.0),
        );
        let mut state = BodyState {
            body: self.entity,
            is_dynamic,
            is_disabled: movement.is_disabled || movement.is_entity_disabled,
            material: BodyState::material(
                restitution.coefficient,
                friction.dynamic_coefficient,
                self.mass.inverse(),
            ),
            mobility: inverse_inertia(self.inertia, self.locks.copied().unwrap_or_default())
                * self.mass.value(),
            dominance: self.dominance.map_or(0, |it| it.0),
            controller: None,
            tether: None,
            is_still: movement.is_still(),
            velocity: movement.velocity.in_3d(),
            spin: movement.spin.in_3d(),
            centre_of_mass: self.centre_of_mass.in_3d(),
            centre: (self.position.0 + *self.rotation * self.centre_of_mass.0).in_3d(),
            is_placed,
            inertia: None,
            gravity: rules.gravity.0.in_3d(),
            acceleration: thrust * free,
            thrust,
            free_thrust: free,
            max_speed: self.max_speed.map_or(f32::INFINITY, |it| it.0),
            sleep: rules.sleep(self),
            free_axes: free * f32::from(is_dynamic),
            damping: 0.0,
            angular_damping: 0.0,
            stepping: rules.stepping(),
        };
        if is_dynamic && is_integrated {
            state.acceleration += free
                * sum(&[
                    Some(rules.gravity.0 * self.gravity_scale.map_or(1.0, |scale| scale.0)),
                    self.acceleration.map(|it| it.0),
                    self.force.map(|it| it.0 * self.mass.inverse()),
                ])
                .in_3d();
            state.inertia = (state.spin != Vec3::ZERO)
                .then(|| inertia(self.inertia, self.rotation))
                .flatten();
            state.damping = self.damping.map_or(0.0, |it| it.0);
            state.angular_damping = self.angular_damping.map_or(0.0, |it| it.0);
        }
        Some(state)
    }
}

fn mirror_bodies(
    mut mirrors: Query<(Entity, (BodyMirror<Vector>, BodyData))>,
    (mut due, every): (
        ResMut<Due<Vector>>,
        Query<Entity, Or<(With<Collider>, With<RigidBody>)>>,
    ),
    mut strays: Query<BodyMirror<Vector>, Without<RigidBody>>,
    (bodies, movements, colliders): (
        Query<BodyData>,
        Query<Movement>,
        Query<&Collider, Without<Sensor>>,
    ),
    joints: Joints,
    (graph, config): (Res<ContactGraph>, Res<NarrowPhaseConfig>),
    rules: Rules,
    mut bridge: BodyBridge<Vector>,
) {
    bridge.begin(rules.stepping(), rules.solver());

    let attachments = &rules.attachments;
    if rules.defaults.restitution.is_changed()
        || rules.defaults.friction.is_changed()
        || attachments.has_new_config()
    {
        every.iter().for_each(|entity| due.wake(entity));
    }
    let strays_and_bodies: Vec<_> = attachments.strays(&due).collect();
    let tied = strays_and_bodies
        .iter()
        .flat_map(|&(stray, body)| [stray, body]);
    tied.filter(|&entity| every.contains(entity))
        .for_each(|entity| due.wake(entity));

    let sleepers = due
        .entities()
        .filter(|&entity| movements.get(entity).is_ok_and(|it| it.is_asleep));
    let of_sleepers = sleepers
        .filter_map(|entity| bodies.get(entity).ok()?.colliders)
        .flat_map(RelationshipTarget::iter);
    let pairs = graph.iter_active_touching().chain(
        of_sleepers
            .flat_map(|collider| graph.contact_pairs_with(collider))
            .filter(|pair| pair.is_touching()),
    );
    for pair in pairs.filter(|pair| pair.generates_constraints()) {
        let found = [pair.body1, pair.body2].map(|body| movements.get(body?).ok());
        // A pair that slept is not brought up to date on the step in which the game moves one of its bodies away.
        let aabb = |side: usize, collider: Entity| {
            found[side]
                .as_ref()
                .filter(|_| [pair.body1, pair.body2][side] == Some(collider))?
                .aabb
        };
        if aabb(0, pair.collider1)
            .zip(aabb(1, pair.collider2))
            .is_some_and(|(one, other)| !one.intersects(other))
        {
            continue;
        }
        let side = |collider: Entity,
                    body: Option<Entity>,
                    movement: &Option<MovementItem>,
                    lever: Vec3| {
            let moving = movement.as_ref().filter(|it| !it.is_still());
            let kind = movement.as_ref().map_or(RigidBody::Static, |it| *it.kind);
            ContactSide {
                collider,
                body: body.filter(|_| kind.is_dynamic()),
                is_asleep: movement.as_ref().is_some_and(|it| it.is_asleep),
                is_kinematic: kind.is_kinematic(),
                lever,
                velocity: moving.map_or(Vec3::ZERO, |it| it.velocity.in_3d()),
                spin: moving.map_or(Vec3::ZERO, |it| it.spin.in_3d()),
            }
        };
        for manifold in &pair.manifolds {
            let Some(point) = manifold.find_deepest_contact() else {
                continue;
            };
            bridge.add_contact(Contact {
                sides: [
                    side(pair.collider1, pair.body1, &found[0], point.anchor1.in_3d()),
                    side(pair.collider2, pair.body2, &found[1], point.anchor2.in_3d()),
                ],
                normal: manifold.normal.in_3d(),
                gap: -point.penetration,
                tolerance: config.contact_tolerance * rules.unit.0,
                is_hooked: pair.flags.contains(ContactPairFlags::MODIFY_CONTACTS),
            });
        }
    }

    bridge.set_joints(joints.all(&due, |entity| {
        let body = bodies.get(entity).ok()?;
        Some((body.state(&rules, true), body.position.0, *body.rotation))
    }));

    let form_of = |body: &BodyDataItem| {
        form(
            body.colliders
                .into_iter()
                .flat_map(RelationshipTarget::iter)
                .filter_map(|collider| Some(colliders.get(collider).ok()?.shape_scaled())),
        )
    };
    due.each(&mut mirrors, |(mirror, body), woken| {
        let is_restless = bridge.write(
            mirror,
            body.state(&rules, attachments.keeps_transforms()),
            || form_of(&body),
        );
        // A collider takes some of its values from its body.
        let colliders = body
            .colliders
            .into_iter()
            .flat_map(RelationshipTarget::iter);
        woken.extend(
            colliders
                .filter(|&collider| collider != body.entity)
                .chain(is_restless.then_some(body.entity)),
        );
    });
    for (stray, body) in strays_and_bodies
        .into_iter()
        .filter(|&(_, body)| attachments.carries_colliders(body))
    {
        if let (Ok(mirror), Ok(body)) = (strays.get_mut(stray), bodies.get(body)) {
            bridge.write(mirror, body.state(&rules, false), || form_of(&body));
        }
    }
}

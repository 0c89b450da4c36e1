//! Reads avian's colliders, contacts and bodies. The file is compiled once in `flat.rs` for 2D, and once in `solid.rs` for 3D.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    prelude::*,
};
use collision_predict::{PredictionLayers, bridging::EngineRules};
use collision_predict_bridge::{
    BodyBridge, BodyMirror, BodyState, Bridge, ColliderBridge, ColliderMirror, ColliderState,
    Contact, ContactSide, EngineCrate, Outline, Rolling, Sleep, Stepping, ToWorld,
};

use super::attachments::{Attachments, Placement};
use super::avian::{
    dynamics::integrator::CustomVelocityIntegration, math::Vector, parry::math::Pose, prelude::*,
};
use super::{free_axes, inertia, inverse_inertia, matrix, trace};

pub(crate) const CRATE: EngineCrate = EngineCrate { is_there, plugin };

fn plugin(app: &mut App, bridge: Bridge) {
    use PhysicsSystems::*;

    let sets = [First, Prepare, StepSimulation, Writeback, Last];
    let systems = (mirror_colliders, mirror_bodies)
        .chain_ignore_deferred()
        .run_if(resource_exists::<Gravity>);
    bridge.add::<Vector, RigidBody, Collider, _>(
        app,
        (&sets.map(|set| set.intern()), FixedLast),
        systems,
    );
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
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

fn mirror_colliders(
    mut colliders: Query<(ColliderMirror<Vector>, ColliderData)>,
    margins: Query<&CollisionMargin>,
    disabled: Query<
        (),
        (
            With<RigidBody>,
            Or<(With<RigidBodyDisabled>, With<Disabled>)>,
        ),
    >,
    attachments: Attachments,
    mut bridge: ColliderBridge,
) {
    let (has_margins, has_disabled) = (!margins.is_empty(), !disabled.is_empty());
    let joined = attachments.joined();
    bridge.write(colliders.iter_mut().map(|(mirror, own)| {
        let pose = attachments.pose(&own.place);
        let rules = own.place.of.and_then(|of| {
            Some(EngineRules {
                body: Some(of.body),
                joined: joined.get(&of.body)?.clone(),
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
        let state = ColliderState {
            address: std::sync::Arc::as_ptr(&shape.0).addr(),
            has_changed,
            margin: margin.map_or(0.0, |margin| margin.0),
            layers: PredictionLayers::new(layers.memberships.0, layers.filters.0),
            // Avian's solver skips a collider that has no enabled body, so bodies pass through it.
            is_sensor: own.is_sensor
                || own
                    .place
                    .of
                    .is_none_or(|of| has_disabled && disabled.contains(of.body)),
            rotation: own.place.rotation.map_or(Mat3::IDENTITY, matrix),
            pose,
            rules,
        };
        (
            mirror,
            (!own.is_disabled).then_some(state),
            |outline: &mut Outline<Vector>| trace(&**shape, &Pose::IDENTITY, 0.0, outline),
        )
    }));
}

#[derive(QueryData)]
struct Movement {
    kind: &'static RigidBody,
    velocity: &'static LinearVelocity,
    spin: &'static AngularVelocity,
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
        let mut state = BodyState {
            body: self.entity,
            is_still: movement.is_still(),
            velocity: movement.velocity.in_3d(),
            spin: movement.spin.in_3d(),
            centre_of_mass: self.centre_of_mass.in_3d(),
            centre_in_world: (!is_placed)
                .then(|| (self.position.0 + *self.rotation * self.centre_of_mass.0).in_3d()),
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
    mut mirrors: Query<(BodyMirror<Vector>, BodyData)>,
    mut strays: Query<BodyMirror<Vector>, Without<RigidBody>>,
    (bodies, movements, colliders): (Query<BodyData>, Query<Movement>, Query<&Collider>),
    (graph, config): (Res<ContactGraph>, Res<NarrowPhaseConfig>),
    rules: Rules,
    mut bridge: BodyBridge,
) {
    bridge.begin(rules.stepping());

    let pairs = graph
        .iter_active_touching()
        .chain(graph.iter_sleeping_touching());
    for pair in pairs.filter(|pair| pair.generates_constraints()) {
        let found = [pair.body1, pair.body2].map(|body| movements.get(body?).ok());
        let side = |collider: Entity,
                    body: Option<Entity>,
                    movement: &Option<MovementItem>,
                    lever: Vec3| ContactSide {
            collider,
            body: body.filter(|_| movement.as_ref().is_some_and(|it| !it.kind.is_static())),
            is_dynamic: movement.as_ref().is_some_and(|it| it.kind.is_dynamic()),
            lever,
            velocity: (movement.as_ref().filter(|it| !it.is_still())).map_or(Vec3::ZERO, |it| {
                it.velocity.in_3d() + it.spin.in_3d().cross(lever)
            }),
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
                friction: manifold.friction,
            });
        }
    }

    let rolling = |body: &BodyDataItem, collider: Entity| Rolling {
        is_ball: colliders
            .get(collider)
            .is_ok_and(|it| it.shape_scaled().as_ball().is_some()),
        mobility: inverse_inertia(
            body.inertia,
            body.rotation,
            body.locks.copied().unwrap_or_default(),
        ) * body.mass.value(),
    };
    let attachments = &rules.attachments;
    mirrors.iter_mut().for_each(|(mirror, body)| {
        bridge.write(
            mirror,
            body.state(&rules, attachments.keeps_transforms()),
            |collider| rolling(&body, collider),
        );
    });
    for (stray, body) in attachments
        .strays()
        .filter(|&(_, body)| attachments.carries_colliders(body))
    {
        if let (Ok(mirror), Ok(body)) = (strays.get_mut(stray), bodies.get(body)) {
            bridge.write(mirror, body.state(&rules, false), |collider| {
                rolling(&body, collider)
            });
        }
    }
}

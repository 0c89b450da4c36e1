//! Reads avian, in the dimension of the module above.

use bevy::{ecs::query::QueryData, prelude::*};
use collision_predict::PredictionLayers;
use collision_predict_bridge::{
    BodyBridge, BodyMirror, BodyState, Bridge, ColliderBridge, ColliderMirror, ColliderState,
    Contact, ContactSide, Outline, Rolling, Stepping, ToWorld,
};

use super::avian::{math::Vector, parry::math::Pose, prelude::*};
use super::{free_axes, inertia, inverse_inertia, matrix, trace};

pub(crate) fn plugin(app: &mut App, bridge: Bridge) {
    let systems = (mirror_colliders, mirror_bodies)
        .chain_ignore_deferred()
        .run_if(resource_exists::<Gravity>);
    bridge.add::<Vector, RigidBody, Collider, _>(
        app,
        (PhysicsSystems::Writeback, FixedLast),
        systems,
    );
}

pub(crate) fn is_there(world: &World) -> bool {
    world.contains_resource::<Gravity>()
}

#[derive(QueryData)]
struct ColliderData {
    collider: Ref<'static, Collider>,
    rotation: Option<&'static Rotation>,
    of: Option<&'static ColliderOf>,
    layers: Option<&'static CollisionLayers>,
    margin: Option<&'static CollisionMargin>,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

fn mirror_colliders(
    mut colliders: Query<(ColliderMirror<Vector>, ColliderData)>,
    margins: Query<&CollisionMargin>,
    disabled: Query<(), With<RigidBodyDisabled>>,
    mut bridge: ColliderBridge,
) {
    let (has_margins, has_disabled) = (!margins.is_empty(), !disabled.is_empty());
    bridge.write(colliders.iter_mut().map(|(mirror, own)| {
        let of_body = || margins.get(own.of.filter(|_| has_margins)?.body).ok();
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
            // The solver takes no collider that lacks an enabled body.
            is_sensor: own.is_sensor
                || own
                    .of
                    .is_none_or(|of| has_disabled && disabled.contains(of.body)),
            rotation: own.rotation.map_or(Mat3::IDENTITY, matrix),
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
}

#[derive(QueryData)]
struct BodyData {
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
}

impl MovementItem<'_, '_> {
    fn is_still(&self) -> bool {
        self.is_asleep || self.is_disabled || self.kind.is_static()
    }
}

impl BodyDataItem<'_, '_> {
    fn state(&self, gravity: Vector, stepping: Stepping) -> BodyState {
        let Self { movement, .. } = self;
        let mut state = BodyState {
            is_still: movement.is_still(),
            position: self.position.in_3d(),
            velocity: movement.velocity.in_3d(),
            spin: movement.spin.in_3d(),
            centre_of_mass: self.centre_of_mass.in_3d(),
            inertia: None,
            gravity: gravity.in_3d(),
            acceleration: Vec3::ZERO,
            free_axes: free_axes(self.locks.copied().unwrap_or_default()),
            damping: 0.0,
            angular_damping: 0.0,
            stepping,
        };
        if movement.kind.is_dynamic() {
            let pushes = [
                Some(gravity * self.gravity_scale.map_or(1.0, |scale| scale.0)),
                self.acceleration.map(|it| it.0),
                self.local_acceleration.map(|it| *self.rotation * it.0),
                self.force.map(|it| it.0 * self.mass.inverse()),
                self.local_force
                    .map(|it| *self.rotation * it.0 * self.mass.inverse()),
            ];
            state.acceleration =
                pushes.into_iter().flatten().sum::<Vector>().in_3d() * state.free_axes;
            state.inertia = (state.spin != Vec3::ZERO)
                .then(|| inertia(self.inertia, self.rotation))
                .flatten();
            state.damping = self.damping.map_or(0.0, |it| it.0);
            state.angular_damping = self.angular_damping.map_or(0.0, |it| it.0);
        }
        state
    }
}

fn mirror_bodies(
    mut bodies: Query<(BodyMirror<Vector>, BodyData)>,
    (movements, colliders): (Query<Movement>, Query<&Collider>),
    (graph, config, unit): (
        Res<ContactGraph>,
        Res<NarrowPhaseConfig>,
        Res<PhysicsLengthUnit>,
    ),
    (gravity, clock, substeps): (Res<Gravity>, Res<Time<Physics>>, Res<Time<Substeps>>),
    mut bridge: BodyBridge,
) {
    let stepping = Stepping {
        step: substeps.delta_secs(),
        substep: substeps.delta_secs(),
        damps_first: true,
        pace: if clock.is_paused() {
            0.0
        } else {
            clock.relative_speed()
        },
    };
    bridge.begin(stepping);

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
                tolerance: config.contact_tolerance * unit.0,
                friction: manifold.friction,
            });
        }
    }

    bodies.iter_mut().for_each(|(mirror, body)| {
        let state = (!body.movement.kind.is_static()).then(|| body.state(gravity.0, stepping));
        bridge.write(mirror, state, |collider| Rolling {
            is_ball: colliders
                .get(collider)
                .is_ok_and(|it| it.shape_scaled().as_ball().is_some()),
            mobility: inverse_inertia(
                body.inertia,
                body.rotation,
                body.locks.copied().unwrap_or_default(),
            ) * body.mass.value(),
        });
    });
}

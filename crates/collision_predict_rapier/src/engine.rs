//! Reads rapier's colliders, contacts and bodies. The file is compiled once in `flat.rs` for 2D, and once in `solid.rs` for 3D.
//!
//! Most values come from rapier's own sets of bodies and colliders, since components such as `Velocity` are optional.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    math::Affine3A,
    prelude::*,
};
use collision_predict::{
    PredictionLayers,
    bridging::{Coefficient, CombineRule, EngineSolver, Spring, columns},
};
use collision_predict_bridge::{
    BodyBridge, BodyMirror, BodyState, Bridge, ColliderBridge, ColliderMirror, ColliderState,
    Contact, ContactSide, Controller, Due, EngineCrate, EnginePose, Sleep, Stepping, ToWorld,
};

use super::bevy_rapier::{
    parry::math::Pose,
    prelude::*,
    rapier::{self, dynamics::RigidBodyHandle},
};
use super::clock::{self, Clock};
use super::filters::{Filters, widened_groups};
use super::{form, inertia, inverse_inertia, joints, rotation, trace, version};

pub(crate) const CRATE: EngineCrate = EngineCrate { is_there, plugin };

/// The components whose values matter while an entity sleeps or is fixed.
type Settings = columns![
    RigidBody,
    Collider,
    CollisionGroups,
    SolverGroups,
    ActiveCollisionTypes,
    ActiveHooks,
    ContactSkin,
    Restitution,
    Friction,
    ColliderMassProperties,
    Damping,
    RapierColliderHandle
];

fn plugin(app: &mut App, bridge: Bridge) {
    let systems = (mirror_bodies, mirror_colliders)
        .chain_ignore_deferred()
        .run_if(resource_exists::<TimestepMode>);
    let sets = [
        PhysicsSet::SyncBackend,
        PhysicsSet::StepSimulation,
        PhysicsSet::Writeback,
    ]
    .map(|set| set.intern());
    bridge.add::<Vect, RigidBody, Collider, Settings, _>(app, (&sets, PostUpdate), systems);

    Bridge::watch_drives::<Vect, Velocity>(app, ([sets[0], sets[1]], PostUpdate), |it| {
        it.linear.in_3d()
    });
    clock::plugin(app);
}

fn is_there(world: &World) -> bool {
    world.contains_resource::<RapierContextInitialization>()
}

#[derive(QueryData)]
struct ColliderData {
    collider: Ref<'static, Collider>,
    /// Until the collider has a handle, its scale and its body's velocity are not known.
    handle: Option<(
        &'static RapierColliderHandle,
        &'static RapierContextEntityLink,
    )>,
    entity: Entity,
    is_disabled: Has<ColliderDisabled>,
    /// Rapier goes on simulating a `Disabled` entity, but no longer writes its `Transform`.
    is_entity_disabled: Has<Disabled>,
}

fn isometry(pose: &Pose) -> Affine3A {
    Affine3A::from_mat3_translation(rotation(pose), pose.translation.in_3d())
}

fn coefficient(value: f32, combine: rapier::dynamics::CoefficientCombineRule) -> Coefficient {
    use rapier::dynamics::CoefficientCombineRule as Rule;
    let rule = match combine {
        Rule::Average => CombineRule::Average,
        Rule::Min => CombineRule::Min,
        Rule::Multiply => CombineRule::Multiply,
        Rule::Max => CombineRule::Max,
        Rule::ClampedSum => CombineRule::ClampedSum,
        Rule::GeometricMean => CombineRule::GeometricMean,
    };
    Coefficient {
        value,
        rule,
        priority: combine as u8,
    }
}

fn is_hooked(collider: &rapier::geometry::Collider) -> bool {
    collider
        .active_hooks()
        .contains(rapier::pipeline::ActiveHooks::MODIFY_SOLVER_CONTACTS)
}

fn mirror_colliders(
    mut colliders: Query<(Entity, (ColliderMirror<Vect>, ColliderData))>,
    contexts: Query<(Entity, Context)>,
    (characters, disabled): (
        Query<(), With<KinematicCharacterController>>,
        Query<(), (With<RigidBody>, With<Disabled>)>,
    ),
    mut due: ResMut<Due<Vect>>,
    mut bridge: ColliderBridge<Vect>,
) {
    let contexts: Vec<_> = contexts
        .iter()
        .map(|(entity, it)| (entity, it.colliders, Filters::new(it.bodies, it.joints)))
        .collect();
    bridge.begin();
    due.each(&mut colliders, |(mirror, own), _| {
        let (has_changed, shape) = (own.collider.is_changed(), &own.collider.into_inner().raw);
        let found = own
            .handle
            .filter(|_| !own.is_disabled)
            .and_then(|(handle, link)| {
                let (_, colliders, filters) =
                    contexts.iter().find(|context| context.0 == link.0)?;
                Some((colliders.colliders.get(handle.0)?, filters))
            });
        let state = found.map(|(raw, filters)| {
            let (groups, body) = (
                widened_groups(raw),
                raw.parent().and_then(|body| filters.entity_of(body)),
            );
            let is_character = characters.contains(own.entity)
                || body.is_some_and(|body| characters.contains(body));
            let pose =
                match own.is_entity_disabled || body.is_some_and(|body| disabled.contains(body)) {
                    true => Some(EnginePose {
                        body: None,
                        pose: isometry(raw.position()),
                    }),
                    false => raw
                        .position_wrt_parent()
                        .filter(|_| body != Some(own.entity))
                        .map(|pose| EnginePose {
                            body,
                            pose: isometry(pose),
                        }),
                };
            ColliderState {
                address: std::sync::Arc::as_ptr(&shape.0).addr(),
                has_changed,
                margin: raw.contact_skin(),
                // Rapier disables the colliders of a disabled body, so they meet nothing.
                layers: match raw.is_enabled() {
                    true => PredictionLayers::new(groups.memberships.bits(), groups.filter.bits()),
                    false => PredictionLayers::new(0, 0),
                },
                solid_layers: PredictionLayers::new(
                    (groups.memberships & raw.solver_groups().memberships).bits(),
                    (groups.filter & raw.solver_groups().filter).bits(),
                ),
                restitution: coefficient(raw.restitution(), raw.restitution_combine_rule()),
                friction: coefficient(raw.friction(), raw.friction_combine_rule()),
                body,

                is_sensor: raw.is_sensor() || !raw.is_enabled(),
                hooked_size: (is_hooked(raw)
                    && shape.is_convex()
                    && !filters.kind_of(raw).is_dynamic())
                .then(|| shape.compute_local_aabb().extents().in_3d()),
                rotation: rotation(raw.position()),
                pose,
                rules: filters.rules(raw, is_character, own.is_entity_disabled),
            }
        });
        bridge.write(mirror, state, |outline| {
            trace(&**shape, &Pose::IDENTITY, 0.0, outline)
        });
    });
}

/// One of rapier's worlds.
#[derive(QueryData)]
struct Context {
    simulation: &'static RapierContextSimulation,
    colliders: &'static RapierContextColliders,
    bodies: &'static RapierRigidBodySet,
    joints: &'static RapierContextJoints,
    configuration: &'static RapierConfiguration,
}

impl ContextItem<'_, '_> {
    fn stepping(&self, [step, pace]: [f32; 2]) -> Stepping {
        Stepping {
            step,
            substep: step
                / self
                    .simulation
                    .integration_parameters
                    .num_solver_iterations
                    .max(1) as f32,
            damps_first: false,
            pace: if version::is_running(self.configuration) {
                pace
            } else {
                0.0
            },
        }
    }

    fn solver(&self, step: f32) -> EngineSolver {
        let rules = &self.simulation.integration_parameters;
        EngineSolver {
            step,
            substeps: rules.num_solver_iterations.max(1) as u32,
            foresight: rules.prediction_distance(),
            look_ahead: 0.0,
            springs: [rules.contact_softness, rules.static_contact_softness].map(|it| Spring {
                frequency: it.natural_frequency,
                damping_ratio: it.damping_ratio,
            }),
            fastest_push: rules.max_corrective_velocity(),
            rubs_while_sprung: rules.friction_in_bias_pass,
            deepest_fast_overlap: rules.allowed_linear_error(),
            least_rebound: 0.0,
            rebounds_again: false,
            gravity: self.configuration.gravity.in_3d(),
        }
    }

    fn solid_colliders(
        &self,
        body: &rapier::dynamics::RigidBody,
    ) -> impl Iterator<Item = &rapier::geometry::Collider> {
        body.colliders()
            .iter()
            .filter_map(|&handle| self.colliders.colliders.get(handle))
            .filter(|collider| !collider.is_sensor())
    }

    /// The entities of the bodies that are awake.
    fn restless(&self) -> impl Iterator<Item = Entity> {
        let handles = self.simulation.islands.active_bodies();
        handles.filter_map(|handle| {
            Entity::try_from_bits(self.bodies.bodies.get(handle)?.user_data as u64)
        })
    }

    /// Adds the contacts of the dynamic bodies that are `due`.
    fn add_contacts(&self, due: &Due<Vect>, bridge: &mut BodyBridge<Vect>) {
        let (bodies, tolerance) = (
            &self.bodies.bodies,
            self.simulation
                .integration_parameters
                .allowed_linear_error(),
        );
        let side = |handle: rapier::geometry::ColliderHandle, point: Vect| {
            let collider = self.colliders.colliders.get(handle)?;
            let body = collider.parent().and_then(|parent| bodies.get(parent));
            let moving = body.filter(|it| !it.is_fixed() && !it.is_sleeping());
            Some(ContactSide {
                collider: Entity::try_from_bits(collider.user_data as u64)?,
                body: body
                    .filter(|it| it.is_dynamic())
                    .and_then(|it| Entity::try_from_bits(it.user_data as u64)),
                is_asleep: body.is_some_and(|it| it.is_sleeping()),
                is_kinematic: body.is_some_and(|it| it.is_kinematic()),
                lever: body.map_or(Vec3::ZERO, |it| (point - it.center_of_mass()).in_3d()),
                velocity: moving.map_or(Vec3::ZERO, |it| it.linvel().in_3d()),
                spin: moving.map_or(Vec3::ZERO, |it| it.angvel().in_3d()),
            })
        };
        let due = due
            .entities()
            .filter_map(|entity| bodies.get(*self.bodies.entity2body().get(&entity)?));
        let colliders = due
            .filter(|body| body.is_dynamic())
            .flat_map(|body| body.colliders());
        for pair in colliders
            .flat_map(|&collider| self.simulation.narrow_phase.contact_pairs_with(collider))
        {
            for data in pair
                .solver_manifolds()
                .iter()
                .map(|manifold| &manifold.data)
            {
                let points = data.solver_contacts.iter().map(|contact| {
                    // Rapier reuses a contact while the bodies move little, so either measure of the gap may be stale.
                    let (first, second) = data.solver_contact_world_points(contact, bodies);
                    (
                        contact.dist.min((second - first).dot(data.normal)),
                        first,
                        second,
                    )
                });
                if data.solver_flags.contains(version::IS_SOLID)
                    && let Some((gap, first, second)) =
                        points.min_by(|one, other| one.0.total_cmp(&other.0))
                    && let (Some(first), Some(second)) =
                        (side(pair.collider1, first), side(pair.collider2, second))
                {
                    bridge.add_contact(Contact {
                        sides: [first, second],
                        normal: data.normal.in_3d(),
                        gap,
                        tolerance,
                        is_hooked: [pair.collider1, pair.collider2]
                            .iter()
                            .any(|&it| self.colliders.colliders.get(it).is_some_and(is_hooked)),
                    });
                }
            }
        }
    }

    /// How near a body is to falling asleep. `None` for a body with a joint, which sleeps only when the bodies joined to it do.
    fn sleep(&self, handle: RigidBodyHandle, step: f32) -> Option<Sleep> {
        let (activation, joints) = (self.bodies.bodies.get(handle)?.activation(), self.joints);
        let is_alone = || {
            joints
                .impulse_joints
                .attached_joints(handle)
                .next()
                .is_none()
                && joints.multibody_joints.rigid_body_link(handle).is_none()
        };
        (activation.time_since_can_sleep > 0.0 && is_alone()).then_some(Sleep {
            // Rapier compares half of a body's drift with its threshold.
            speed: 2.0
                * activation.normalized_linear_threshold
                * self.simulation.integration_parameters.length_unit,
            delay: activation.time_until_sleep,
            seconds_slow: activation.time_since_can_sleep,
            step,
        })
    }

    /// `None` if the body is fixed. `is_placed` tells whether the body's `Transform` has its true pose.
    fn state(
        &self,
        handle: RigidBodyHandle,
        is_placed: bool,
        stepping: Stepping,
    ) -> Option<BodyState> {
        let body = self
            .bodies
            .bodies
            .get(handle)
            .filter(|body| !body.is_fixed())?;
        // This is zero along a locked axis, and for a body that is kinematic or has no mass.
        let inverse_mass = body.mass_properties().effective_inv_mass;
        let free_axes = Vec3::from(inverse_mass.in_3d().cmpgt(Vec3::ZERO));
        let acceleration =
            self.configuration.gravity * body.gravity_scale() + body.user_force() * inverse_mass;
        // A body that the game moves by its position gets a new velocity on each step, so damping and the speed limit do not
        // apply.
        let is_free = body.body_type() != rapier::dynamics::RigidBodyType::KinematicPositionBased;
        let [damping, angular_damping] = if is_free {
            [body.linear_damping(), body.angular_damping()]
        } else {
            [0.0; 2]
        };
        let [restitution, friction] = self
            .solid_colliders(body)
            .next()
            .map_or([0.0; 2], |it| [it.restitution(), it.friction()]);
        Some(BodyState {
            body: Entity::try_from_bits(body.user_data as u64)?,
            is_dynamic: body.is_dynamic(),
            is_disabled: !body.is_enabled(),
            material: BodyState::material(restitution, friction, inverse_mass.max_element()),
            mobility: inverse_inertia(body) * body.mass(),
            dominance: body.dominance_group(),
            controller: None,
            tether: None,
            is_still: body.is_sleeping() || !body.is_enabled(),
            velocity: body.linvel().in_3d(),
            spin: body.angvel().in_3d(),
            centre_of_mass: body.local_center_of_mass().in_3d(),
            centre: body.center_of_mass().in_3d(),
            is_placed,
            inertia: inertia(body),
            gravity: self.configuration.gravity.in_3d(),
            acceleration: acceleration.in_3d() * free_axes,
            thrust: Vec3::ZERO,
            free_thrust: Vec3::ZERO,
            max_speed: if is_free {
                self.simulation.integration_parameters.max_linear_velocity()
            } else {
                f32::INFINITY
            },
            sleep: self.sleep(handle, stepping.step),
            free_axes,
            damping,
            angular_damping,
            stepping,
        })
    }
}

fn controller(
    own: &KinematicCharacterController,
    output: Option<Ref<KinematicCharacterControllerOutput>>,
) -> Controller {
    let moves = output.as_ref().map_or([Vect::ZERO; 2], |it| {
        [it.desired_translation, it.effective_translation]
    });
    let ([wanted_rise, rise], [wanted_run, run]) = (
        moves.map(|it| it.dot(own.up)),
        moves.map(|it| it.reject_from(own.up).length()),
    );
    Controller {
        max_slope: own.max_slope_climb_angle,
        // Rapier's own flag flickers, so a move downward that was blocked counts too.
        is_grounded: output.as_ref().is_some_and(|it| it.grounded)
            || (wanted_rise < 0.0 && rise > wanted_rise / 2.0),
        is_stalled: run < wanted_run / 8.0,
        is_at_wall: output
            .iter()
            .flat_map(|it| &it.collisions)
            .filter_map(|it| it.hit.details)
            .any(|it| {
                it.normal1.dot(own.up).abs() < bevy::math::ops::cos(own.max_slope_climb_angle)
            }),
        wanted_move: output
            .filter(DetectChanges::is_changed)
            .map(|_| moves[0].in_3d()),
    }
}

fn mirror_bodies(
    mut bodies: Query<
        (
            Entity,
            (
                BodyMirror<Vect>,
                (
                    Has<Disabled>,
                    Option<(
                        &KinematicCharacterController,
                        Option<Ref<KinematicCharacterControllerOutput>>,
                    )>,
                ),
                &RapierRigidBodyHandle,
                &RapierContextEntityLink,
            ),
        ),
        With<RigidBody>,
    >,
    mut due: ResMut<Due<Vect>>,
    contexts: Query<(Entity, Context)>,
    mut clock: Clock,
    mut bridge: BodyBridge<Vect>,
) {
    let tick = clock.tick();
    let contexts: Vec<_> = contexts
        .iter()
        .map(|(entity, context)| (entity, context.stepping(tick), context))
        .collect();
    let Some((_, stepping, first)) = contexts.first() else {
        return;
    };
    bridge.begin(*stepping, first.solver(stepping.step));
    for (.., context) in &contexts {
        context
            .restless()
            .filter(|&entity| bodies.contains(entity))
            .for_each(|entity| due.wake(entity));
        context.add_contacts(&due, &mut bridge);
    }

    bridge.set_joints(contexts.iter().flat_map(|(_, stepping, context)| {
        joints::all(context.joints, context.bodies, due.entities(), |handle| {
            context.state(handle, true, *stepping)
        })
    }));

    due.each(
        &mut bodies,
        |(mirror, (is_disabled, character), handle, link), woken| {
            if let Some((_, stepping, context)) = contexts.iter().find(|it| it.0 == link.0)
                && let Some(body) = context.bodies.bodies.get(handle.0)
            {
                let controller = character.map(|(own, output)| controller(own, output));
                let state = context
                    .state(handle.0, !is_disabled, *stepping)
                    .map(|state| BodyState {
                        controller,
                        ..state
                    });
                let is_restless = bridge.write(mirror, state, || {
                    form(context.solid_colliders(body).map(|it| it.shared_shape()))
                });
                // A collider takes some of its values from its body.
                let colliders = body
                    .colliders()
                    .iter()
                    .filter_map(|&it| Some(context.colliders.colliders.get(it)?.user_data));
                let all = colliders
                    .filter(|&bits| bits != body.user_data)
                    .chain(is_restless.then_some(body.user_data));
                woken.extend(all.filter_map(|bits| Entity::try_from_bits(bits as u64)));
            }
        },
    );
}

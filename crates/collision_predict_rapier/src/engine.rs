//! Reads bevy_rapier, in the dimension of the module above. Rapier's own sets have what its optional components may not.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use collision_predict::PredictionLayers;
use collision_predict_bridge::{
    BodyBridge, BodyMirror, BodyState, Bridge, ColliderBridge, ColliderMirror, ColliderState,
    Contact, ContactSide, Outline, Rolling, Stepping, ToWorld, schedule_with,
};

use super::bevy_rapier::{parry::math::Pose, prelude::*, rapier};
use super::{inertia, matrix, rotation, trace};
use crate::frames::Frames;

/// Whether rapier steps in a fixed schedule, and not once a frame.
#[derive(Resource, Default)]
struct StepsWhenFixed(bool);

pub(crate) fn plugin(app: &mut App, bridge: Bridge) {
    let systems = (mirror_colliders, mirror_bodies)
        .chain_ignore_deferred()
        .run_if(resource_exists::<TimestepMode>);
    bridge.add::<Vect, RigidBody, Collider, _>(app, (PhysicsSet::Writeback, PostUpdate), systems);
    // The engine may be added later.
    app.init_resource::<StepsWhenFixed>()
        .add_systems(PreStartup, |world: &mut World| {
            let is_fixed =
                schedule_with(world, PhysicsSet::Writeback).is_some_and(|(_, is_fixed)| is_fixed);
            world.insert_resource(StepsWhenFixed(is_fixed));
        });
}

pub(crate) fn is_there(world: &World) -> bool {
    world.contains_resource::<RapierContextInitialization>()
}

#[derive(QueryData)]
struct ColliderData {
    collider: Ref<'static, Collider>,
    /// Until it has one, its scale and its body's velocity are not known.
    handle: Option<(
        &'static RapierColliderHandle,
        &'static RapierContextEntityLink,
    )>,
    groups: Option<&'static CollisionGroups>,
    skin: Option<&'static ContactSkin>,
    is_disabled: Has<ColliderDisabled>,
}

fn mirror_colliders(
    mut colliders: Query<(ColliderMirror<Vect>, ColliderData)>,
    contexts: Query<&RapierContextColliders>,
    mut bridge: ColliderBridge,
) {
    bridge.write(colliders.iter_mut().map(|(mirror, own)| {
        let groups = own.groups.copied().unwrap_or_default();
        let (has_changed, shape) = (own.collider.is_changed(), &own.collider.into_inner().raw);
        let raw = own
            .handle
            .and_then(|(handle, link)| contexts.get(link.0).ok()?.colliders.get(handle.0));
        let state = raw.filter(|_| !own.is_disabled).map(|raw| ColliderState {
            address: std::sync::Arc::as_ptr(&shape.0).addr(),
            has_changed,
            margin: own.skin.map_or(0.0, |skin| skin.0),
            layers: PredictionLayers::new(groups.memberships.bits(), groups.filters.bits()),
            // That of a disabled body is off.
            is_sensor: raw.is_sensor() || !raw.is_enabled(),
            rotation: rotation(raw.position()),
        });
        (mirror, state, |outline: &mut Outline<Vect>| {
            trace(&**shape, &Pose::IDENTITY, 0.0, outline)
        })
    }));
}

#[derive(SystemParam)]
struct Clock<'w, 's> {
    mode: Res<'w, TimestepMode>,
    steps_when_fixed: Res<'w, StepsWhenFixed>,
    fixed: Res<'w, Time<Fixed>>,
    frame: Res<'w, Time<Virtual>>,
    frames: Local<'s, Frames>,
}

impl Clock<'_, '_> {
    /// The seconds in one run of rapier's pipeline, and its pace.
    fn tick(&mut self) -> [f32; 2] {
        let is_fixed = self.steps_when_fixed.0;
        if is_fixed {
            *self.frames = Frames::default();
        }
        self.frames.record(if is_fixed {
            self.fixed.timestep().as_secs_f32()
        } else {
            self.frame.delta_secs()
        });
        let (means, substeps) = match *self.mode {
            TimestepMode::Fixed { dt, substeps } => (self.frames.means(|_| dt), substeps),
            TimestepMode::Variable {
                max_dt,
                time_scale,
                substeps,
            } => (
                self.frames.means(|frame| max_dt.min(frame * time_scale)),
                substeps,
            ),
            TimestepMode::Interpolated {
                dt,
                time_scale,
                substeps,
            } => (Some([dt * time_scale, dt]), substeps),
        };
        means.map_or([0.0, 1.0], |[step, frame]| {
            [step / substeps.max(1) as f32, step / frame]
        })
    }
}

/// One of rapier's worlds.
#[derive(QueryData)]
struct Context {
    simulation: &'static RapierContextSimulation,
    colliders: &'static RapierContextColliders,
    bodies: &'static RapierRigidBodySet,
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
            pace: if self.configuration.physics_pipeline_active {
                pace
            } else {
                0.0
            },
        }
    }

    fn add_contacts(&self, bridge: &mut BodyBridge) {
        let (bodies, tolerance) = (
            &self.bodies.bodies,
            self.simulation
                .integration_parameters
                .allowed_linear_error(),
        );
        let side = |handle: rapier::geometry::ColliderHandle, point: Vect| {
            let collider = self.colliders.colliders.get(handle)?;
            let body = collider.parent().and_then(|parent| bodies.get(parent));
            Some(ContactSide {
                collider: Entity::try_from_bits(collider.user_data as u64)?,
                body: body
                    .filter(|it| !it.is_fixed())
                    .and_then(|it| Entity::try_from_bits(it.user_data as u64)),
                is_dynamic: body.is_some_and(|it| it.is_dynamic()),
                lever: body.map_or(Vec3::ZERO, |it| (point - it.center_of_mass()).in_3d()),
                velocity: body
                    .filter(|it| !it.is_fixed() && !it.is_sleeping())
                    .map_or(Vec3::ZERO, |it| it.velocity_at_point(point).in_3d()),
            })
        };
        for pair in self.simulation.narrow_phase.contact_pairs() {
            for data in pair
                .solver_manifolds()
                .iter()
                .map(|manifold| &manifold.data)
            {
                let points = data.solver_contacts.iter().map(|contact| {
                    // Rapier keeps a contact while the bodies move little, and then either figure may be stale.
                    let (first, second) = data.solver_contact_world_points(contact, bodies);
                    (
                        contact.dist.min((second - first).dot(data.normal)),
                        first,
                        second,
                    )
                });
                if data
                    .solver_flags
                    .contains(rapier::geometry::SolverFlags::COMPUTE_IMPULSES)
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
                        friction: data.friction,
                    });
                }
            }
        }
    }

    fn state(&self, body: &rapier::dynamics::RigidBody, stepping: Stepping) -> BodyState {
        // This is zero along a locked axis, and for a body that is kinematic or has no mass.
        let inverse_mass = body.mass_properties().effective_inv_mass;
        let free_axes = Vec3::from(inverse_mass.in_3d().cmpgt(Vec3::ZERO));
        let acceleration =
            self.configuration.gravity * body.gravity_scale() + body.user_force() * inverse_mass;
        let [damping, angular_damping] = if body.is_dynamic() {
            [body.linear_damping(), body.angular_damping()]
        } else {
            [0.0; 2]
        };
        BodyState {
            is_still: body.is_sleeping() || !body.is_enabled(),
            position: body.translation().in_3d(),
            velocity: body.linvel().in_3d(),
            spin: body.angvel().in_3d(),
            centre_of_mass: body.local_center_of_mass().in_3d(),
            inertia: inertia(body),
            gravity: self.configuration.gravity.in_3d(),
            acceleration: acceleration.in_3d() * free_axes,
            free_axes,
            damping,
            angular_damping,
            stepping,
        }
    }
}

fn mirror_bodies(
    mut bodies: Query<
        (
            BodyMirror<Vect>,
            &RapierRigidBodyHandle,
            &RapierContextEntityLink,
        ),
        With<RigidBody>,
    >,
    (contexts, colliders): (Query<(Entity, Context)>, Query<&Collider>),
    mut clock: Clock,
    mut bridge: BodyBridge,
) {
    let tick = clock.tick();
    let contexts: Vec<_> = contexts
        .iter()
        .map(|(entity, context)| (entity, context.stepping(tick), context))
        .collect();
    let Some(&(_, stepping, _)) = contexts.first() else {
        return;
    };
    bridge.begin(stepping);
    contexts
        .iter()
        .for_each(|(.., context)| context.add_contacts(&mut bridge));

    bodies.iter_mut().for_each(|(mirror, handle, link)| {
        if let Some((_, stepping, context)) = contexts.iter().find(|it| it.0 == link.0)
            && let Some(body) = context.bodies.bodies.get(handle.0)
        {
            let state = (!body.is_fixed()).then(|| context.state(body, *stepping));
            bridge.write(mirror, state, |collider| Rolling {
                is_ball: colliders
                    .get(collider)
                    .is_ok_and(|it| it.raw.as_ball().is_some()),
                mobility: matrix(body.mass_properties().effective_world_inv_inertia) * body.mass(),
            });
        }
    });
}

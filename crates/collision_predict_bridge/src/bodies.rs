//! Mirrors rigid bodies: their motion in flight, on the ground and at rest.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use collision_predict::prelude::*;

use crate::contacts::{Contact, Contacts};
use crate::friction::{self, Course};
use crate::ground::footing;
use crate::ownership::{Mirrorable, Mirrored, Writer};
use crate::scale::Scales;
use crate::selection::Selection;
use crate::space::{Components, Space};
use crate::stepping::{Flight, Stepping};
use crate::tumbling::Inertia;

/// In radians a second. A body on the ground that turns more slowly only jitters.
const LEAST_TWIST: f32 = 0.01;
/// A change of the integration step costs the plugin its caches, so one of less than this share is made up for here.
const STEP_SLACK: f32 = 0.1;

/// What an engine says of a rigid body that is not static. All is in world space and the engine's seconds.
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    /// Whether it is asleep or disabled.
    pub is_still: bool,
    /// Of its origin.
    pub position: Vec3,
    /// Of its centre of mass.
    pub velocity: Vec3,
    /// The axis times the radians a second.
    pub spin: Vec3,
    /// From its origin, before it is turned.
    pub centre_of_mass: Vec3,
    /// `None` in 2D, and for a body that is kinematic or does not spin.
    pub inertia: Option<Inertia>,
    /// From gravity and steady forces. Zero for a kinematic body, as is its damping.
    pub acceleration: Vec3,
    /// Of its world, which tells what is ground even to a body that does not fall.
    pub gravity: Vec3,
    /// 0 for each axis that it may not be accelerated along, and 1 for the others.
    pub free_axes: Vec3,
    /// Of its velocity.
    pub damping: f32,
    /// Of its spin.
    pub angular_damping: f32,
    /// Of the world that it is in.
    pub stepping: Stepping,
}

/// What is asked only of a body on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Rolling {
    /// Whether the collider that it rests on the ground with is a ball.
    pub is_ball: bool,
    /// Its mass times the inverse of its inertia in world space, with nothing about axes that are locked.
    pub mobility: Mat3,
}

/// Goes in the query for an engine's rigid bodies.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct BodyMirror<V: Space> {
    entity: Entity,
    mirrored: &'static mut Mirrored<V>,
    link: (Option<&'static Transform>, Option<&'static ChildOf>),
    velocity: Option<&'static mut <V as Components>::Velocity>,
    acceleration: Option<&'static mut <V as Components>::Acceleration>,
    drag: Option<&'static mut LinearDrag>,
    plan: Option<&'static mut PlannedPath<V>>,
    spin: Option<&'static mut <V as Components>::Spin>,
    precession: Option<&'static mut Precession>,
    pivot: Option<&'static mut SpinPivot>,
    clearance: Option<&'static mut GroundClearance>,
    is_estimated: Has<EstimateVelocity>,
    moved_externally: Option<&'static mut MovedExternally>,
}

/// The integration step that a bridge last set. Any other is the game's own.
#[derive(Resource, Default)]
pub(crate) struct AdoptedStep(f32);

/// Writes what an engine says of its rigid bodies.
#[derive(SystemParam)]
pub struct BodyBridge<'w, 's> {
    contacts: Local<'s, Contacts>,
    selection: Selection<'w, 's>,
    scales: Scales<'w, 's>,
    settings: Option<ResMut<'w, PredictionSettings>>,
    adopted: ResMut<'w, AdoptedStep>,
    commands: Commands<'w, 's>,
}

/// As the plugin is told it.
#[derive(Default)]
struct Motion<V: Space> {
    flight: Flight,
    plan: Option<PlannedPath<V>>,
    spin: Vec3,
    precession: Vec3,
    lift: Vec3,
}

impl BodyBridge<'_, '_> {
    /// Starts a tick. The engine's substep becomes the plugin's integration step, so that probes fly as its bodies do.
    pub fn begin(&mut self, stepping: Stepping) {
        self.contacts.clear();
        let (step, last) = (stepping.integration_step(), self.adopted.0);
        if let Some(settings) = &mut self.settings
            && settings.integration_step == last
            && step.is_finite()
            && (step - last).abs() > STEP_SLACK * last
        {
            (settings.integration_step, self.adopted.0) = (step, step);
        }
    }

    /// All of a tick's contacts come before its bodies.
    #[inline]
    pub fn add_contact(&mut self, contact: Contact) {
        self.contacts.add(contact);
    }

    /// A static body has no `state`. `rolling` is asked with the collider that the body rests on the ground with.
    #[inline]
    pub fn write<V: Space>(
        &mut self,
        mut mirror: BodyMirrorItem<V>,
        state: Option<BodyState>,
        rolling: impl FnOnce(Entity) -> Rolling,
    ) {
        let state = state.filter(|_| self.selection.has_body(mirror.entity));
        let Motion {
            flight,
            plan,
            spin,
            precession,
            lift,
        } = state.map_or_else(Motion::default, |state| {
            self.motion(mirror.entity, &state, rolling)
        });
        let pivot = state
            .map(|state| state.centre_of_mass)
            .filter(|&centre| centre != Vec3::ZERO && spin != Vec3::ZERO);
        let pivot = pivot.map_or(Vec3::ZERO, |centre| {
            self.scales.of::<V>(mirror.link).undo * centre
        });

        let mut writer = Writer::new(
            mirror.entity,
            mirror.mirrored.bypass_change_detection(),
            &mut self.commands,
        );
        let has_own_force =
            writer.is_the_games(&mirror.acceleration) || writer.is_the_games(&mirror.drag);
        let is_untouched =
            |own: &Mut<V::Velocity>| own.added() == own.last_changed() && own.is(&default());
        if mirror.is_estimated {
            writer.own::<V::Velocity>(false);
        } else if (has_own_force || writer.is_the_games(&mirror.plan))
            && state.is_some()
            && mirror.velocity.as_ref().is_some_and(is_untouched)
        {
            // An acceleration or a plan brings a velocity of zero with it, which is not the game's word on that.
            writer.own::<V::Velocity>(true);
        }
        // A plan would take the place of these.
        let plan = plan.filter(|_| !has_own_force && !writer.is_the_games(&mirror.velocity));
        writer.write(mirror.moved_externally, state.map(|_| MovedExternally));
        writer.write(
            mirror.velocity,
            state.map(|_| V::of(flight.velocity).into()),
        );
        writer.write(mirror.plan, plan);
        let is_awake = state.is_some_and(|state| !state.is_still);
        write_if_any(
            &mut writer,
            mirror.acceleration,
            V::acceleration(flight.acceleration),
            is_awake,
        );
        write_if_any(&mut writer, mirror.drag, LinearDrag(flight.drag), is_awake);
        write_if_any(&mut writer, mirror.spin, V::spin(spin), is_awake);
        write_if_any(
            &mut writer,
            mirror.precession,
            Precession(precession),
            is_awake,
        );
        write_if_any(&mut writer, mirror.pivot, SpinPivot(pivot), is_awake);
        write_if_any(
            &mut writer,
            mirror.clearance,
            GroundClearance(lift),
            is_awake,
        );
    }

    #[inline]
    fn motion<V: Space>(
        &mut self,
        entity: Entity,
        state: &BodyState,
        rolling: impl FnOnce(Entity) -> Rolling,
    ) -> Motion<V> {
        let &BodyState {
            acceleration,
            stepping,
            ..
        } = state;
        let velocity = if state.is_still {
            Vec3::ZERO
        } else {
            state.velocity
        };
        let supports = self.contacts.supports(entity);
        let (lift, ground) = supports.map_or((Vec3::ZERO, None), |touches| {
            footing(
                touches,
                velocity,
                [acceleration, state.gravity],
                state.free_axes,
            )
        });
        if state.is_still || stepping.pace == 0.0 {
            return Motion { lift, ..default() };
        }

        let inertia = state.inertia.filter(|_| ground.is_none());
        let (course, spin) = match ground {
            // Any other spin would swing a corner into the ground, which will not let it.
            Some(ground) => {
                let twist = Some(state.spin.dot(ground.main.normal))
                    .filter(|rate| rate.abs() >= LEAST_TWIST);
                (
                    friction::course(state, &ground, rolling(ground.main.collider)),
                    ground.main.normal * twist.unwrap_or(0.0),
                )
            }
            None => (
                Course::Steady(Flight {
                    velocity,
                    acceleration,
                    drag: state.damping,
                }),
                state.spin,
            ),
        };
        let (flight, plan) = match course {
            Course::Steady(flight) => {
                let step = self
                    .settings
                    .as_ref()
                    .map(|settings| settings.integration_step);
                (
                    stepping.matched(
                        flight,
                        step.filter(|step| (0.0..f32::INFINITY).contains(step))
                            .unwrap_or(0.0),
                    ),
                    None,
                )
            }
            Course::Sliding { velocity, points } => {
                let points = points.into_iter().map(|(time, offset, velocity)| {
                    (
                        time / stepping.pace,
                        V::of(state.position + offset),
                        V::of(velocity * stepping.pace),
                    )
                });
                (
                    Flight {
                        velocity: velocity * stepping.pace,
                        ..default()
                    },
                    Some(PlannedPath::smooth(points).then(PathEnd::Coast)),
                )
            }
        };
        Motion {
            flight,
            plan,
            spin: spin * stepping.pace,
            precession: inertia.map_or(Vec3::ZERO, |inertia| {
                inertia.precession(spin) * stepping.pace
            }),
            lift,
        }
    }
}

/// A zero needs no component. But a body that is awake keeps one that it has, since moving to another table is dear.
#[inline]
fn write_if_any<V: Space, C: Mirrorable>(
    writer: &mut Writer<V>,
    present: Option<Mut<C>>,
    wanted: C,
    is_awake: bool,
) {
    let is_needed = (is_awake && present.is_some()) || !wanted.is(&default());
    writer.write(present, is_needed.then_some(wanted));
}

/// Clears up where there is no rigid body `B`.
pub(crate) fn clear<V: Space, B: Component>(
    mut mirrors: Query<BodyMirror<V>, (Without<B>, With<MovedExternally>)>,
    mut bridge: BodyBridge,
) {
    for mirror in &mut mirrors {
        bridge.write(mirror, None, |_| Rolling {
            is_ball: false,
            mobility: Mat3::ZERO,
        });
    }
}

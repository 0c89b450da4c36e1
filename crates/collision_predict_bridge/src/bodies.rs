//! Mirrors rigid bodies: their motion, and what they do at a contact.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    prelude::*,
};
use collision_predict::{
    bridging::{
        BringsVelocity, Drive, EngineBody, EngineContacts, EngineRest, EngineSolver, EngineStep,
        EngineSway, EngineTraits, Steers,
    },
    prelude::*,
};

use crate::assemblies::{Assemblies, Leaders, Linkage};
use crate::contacts::{Contact, Contacts};
use crate::joint::Joint;
use crate::mirrorable::Mirrorable;
use crate::outlook::{LONGEST, Outlook};
use crate::ownership::{Mirrored, Writer};
use crate::scale::Scales;
use crate::selection::Selection;
use crate::space::{Components, Space};
use crate::stance::{LIVELY, Stance};
use crate::state::{BodyState, Form};
use crate::stepping::{Flight, Stepping};

/// Changing the integration step costs the plugin its caches. So a change of less than this share is not passed on, and the
/// mirrored motion is adjusted instead.
const STEP_SLACK: f32 = 0.1;
/// A velocity that arrives with a body counts as a saved copy of the engine's if the two are close. They may differ by this share
/// of the speed, plus this many seconds of acceleration, which is two steps at 60 Hz.
const COPY_SLACK: [f32; 2] = [0.1, 2.0 / 60.0];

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
    stance: (Option<&'static mut Bounces>, Option<&'static mut Walks>),
    hidden: (
        Option<&'static mut EngineTraits>,
        Option<&'static mut EngineRest>,
        Option<&'static mut EngineSway>,
    ),
    clearance: Option<&'static mut GroundClearance>,
    is_engine_body: Has<EngineBody>,
    is_estimated: Has<EstimateVelocity>,
    has_steered: Has<BringsVelocity>,
    steers: Has<Steers>,
    moved_externally: Option<&'static mut MovedExternally>,
}

/// Writes what an engine says of its rigid bodies.
#[derive(SystemParam)]
pub struct BodyBridge<'w, 's, V: Space> {
    contacts: Local<'s, Contacts>,
    assemblies: Local<'s, Assemblies>,
    leaders: ResMut<'w, Leaders<V>>,
    solver: ResMut<'w, EngineContacts>,
    time: Res<'w, Time>,

    selection: Selection<'w, 's>,
    scales: Scales<'w, 's>,
    settings: Option<ResMut<'w, PredictionSettings>>,
    /// The integration step that a bridge last set. Any other step in the settings, except zero, is the game's own.
    adopted: ResMut<'w, EngineStep>,
    look_aheads: Query<'w, 's, &'static LookAhead>,
    /// The furthest that any body looks in this tick.
    horizon: Local<'s, f32>,
    commands: Commands<'w, 's>,
}

/// A body's motion, as it is given to the plugin.
#[derive(Default)]
struct Motion {
    flight: Flight,
    /// `None` if the flight is steady, and needs no plan.
    outlook: Option<Outlook>,
    spin: Vec3,
    precession: Vec3,
    stance: Stance,
}

impl<V: Space> BodyBridge<'_, '_, V> {
    /// Starts a tick. The engine's substep becomes the plugin's integration step, so that probes fly as its bodies do.
    ///
    /// The times and the speeds of the `solver` are in the engine's seconds.
    pub fn begin(&mut self, stepping: Stepping, solver: EngineSolver) {
        self.contacts.begin(solver.gravity.normalize_or_zero());
        let in_game = solver.at_pace(stepping.pace);
        if in_game.step.is_normal() {
            self.solver.set_if_neq(EngineContacts(in_game));
        }
        let horizons = self
            .look_aheads
            .iter()
            .map(|own| own.0)
            .chain(self.settings.as_ref().map(|it| it.horizon));
        *self.horizon = horizons.fold(0.0, f32::max).min(LONGEST);
        let step = stepping.integration_step();
        // Settings that were saved in an earlier game hold the engine's step already.
        if self
            .settings
            .as_ref()
            .is_some_and(|settings| settings.integration_step == step)
        {
            self.adopted.0 = step;
        }
        if let Some(settings) = &mut self.settings
            && [0.0, self.adopted.0].contains(&settings.integration_step)
            && step.is_finite()
            && (step - settings.integration_step).abs() > STEP_SLACK * settings.integration_step
        {
            (settings.integration_step, self.adopted.0) = (step, step);
        }
    }

    /// Adds a contact. All of a tick's contacts must be added before its joints.
    #[inline]
    pub fn add_contact(&mut self, contact: Contact) {
        if let Some(collider) = contact.two_way_collider(self.solver.0.gravity.normalize_or_zero())
        {
            self.commands
                .entity(collider)
                .queue_silenced(|mut entity: EntityWorldMut| {
                    entity
                        .get_mut::<Mirrored<V>>()
                        .into_iter()
                        .for_each(|mut it| it.is_two_way = true);
                });
        }
        self.contacts.add(contact);
    }

    /// Sets the tick's joints. That must be done before its first body is written.
    pub fn set_joints(&mut self, joints: impl Iterator<Item = Joint>) {
        self.assemblies
            .update(joints, &mut self.contacts, &mut self.leaders.0);
    }

    /// Mirrors one rigid body.
    ///
    /// The entity of `mirror` is the body itself, or one of its colliders that is not its descendant. A static body has no
    /// `state`. Returns whether the body must be mirrored on the next tick too, even if none of its components has changed.
    #[inline]
    pub fn write(
        &mut self,
        mut mirror: BodyMirrorItem<V>,
        state: Option<BodyState>,
        form: impl Fn() -> Form,
    ) -> bool {
        let mut state = state.filter(|_| self.selection.has_body(mirror.entity));
        let Motion {
            flight,
            outlook,
            spin,
            precession,
            stance,
        } = state.as_mut().map_or_else(Motion::default, |state| {
            self.motion(state, &mut mirror, form)
        });
        let pivot = match state.filter(|_| spin != Vec3::ZERO) {
            Some(state) if !state.is_placed => self
                .scales
                .to_world(mirror.entity)
                .inverse()
                .transform_point3(state.centre),
            Some(state) if state.centre_of_mass != Vec3::ZERO => {
                self.scales.of::<V>(mirror.link).undo * state.centre_of_mass
            }
            _ => Vec3::ZERO,
        };
        let sway = outlook
            .as_ref()
            .filter(|_| spin != Vec3::ZERO)
            .and_then(|outlook| outlook.sway(*self.horizon));
        let plan = outlook.map(|outlook| {
            let start = self.scales.to_world(mirror.entity).transform_point3(pivot);
            outlook.plan(start, V::of(flight.velocity), *self.horizon)
        });
        if state.is_some() && !mirror.is_engine_body {
            self.commands.entity(mirror.entity).try_insert(EngineBody);
        }
        mirror.mirrored.bypass_change_detection().is_adopted =
            state.is_some_and(|state| state.body != mirror.entity);

        let mut writer = Writer::new(
            mirror.entity,
            mirror.mirrored.bypass_change_detection(),
            &mut self.commands,
        );
        let has_own_force =
            writer.is_the_games(&mirror.acceleration) || writer.is_the_games(&mirror.drag);
        // Steering, an acceleration or a plan inserts a velocity of zero, and a rollback restores a velocity that was mirrored.
        // Neither means that the game wants to set the velocity itself.
        let brings_velocity =
            mirror.has_steered || has_own_force || writer.is_the_games(&mirror.plan);
        let is_new = writer.is_new_to_it(&mirror.velocity);
        let is_incidental = |own: &Mut<V::Velocity>| {
            let slack = COPY_SLACK[0] * flight.velocity.length()
                + COPY_SLACK[1] * flight.acceleration.length();
            match own.in_3d() {
                _ if own.added() != own.last_changed() => false,
                Vec3::ZERO => brings_velocity,
                saved => is_new && saved.distance(flight.velocity) <= slack,
            }
        };
        if mirror.is_estimated {
            writer.own::<V::Velocity>(false);
        } else if state.is_some() && mirror.velocity.as_ref().is_some_and(is_incidental) {
            writer.own::<V::Velocity>(true);
        }
        // A plan would override the game's own forces and velocity.
        let plan = plan.filter(|_| !has_own_force && !writer.is_the_games(&mirror.velocity));
        writer.write(mirror.moved_externally, state.map(|_| MovedExternally));
        writer.write(
            mirror.velocity,
            state.map(|_| V::of(flight.velocity).into()),
        );
        let sway = sway.filter(|_| plan.is_some() && !writer.is_the_games(&mirror.spin));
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
        let is_restless = is_awake
            || (stance.traits.is_some() && !stance.is_resting)
            || state.is_some_and(|state| state.stepping.pace == 0.0);
        // A craft bounces by the engine's rules, unless the game has said how it bounces.
        let traits = stance
            .traits
            .filter(|_| !writer.is_the_games(&mirror.stance.0));
        writer.own::<EngineTraits>(true);
        writer.write(mirror.hidden.0, traits);
        writer.write(mirror.hidden.1, stance.is_resting.then_some(EngineRest));
        writer.write(mirror.hidden.2, sway);
        writer.write(mirror.stance.0, stance.bounces);
        writer.write(mirror.stance.1, stance.walks);
        // A scene that was saved with an earlier release may hold a clearance of the bridge's.
        writer.write(mirror.clearance, None);
        is_restless
    }

    /// Works out how a body moves. Its `state` is changed to the one that it is predicted from.
    #[inline]
    fn motion(
        &mut self,
        state: &mut BodyState,
        mirror: &mut BodyMirrorItem<V>,
        form: impl Fn() -> Form,
    ) -> Motion {
        let (pace, footing) = (state.stepping.pace, self.contacts.footing(state.body));
        let mirrored = mirror.mirrored.bypass_change_detection();
        let is_told_to_walk = mirrored.is_the_games(&mirror.stance.1);
        let steers = mirror.steers && !mirrored.is_the_games(&mirror.plan);
        let gait = &mut mirrored.gait;
        gait.is_paused = self.time.delta().is_zero();
        let (mut stance, swing) = match self.assemblies.link(state) {
            _ if state.is_disabled || pace == 0.0 => (Stance::RESTING, None),
            Some(Linkage::Tied) if state.is_still => (Stance::RESTING, None),
            Some(Linkage::Tied) => (Stance::default(), None),
            Some(Linkage::Free {
                footing,
                is_chain,
                swing,
            }) => {
                let form = || if is_chain { Form::Other } else { form() };
                swing.inspect(|swing| swing.constrain(state, form() == Form::Ball));
                // The ground would take it off its planned swing at once.
                (
                    Stance::of_dynamic(state, footing, gait, form),
                    swing.filter(|_| footing.0.ground.is_none()),
                )
            }
            None if state.is_dynamic => (
                Stance::of_dynamic(state, (footing, footing.rolls(state)), gait, form),
                None,
            ),
            None => (
                Stance::of_kinematic(
                    state,
                    (self.time.delta_secs() * pace, is_told_to_walk),
                    gait,
                    form,
                ),
                None,
            ),
        };
        // The plugin cannot see ground that is left out, so a body on it is taken to keep its course.
        if footing
            .ground
            .is_some_and(|ground| !self.selection.has_collider(ground.collider))
        {
            state.acceleration = Vec3::ZERO;
        }
        if stance.is_resting && stance.traits.is_none() {
            return Motion {
                stance,
                ..default()
            };
        }

        let is_walking = stance.walks.is_some() && !stance.is_resting;
        let wanted = match state.controller {
            // A slope slows a controller too, so what it was told counts only against a wall.
            Some(controller) => controller.wanted_move.map(|way| {
                if controller.is_at_wall {
                    way / (self.time.delta_secs() * pace)
                } else {
                    state.velocity
                }
            }),
            None if stance.walks.is_some() && stance.bounces.is_some() => {
                let seems_driven = state.material.restitution < LIVELY;
                gait.reins.end_tick(
                    state.velocity,
                    state.acceleration.normalize_or_zero(),
                    seems_driven,
                )
            }
            None => {
                gait.reins = default();
                None
            }
        };
        let wanted =
            wanted.filter(|wanted| is_walking && wanted.is_finite() && *wanted != Vec3::ZERO);
        // A body is kept awake by a game that drives it, and may be by another dynamic body that it touches.
        state
            .sleep
            .take_if(|_| footing.has_company || wanted.is_some());
        let outlook = Outlook {
            state: *state,
            swing,
        };
        let step = self
            .settings
            .as_ref()
            .map(|settings| settings.integration_step);
        let step = step.filter(|step| (0.0..f32::INFINITY).contains(step));
        // The ground would take a body off its plan at once.
        let needs_plan = (footing.ground.is_none() || state.acceleration == Vec3::ZERO)
            && !stance.is_resting
            && outlook.needs_plan(*self.horizon);
        let falls_asleep = needs_plan && outlook.falls_asleep(*self.horizon);
        let spin = if falls_asleep { Vec3::ZERO } else { state.spin };
        let inertia = state.inertia.filter(|_| footing.ground.is_none());
        let flight = outlook.flight(step.unwrap_or(0.0));
        if let Some(EngineTraits(traits)) = &mut stance.traits {
            let kept = state
                .stepping
                .share_left_by_damping(state.damping, self.solver.0.step * pace);
            traits.steers = steers;
            // A craft that steers does not go on pushing against what is in its way.
            traits.drive = wanted.filter(|_| !steers).map(|wanted| Drive {
                wanted: wanted * (pace * kept),
                actual: flight.velocity,
            });
        }
        Motion {
            flight,
            outlook: needs_plan.then_some(outlook),
            spin: spin * pace,
            precession: inertia.map_or(Vec3::ZERO, |inertia| inertia.precession(spin) * pace),
            stance,
        }
    }
}

/// Writes a component unless it is zero. A body that is awake keeps a component that has become zero, since moving an entity to
/// another archetype is slow.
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

/// Removes the mirrored motion from entities that have no rigid body `B`, unless this tick gave them the motion of another
/// entity.
pub(crate) fn clear<V: Space, B: Component>(
    mut mirrors: Query<
        BodyMirror<V>,
        (
            Without<B>,
            Or<(With<MovedExternally>, With<EngineBody>)>,
            Allow<Disabled>,
        ),
    >,
    mut bridge: BodyBridge<V>,
) {
    for mut mirror in &mut mirrors {
        if core::mem::take(&mut mirror.mirrored.bypass_change_detection().is_adopted) {
            continue;
        }
        if mirror.is_engine_body {
            bridge
                .commands
                .entity(mirror.entity)
                .try_remove::<EngineBody>();
        }
        bridge.write(mirror, None, || Form::Other);
    }
}

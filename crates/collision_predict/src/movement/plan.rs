//! Works out where everything is after one step, before anything moves.

use bevy_ecs::{
    entity::EntityHashMap,
    prelude::*,
    system::{ParamBuilder, SystemParam},
};
use bevy_math::{DQuat, DVec3, Vec2, Vec3};
use bevy_time::Time;
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::{PredictionPlane, WideVector, Wrap},
    motion::{Burnt, Gravity, State},
    world::Arrival,
};

use super::contacts::{Follower, PresentGravity};
use super::unrounded::Unrounded;
use crate::components::motion::{Attracted, MovedExternally};
use crate::components::{Dimension, EngineBody};
use crate::disabled::Builder;
use crate::extract::{BodyWarnings, Carriers, Craft, WorldAttractors, leave_out};
use crate::settings::{CheckedSettings, PredictionSettings};
use crate::velocity_sources::EstimateVelocity;
use crate::warnings::Warnings;

/// What one step does to a craft, in world space.
pub(super) struct Flight<V: Dimension> {
    pub entity: Entity,
    pub has_parent: bool,
    /// The position and the velocity before the step, from which a planned path is advanced.
    pub before: [V; 2],
    /// The displacement during the step.
    pub travel: V::Wide,
    /// The velocity after the step.
    pub velocity: V::Wide,
    /// How the step ended, if the craft was followed through its contacts.
    pub arrival: Option<Arrival<V::Wide>>,
    /// How far it has got with its burns, if it has any.
    pub burnt: Option<Burnt>,
    /// Whether the step set out from the unrounded velocity.
    pub is_exact: bool,
}

/// Everything that one step does. [`plan_moves`] works it out, and `apply_moves` carries it out.
#[derive(Resource, Default)]
pub(super) struct Moves {
    pub seconds: f32,
    pub plane: PredictionPlane,
    pub wrap: Wrap,
    /// The flights in 2D.
    pub flat: Vec<Flight<Vec2>>,
    /// The flights in 3D.
    pub solid: Vec<Flight<Vec3>>,
    /// Each entity that spins, with its turn in world space.
    pub turns: EntityHashMap<DQuat>,
    /// The new spins of the entities whose spins were changed by contacts, in 2D and in 3D.
    pub spins: [Vec<(Entity, Vec3)>; 2],
}

/// A query filter for the entities that neither the game nor a physics engine moves.
type MovedHere = (Without<MovedExternally>, Without<EngineBody>);

/// The entities that move or spin in one dimension.
#[derive(SystemParam)]
#[system_param(builder)]
pub(super) struct MoversIn<'w, 's, V: Dimension> {
    crafts: Query<
        'w,
        's,
        (
            Entity,
            &'static Transform,
            &'static <V as Dimension>::Velocity,
            Option<&'static ChildOf>,
        ),
        (Without<EstimateVelocity>, MovedHere),
    >,
    spins: Query<'w, 's, (Entity, &'static <V as Dimension>::Spin), MovedHere>,
    attracted: Query<'w, 's, (), (With<Attracted>, With<<V as Dimension>::Velocity>)>,
    carriers: Carriers<'w, 's, V>,
    follower: Res<'w, Follower<V>>,
    unrounded: Res<'w, Unrounded>,
}

/// The entities that move in either dimension, and the attractors that pull them.
#[derive(SystemParam)]
#[system_param(builder)]
pub(super) struct Movers<'w, 's> {
    #[cfg(feature = "2d")]
    flat: MoversIn<'w, 's, Vec2>,
    #[cfg(feature = "3d")]
    solid: MoversIn<'w, 's, Vec3>,
    /// With neither dimension, nothing else has the lifetime of the system's state.
    #[cfg(not(any(feature = "2d", feature = "3d")))]
    _state: Local<'s, ()>,
    gravity: Res<'w, PresentGravity>,
}

impl Movers<'static, 'static> {
    pub fn builder() -> impl Builder<Self> {
        MoversBuilder {
            #[cfg(feature = "2d")]
            flat: MoversIn::builder(),
            #[cfg(feature = "3d")]
            solid: MoversIn::builder(),
            #[cfg(not(any(feature = "2d", feature = "3d")))]
            _state: ParamBuilder,
            gravity: ParamBuilder,
        }
    }
}

/// Reads the attractors for this step.
pub(super) fn read_gravity(
    attractors: WorldAttractors,
    (settings, mut warnings, mut gravity): (
        Option<Res<PredictionSettings>>,
        ResMut<BodyWarnings>,
        ResMut<PresentGravity>,
    ),
) {
    gravity.0 = attractors.read(
        &CheckedSettings::quietly(settings.as_deref()),
        &mut warnings,
    );
}

/// Fills in the [`Moves`] of this step.
pub(super) fn plan_moves(
    movers: Movers,
    (settings, time, mut warnings, mut no_clock, mut moves): (
        Option<Res<PredictionSettings>>,
        Option<Res<Time>>,
        ResMut<BodyWarnings>,
        Local<Warnings<()>>,
        ResMut<Moves>,
    ),
) {
    if time.is_none() && no_clock.is_new((), "clock") {
        log::warn!("MoveBodiesPlugin moves nothing without a clock: add TimePlugin.");
    }
    let seconds = time.map_or(0.0, |time| time.delta_secs());
    if seconds == 0.0 {
        return;
    }
    let settings = CheckedSettings::quietly(settings.as_deref());
    let gravity = &movers.gravity.0;
    (moves.seconds, moves.plane, moves.wrap) = (seconds, settings.plane, settings.wrap);
    #[cfg(feature = "2d")]
    {
        moves.flat = movers
            .flat
            .flights(seconds, gravity, &settings, &mut warnings);
        let Moves {
            flat, turns, spins, ..
        } = &mut *moves;
        movers
            .flat
            .turn(flat, (seconds, settings.plane), turns, &mut spins[0]);
    }
    #[cfg(feature = "3d")]
    {
        moves.solid = movers
            .solid
            .flights(seconds, gravity, &settings, &mut warnings);
        let Moves {
            solid,
            turns,
            spins,
            ..
        } = &mut *moves;
        movers
            .solid
            .turn(solid, (seconds, settings.plane), turns, &mut spins[1]);
    }
}

impl<V: Dimension> MoversIn<'static, 'static, V> {
    fn builder() -> impl Builder<Self> {
        MoversInBuilder {
            crafts: ParamBuilder,
            spins: ParamBuilder,
            attracted: ParamBuilder,
            carriers: Carriers::builder(),
            follower: ParamBuilder,
            unrounded: ParamBuilder,
        }
    }
}

impl<V: Dimension> MoversIn<'_, '_, V> {
    /// What a step of these `seconds` does to each craft. A craft with a bad value gets a warning and no flight.
    fn flights(
        &self,
        seconds: f32,
        gravity: &Gravity,
        settings: &CheckedSettings,
        warnings: &mut Warnings,
    ) -> Vec<Flight<V>> {
        let (time, plane) = (f64::from(seconds), settings.plane);
        let field = gravity.until(time, self.attracted.count());
        let has_anchors = !self.carriers.anchors.is_empty();
        let flight = |(entity, transform, velocity, child_of): (
            Entity,
            &Transform,
            &V::Velocity,
            Option<&ChildOf>,
        )| {
            let origin = match child_of.is_some() || has_anchors {
                true => self.carriers.point_of(entity, Vec3::ZERO, plane)?,
                false => V::from_world(plane.arrange::<V>(transform.translation)),
            };
            let craft = Craft {
                entity,
                depth: 0,
                velocity: Some(**velocity),
            };
            let course = self.carriers.course(craft, origin, settings);
            let mut course = course.map_err(|fault| leave_out(warnings, fault)).ok()?;
            // An orbit would magnify the rounding of each step, and a brake would leave a trace of it.
            let is_precise = course.precise.is_some();
            let is_rounded = course.state().velocity == velocity.widen();
            if (course.is_attracted || course.burns.is_some() || is_precise)
                && is_rounded
                && course.response.is_none()
            {
                let [lost_position, lost_velocity] =
                    self.unrounded
                        .lost(entity, transform.translation, velocity.to_world());
                let lost_position = plane.arrange_wide::<V>(if child_of.is_some() || is_precise {
                    DVec3::ZERO
                } else {
                    lost_position
                });
                course.set_precise(
                    course.state()
                        + State::new(
                            V::Wide::from_3d(lost_position),
                            V::Wide::from_3d(lost_velocity),
                        ),
                );
            }
            // A craft that keeps to its plan for the whole step is flown as any other.
            let arrival = self
                .follower
                .arrival(&course, seconds)
                .filter(|arrival| !arrival.is_on_plan);
            let followed = arrival.map(|arrival| Ok(State::new(arrival.travel, arrival.velocity)));
            let flown = followed.unwrap_or_else(|| field.fly(&course, time));
            let State {
                position: travel,
                velocity,
            } = flown.unwrap_or_else(|rough| {
                warn_of_rough_step(entity, warnings);
                rough
            });
            let burnt = || {
                arrival
                    .map(|arrival| arrival.burnt)
                    .or_else(|| field.burnt(&course, time))
            };
            Some(Flight {
                entity,
                has_parent: child_of.is_some()
                    && !(has_anchors && self.carriers.is_anchor(entity, plane)),
                before: [course.origin, course.velocity],
                travel,
                velocity,
                arrival,
                burnt: course.burns.as_ref().and_then(|_| burnt()),
                is_exact: course.precise.is_some(),
            })
        };
        self.crafts.iter().filter_map(flight).collect()
    }

    /// Adds the rotation in world space of each entity that spins, over some `seconds`, to the `turns`. Adds each spin that the
    /// contacts of the `flights` have changed to the `spins`.
    fn turn(
        &self,
        flights: &[Flight<V>],
        (seconds, plane): (f32, PredictionPlane),
        turns: &mut EntityHashMap<DQuat>,
        spins: &mut Vec<(Entity, Vec3)>,
    ) {
        let arrivals = flights
            .iter()
            .filter_map(|flight| Some((flight.entity, flight.arrival?)));
        let arrivals: EntityHashMap<_> = arrivals
            .filter(|(_, arrival)| arrival.rolling.is_some() || arrival.stopped_turning.is_some())
            .collect();
        for (entity, own) in &self.spins {
            if let Some([spin, angle]) = arrivals.get(&entity).and_then(|arrival| arrival.rolling) {
                turns.extend(turn(plane.spin_in_world::<V>(angle), 1.0).map(|turn| (entity, turn)));
                spins.extend(Some((entity, spin.as_vec3())).filter(|new| new.1 != V::spin(own)));
                continue;
            }
            let craft = || {
                self.carriers
                    .craft(&self.carriers.ancestry.chain(entity))
                    .map(|craft| craft.entity)
            };
            let stop = (!arrivals.is_empty())
                .then(craft)
                .flatten()
                .and_then(|craft| arrivals.get(&craft)?.stopped_turning);
            spins.extend(stop.map(|_| (entity, Vec3::ZERO)));
            let (spin, seconds) = (
                plane.spin_in_world::<V>(V::spin(own).as_dvec3()),
                stop.map_or(seconds, |stop| stop as f32),
            );
            let whole = match self.carriers.precession_of(entity) {
                DVec3::ZERO => turn(spin, seconds),
                precession => turn(precession, seconds)
                    .map(|wobble| wobble * turn(spin - precession, seconds).unwrap_or_default()),
            };
            turns.extend(
                whole
                    .filter(|_| spin.is_finite() && spin != DVec3::ZERO)
                    .map(|whole| (entity, whole)),
            );
        }
    }
}

#[cold]
fn warn_of_rough_step(entity: Entity, warnings: &mut Warnings) {
    if warnings.is_new(Entity::PLACEHOLDER, "rough step") {
        let fault = "is moved by a rough step: its path takes too much work to follow. Use fewer attractors, or a larger radius for an \
                     Attractor that is flown through";
        warnings.report(entity, "rough step", fault);
    }
}

/// The rotation that an angular velocity makes in some `seconds`. `None` for a `spin` that is zero or not finite.
pub(super) fn turn(spin: DVec3, seconds: f32) -> Option<DQuat> {
    let (axis, rate) = (spin.try_normalize()?, spin.length());
    // `libm` gives the same bits on every platform, which the standard library's sine does not.
    let (sin, cos) = libm::sincos(rate * f64::from(seconds) / 2.0);
    Some(DQuat::from_vec4((axis * sin).extend(cos)))
}

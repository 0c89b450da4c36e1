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
    geometry::PredictionPlane,
    motion::{Gravity, State},
};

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
}

/// Everything that one step does. [`plan_moves`] works it out, and `apply_moves` carries it out.
#[derive(Resource, Default)]
pub(super) struct Moves {
    pub seconds: f32,
    pub plane: PredictionPlane,
    /// The flights in 2D.
    pub flat: Vec<Flight<Vec2>>,
    /// The flights in 3D.
    pub solid: Vec<Flight<Vec3>>,
    /// Each entity that spins, with its turn in world space.
    pub turns: EntityHashMap<DQuat>,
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
}

/// The entities that move in either dimension, and the attractors that pull them.
#[derive(SystemParam)]
#[system_param(builder)]
pub(super) struct Movers<'w, 's> {
    #[cfg(feature = "2d")]
    flat: MoversIn<'w, 's, Vec2>,
    #[cfg(feature = "3d")]
    solid: MoversIn<'w, 's, Vec3>,
    attractors: WorldAttractors<'w, 's>,
}

impl Movers<'static, 'static> {
    pub fn builder() -> impl Builder<Self> {
        MoversBuilder {
            #[cfg(feature = "2d")]
            flat: MoversIn::builder(),
            #[cfg(feature = "3d")]
            solid: MoversIn::builder(),
            attractors: WorldAttractors::builder(),
        }
    }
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
    let gravity = movers.attractors.read(&settings, &mut warnings);
    (moves.seconds, moves.plane) = (seconds, settings.plane);
    #[cfg(feature = "2d")]
    {
        moves.flat = movers
            .flat
            .flights(seconds, &gravity, &settings, &mut warnings);
        moves
            .turns
            .extend(movers.flat.turns(seconds, settings.plane));
    }
    #[cfg(feature = "3d")]
    {
        moves.solid = movers
            .solid
            .flights(seconds, &gravity, &settings, &mut warnings);
        moves
            .turns
            .extend(movers.solid.turns(seconds, settings.plane));
    }
}

impl<V: Dimension> MoversIn<'static, 'static, V> {
    fn builder() -> impl Builder<Self> {
        MoversInBuilder {
            crafts: ParamBuilder,
            spins: ParamBuilder,
            attracted: ParamBuilder,
            carriers: Carriers::builder(),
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
        let flights = self
            .crafts
            .iter()
            .filter_map(|(entity, transform, velocity, child_of)| {
                let origin = match child_of {
                    Some(_) => self.carriers.ancestry.origin(entity, plane)?,
                    None => V::from_world(plane.arrange::<V>(transform.translation)),
                };
                let craft = Craft {
                    entity,
                    depth: 0,
                    velocity: Some(**velocity),
                };
                let course = self.carriers.course(craft, origin, settings);
                let course = course.map_err(|fault| leave_out(warnings, fault)).ok()?;
                let State { position: travel, velocity } = field.fly(&course, time).unwrap_or_else(|rough| {
                    let fault = "is moved by a rough step: its path takes too much work to follow. Use fewer \
                                 attractors, or a larger radius for an Attractor that is flown through";
                    if warnings.is_new(Entity::PLACEHOLDER, "rough step") {
                        warnings.report(entity, "rough step", fault);
                    }
                    rough
                });
                Some(Flight {
                    entity,
                    has_parent: child_of.is_some(),
                    before: [course.origin, course.velocity],
                    travel,
                    velocity,
                })
            });
        flights.collect()
    }

    /// The rotation in world space of each entity that spins, over these `seconds`.
    fn turns(&self, seconds: f32, plane: PredictionPlane) -> impl Iterator<Item = (Entity, DQuat)> {
        self.spins.iter().filter_map(move |(entity, spin)| {
            let spin = plane.spin_in_world::<V>(V::spin(spin).as_dvec3());
            let whole = match self.carriers.precession_of(entity) {
                DVec3::ZERO => turn(spin, seconds)?,
                precession => {
                    turn(precession, seconds)?
                        * turn(spin - precession, seconds).unwrap_or_default()
                }
            };
            (spin.is_finite() && spin != DVec3::ZERO).then_some((entity, whole))
        })
    }
}

/// The rotation that an angular velocity makes in some `seconds`. `None` for a `spin` that is zero or not finite.
pub(super) fn turn(spin: DVec3, seconds: f32) -> Option<DQuat> {
    let (axis, rate) = (spin.try_normalize()?, spin.length());
    // `libm` gives the same bits on every platform, which the standard library's sine does not.
    let (sin, cos) = libm::sincos(rate * f64::from(seconds) / 2.0);
    Some(DQuat::from_vec4((axis * sin).extend(cos)))
}

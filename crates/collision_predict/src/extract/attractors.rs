//! Reads the attractors, which both dimensions share.

use bevy_derive::Deref;
use bevy_ecs::{
    prelude::*,
    system::{ParamBuilder, SystemParam},
};
use bevy_math::{Vec2, Vec3};
use collision_predict_core::{
    geometry::PredictionPlane,
    motion::{Arm, Course, Gravity, Source, Spin},
    support::sort::sort_by_key,
    world::{OrderKey, Settings},
};

use super::anchors::Anchors;
use super::carriers::{Carriers, Craft};
use super::record::{BodyWarnings, Fault, leave_out};
use super::world_pose::Ancestry;
use crate::census::{Census, kinds};
use crate::components::{Dimension, PredictionKey, motion::Attractor, pair_rules::ExpiresIn};
use crate::disabled::Builder;
use crate::ids::id_of;
use crate::settings::CheckedSettings;
use crate::warnings::Warnings;

/// The attractors of this tick.
#[derive(Resource, Default, Deref)]
pub(crate) struct Attractors(Gravity);

/// A run condition: whether there is any attractor, or was one on the last tick.
pub(super) fn has_work(census: Census, latest: Res<Attractors>) -> bool {
    census.any(kinds![Attractor]) || latest.has_attractors()
}

pub(super) fn read_attractors(
    world: WorldAttractors,
    (settings, mut warnings, mut attractors): (
        Res<CheckedSettings>,
        ResMut<BodyWarnings>,
        ResMut<Attractors>,
    ),
) {
    attractors.0 = world.read(&settings, &mut warnings);
}

/// The queries that read the attractors. An attractor moves with its craft, which may be of either dimension.
#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct WorldAttractors<'w, 's> {
    all: Query<'w, 's, (Entity, &'static Attractor, Option<&'static PredictionKey>)>,
    lifetimes: Query<'w, 's, &'static ExpiresIn>,
    ancestry: Ancestry<'w, 's>,
    anchors: Anchors<'w, 's>,
    #[cfg(feature = "2d")]
    flat: Carriers<'w, 's, Vec2>,
    #[cfg(feature = "3d")]
    solid: Carriers<'w, 's, Vec3>,
}

/// How an attractor moves in the world, according to the components of one dimension.
struct Motion {
    /// If the attractor has a craft in each dimension, the motion with the lower rank is used. A craft with a velocity ranks
    /// before one that only spins, and then the nearer craft ranks first.
    rank: (bool, usize),
    is_flat: bool,
    course_and_spin: Result<(Course<Vec3>, Spin), Fault>,
}

impl WorldAttractors<'static, 'static> {
    pub fn builder() -> impl Builder<Self> {
        WorldAttractorsBuilder {
            all: ParamBuilder,
            lifetimes: ParamBuilder,
            ancestry: Ancestry::builder(),
            anchors: Anchors::builder(),
            #[cfg(feature = "2d")]
            flat: Carriers::builder(),
            #[cfg(feature = "3d")]
            solid: Carriers::builder(),
        }
    }
}

impl WorldAttractors<'_, '_> {
    /// Reads every attractor, and warns of those that are not valid.
    pub fn read(&self, settings: &Settings, warnings: &mut Warnings) -> Gravity {
        let mut sources = Vec::new();
        for (entity, &attractor, key) in self.all.iter().filter(|it| !self.has_expired(it.0)) {
            match self.source(entity, attractor, settings) {
                Ok(source) => sources.push((
                    key.map_or_else(OrderKey::default, |key| OrderKey::new(key.0)),
                    source,
                )),
                Err(fault) => leave_out(warnings, fault),
            }
        }
        // The rounding of a sum depends on the order of its terms, so the order must not depend on entity ids.
        sort_by_key(&mut sources, |(key, source)| {
            let size = [source.attractor.strength, source.attractor.radius].map(f32::to_bits);
            let velocity = source.course.velocity.to_array().map(f32::to_bits);
            (
                *key,
                source.position.to_array().map(f64::to_bits),
                size,
                velocity,
            )
        });
        Gravity::new(
            sources.into_iter().map(|(_, source)| source).collect(),
            settings.plane,
            settings.wrap,
        )
    }

    /// Whether the time of an entity or of an ancestor has just run out. The mover may leave such an entity for one more tick.
    fn has_expired(&self, entity: Entity) -> bool {
        let is_over = |&entity: &Entity| self.lifetimes.get(entity).is_ok_and(|left| left.0 == 0.0);
        !self.lifetimes.is_empty() && self.ancestry.chain(entity).iter().any(is_over)
    }

    fn source(
        &self,
        entity: Entity,
        attractor: Attractor,
        settings: &Settings,
    ) -> Result<Source, Fault> {
        let (position, chain) = (
            self.position_of(entity, settings.plane)?,
            self.ancestry.chain(entity),
        );
        let motions: [Motion; _] = [
            #[cfg(feature = "3d")]
            self.motion(&self.solid, &chain, position, settings),
            #[cfg(feature = "2d")]
            self.motion(&self.flat, &chain, position, settings),
        ];
        let motion = motions.into_iter().min_by_key(|motion| motion.rank);
        let is_flat = motion.as_ref().is_some_and(|motion| motion.is_flat);
        let (course, spin) = motion.map_or_else(
            || Ok(standing(entity, position)),
            |motion| motion.course_and_spin,
        )?;
        Ok(Source {
            attractor: attractor.point_mass(),
            position: position.as_dvec3()
                + self
                    .anchors
                    .of(&self.ancestry, entity, settings.plane)
                    .unwrap_or_default(),
            path: course.path(0.0).with_spin(spin),
            course,
            is_flat,
        })
    }

    /// The motion in dimension `V` of an attractor that is at `position`, and is the first entity of the `chain`.
    fn motion<V: Dimension>(
        &self,
        carriers: &Carriers<V>,
        chain: &[Entity],
        position: Vec3,
        settings: &Settings,
    ) -> Motion {
        let Some(craft) = carriers.craft(chain) else {
            let course_and_spin = carriers
                .validate(&chain[..1])
                .map(|()| standing(chain[0], position));
            return Motion {
                rank: (true, usize::MAX),
                is_flat: false,
                course_and_spin,
            };
        };
        let plane = settings.plane;
        let carried = |craft: Craft<V>| {
            let (chain, origin) = (
                &chain[..=craft.depth],
                plane.arrange::<V>(self.position_of(craft.entity, plane)?),
            );
            carriers.validate(chain)?;
            let mut arms = carriers.arms(chain, V::from_world(plane.arrange::<V>(position)), plane);
            if V::AXES == 2 && plane == PredictionPlane::Xz {
                arms = arms.iter().map(Arm::swapped).collect();
            }
            // A craft in 2D keeps its height off the plane.
            let place = |point: V| {
                plane.arrange::<V>(if V::AXES == 2 {
                    point.to_world().with_z(origin.z)
                } else {
                    point.to_world()
                })
            };
            let course = carriers.course(craft, V::from_world(origin), settings)?;
            Ok((course.map(place, |way| plane.lift(way)), Spin::new(&arms)))
        };
        Motion {
            rank: (craft.velocity.is_none(), craft.depth),
            is_flat: V::AXES == 2,
            course_and_spin: carried(craft),
        }
    }

    /// Where an entity is: from its anchor if it has one, and otherwise in the world.
    fn position_of(&self, entity: Entity, plane: PredictionPlane) -> Result<Vec3, Fault> {
        let position: Option<Vec3> = match self.anchors.of(&self.ancestry, entity, plane) {
            Some(anchor) if !anchor.is_finite() => Some(anchor.as_vec3()),
            Some(_) => self.ancestry.point_from_root(entity, Vec3::ZERO, plane),
            None => self.ancestry.origin(entity, plane),
        };
        match position {
            Some(position) if position.is_finite() => Ok(position),
            Some(position) => Err((entity, ("position", format!("{position:?}")))),
            None => Err((entity, ("ChildOf", "a loop of ancestors".into()))),
        }
    }
}

/// The motion of an attractor that has no craft, and so stands still.
fn standing(entity: Entity, position: Vec3) -> (Course<Vec3>, Spin) {
    (
        Course::straight(id_of(entity), position, Vec3::ZERO),
        Spin::default(),
    )
}

//! Reads the attractors, which both dimensions share.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::{Vec2, Vec3};

use super::carriers::{Carriers, Fault};
use super::order::OrderKey;
use super::reader::{BodyWarnings, leave_out};
use crate::components::PredictionKey;
use crate::motion::{Arm, Attractor, Course, Gravity, Source, Spin};
use crate::settings::{CheckedSettings, PredictionPlane};
use crate::warnings::Warnings;

/// Those of this tick.
#[derive(Resource, Default)]
pub(crate) struct Attractors(pub Gravity);

pub(super) fn has_work(all: Query<(), With<Attractor>>, latest: Res<Attractors>) -> bool {
    !all.is_empty() || latest.0.has_attractors()
}

pub(super) fn gather_attractors(
    world: WorldAttractors,
    settings: Res<CheckedSettings>,
    mut warnings: ResMut<BodyWarnings>,
    mut attractors: ResMut<Attractors>,
) {
    attractors.0 = world.read(&settings, &mut warnings);
}

#[derive(SystemParam)]
pub(crate) struct WorldAttractors<'w, 's> {
    all: Query<'w, 's, (Entity, &'static Attractor, Option<&'static PredictionKey>)>,
    flat: Carriers<'w, 's, Vec2>,
    solid: Carriers<'w, 's, Vec3>,
}

impl WorldAttractors<'_, '_> {
    pub fn read(&self, settings: &CheckedSettings, warnings: &mut Warnings) -> Gravity {
        let mut sources = Vec::new();
        for (entity, &attractor, key) in &self.all {
            match self.source(entity, attractor, settings) {
                Ok(source) => sources.push((key.map(OrderKey::from).unwrap_or_default(), source)),
                Err(fault) => leave_out(warnings, fault),
            }
        }
        // A sum's bits depend on its order, which must not go by entity.
        sources.sort_by_key(
            |(
                key,
                Source {
                    attractor,
                    position,
                    course,
                    ..
                },
            )| {
                let size = [attractor.strength, attractor.radius].map(f32::to_bits);
                let velocity = course.velocity.to_array().map(f32::to_bits);
                (*key, position.to_array().map(f64::to_bits), size, velocity)
            },
        );
        let sources = sources.into_iter().map(|(_, source)| source).collect();
        Gravity::new(sources, settings.plane)
    }

    fn source(
        &self,
        entity: Entity,
        attractor: Attractor,
        settings: &CheckedSettings,
    ) -> Result<Source, Fault> {
        let (ancestry, plane) = (&self.solid.ancestry, settings.plane);
        let place = |entity| {
            let position = ancestry.origin::<Vec3>(entity, plane);
            let position = position.ok_or((entity, ("ChildOf", "a loop of ancestors".into())))?;
            let finite = position.is_finite().then_some(position);
            finite.ok_or_else(|| (entity, ("position", format!("{position:?}"))))
        };
        let (position, chain) = (place(entity)?, ancestry.chain(entity));
        let (flat, solid) = (self.flat.craft(&chain), self.solid.craft(&chain));
        let flat = flat.filter(|flat| solid.is_none_or(|solid| flat.rank() < solid.rank()));

        let (course, spin) = if let Some(craft) = flat {
            let (chain, origin) = (&chain[..=craft.depth], place(craft.entity)?);
            self.flat.validate(chain)?;
            let height = plane.arrange::<Vec2>(origin).z;
            let course = self.flat.course(craft, plane.project(origin), settings)?;
            let mut arms = self.flat.arms(chain, plane.project(position), plane);
            if plane == PredictionPlane::Xz {
                arms = arms.iter().map(Arm::swapped).collect();
            }
            (
                course.map(|point| plane.to_world(point, height), |way| plane.lift(way)),
                Spin::new(&arms),
            )
        } else if let Some(craft) = solid {
            let chain = &chain[..=craft.depth];
            self.solid.validate(chain)?;
            (
                self.solid.course(craft, place(craft.entity)?, settings)?,
                Spin::new(&self.solid.arms(chain, position, plane)),
            )
        } else {
            self.solid.validate(&chain[..1])?;
            (
                Course::straight(entity, position, Vec3::ZERO),
                Spin::default(),
            )
        };
        Ok(Source {
            attractor,
            position: position.as_dvec3(),
            path: course.path(0.0).with_spin(spin),
            course,
            is_flat: flat.is_some(),
        })
    }
}

//! Keeps the precision that rounding to `f32` takes off each step. Without it, a slow craft that is far from the origin would
//! never move.

use bevy_ecs::{
    entity::{EntityHashMap, EntityMapper, MapEntities},
    prelude::*,
};

use bevy_math::{DVec3, Vec3};

/// The `f64` values behind the `f32` values that `MoveBodiesPlugin` has written to components.
#[derive(Resource, Clone, Default, MapEntities)]
pub(crate) struct Unrounded {
    #[entities]
    pub(super) translations: Exact<3>,
    #[entities]
    pub(super) rotations: Exact<4>,
    #[entities]
    pub(super) velocities: Exact<3>,
    #[entities]
    pub(super) lifetimes: Exact<1>,
    #[entities]
    pub(super) climbs: Climbs,
    #[entities]
    pub(super) precise: Carries,
}

impl Unrounded {
    /// What rounding has taken off the `translation` and the `velocity` that an `entity` has now.
    pub(super) fn lost(&self, entity: Entity, translation: Vec3, velocity: Vec3) -> [DVec3; 2] {
        [
            (&self.translations, translation),
            (&self.velocities, velocity),
        ]
        .map(|(exact, now)| DVec3::from(exact.refine(entity, now.into())) - now.as_dvec3())
    }

    /// Forgets the numbers that the last step did not write.
    pub(super) fn begin_step(&mut self) {
        self.translations.forget_idle();
        self.rotations.forget_idle();
        self.velocities.forget_idle();
        self.lifetimes.forget_idle();
        self.climbs.0.clear();
        self.precise
            .0
            .retain(|_, (_, is_written)| core::mem::take(is_written));
    }
}

/// Each entity's `N` unrounded numbers, with whether they have been written since the step began.
#[derive(Clone, Default)]
pub(super) struct Exact<const N: usize>(EntityHashMap<([f64; N], bool)>);

impl<const N: usize> Exact<N> {
    /// The unrounded form of the numbers that an entity has `now`. A number that the game has changed is taken as it is.
    #[inline]
    pub fn refine(&self, entity: Entity, now: [f32; N]) -> [f64; N] {
        let exact = self.0.get(&entity);
        core::array::from_fn(|index| match exact {
            Some((exact, _)) if exact[index] as f32 == now[index] => exact[index],
            _ => now[index].into(),
        })
    }

    /// Remembers the `exact` numbers, and returns them rounded for writing to the component.
    #[inline]
    pub fn round(&mut self, entity: Entity, exact: [f64; N]) -> [f32; N] {
        let rounded = exact.map(|number| number as f32);
        if rounded.map(f64::from) == exact {
            self.0.remove(&entity);
        } else {
            self.0.insert(entity, (exact, true));
        }
        rounded
    }

    fn forget_idle(&mut self) {
        self.0
            .retain(|_, (_, is_written)| core::mem::take(is_written));
        let room = 4 * self.0.len();
        self.0.shrink_to(room);
    }
}

impl<const N: usize> MapEntities for Exact<N> {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0 = self
            .0
            .iter()
            .map(|(&entity, &exact)| (mapper.get_mapped(entity), exact))
            .collect();
    }
}

/// For each walker on a slope or a platform: the velocity that the mover last gave it, the vertical part of that velocity, and the
/// part that it has from standing still on the platform.
#[derive(Clone, Default)]
pub(super) struct Climbs(pub EntityHashMap<[Vec3; 3]>);

impl MapEntities for Climbs {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0 = self
            .0
            .iter()
            .map(|(&entity, &climb)| (mapper.get_mapped(entity), climb))
            .collect();
    }
}

/// For each precise position: the value that the mover last wrote and what even an `f64` could not hold of it, with whether it has been
/// written since the step began. At the distance of Neptune that is up to half a millimetre a step.
#[derive(Clone, Default)]
pub(super) struct Carries(EntityHashMap<([DVec3; 2], bool)>);

impl Carries {
    /// Adds some `travel` to the precise position that an entity has `now`, by Kahan's summation.
    pub fn add(&mut self, entity: Entity, now: DVec3, travel: DVec3) -> DVec3 {
        let ([written, carry], is_written) = self.0.entry(entity).or_default();
        let travel = travel + DVec3::select(written.cmpeq(now), *carry, DVec3::ZERO);
        (*written, *is_written) = (now + travel, true);
        *carry = travel - (*written - now);
        *written
    }
}

impl MapEntities for Carries {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0 = self
            .0
            .iter()
            .map(|(&entity, &carry)| (mapper.get_mapped(entity), carry))
            .collect();
    }
}

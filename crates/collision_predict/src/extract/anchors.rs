//! Reads precise positions.
//!
//! A root that has one is the *anchor* of all its descendants. They are placed as if that root were at zero, where `f32` is fine
//! enough, and the anchor's position is added in `f64` at the end. An ancestor with no transform, such as the grid of big_space, does not
//! count.

use bevy_ecs::{
    prelude::*,
    system::{ParamBuilder, SystemParam},
};
use bevy_math::{DVec3, Vec2, Vec3};
use collision_predict_core::geometry::PredictionPlane;

use super::world_pose::Ancestry;
use crate::components::large_worlds::{PrecisePosition2d, PrecisePosition3d, PredictionOrigin};
use crate::disabled::{Builder, even_disabled};

#[derive(SystemParam)]
#[system_param(builder)]
pub(crate) struct Anchors<'w, 's> {
    roots: Query<'w, 's, AnyOf<(&'static PrecisePosition2d, &'static PrecisePosition3d)>>,
    origin: Option<Res<'w, PredictionOrigin>>,
}

impl Anchors<'static, 'static> {
    pub fn builder() -> impl Builder<Self> {
        AnchorsBuilder {
            roots: even_disabled(),
            origin: ParamBuilder,
        }
    }
}

impl Anchors<'_, '_> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    /// The point that positions count from.
    pub fn origin(&self) -> DVec3 {
        self.origin.as_ref().map_or(DVec3::ZERO, |origin| origin.0)
    }

    /// Where the root of an `entity` is in the world, if that root is an anchor.
    #[inline]
    pub fn of(&self, ancestry: &Ancestry, entity: Entity, plane: PredictionPlane) -> Option<DVec3> {
        (!self.is_empty()).then(|| self.get(ancestry.root_of(entity), plane))?
    }

    /// Where a `point` of an entity's own space is in the world, if that entity has an anchor.
    pub fn place(
        &self,
        ancestry: &Ancestry,
        entity: Entity,
        point: Vec3,
        plane: PredictionPlane,
    ) -> Option<DVec3> {
        let anchor = self.of(ancestry, entity, plane)?;
        Some(
            anchor
                + ancestry
                    .point_from_root::<Vec3>(entity, point, plane)?
                    .as_dvec3(),
        )
    }

    /// Where a `root` is in the world, relative to the origin, if it has a precise position. A 2D one lies in the `plane`.
    pub fn get(&self, root: Entity, plane: PredictionPlane) -> Option<DVec3> {
        let origin = self.origin();
        let (flat, solid) = self.roots.get(root).ok()?;
        let in_plane = |flat: &PrecisePosition2d| {
            plane.arrange_wide::<Vec2>(
                (flat.0 - plane.arrange_wide::<Vec2>(origin).truncate()).extend(0.0),
            )
        };
        solid.map(|solid| solid.0 - origin).or(flat.map(in_plane))
    }
}

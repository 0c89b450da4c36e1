//! Reads and writes transforms in `f64`, and converts points and rotations between an entity's space and the world.

use bevy_ecs::{
    prelude::*,
    system::{ParamBuilder, SystemParam},
};
use bevy_math::{DQuat, DVec3, Quat, Vec2, Vec3};
use bevy_transform::components::Transform;
use collision_predict_core::geometry::PredictionPlane;

use super::unrounded::Unrounded;
use crate::components::large_worlds::{PrecisePosition2d, PrecisePosition3d, PredictionOrigin};
use crate::components::motion::{MovedExternally, SpinPivot};
use crate::disabled::{Builder, even_disabled};
use crate::settings::PredictionSettings;

/// A walk up the hierarchy stops at this depth, in case the parents form a loop. No real hierarchy is nearly as deep.
const MAX_DEPTH: usize = 1 << 16;

/// A `Transform` before it is rounded.
struct Pose {
    translation: DVec3,
    rotation: DQuat,
    scale: DVec3,
}

impl Pose {
    /// The offset from the entity's origin to a `point` of its own space, expressed in the space of its parent.
    fn arm(&self, point: DVec3) -> DVec3 {
        self.rotation * (self.scale * point)
    }
}

/// Access to every `Transform`, with the precision that [`Unrounded`] has kept for it.
#[derive(SystemParam)]
#[system_param(builder)]
pub(super) struct Poses<'w, 's> {
    transforms: Query<'w, 's, &'static mut Transform>,
    parents: Query<'w, 's, &'static ChildOf>,
    pivots: Query<'w, 's, &'static SpinPivot>,
    pub unrounded: ResMut<'w, Unrounded>,
    precise: Query<
        'w,
        's,
        (
            Entity,
            AnyOf<(
                &'static mut PrecisePosition2d,
                &'static mut PrecisePosition3d,
            )>,
        ),
        Without<MovedExternally>,
    >,
    origin: Option<Res<'w, PredictionOrigin>>,
    settings: Option<Res<'w, PredictionSettings>>,
}

impl Poses<'static, 'static> {
    pub fn builder() -> impl Builder<Self> {
        PosesBuilder {
            transforms: even_disabled(),
            parents: even_disabled(),
            pivots: ParamBuilder,
            unrounded: ParamBuilder,
            precise: ParamBuilder,
            origin: ParamBuilder,
            settings: ParamBuilder,
        }
    }
}

impl Poses<'_, '_> {
    /// The ancestors of an entity, nearest first.
    pub fn ancestors(&self, entity: Entity) -> Vec<Entity> {
        self.parents
            .iter_ancestors(entity)
            .take(MAX_DEPTH)
            .collect()
    }

    fn pose(&self, entity: Entity) -> Option<Pose> {
        let Transform {
            translation,
            rotation,
            scale,
        } = *self.transforms.get(entity).ok()?;
        Some(Pose {
            translation: self
                .unrounded
                .translations
                .refine(entity, translation.into())
                .into(),
            rotation: DQuat::from_array(self.unrounded.rotations.refine(entity, rotation.into())),
            scale: scale.as_dvec3(),
        })
    }

    /// The poses of an entity's ancestors, furthest first.
    fn poses_above(&self, entity: Entity) -> impl DoubleEndedIterator<Item = Pose> {
        self.ancestors(entity)
            .into_iter()
            .rev()
            .filter_map(|link| self.pose(link))
    }

    /// The point of its own space that an entity spins about.
    fn pivot(&self, entity: Entity) -> DVec3 {
        let pivot = self
            .pivots
            .get(entity)
            .ok()
            .filter(|pivot| pivot.is_finite());
        pivot.map_or(DVec3::ZERO, |pivot| pivot.as_dvec3())
    }

    /// Where an entity's pivot is in the world.
    pub fn pivot_in_world(&self, entity: Entity) -> DVec3 {
        let poses = self
            .pose(entity)
            .into_iter()
            .chain(self.poses_above(entity).rev());
        poses.fold(self.pivot(entity), |point, pose| {
            pose.translation + pose.arm(point)
        })
    }

    /// Converts a `turn` from world space to the space of an entity's parent. A mirroring scale reverses its direction.
    pub fn turn_within(&self, entity: Entity, turn: DQuat) -> DQuat {
        let axis = self.poses_above(entity).fold(turn.xyz(), |axis, above| {
            let signs = above.scale.signum();
            above.rotation.conjugate() * axis * signs * signs.element_product()
        });
        DQuat::from_vec4(axis.extend(turn.w))
    }

    /// Passes an entity's unrounded translation through `change`, and writes the result.
    #[inline]
    pub fn translate(&mut self, entity: Entity, change: impl FnOnce(DVec3) -> DVec3) {
        if let Ok(transform) = self.transforms.get_mut(entity) {
            let exact = &mut self.unrounded.translations;
            let translation = change(exact.refine(entity, transform.translation.into()).into());
            let rounded = Vec3::from(exact.round(entity, translation.into()));
            transform
                .map_unchanged(|own| &mut own.translation)
                .set_if_neq(rounded);
        }
    }

    /// Whether no ancestor of an entity has a transform.
    fn is_root(&self, entity: Entity) -> bool {
        !self
            .parents
            .iter_ancestors(entity)
            .take(MAX_DEPTH)
            .any(|ancestor| self.transforms.contains(ancestor))
    }

    /// Writes the translation of each root that has a precise position.
    pub fn show_precise(&mut self) {
        let roots: Vec<_> = self
            .precise
            .iter()
            .map(|(entity, _)| entity)
            .filter(|&entity| self.is_root(entity))
            .collect();
        roots
            .into_iter()
            .for_each(|entity| self.shift(entity, DVec3::ZERO, |_| DVec3::ZERO));
    }

    /// Moves an entity by some `travel`, and then by as much as `wrap` gives for the translation that it has reached.
    #[inline]
    pub fn shift(&mut self, entity: Entity, travel: DVec3, wrap: impl FnOnce(DVec3) -> DVec3) {
        let is_anchor = self.precise.contains(entity) && self.is_root(entity);
        let Some((_, (flat, solid))) = self.precise.get_mut(entity).ok().filter(|_| is_anchor)
        else {
            return self.translate(entity, |exact| exact + travel + wrap(exact + travel));
        };
        let origin = self.origin.as_ref().map_or(DVec3::ZERO, |origin| origin.0);
        let plane = self
            .settings
            .as_ref()
            .map_or(PredictionPlane::Xy, |settings| settings.plane);
        // A 2D position leaves the height to the transform.
        let height = self
            .transforms
            .get(entity)
            .map_or(DVec3::ZERO, |own| own.translation.as_dvec3())
            + origin;
        let in_world = |flat: &PrecisePosition2d| {
            plane.arrange_wide::<Vec2>(flat.extend(plane.arrange_wide::<Vec2>(height).z))
        };
        let mut position = solid
            .as_deref()
            .map(|solid| solid.0)
            .or(flat.as_deref().map(in_world))
            .unwrap_or_default();
        if travel != DVec3::ZERO {
            position = self.unrounded.precise.add(entity, position, travel);
        }
        position += wrap(position - origin);
        match (flat, solid) {
            _ if !(position - origin).is_finite() => return,
            (_, Some(mut solid)) => _ = solid.set_if_neq(PrecisePosition3d(position)),
            (Some(mut flat), _) => {
                _ = flat.set_if_neq(PrecisePosition2d(
                    plane.arrange_wide::<Vec2>(position).truncate(),
                ))
            }
            (None, None) => {}
        }
        self.translate(entity, |_| position - origin);
    }

    /// Turns an entity about its pivot, by a `turn` in the space of its parent.
    pub fn turn(&mut self, entity: Entity, turn: DQuat) {
        let Some(pose) = self.pose(entity) else {
            return;
        };
        let arm = pose.arm(self.pivot(entity));
        if arm != DVec3::ZERO {
            self.shift(entity, arm - turn * arm, |_| DVec3::ZERO);
        }
        let rotation = self
            .unrounded
            .rotations
            .round(entity, (turn * pose.rotation).normalize().into());
        if let Ok(mut transform) = self.transforms.get_mut(entity) {
            transform.rotation = Quat::from_array(rotation);
        }
    }

    /// Moves an entity so that its pivot is at a `point` of the world.
    pub fn put(&mut self, entity: Entity, point: DVec3) {
        let within = self.poses_above(entity).fold(point, |point, above| {
            above.rotation.conjugate() * (point - above.translation) / above.scale
        });
        let wanted = within
            - self
                .pose(entity)
                .map_or(DVec3::ZERO, |pose| pose.arm(self.pivot(entity)));
        // An ancestor's scale of zero makes a coordinate infinite or NaN. That coordinate is left as it is.
        self.translate(entity, |old| {
            DVec3::select(wanted.is_finite_mask(), wanted, old)
        });
    }
}

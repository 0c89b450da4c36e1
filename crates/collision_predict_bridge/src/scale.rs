//! Removes an entity's scale from the engine's lengths, which already include it, because the plugin applies the scale again. It
//! also corrects for a collider that is not where its `Transform` says.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};

use collision_predict::bridging::greatest_stretch;

use crate::space::Space;

/// Far deeper than any real hierarchy, so that a loop of parents ends.
pub(crate) const DEEPEST: usize = 1 << 10;
/// Poses count as equal if they differ by less than this share of their size, which is some tens of rounding errors.
const SAME_POSE: f32 = 1e-5;

/// Where an engine has a collider, if that may not be where its `Transform` says.
#[derive(Clone, Copy, Debug)]
pub struct EnginePose {
    /// The rigid body that the pose is relative to, if that body's `Transform` is right. Otherwise the pose is in the world.
    pub body: Option<Entity>,
    /// A rotation and a translation, with no scale.
    pub pose: Affine3A,
}

/// The map from the engine's local space for an entity, which turns with the entity but is not scaled, to the entity's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The linear part of the map, which undoes the scale.
    pub undo: Mat3,
    /// Where the origin of the engine's space is in the entity's.
    pub offset: Vec3,
    /// The factor by which the plugin scales a radius.
    pub largest: f32,
    /// How many of the entity and its ancestors have a non-uniform scale.
    uneven: u32,
}

impl Fit {
    /// From a point of the engine's space to the entity's.
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.undo * point + self.offset
    }
}

/// Reads the scales of entities from their transforms and those of their ancestors.
#[derive(SystemParam)]
pub(crate) struct Scales<'w, 's> {
    links: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Scales<'_, '_> {
    /// The fit of the entity that has this transform and this parent.
    #[inline]
    pub fn of<V: Space>(&self, link: (Option<&Transform>, Option<&ChildOf>)) -> Fit {
        let mut fit = self.within::<V>(link, DEEPEST);
        // Two non-uniform scales need not stretch along the same axis, and the plugin then uses the true greatest stretch.
        if fit.uneven > 1 {
            let mut map = fit.undo.inverse();
            map.z_axis *= f32::from(!V::IS_FLAT);
            fit.largest = fit
                .largest
                .min(greatest_stretch([map.x_axis, map.y_axis, map.z_axis]));
        }
        fit
    }

    /// The transforms of an entity and its ancestors, nearest first. They end with that of `last`, if it is among them.
    fn transforms(&self, entity: Entity, last: Option<Entity>) -> impl Iterator<Item = &Transform> {
        let parent = move |&entity: &Entity| {
            Some(
                self.links
                    .get(entity)
                    .ok()?
                    .1
                    .filter(|_| Some(entity) != last)?
                    .parent(),
            )
        };
        let chain = core::iter::successors(Some(entity), parent).take(DEEPEST);
        chain.filter_map(|link| self.links.get(link).ok()?.0)
    }

    /// From an entity's own space to the world, as its transforms have it.
    pub fn to_world(&self, entity: Entity) -> Affine3A {
        self.transforms(entity, None)
            .fold(Affine3A::IDENTITY, |below, own| {
                own.compute_affine() * below
            })
    }

    /// Corrects the `fit` of a collider, if the engine's pose for it differs from what its transforms give.
    pub fn refitted<V: Space>(
        &self,
        entity: Entity,
        fit: Fit,
        EnginePose { body, pose }: EnginePose,
    ) -> Fit {
        let body_fit = body.and_then(|body| Some((body, self.of::<V>(self.links.get(body).ok()?))));
        // Relative to a body, the numbers do not change as that body moves.
        let ours = body_fit.map_or_else(
            || self.to_world(entity),
            |(body, fit)| {
                let below = self
                    .transforms(entity, Some(body))
                    .count()
                    .saturating_sub(1);
                let within = self
                    .transforms(entity, None)
                    .take(below)
                    .fold(Affine3A::IDENTITY, |below, own| {
                        own.compute_affine() * below
                    });
                Affine3A::from_mat3(fit.undo.inverse()) * within
            },
        );
        let flat = |vector: Vec3| V::of(vector).in_3d();
        let (map, apart) = (
            Mat3::from(ours.matrix3),
            flat((pose.translation - ours.translation).into()),
        );
        let map = if V::IS_FLAT {
            Mat3::from_cols(
                flat(map.x_axis),
                flat(map.y_axis),
                Vec3::Z / fit.undo.z_axis.z,
            )
        } else {
            map
        };
        let (undo, offset) = (
            map.inverse() * Mat3::from(pose.matrix3),
            map.inverse() * apart,
        );
        let size = fit
            .undo
            .to_cols_array()
            .map(f32::abs)
            .into_iter()
            .fold(0.0, f32::max);
        Fit {
            undo: if undo.is_finite() && !undo.abs_diff_eq(fit.undo, SAME_POSE * size) {
                undo
            } else {
                fit.undo
            },
            offset: if offset.is_finite() && apart.length() > SAME_POSE * pose.translation.length()
            {
                offset
            } else {
                Vec3::ZERO
            },
            ..fit
        }
    }

    /// The fit of a collider. An engine treats some negative scales as half turns, which shows in the `rotation` that it gives
    /// the collider.
    #[inline]
    pub fn of_collider<V: Space>(
        &self,
        link: (Option<&Transform>, Option<&ChildOf>),
        rotation: Mat3,
    ) -> Fit {
        let mut world = self.of::<V>(link);
        if Vec3::new(
            world.undo.x_axis.x,
            world.undo.y_axis.y,
            world.undo.z_axis.z,
        )
        .min_element()
            < 0.0
        {
            let chain = core::iter::successors(Some(link), |(_, child_of)| {
                self.links.get((*child_of)?.parent()).ok()
            });
            let ours = chain
                .take(DEEPEST)
                .filter_map(|link| link.0)
                .fold(Quat::IDENTITY, |below, own| own.rotation * below);
            let turn = Mat3::from_quat(ours.inverse()) * rotation;
            world.undo *= Mat3::from_diagonal(
                Vec3::new(turn.x_axis.x, turn.y_axis.y, turn.z_axis.z).signum(),
            );
        }
        world
    }

    /// Combines an entity's scale with those of up to `depth` ancestors.
    fn within<V: Space>(
        &self,
        (own, child_of): (Option<&Transform>, Option<&ChildOf>),
        depth: usize,
    ) -> Fit {
        let parent = child_of
            .filter(|_| depth > 0)
            .and_then(|it| self.links.get(it.parent()).ok());
        let mut world = parent.map_or(
            Fit {
                undo: Mat3::IDENTITY,
                offset: Vec3::ZERO,
                uneven: 0,
                largest: 1.0,
            },
            |link| self.within::<V>(link, depth - 1),
        );
        let Some(own) = own else { return world };
        // A uniform scale is the same whichever way a child is turned, and rounding must not make it seem to change.
        if parent.is_some() && world.undo != Mat3::IDENTITY * world.undo.x_axis.x {
            let rotation = Mat3::from_quat(own.rotation);
            world.undo = rotation.transpose() * world.undo * rotation;
        }
        if own.scale != Vec3::ONE {
            let scale = if V::IS_FLAT {
                own.scale.with_z(own.scale.x)
            } else {
                own.scale
            };
            // A scale of zero has no inverse, so a tiny scale stands in for it.
            let scale = Vec3::select(scale.cmpeq(Vec3::ZERO), Vec3::splat(f32::EPSILON), scale);
            world.undo = Mat3::from_diagonal(scale.recip()) * world.undo;
            world.largest *= scale.abs().max_element();
            world.uneven += u32::from(scale.abs().min_element() != scale.abs().max_element());
        }
        world
    }
}

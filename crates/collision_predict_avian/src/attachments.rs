//! For each of avian's colliders: its rigid body, its pose, and the bodies that it never collides with.

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    math::Affine3A,
    prelude::*,
};
use collision_predict_bridge::{Due, EnginePose, ToWorld};

use super::Vector;
use super::avian::{physics_transform::PhysicsTransformConfig, prelude::*};
use super::matrix;
use super::version::joint_graph::{JointGraph, JointGraphEdge};

#[derive(SystemParam)]
pub(super) struct Attachments<'w, 's> {
    /// The colliders that are not on the same entity as their rigid body.
    apart: Query<'w, 's, (Entity, &'static ColliderOf), Without<RigidBody>>,
    bodies: Query<
        'w,
        's,
        (&'static Position, &'static Rotation, Has<Children>),
        (With<RigidBody>, Allow<Disabled>),
    >,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    pub joints: Option<Res<'w, JointGraph>>,
    config: Option<Res<'w, PhysicsTransformConfig>>,
}

fn isometry(translation: Vector, rotation: impl Into<Rotation>) -> Affine3A {
    Affine3A::from_mat3_translation(matrix(&rotation.into()), translation.in_3d())
}

impl Attachments<'_, '_> {
    /// Whether avian writes each body's pose to its `Transform`.
    pub fn keeps_transforms(&self) -> bool {
        self.config
            .as_ref()
            .is_none_or(|config| config.position_to_transform)
    }

    /// Whether a collider is a *stray*: the game has attached it to a `body` other than its nearest ancestor with a rigid body.
    fn is_stray(&self, collider: Entity, body: Entity) -> bool {
        collider != body
            && self
                .parents
                .iter_ancestors(collider)
                .find(|&it| self.bodies.contains(it))
                != Some(body)
    }

    /// Whether the game has changed how avian writes transforms.
    pub fn has_new_config(&self) -> bool {
        self.config
            .as_ref()
            .is_some_and(|config| config.is_changed())
    }

    /// Each stray collider that is `due`, with its body.
    pub fn strays(&self, due: &Due<Vector>) -> impl Iterator<Item = (Entity, Entity)> {
        let apart = due
            .entities()
            .filter_map(|entity| self.apart.get(entity).ok())
            .map(|(collider, of)| (collider, of.body));
        apart.filter(|&(collider, body)| self.is_stray(collider, body))
    }

    /// Whether avian moves a body's other colliders with it, which it does only if the body has children.
    pub fn carries_colliders(&self, body: Entity) -> bool {
        self.bodies
            .get(body)
            .is_ok_and(|(.., has_children)| has_children)
    }

    /// Where avian has a collider, or `None` if its `Transform` is sure to be right.
    pub fn pose(&self, own: &PlacementItem) -> Option<EnginePose> {
        let carrier = own
            .of
            .map(|of| of.body)
            .filter(|&body| body != own.entity && self.carries_colliders(body));
        let Some((body, within)) = carrier.zip(own.within) else {
            let pose = isometry(
                own.position.filter(|_| !self.keeps_transforms())?.0,
                *own.rotation?,
            );
            return Some(EnginePose { body: None, pose });
        };
        let pose = isometry(within.translation, within.rotation);
        if self.keeps_transforms() && !self.is_stray(own.entity, body) {
            return Some(EnginePose {
                body: Some(body),
                pose,
            });
        }
        let (position, rotation, _) = self.bodies.get(body).ok()?;
        Some(EnginePose {
            body: None,
            pose: isometry(position.0, *rotation) * pose,
        })
    }

    /// The bodies that a `body`'s joints keep it from colliding with.
    pub fn joined(&self, body: Entity) -> Vec<Entity> {
        let joints = self.joints.iter().flat_map(|joints| joints.joints_of(body));
        let other = |joint: &JointGraphEdge| {
            if joint.body1 == body {
                joint.body2
            } else {
                joint.body1
            }
        };
        joints
            .filter(|joint| joint.collision_disabled)
            .map(other)
            .collect()
    }
}

/// What a collider's own components say of where it is.
#[derive(QueryData)]
pub(super) struct Placement {
    entity: Entity,
    position: Option<&'static Position>,
    pub rotation: Option<&'static Rotation>,
    pub of: Option<&'static ColliderOf>,
    within: Option<&'static ColliderTransform>,
}

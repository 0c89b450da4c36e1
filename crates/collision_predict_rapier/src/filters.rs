//! The pairs that rapier rules out by its joints and by its kinds of body.

use bevy::prelude::*;
use collision_predict::bridging::EngineRules;

use super::bevy_rapier::{
    prelude::{RapierContextJoints, RapierRigidBodySet},
    rapier::{
        dynamics::{RigidBodyHandle, RigidBodyType},
        geometry::{Collider, Group, InteractionGroups, InteractionTestMode},
    },
};

const KINDS: [RigidBodyType; 4] = [
    RigidBodyType::Dynamic,
    RigidBodyType::Fixed,
    RigidBodyType::KinematicPositionBased,
    RigidBodyType::KinematicVelocityBased,
];

/// A collider's groups. If it may pair with a collider that only one of the two admits, both get one more group that they share.
pub(super) fn widened_groups(collider: &Collider) -> InteractionGroups {
    let groups = collider.collision_groups();
    match groups.test_mode {
        InteractionTestMode::And => groups,
        InteractionTestMode::Or => groups
            .with_memberships(groups.memberships | Group::GROUP_32)
            .with_filter(groups.filter | Group::GROUP_32),
    }
}

/// The ruled-out pairs of one of rapier's worlds.
pub(super) struct Filters<'a> {
    bodies: &'a RapierRigidBodySet,
    joints: &'a RapierContextJoints,
}

impl<'a> Filters<'a> {
    pub fn new(bodies: &'a RapierRigidBodySet, joints: &'a RapierContextJoints) -> Self {
        Self { bodies, joints }
    }

    /// The entity of a rigid body.
    pub fn entity_of(&self, body: RigidBodyHandle) -> Option<Entity> {
        Entity::try_from_bits(self.bodies.bodies.get(body)?.user_data as u64)
    }

    /// The bodies that a `body`'s joints keep it from colliding with.
    fn joined(&self, body: RigidBodyHandle) -> Vec<Entity> {
        let impulse = self
            .joints
            .impulse_joints
            .attached_joints(body)
            .filter(|it| !it.3.data.contacts_enabled);
        let mut others: Vec<_> = impulse
            .map(|(one, other, ..)| if one == body { other } else { one })
            .collect();
        let chains = &self.joints.multibody_joints;
        if let Some(own) = chains.rigid_body_link(body)
            && let Some(chain) = chains.get_multibody(own.multibody)
        {
            let hangs_from = |child: usize, parent: usize| {
                chain.link(child).is_some_and(|link| {
                    link.parent_id() == Some(parent) && !link.joint().data.contacts_enabled
                })
            };
            let is_ruled_out = |index: usize| {
                !chain.self_contacts_enabled()
                    || hangs_from(own.id, index)
                    || hangs_from(index, own.id)
            };
            others.extend(
                chain
                    .links()
                    .enumerate()
                    .filter(|&(index, _)| index != own.id && is_ruled_out(index))
                    .map(|(_, link)| link.rigid_body_handle()),
            );
        }
        others
            .into_iter()
            .filter_map(|other| self.entity_of(other))
            .collect()
    }

    /// The kind of rigid body that a `collider` has.
    pub fn kind_of(&self, collider: &Collider) -> RigidBodyType {
        let body = collider
            .parent()
            .and_then(|body| self.bodies.bodies.get(body));
        body.map_or(RigidBodyType::Fixed, |body| body.body_type())
    }

    /// The rules for one collider, or `None` if none applies. A character is exempt from the rules on kinds, since its controller
    /// stops it at walls anyway.
    pub fn rules(
        &self,
        collider: &Collider,
        is_character: bool,
        is_disabled: bool,
    ) -> Option<EngineRules> {
        let body = collider.parent().and_then(|body| self.entity_of(body));
        let (joined, own) = (
            collider
                .parent()
                .map(|body| self.joined(body))
                .unwrap_or_default(),
            self.kind_of(collider),
        );
        let is_unmet = |&&other: &&RigidBodyType| {
            !is_character && !collider.active_collision_types().test(own, other)
        };
        let unmet_kinds = KINDS
            .iter()
            .filter(is_unmet)
            .fold(0, |bits, &kind| bits | 1 << kind as u8);
        let groups = collider.collision_groups();
        let either_way = (groups.test_mode == InteractionTestMode::Or)
            .then_some([groups.memberships.bits(), groups.filter.bits()]);
        (!joined.is_empty() || is_disabled || unmet_kinds != 0 || either_way.is_some()).then(|| {
            EngineRules {
                body,
                joined,
                kind: 1 << own as u8,
                unmet_kinds,
                either_way,
                outlasts_disabling: is_disabled,
            }
        })
    }
}
